# shellcheck shell=bash
# Debian's kernel and QEMU, unpacked into the cache. Source common.sh first.

# shellcheck source=scripts/lib/debian.sh
. scripts/lib/debian.sh

# dependency_of PACKAGE PATTERN: prints the package's first dependency whose name fits.
dependency_of() {
    apt-cache show --no-all-versions "$1" | grep '^Depends:' | grep -oE "$2" | sed -n 1p
}

unpack_kernel() {
    local image release headers
    image=$(dependency_of linux-image-amd64 'linux-image-[^ ,]+')
    release=${image#linux-image-}
    headers=linux-headers-$release
    unpack "$image" "$headers" "$(dependency_of "$headers" 'linux-headers-[^ ,]+-common')" \
        "$(dependency_of "$headers" 'linux-kbuild-[^ ,]+')" "$1"
    echo "$release" >"$1/release"
    # The headers expect to be installed under /.
    sed -i "s|/usr/src|$1&|" "$1/usr/src/$headers/Makefile"
    /sbin/depmod -b "$1" "$release"

    # QEMU can boot the ELF inside the image directly, which saves emulating its decompression.
    local start
    start=$(LC_ALL=C grep -obUaP '\xfd7zXZ\x00' "$1/boot/vmlinuz-$release" | cut -d: -f1 | sed -n 1p)
    xz -dc --single-stream <(tail -c "+$((start + 1))" "$1/boot/vmlinuz-$release") >"$1/vmlinux"
}

# Prints a folder with vmlinux, a file called release, lib/modules/ and usr/src/.
kernel_folder() {
    cached kernel with_package_lists amd64 unpack_kernel
}

# Installing QEMU can force the removal of a qemu-utils from another release, so it is unpacked,
# with whichever of its dependencies this machine lacks.
unpack_qemu() {
    local packages
    packages=$(apt-get --simulate --no-install-recommends install qemu-system-x86 | awk '$1 == "Inst" { print $2 }')
    # shellcheck disable=SC2086 # A list of names.
    unpack $packages "$1"
    cat >"$1/qemu" <<END
#!/bin/sh
export LD_LIBRARY_PATH="$1/usr/lib/x86_64-linux-gnu:$1/lib/x86_64-linux-gnu"
export QEMU_MODULE_DIR="$1/usr/lib/x86_64-linux-gnu/qemu"
exec "$1/usr/bin/qemu-system-x86_64" -L "$1/usr/share/qemu" -L "$1/usr/share/seabios" "\$@"
END
    chmod +x "$1/qemu"
}

# Prints a program that acts as qemu-system-x86_64.
qemu_program() {
    local folder
    command -v qemu-system-x86_64 && return
    folder=$(cached qemu with_package_lists amd64 unpack_qemu)
    echo "$folder/qemu"
}

# Builds the test-only adapter driver for that kernel, and prints its path.
test_driver() {
    local kernel folder=$root/target/guest/driver
    kernel=$(kernel_folder)
    mkdir -p "$folder"
    cp -p tests/guest/{Kbuild,ibmodel.h,relay.c,verbs.c} "$folder"
    make --silent -C "$kernel/usr/src/linux-headers-$(<"$kernel/release")" M="$folder" \
        CONFIG_DEBUG_INFO_BTF_MODULES= modules >&2
    echo "$folder/ibmodel.ko"
}
