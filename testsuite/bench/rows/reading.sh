# shellcheck shell=bash disable=SC2154 # run, builds.sh and peers.sh set what is not set here
# The command on large recordings, and how costs grow with size.

# The runs are recorded once, and uftrace, which takes long, reads its own once.
row_report() {
    local calls=$((40000000 / 7))
    if ((round == 1)); then
        built {pg,plugged}/ops
        peer attempt -- "${uftrace_record[@]}" "$pg/ops" call $calls && mv peer.uftrace uftrace.data
        timed uftrace -- uftrace report --data=uftrace.data
        rm -rf uftrace.data
        attempt time,trace:stream -- "$plugged/ops" call $calls && mv run.prof long.prof
    fi
    timed report -- profplug report long.prof
    timed decode -- profplug events --summary long.prof
    timed slowest -- profplug slowest four_calls long.prof
    figure "uftrace report of 40 million calls" uftrace_wall ms
    figure "uftrace report / report" 'uftrace_wall / report_wall' x '>= 50'
    figure "uftrace report / decoding (events --summary)" 'uftrace_wall / decode_wall' x '>= 5'
    figure "uftrace report / slowest" 'uftrace_wall / slowest_wall' x
}

# report_paths KIND: each release reads its own recording of the same run, which is made once.
report_paths() {
    local name=${1/-/_}
    if ((round == 1)); then
        attempt calls -- "$plugged/many" "$1" 1000000 && mv run.prof "$name.data"
        [[ -z $baseline ]] || {
            attempt calls -- "${as_baseline[@]}" "$earlier/many" "$1" 1000000 &&
                mv run.prof "baseline_$name.data"
        }
    fi
    timed "$name" -- profplug report "$name.data"
    figure "report of a million $1: time" "$name" ms
    figure "report of a million $1: peak memory" "${name}_peak / 1024" MiB
    [[ -n $baseline ]] || return 0
    timed "baseline_$name" -- "$baseline/bin/profplug" report "baseline_$name.data"
    figure "$1: time / the baseline's" "$name / baseline_$name" x '<= 0.2'
    figure "$1: memory / the baseline's" "${name}_peak / baseline_${name}_peak" x '<= 0.5'
}

row_paths() {
    built plugged/many ${baseline:+earlier/many}
    report_paths paths
    report_paths deep-paths
}

# wb_command is in C++, and Debian's debug file for it holds 290 MB of DWARF. The runtime is
# preloaded, because `profplug run` would store the names before any report. perf's helper processes
# do part of its work, so these are elapsed times.
row_dwarf() {
    local -x OMP_NUM_THREADS=1
    local command=(wb_command -surface-create-sphere 200000 sphere.surf.gii)
    if ((round == 1)); then
        attempt on -- env "LD_PRELOAD=$PROFPLUG_RUNTIME" "${command[@]}" && mv run.prof unnamed.data
        attempt -- "${perf_record[@]}" "${command[@]}" && mv perf.prof perf.data
    fi
    timed report -- profplug report unnamed.data
    grep -q '\.cxx:' out || sample report_wall '' # it found no debug file
    timed perf -- perf report --stdio --inline -i perf.data
    figure "the first report on a program with much DWARF" report_wall ms
    figure "the same / perf report --inline" 'report_wall / perf_wall' x '<= 1'
}

# grow KIND COUNT WORDS READER...: ten times the cost is linear; caches may add half as much again.
# Names are stored first. Otherwise one sample that happened to fall in libc would add the reading of
# libc's debug file, which takes longer than most of these reports.
grow() {
    local kind=$1 name=${1/-/_} more=$(($2 * 10)) step
    timed "run_$name" "$3" -- "$plugged/many" "$kind" "$2"
    attempt -- profplug names run.prof
    timed "$4_$name" -- profplug "${@:4}" run.prof
    timed "run_more_$name" "$3" -- "$plugged/many" "$kind" $more
    attempt -- profplug names run.prof
    timed "$4_more_$name" -- profplug "${@:4}" run.prof
    for step in run "$4"; do
        figure "$more $kind, $step: time" "${step}_more_$name" ms
        figure "$more $kind, $step: peak memory" "${step}_more_${name}_peak / 1024" MiB
        figure "$more $kind / $2, $step: time" "${step}_more_$name / ${step}_$name" x '<= 15'
        figure "$more $kind / $2, $step: memory" \
            "${step}_more_${name}_peak / ${step}_${name}_peak" x '<= 15'
    done
}

row_scale() {
    ((round <= 3)) || return 0
    local descriptors=$((($(ulimit -Hn) - 100) / 10))
    built plugged/many
    grow threads 1000 on report
    grow locks 100000 on report
    grow read-locks 10000 on report
    grow descriptors $((descriptors < 10000 ? descriptors : 10000)) on report
    grow paths 100000 calls report
    grow events 2000000 trace:stream slowest sixth_0
}
