#!/bin/bash
# A dracut module that stands in for the hardware, and for the network.
# shellcheck disable=SC2154 # dracut sets the variables.

install() {
    local hooks=$initdir/lib/dracut/hooks units=$initdir$systemdsystemunitdir
    inst_multiple cat grep insmod
    cp "$moddir"/{ibmodel.ko,late-disk,start-relay,start-network} "$initdir"
    echo '/start-relay; /late-disk' >"$hooks/pre-udev/90-relay.sh"
    if dracut_module_included systemd; then
        printf '%s\n' '[Unit]' DefaultDependencies=no After=network-pre.target \
            Before=sysroot.mount '[Service]' Type=oneshot ExecStart=/start-network \
            >"$units/start-network.service"
        ln -s ../start-network.service "$units/initrd.target.wants"
    else
        echo /start-network >"$hooks/initqueue/00-a-network.sh"
        echo '[ -e /run/network-started ]' >"$hooks/initqueue/finished/wait-network.sh"
    fi
}
