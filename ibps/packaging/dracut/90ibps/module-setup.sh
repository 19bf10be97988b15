#!/bin/bash
# A dracut module. Copy this folder to /usr/lib/dracut/modules.d/50ibps.
# shellcheck disable=SC2154 # dracut sets the variables.

find_ibps() {
    local folder
    for folder in /usr/local/sbin /usr/local/bin /usr/sbin /usr/bin; do
        [[ -x $dracutsysrootdir$folder/ibps ]] && echo "$folder/ibps" && return
    done
}

# The drivers can use up a crash kernel's memory, so its image gets nothing.
is_for_kdump() {
    [[ -n ${IN_KDUMP-} ]]
}

check() {
    find_ibps >/dev/null || return 1
    # 255 means "only if asked for". With 1, kdump's build would fail wherever dracut.conf names us.
    ! is_for_kdump || return 255
}

depends() {
    # Since dracut-ng 108 this is a module of its own, and rd.break=initqueue needs it.
    [[ ! -d $(dracut_module_path initqueue) ]] || echo initqueue
}

installkernel() {
    local only_loaded
    ! is_for_kdump || return 0
    # A driver that failed today may be needed tomorrow, so only a strict image goes without it.
    only_loaded=$(optional_hostonly)
    hostonly=$only_loaded instmods mlx5_ib mlx4_ib ib_mthca ib_qib
    # On a host without rdma-core nothing has loaded ib_umad, and yet its adapter needs it.
    if [[ -z $only_loaded ]] || compgen -G '/sys/class/infiniband/*' >/dev/null; then
        hostonly='' instmods ib_umad
    fi
}

install() {
    local name
    ! is_for_kdump || return 0
    inst_binary "$(find_ibps)" /usr/sbin/ibps
    for name in ibportstate ibstat ibstatus ibnetdiscover; do
        [[ -e $initdir/usr/sbin/$name ]] || ln -s ibps "$initdir/usr/sbin/$name"
    done
    inst_hook pre-udev 30 "$moddir/load-umad.sh"
    # Of the drivers, mlx4_ib alone is not loaded for its hardware.
    mkdir -p "$initdir/etc/udev/rules.d"
    echo 'ACTION=="add", SUBSYSTEM=="module", KERNEL=="mlx4_core", TEST!="/proc/vmcore",' \
        'RUN{builtin}+="kmod load mlx4_ib"' >"$initdir/etc/udev/rules.d/90-ibps.rules"

    inst_multiple mkdir sleep
    inst_script "$moddir/ibps-wait" /usr/sbin/ibps-wait
    if dracut_module_included systemd; then
        inst_simple "$moddir/ibps-wait.service" "$systemdsystemunitdir/ibps-wait.service"
        mkdir -p "$initdir$systemdsystemunitdir/initrd.target.wants"
        ln -sf ../ibps-wait.service "$initdir$systemdsystemunitdir/initrd.target.wants"
        inst_script "$moddir/extend-timeouts" "$systemdutildir/system-generators/ibps-extend-timeouts"
    else
        inst_hook initqueue/finished 00 "$moddir/wait-once.sh"
    fi
}
