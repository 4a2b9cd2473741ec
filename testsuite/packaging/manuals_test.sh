#!/bin/bash
# The manual pages, --help and the completion know all that the product does.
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
    sed -n "s/^$2\([^\"#,]*\)$3.*/\1/p" "$SOURCE/$1" | grep . || missing "$1" "lines that start with $2" >&2
}

commands=$(names tool/command/commands.def 'COMMAND(' ,)
for command in $commands; do
    expect_completion "$command" ""
    offered=$(completions "$command" --)
    for option in $(profplug "$command" --usage | grep -oE -- '--[a-z-]+=?'); do
        grep -qF -- "$option" commands.txt || missing "profplug(1)" "$command $option"
        grep -qxF -- "$option" <<<"$offered" || missing "the completion" "$command $option"
    done
    grep -q "^   profplug $command " commands.txt || missing "profplug(1)" "$command"
done

words="$(names runtime/base/options.c '    {"' '",') $(names include/profplug/words.def 'PP_WORD([^"]*"' '",')"
settings="$words $(names plugin/arguments.cc '    {"' '",')"
for setting in $settings; do
    grep -qE "^ +([^ ]+, )*$setting([A-Z=, ]|\$)" settings.txt || missing "profplug(7)" "$setting"
done

profplug run --help | sed -n '/^Words:/,/^Examples:/p' >words.txt
offered=$(completions run --words "")
for word in $words; do
    case $word in mutex* | perf* | fd:all | [01]) continue ;; esac # other words' synonyms
    grep -qE "(^| )$word([A-Z,;. ]|\$)" words.txt || missing "run --help" "$word"
    case $word in off | out= | quiet | report) continue ;; esac # run has options for these
    grep -qxF "$word" <<<"$offered" || missing "the completion of words" "$word"
done

requests=$(names runtime/control/commands.c '    {"' '",')
for request in $requests; do
    expect_completion "$request" ctl 1 ""
done
warnings=$(names tool/analysis/finding_kinds.def 'FINDING_KIND([A-Z_]*, "' '", \(WARNING\|EITHER\),')
for warning in $warnings; do
    expect_completion "$warning" check --fail-on ""
    grep -qw "$warning" commands.txt || missing "profplug(1)" "$warning"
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
expect_completion --min-wait= report --min-w
expect_completion fd,lock run --words fd,lo
expect_completion wall attach --words wa
expect_completion wall ctl 1 start wa
expect_completion lost run --words fd,mem:lo
expect_completion commands.txt report comm
