#!/bin/bash
# Where profplug cannot be built, CMake says what to do next.
set -euo pipefail

# expect_refusal ADVICE CMAKE-OPTION...
expect_refusal() {
    if cmake -S "$SOURCE" -B build "${@:2}" >log 2>&1 || ! tr -s '\n ' ' ' <log | grep -qF -- "$1"; then
        echo "cmake ${*:2} did not stop with '$1':" && cat log
        exit 1
    fi
}

# impostor NAME OPTION COMMAND: makes a compiler that answers one option in its own way.
impostor() {
    # shellcheck disable=SC2016 # for the script that is written
    printf '#!/bin/sh\nif [ "$1" = %s ]; then %s; else exec "$CC" "$@"; fi\n' "$2" "$3" >"$1"
    chmod +x "$1"
}

impostor headless -print-file-name=plugin 'echo plugin'
impostor clang -dumpspecs false
impostor old -dumpversion 'echo 10'
impostor riscv -dumpmachine 'echo riscv64-linux-gnu'

expect_refusal "gcc-$("$CC" -dumpversion)-plugin-dev" -DPROFPLUG_GCC="$PWD/headless"
for compiler in clang old riscv absent; do
    expect_refusal "Name one with -DPROFPLUG_GCC=PATH" -DPROFPLUG_GCC="$PWD/$compiler"
done
expect_refusal "a path with no space" -B 'my build' -DPROFPLUG_TESTS=ON
