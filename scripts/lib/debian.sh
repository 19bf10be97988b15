# shellcheck shell=bash
# Debian packages, installed or merely unpacked. Source common.sh first.

# install_debian_packages NAME...: installs those that are missing, or prints the command that does.
install_debian_packages() {
    have dpkg-query || die "this needs Debian's packages: $*"
    local name missing=()
    for name; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] ||
            missing+=("$name")
    done
    ((${#missing[@]})) || return 0

    local install=(install --no-install-recommends --no-remove "${missing[@]}")
    if [[ " ${missing[*]} " == *" opensm "* ]] && compgen -G '/sys/class/infiniband/*' >/dev/null; then
        die "installing opensm starts a subnet manager on this host's real fabric." \
            "Mask its service, then run: apt-get ${install[*]}"
    fi
    ((EUID == 0)) || die "packages are missing. Run: sudo apt-get ${install[*]}"
    # One unreachable source fails the update, though the packages may come from another.
    apt-get -qq update >&2 || true
    DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "${install[@]}" >&2
}

# install_test_packages [CHECK...]: installs what these checks need, or what any does.
install_test_packages() {
    local packages
    mapfile -t packages < <(awk -v checks=" $* " '
        $2 == "for:" {
            wanted = checks == "  "
            for (field = 3; field <= NF; field++) wanted = wanted || index(checks, " " $field " ")
        }
        wanted && /^[a-z]/ { print $1 }' scripts/debian-packages.txt)
    ((${#packages[@]} == 0)) || install_debian_packages "${packages[@]}"
}

# with_package_lists ARCH COMMAND...: runs COMMAND in a scratch folder, where apt-get and apt-cache
# see fresh lists for ARCH. It needs no privilege and leaves the machine's own lists alone.
with_package_lists() (
    have apt-get || die "this needs apt-get, to download Debian's packages"
    make_scratch
    cd "${scratch:?}" || exit
    mkdir -p lists/partial
    cat >apt.conf <<END
APT::Architecture "$1";
APT::Architectures { "$1"; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Dir::State::lists "$scratch/lists";
Dir::Cache "$scratch";
END
    export APT_CONFIG=$scratch/apt.conf
    apt-get -qq update || true
    "${@:2}"
)

# unpack NAME... FOLDER: unpacks packages without installing them. Call it under with_package_lists.
unpack() {
    local folder=${!#} archive
    apt-get -qq download "${@:1:$#-1}"
    mkdir -p "$folder"
    for archive in ./*.deb; do
        dpkg-deb -x "$archive" "$folder"
        rm "$archive"
    done
}

# dpkg_under ROOT ARGUMENT...: runs dpkg on a scratch root, with no privilege.
dpkg_under() {
    mkdir -p "$1/var/lib/dpkg"
    dpkg --root="$1" --log=/dev/null --force-not-root --force-bad-path "${@:2}"
}
