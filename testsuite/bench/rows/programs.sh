# shellcheck shell=bash disable=SC2154 # run, builds.sh and peers.sh set what is not set here
# Whole programs, compared by CPU time: user and system, and that of the profiler's own processes.

# each_contender ACTION PROGRAM FUNCTION: calls `ACTION NAME [WORDS] -- COMMAND...` for each way to
# run the program. FUNCTION is the one that a user would give to `slow`.
each_contender() {
    local words
    built {plain,plugged}/"$2" ${baseline:+"earlier/$2"}
    "$1" plain -- "$plain/$2"
    "$1" dormant -- "$plugged/$2"
    for words in paused light on; do
        "$1" "$words" "$words" -- "$plugged/$2"
        "$1" "run_$words" "$words" -- "${run[@]}" "$plain/$2"
    done
    "$1" wall wall -- "$plugged/$2"
    "$1" slow "slow:fn=$3" -- "$plugged/$2"
    "$1" gperftools -- "${gperftools_cpu[@]}" "$plain/$2"
    "$1" perf -- "${perf_record[@]}" "$plain/$2"
    [[ -z $baseline ]] || "$1" baseline on -- "${as_baseline[@]}" "$earlier/$2"
}
recorders=({,run_}{paused,light,on} wall slow gperftools perf baseline)

# contender_figures IDLE-TARGET LIGHT-TARGET ON-TARGET WALL-TARGET
contender_figures() {
    local way
    figure "dormant / plain" 'dormant / plain' x "$1"
    for way in '' run; do
        figure "${way:+$way: }paused / plain" "${way:+${way}_}paused / plain" x "$1"
        figure "${way:+$way: }light / plain" "${way:+${way}_}light / plain" x "$2"
        figure "${way:+$way: }on / plain" "${way:+${way}_}on / plain" x "$3"
    done
    [[ -z $baseline ]] || figure "the baseline's on / plain" 'baseline / plain' x
    figure "wall / plain" 'wall / plain' x "$4"
    figure "slow / plain" 'slow / plain' x
    figure "gperftools (CPU samples only) / plain" 'gperftools / plain' x
    figure "perf record --call-graph dwarf / plain" 'perf / plain' x
}

# A % in the caller's `arguments` becomes the contender's name.
enter_with_arguments() {
    enter "$@" "${arguments[@]/\%/$1}"
}

# race_program NAME FUNCTION ARG...
race_program() {
    local arguments=("${@:3}")
    each_contender enter_with_arguments "$1" "$2"
    enter_with_arguments preloaded on -- env "LD_PRELOAD=$PROFPLUG_RUNTIME" "$plain/$1"
    race "${recorders[@]}" mem preloaded
    figure "plain" plain ms
    # Once the program has ended, `run` reads debug information to store the names.
    figure "run: on / plain, without storing names" 'preloaded / plain' x
    figure "run: storing names takes" 'run_on - preloaded' ms
}

row_lua() {
    race_program lua luaC_step "$here/workloads/calls.lua"
    contender_figures '<= 1.02' '<= 1.03' '<= 1.02' '<= 1.02'
}

row_sqlite() {
    race_program speedtest1 sqlite3_step --size 25 %.db
    contender_figures '<= 1.02' '<= 1.03' '<= 1.10' ''
}

row_leveldb() {
    race_program db_bench leveldb::DBImpl::Write --benchmarks=fillrandom,readrandom --num=200000 --db=%.db
    contender_figures '<= 1.02' '<= 1.03' '' ''
}

row_cxx() {
    enter mem mem -- "$plugged/indexer"
    race_program indexer '*::count_words'
    contender_figures '' '' '' ''
    figure "mem / plain" 'mem / plain' x
}

row_lua_calls() {
    local script=$here/workloads/calls.lua
    built {plain,plugged,pg}/lua ${baseline:+earlier/lua}
    enter plain -- "$plain/lua" "$script"
    enter calls calls -- "$plugged/lua" "$script"
    enter gprof -- "$pg/lua" "$script"
    enter throttled trace,throttle -- "$plugged/lua" "$script"
    [[ -z $baseline ]] || enter baseline calls -- "${as_baseline[@]}" "$earlier/lua" "$script"
    race calls throttled baseline
    figure "calls / plain" 'calls / plain' x
    [[ -z $baseline ]] || figure "the baseline's calls / plain" 'baseline / plain' x
    figure "gprof / plain" 'gprof / plain' x
    figure "calls / gprof" 'calls / gprof' x '<= 1'
    figure "calls adds / gprof adds" '(calls - plain) / (gprof - plain)' x '<= 0.6'
    [[ -z $baseline ]] || figure "calls adds / the baseline's adds" '(calls - plain) / (baseline - plain)' x '<= 1'
    figure "trace,throttle / plain" 'throttled / plain' x '<= 2'
}

# A tenth of the work still writes 7 million calls.
row_lua_trace() {
    local lesser=("$here/workloads/calls.lua" 10)
    built {plain,plugged,pg,xray}/lua
    times=3 timed plain -- "$plain/lua" "${lesser[@]}"
    timed stream trace:stream -- "$plugged/lua" "${lesser[@]}"
    peer timed uftrace -- "${uftrace_record[@]}" "$pg/lua" "${lesser[@]}"
    peer timed xray -- "${xray_stream[@]}" "$xray/lua" "${lesser[@]}"
    figure "trace:stream / plain" 'stream / plain' x
    figure "uftrace / plain" 'uftrace / plain' x
    figure "XRay's stream / plain" 'xray / plain' x
}

# The exact peers are slow, and would keep the others running, so they stay out of the race.
row_lua_heap() {
    local lesser=("$here/workloads/calls.lua" 2)
    built {plain,plugged}/lua
    enter plain -- "$plain/lua" "${lesser[@]}"
    enter sampled mem:sample -- "$plugged/lua" "${lesser[@]}"
    enter jemalloc -- "${jemalloc[@]}" "$plain/lua" "${lesser[@]}"
    enter jemalloc_sampling -- "${jemalloc_sampling[@]}" "$plain/lua" "${lesser[@]}"
    race sampled
    compgen -G 'peer.*' >/dev/null || sample jemalloc_sampling ''
    timed alone -- "$plain/lua" "${lesser[@]}"
    timed mem mem -- "$plugged/lua" "${lesser[@]}"
    peer timed heaptrack -- "${heaptrack[@]}" "$plain/lua" "${lesser[@]}"
    peer timed gperftools -- "${gperftools_heap[@]}" "$plain/lua" "${lesser[@]}"
    figure "mem:sample / plain" 'sampled / plain' x
    figure "jemalloc's sampling / jemalloc" 'jemalloc_sampling / jemalloc' x
    figure "mem / plain" 'mem / alone' x
    figure "heaptrack / plain" 'heaptrack / alone' x
    figure "gperftools' heap profiler / plain" 'gperftools / alone' x
}
