# shellcheck shell=bash
# Sourced first by every script: strict mode, the checkout as working directory, and the cache.

set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cd "$root"

# Downloads that every checkout can share. It is safe to delete.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ibps

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

# copy_checkout FOLDER: copies the files that a commit would hold.
copy_checkout() {
    mkdir -p "$1"
    git ls-files -z --cached --others --exclude-standard |
        tar --null --ignore-failed-read --files-from=- -c | tar -x -C "$1"
}

# Sets $scratch to a folder outside the checkout, which is removed when this shell ends.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

# cached NAME COMMAND...: prints a folder of the cache, which COMMAND... FOLDER fills the first time.
cached() {
    local folder=$cache/$1 status
    shift
    mkdir -p "$cache"
    (
        flock 9
        if [[ ! -e $folder/.complete ]]; then
            rm -rf "$folder"
            "$@" "$folder" >&2 9>&-
            # Strict mode is off if the caller is testing our status.
            status=$?
            ((status == 0)) || exit "$status"
            touch "$folder/.complete"
        fi
        echo "$folder"
    ) 9>"$folder.lock"
}
