#!/bin/bash
# The manual pages and the completion know all that the product does.
set -euo pipefail

missing() {
    echo "$1 lacks $2"
    exit 1
}

render() {
    MANWIDTH=2000 man --warnings --local-file "$1" 2>warnings >"$2"
    diff /dev/null warnings
}

completions() {
    COMP_WORDS=(profplug "$@") COMP_CWORD=$# COMP_LINE="profplug $*" COMPREPLY=()
    COMP_POINT=${#COMP_LINE}
    # Its status says nothing: compopt fails outside a real completion.
    (set +eu; _profplug profplug 2>/dev/null; printf '%s\n' "${COMPREPLY[@]}")
}

# expect_completion WANTED TYPED...
expect_completion() {
    grep -qxF -- "$1" <<<"$(completions "${@:2}")" || missing "the completion of '${*:2}'" "$1"
}

set +eu
# shellcheck source=/dev/null
source /usr/share/bash-completion/bash_completion
# shellcheck source=packaging/completion.bash
source "$SOURCE/packaging/completion.bash"
set -eu
render "$BUILD/packaging/profplug.1" commands.txt
render "$SOURCE/packaging/man/profplug.7" settings.txt

# names FILE PREFIX SUFFIX: what stands between those at the start of a line of the source.
names() {
    sed -n "s/^$2\([^\"#,]*\)$3.*/\1/p" "$SOURCE/$1" | grep .
}

commands=$(names tool/command/commands.def 'COMMAND(' ,)
for command in $commands; do
    expect_completion "$command" ""
    for option in $(profplug "$command" --usage | grep -oE -- '--[a-z-]+=?'); do
        grep -qF -- "$option" commands.txt || missing "profplug(1)" "$command $option"
    done
    grep -q "^   profplug $command " commands.txt || missing "profplug(1)" "$command"
done

settings=$(names runtime/base/options.c '    {"' '",' && names plugin/arguments.cc '    {"' '",')
for setting in $settings; do
    grep -qE "^ +([^ ]+, )*$setting([A-Z=, ]|\$)" settings.txt || missing "profplug(7)" "$setting"
done

formats=$(names tool/export/exporters.def 'EXPORTER(' ,)
for format in $formats; do
    expect_completion "$format" export --format ""
done
counters=$(names tool/model/counters.def 'COUNTER(' ,)
for counter in $counters; do
    expect_completion "$counter" report --counter ""
    grep -qw "$counter" settings.txt || missing "profplug(7)" "$counter"
done
expect_completion release ctl 1 re
expect_completion --min-wait= report --min-w
expect_completion fd,lock run --words fd,lo
expect_completion commands.txt report comm
