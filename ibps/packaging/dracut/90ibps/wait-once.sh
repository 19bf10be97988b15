#!/bin/sh
# dracut asks the "finished" hooks before it runs any job, such as the network's, and it skips the
# jobs if the root is there already. So only here is the wait sure to run, and to come first.
if [ ! -e /run/ibps-waited ]; then
    : >/run/ibps-waited
    ibps-wait || true
fi
