# shellcheck shell=bash
# What every suite sources. A suite is a program in suites/ whose second line says what it checks.
# It starts in a folder of its own, prints one PASS, FAIL or SKIP line for each check, and is given
#   SOURCE  the checkout
#   PREFIX  the profplug under test
#   WORK    a folder that lasts between runs
#   JOBS    how many jobs it may run at once
set -euo pipefail
PATH=$PREFIX/bin:$PATH
export PLUGIN=-fplugin=$PREFIX/lib/profplug.so
ulimit -c 0

pass() { echo "PASS $1"; }
fail() { echo "FAIL $1: $2"; }
skip() { echo "SKIP $1: $2"; }

# check NAME COMMAND...: passes if COMMAND does. Any failing step of a shell function fails it.
check() {
    local name=$1 status
    shift
    set +e
    (
        set -e
        "$@"
    )
    status=$?
    set -e
    if ((status == 0)); then pass "$name"; else fail "$name" "status $status; see the log"; fi
}

# need COMMAND-OR-FILE DEBIAN-PACKAGE
need() {
    [[ -e $1 || $(command -v "$1") ]] && return
    fail "$(basename "$0")" "$1 is missing; install $2"
    exit
}

await_socket() {
    for _ in {1..600}; do
        [[ ! -S $1 ]] || return 0
        sleep 0.05
    done
    return 1
}

# Prints the path of a build tree with the tests in it: PREFIX, or failing that one that it makes.
build_with_tests() {
    [[ -f $PREFIX/CTestTestfile.cmake ]] && echo "$PREFIX" && return
    cmake -S "$SOURCE" -B "$WORK/build" -G Ninja -DPROFPLUG_TESTS=ON >&2 &&
        cmake --build "$WORK/build" --parallel "$JOBS" >&2 && echo "$WORK/build"
}

# build_real PROGRAM DIR CFLAGS
build_real() {
    "$SOURCE/testsuite/real/build" "$1" "$WORK/sources" "$2" "$3"
}
