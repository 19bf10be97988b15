#!/bin/sh
# No adapter's driver loads it. A failure must not stop the boot.
modprobe -b ib_umad || true
