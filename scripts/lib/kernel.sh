# shellcheck shell=bash
# Debian's kernels and QEMU, unpacked into the cache. Source common.sh first.
# KERNEL is the end of a linux-image package's name: amd64, arm64 or 6.12-amd64. The host is amd64.

# shellcheck source=scripts/lib/debian.sh
. scripts/lib/debian.sh

# dependency_of PACKAGE PATTERN: prints the package's first dependency whose name fits.
dependency_of() {
    apt-cache show --no-all-versions "$1" | grep '^Depends:' | grep -oE "$2" | sed -n 1p
}

# payload_of IMAGE: prints the compressed kernel in a bzImage, as the x86 boot protocol locates it.
payload_of() {
    local setup_sectors offset length
    setup_sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1")
    read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
    # Its last four bytes give the size of the result, and are no part of the stream.
    dd if="$1" bs=1M iflag=skip_bytes,count_bytes status=none \
        skip=$(((setup_sectors + 1) * 512 + offset)) count=$((length - 4))
}

# unpack_kernel KERNEL FOLDER
unpack_kernel() {
    local image release headers
    image=$(dependency_of "linux-image-$1" 'linux-image-[^ ,]+')
    release=${image#linux-image-}
    headers=linux-headers-$release
    unpack "$image" "$headers" "$(dependency_of "$headers" 'linux-headers-[^ ,]+-common')" \
        busybox-static "$2"
    with_package_lists amd64 unpack "$(dependency_of "$headers" 'linux-kbuild-[^ ,]+')" "$2"
    echo "$release" >"$2/release"
    # The headers expect to be installed under /.
    sed -i "s|/usr/src|$2&|" "$2/usr/src/$headers/Makefile"
    /sbin/depmod -b "$2" "$release"

    image=$2/boot/vmlinuz-$release
    if [[ $1 == *amd64 ]]; then
        # QEMU can boot the ELF inside the image, which saves emulating its decompression.
        local decompress=(xz -dc)
        grep -q '^CONFIG_KERNEL_XZ=y' "$2/boot/config-$release" || decompress=(zstd -dc)
        payload_of "$image" | "${decompress[@]}" >"$2/kernel"
    else
        ln "$image" "$2/kernel"
    fi
}

# use_kernel KERNEL: sets $kernel to the unpacked folder and $release to its version, and keeps
# other scripts out of target/guest/ until this one ends.
use_kernel() {
    guest_arch=${1##*-}
    kernel=$(cached "kernel-$1" with_package_lists "$guest_arch" unpack_kernel "$1")
    release=$(<"$kernel/release")
    mkdir -p target/guest
    exec 8>target/guest/lock
    flock 8
}

# Builds the test-only adapter driver for the kernel in use, and prints its path.
test_driver() {
    local folder=$PWD/target/guest/driver-$release prefix=
    [[ $guest_arch == amd64 ]] || prefix=aarch64-linux-gnu-
    mkdir -p "$folder"
    cp -p tests/guest/{Kbuild,ibmodel.h,adapter.c,relay.c,verbs.c} "$folder"
    make --silent -C "$kernel/usr/src/linux-headers-$release" M="$folder" \
        CROSS_COMPILE="$prefix" CONFIG_DEBUG_INFO_BTF_MODULES= modules >&2
    echo "$folder/ibmodel.ko"
}

# Installing QEMU can force the removal of a qemu-utils from another release, so it is unpacked,
# with whichever of its dependencies this machine lacks.
unpack_qemu() {
    local names=(qemu-system-x86 qemu-system-arm qemu-system-common qemu-system-data seabios) missing
    missing=$(apt-get --simulate --no-install-recommends install "${names[@]}")
    mapfile -t -O "${#names[@]}" names < <(awk '$1 == "Inst" { print $2 }' <<<"$missing")
    unpack "${names[@]}" "$1"
}

# qemu_system CPU [OPTION...]: prints the command that runs qemu-system-CPU, a word to a line.
qemu_system() {
    local qemu
    qemu=$(cached qemu-system with_package_lists amd64 unpack_qemu)
    printf '%s\n' env "LD_LIBRARY_PATH=$qemu/usr/lib/x86_64-linux-gnu:$qemu/lib/x86_64-linux-gnu" \
        "QEMU_MODULE_DIR=$qemu/usr/lib/x86_64-linux-gnu/qemu" \
        "$qemu/usr/bin/qemu-system-$1" "${@:2}" -L "$qemu/usr/share/qemu" -L "$qemu/usr/share/seabios"
}

# qemu_command INITRAMFS: prints the command that boots the kernel in use, a word to a line.
qemu_command() {
    local machine=(x86_64)
    [[ $guest_arch == amd64 ]] || machine=(aarch64 -machine virt -cpu cortex-a57)
    qemu_system "${machine[@]}" -kernel "$kernel/kernel" -initrd "$1"
}
