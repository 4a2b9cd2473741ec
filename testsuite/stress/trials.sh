# shellcheck shell=bash
# Builds programs/stress, runs it, and compares its true counts with its recordings.
# Needs SOURCE, PLUGIN and profplug in PATH.

# Each is "HOW WORDS COUNTER...": how it is recorded, and the counters that must then be exact.
fd="FD_USED FD_LIVE" mem="MEM_TOTAL MEM_LIVE"
# shellcheck disable=SC2034 # for those who source this
trials=(
    "built fd $fd"
    "built lock LOCK_COUNT"
    "built mem $mem"
    "built calls CALL_COUNT"
    "built cpu:hz=5000"
    "built on $fd LOCK_COUNT"
    "built light $fd"
    "built throttle,fd $fd CALL_COUNT"
    "built trace:size=64K,on $fd LOCK_COUNT"
    "built all,trace:size=64K $fd $mem LOCK_COUNT CALL_COUNT"
    "built slow,mem:lost,fd $fd $mem"
    "built paused"
    "switched control,all,trace:size=64K $fd $mem LOCK_COUNT CALL_COUNT"
    "unbuilt light $fd"
    "unbuilt on,mem $fd $mem LOCK_COUNT"
)

# build_module FILE-NAME FRAME-SIZE PLUGIN
build_module() {
    "${compile[@]}" ${3:+"$3"} -fPIC -shared -DNAME="counted_in_$1" -DFRAME="$2" \
        -DHAS_PROBES=$((${#3} > 0)) "$SOURCE/testsuite/programs/stress/module.c" -o "$1.so"
}

# build_stress FOLDER FLAG...
build_stress() (
    mkdir -p "$1" && cd "$1" || exit
    compile=("${CC:-gcc}" -pthread -I"$SOURCE/include" -I"$SOURCE/testsuite/programs" "${@:2}")
    sources=("$SOURCE"/testsuite/programs/stress/{main,resources,truth}.c)
    "${compile[@]}" -rdynamic "$PLUGIN" "${sources[@]}" -o built &&
        "${compile[@]}" -rdynamic "${sources[@]}" -o unbuilt &&
        build_module alpha 200 "$PLUGIN" && build_module beta 400 "$PLUGIN" &&
        build_module gamma 600 "" && build_module delta 800 ""
)

# compare COUNTER: prints each difference between ./truth and ./recordings.
compare() {
    profplug export --format folded --counter "$1" recordings >"$1.folded" 2>notes &&
        awk -v counter="$1" -f "$SOURCE/testsuite/stress/compare.awk" truth "$1.folded"
}

# run_trial FOLDER SEED STEPS HOW WORDS COUNTER...: says what is wrong, and fails if anything is.
run_trial() (
    cd "$1" || exit
    local how=$4 words=$5,quiet,out=$PWD/recordings/%p.prof command=(./built "$2" "$3")
    [[ $how == switched ]] && command+=(switch)
    [[ $how == unbuilt ]] && command=(profplug run --quiet ./unbuilt "$2" "$3")
    rm -rf recordings && mkdir recordings || exit
    {
        PROFPLUG=$words timeout -s KILL 120 "${command[@]}" >truth || echo "it ended with status $?"
        for counter in "${@:6}"; do
            compare "$counter" || echo "cannot compare $counter"
        done
        profplug report --json recordings >report.json || echo "cannot report"
        jq -c '.problems[], .unseen_descriptors[]' report.json
    } >faults 2>&1
    head -n 20 faults | cut -c 1-400
    [[ ! -s faults ]]
)
