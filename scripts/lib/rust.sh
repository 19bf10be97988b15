# shellcheck shell=bash
# Builds for targets whose standard library is compiled from source. Source common.sh first.

# shellcheck source=scripts/lib/debian.sh
. scripts/lib/debian.sh

# conda_packages SPEC... FOLDER: installs conda-forge's packages, without their dependencies.
conda_packages() {
    micromamba create -q -y -p "${!#}" --no-deps -c conda-forge "${@:1:$#-1}"
}

# Makes `cargo -Zbuild-std` work in this shell: finds or installs rust-src, and unlocks -Z flags.
use_rust_source() {
    export RUSTC_BOOTSTRAP=1
    local library=lib/rustlib/src/rust/library version folder
    [[ ! -d $(rustc --print sysroot)/$library ]] || return 0
    version=$(rustc --version | cut -d' ' -f2)
    if have micromamba &&
        folder=$(cached "rust-src-$version" conda_packages "rust-src=$version") &&
        [[ -d $folder/$library ]]; then
        # Cargo has no other way to use a source tree outside the sysroot.
        export __CARGO_TESTS_ONLY_SRC_ROOT=$folder/$library
    else
        # Without a network, rustup waits for ever.
        timeout 120 rustup component add rust-src >&2 ||
            die "this needs the source of Rust $version. Run: rustup component add rust-src"
    fi
}

# musl_target NAME: prints the Rust target for a short or full name.
musl_target() {
    case $1 in
    x86_64 | x86-64 | amd64 | x86_64-unknown-linux-musl) echo x86_64-unknown-linux-musl ;;
    aarch64 | arm64 | aarch64-unknown-linux-musl) echo aarch64-unknown-linux-musl ;;
    armv7 | armv7l | armhf | armv7-unknown-linux-musleabihf) echo armv7-unknown-linux-musleabihf ;;
    *) die "unknown target '$1': choose x86_64, aarch64 or armv7" ;;
    esac
}

# musl_folder TARGET: prints the folder that holds musl's libc.a and crt1.o.
musl_folder() {
    local arch name folder
    case $1 in
    x86_64-*) arch=amd64 name=x86_64-linux-musl ;;
    aarch64-*) arch=arm64 name=aarch64-linux-musl ;;
    armv7-*) arch=armhf name=arm-linux-musleabihf ;;
    esac
    for folder in "/usr/lib/$name" "$(rustc --print sysroot)/lib/rustlib/$1/lib/self-contained"; do
        if [[ -e $folder/libc.a ]]; then
            echo "$folder"
            return
        fi
    done
    have apt-get || die "this needs musl. Run: rustup target add $1"
    folder=$(cached "musl-$arch" with_package_lists "$arch" unpack musl-dev)
    echo "$folder/usr/lib/$name"
}

empty_unwinder() {
    mkdir -p "$1"
    printf '!<arch>\n' >"$1/libunwind.a"
}

# use_static_musl TARGET [RUSTC_FLAG...]: makes cargo link statically for TARGET in this shell,
# with Rust's own linker, so that no C cross compiler is needed. Pass cargo -Zbuild-std.
use_static_musl() {
    local musl unwinder
    use_rust_source
    musl=$(musl_folder "$1")
    # std asks for an unwinder even where nothing unwinds.
    unwinder=$(cached no-unwinder empty_unwinder)
    local flags=(
        -Clinker=rust-lld -Clinker-flavor=ld.lld -Clink-self-contained=no
        -Ctarget-feature=+crt-static -Crelocation-model=static
        "-Lnative=$unwinder" "-Lnative=$musl"
        "-Clink-arg=$musl/crt1.o" "-Clink-arg=$musl/crti.o" "-Clink-arg=$musl/crtn.o"
        "${@:2}"
    )
    # Thumb-2 code is a quarter smaller. Asking for it draws a warning that has no name to allow.
    [[ $1 != armv7-* ]] || flags+=(-Ctarget-feature=+thumb-mode -Awarnings)
    CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}")
    export CARGO_ENCODED_RUSTFLAGS
}

# workspace_value KEY: prints a value that every crate takes from the workspace.
workspace_value() {
    sed -n "s/^$1 = \"\(.*\)\"/\1/p" Cargo.toml
}
