# shellcheck shell=bash
# What the scripts in this folder share. BUILD chooses the build folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=${BUILD:-build}

is_installed() {
    # shellcheck disable=SC2016 # the variable is dpkg-query's
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

has_apt() {
    command -v apt-get >/dev/null && return
    echo "Not a Debian system; it needs its own equivalents of: $*" >&2
    return 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo here. Have root install those packages, then run $0 again." >&2
        exit 1
    fi
}

install_missing() {
    has_apt "$@" || return 0
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs the packages in the lists given, and GCC's plugin headers.
install_packages() {
    local packages
    mapfile -t packages < <(grep -hv -e '^#' -e '^$' "$@")
    # The plugin headers' package is named after the compiler's version.
    command -v gcc >/dev/null || install_missing "${packages[@]}"
    install_missing "${packages[@]}" "gcc-$(gcc -dumpversion)-plugin-dev"
}

# A folder that is already configured keeps its generator.
configure() {
    CMAKE_GENERATOR=Ninja cmake -S . -B "$build" --log-level=WARNING "$@"
}

compile() {
    cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}
