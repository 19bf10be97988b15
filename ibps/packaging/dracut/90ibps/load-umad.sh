#!/bin/sh
# No adapter's driver loads it. A crash kernel has no use for it, and a failure must not stop the boot.
[ -e /proc/vmcore ] || modprobe -qb ib_umad || true
