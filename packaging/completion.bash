# shellcheck shell=bash
# Completes profplug's commands, options, formats and words, which it learns from --help, and other values.

# _profplug_listed HEADING COMMAND...: the first words of a list in COMMAND's help.
_profplug_listed() {
    "${@:2}" --help 2>/dev/null | sed -n "/^$1:/,/^\$/s/^  \([a-z]\{1,\}\) .*/\1/p"
}

# _profplug_words PROFPLUG: the words of PROFPLUG and their options, as in mem and mem:lost.
_profplug_words() {
    _profplug_listed Words "$1" run
    "$1" run --help 2>/dev/null | sed -n '/^Words:/,/^Examples:/p' | grep -oE '\b[a-z]+:[a-z]+=?'
}

_profplug_warnings() {
    ARGP_HELP_FMT=rmargin=1000 "$1" check --help 2>/dev/null |
        sed -n '/--fail-on=/{s/.*: //; s/, or / /; s/,//gp}'
}

_profplug_offer() {
    mapfile -t COMPREPLY < <(compgen -P "${2:-}" -W "$1" -- "${cur#"${2:-}"}")
}

_profplug() {
    # shellcheck disable=SC2034 # _init_completion sets them all
    local cur prev words cword split
    _init_completion -s -n : || return
    local command=${words[1]}
    if ((cword == 1)); then
        _profplug_offer "$(_profplug_listed Commands "$1") --help --version"
        return
    fi
    case $command:$prev in
    export:--format | export:-f) _profplug_offer "$(_profplug_listed Formats "$1" export)" ;;
    *:--counter | report:-c | export:-c | diff:-c)
        _profplug_offer "FD_USED FD_LIVE LOCK_COUNT LOCK_CONTENDED LOCK_WAIT LOCK_HOLD LOCK_BLAME
            CALL_COUNT CALL_TIME WALL_TIME PERF_TICKS CPU_SYSTEM MEM_TOTAL MEM_LIVE MEM_MAX THREAD_USED THREAD_LIVE MEM_PEAK
            MEM_LOST MAP_LIVE"
        ;;
    *:--words | run:-w | attach:-w)
        _profplug_offer "$(_profplug_words "$1")" "${cur%"${cur##*,}"}"
        ;;
    check:--fail-on)
        _profplug_offer "$(_profplug_warnings "$1")" "${cur%"${cur##*,}"}"
        ;;
    *:--for | *:--top | *:--from | *:--to | *:--interval | *:--min-*) ;;
    *:--color) _profplug_offer "always never auto" ;;
    report:--by) _profplug_offer "process host rank" ;;
    report:--sort) _profplug_offer "wait hold locked contended changed" ;;
    *)
        if [[ $cur == -* ]]; then
            _profplug_offer "$("$1" "$command" --usage 2>/dev/null | grep -oE -- '--[a-z-]+=?')"
        elif [[ $command == top || $command == attach || $command:$cword == ctl:2 ]]; then
            _pids
        elif [[ $command:$prev == ctl:start || $command:$prev == ctl:stop ]]; then
            _profplug_offer "$(_profplug_words "$1")" "${cur%"${cur##*,}"}"
        elif [[ $command:$cword == ctl:3 ]]; then
            _profplug_offer "$(_profplug_listed Commands "$1" ctl)"
        else
            _filedir
        fi
        ;;
    esac
    __ltrim_colon_completions "$cur" # bash replaces only what follows a colon
    [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace
}

complete -F _profplug profplug
