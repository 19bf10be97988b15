#!/bin/bash
# A dracut module. Copy this folder to /usr/lib/dracut/modules.d/50ibps.
# shellcheck disable=SC2154 # dracut sets the variables.

find_ibps() {
    local folder
    for folder in /usr/local/sbin /usr/local/bin /usr/sbin /usr/bin; do
        [[ -x $dracutsysrootdir$folder/ibps ]] && echo "$folder/ibps" && return
    done
}

check() {
    find_ibps >/dev/null
}

depends() {
    # Since dracut-ng 108 this is a module of its own, and rd.break=initqueue needs it.
    [[ ! -d $(dracut_module_path initqueue) ]] || echo initqueue
}

installkernel() {
    # Not only what is loaded now: a driver that failed today may be needed tomorrow.
    hostonly='' instmods ib_umad mlx5_ib mlx4_ib ib_mthca ib_qib
}

install() {
    local name
    inst_binary "$(find_ibps)" /usr/sbin/ibps
    for name in ibportstate ibstat ibstatus ibnetdiscover; do
        [[ -e $initdir/usr/sbin/$name ]] || ln -s ibps "$initdir/usr/sbin/$name"
    done
    inst_hook pre-udev 30 "$moddir/load-umad.sh"
    # Of the drivers, mlx4_ib alone is not loaded for its hardware.
    mkdir -p "$initdir/etc/udev/rules.d"
    echo 'ACTION=="add", SUBSYSTEM=="module", KERNEL=="mlx4_core", RUN{builtin}+="kmod load mlx4_ib"' \
        >"$initdir/etc/udev/rules.d/90-ibps.rules"

    inst_script "$moddir/ibps-wait" /usr/sbin/ibps-wait
    if dracut_module_included systemd; then
        inst_simple "$moddir/ibps-wait.service" "$systemdsystemunitdir/ibps-wait.service"
        mkdir -p "$initdir$systemdsystemunitdir/initrd.target.wants"
        ln -sf ../ibps-wait.service "$initdir$systemdsystemunitdir/initrd.target.wants"
    else
        inst_hook initqueue/finished 00 "$moddir/wait-once.sh"
    fi
}
