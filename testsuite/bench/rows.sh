# shellcheck shell=bash disable=SC2154 # run and builds.sh set the folders and the round
# Each row_NAME is one round of a row: its contenders run in turn, and then its figures are taken.
# Whole programs are compared by CPU time, user and system; single operations by their best round.

gperftools_cpu=(env LD_PRELOAD=libprofiler.so.0 CPUPROFILE=gperftools.prof)
gperftools_heap=(env LD_PRELOAD=libtcmalloc.so.4 HEAPPROFILE=peer.gperftools)
heaptrack=(heaptrack -o peer.heaptrack)
jemalloc=(env LD_PRELOAD=libjemalloc.so.2)
jemalloc_sampling=("${jemalloc[@]}" 'MALLOC_CONF=prof:true,prof_final:true,prof_prefix:peer.jemalloc')
uftrace_record=(uftrace record --no-libcall --no-event --data=peer.uftrace)
# XRay drops calls of under 5 µs unless it is told not to.
xray_ring=(env XRAY_OPTIONS=xray_logfile_base=peer. XRAY_FDR_OPTIONS=func_duration_threshold_us=0)
xray_stream=(env XRAY_OPTIONS=xray_logfile_base=peer.:patch_premain=true:xray_mode=xray-basic
    XRAY_BASIC_OPTIONS=func_duration_threshold_us=0)
# The command itself would stand between the program and whatever stops it or reads its CPU time.
preloaded=(env "LD_PRELOAD=$PROFPLUG_RUNTIME")
as_baseline=(env "PROFPLUG_RUNTIME=$baseline/lib/libprofplug.so.0")

# peer COMMAND...: runs `told` or `timed` for a contender that must write a file called peer.*.
peer() {
    leaves='peer.*' "$@"
}

# each_contender ACTION PROGRAM: calls `ACTION NAME [WORDS] -- COMMAND...` for each way to run it.
each_contender() {
    local words
    built {plain,plugged}/"$2" ${baseline:+"earlier/$2"}
    "$1" plain -- "$plain/$2"
    "$1" dormant -- "$plugged/$2"
    for words in paused light on; do
        "$1" "$words" "$words" -- "$plugged/$2"
        "$1" "run_$words" "$words" -- "${preloaded[@]}" "$plain/$2"
    done
    [[ -z $baseline ]] || "$1" baseline on -- "${as_baseline[@]}" "$earlier/$2"
}
recorders=({,run_}{paused,light,on} baseline)

# contender_figures IDLE-TARGET LIGHT-TARGET ON-TARGET
contender_figures() {
    local way
    figure "dormant / plain" 'dormant / plain' x "$1"
    for way in '' run; do
        figure "${way:+$way: }paused / plain" "${way:+${way}_}paused / plain" x "$1"
        figure "${way:+$way: }light / plain" "${way:+${way}_}light / plain" x "$2"
        figure "${way:+$way: }on / plain" "${way:+${way}_}on / plain" x "$3"
    done
    [[ -z $baseline ]] || figure "the baseline's on / plain" 'baseline / plain' x
}

# A % in the caller's `arguments` becomes the contender's name.
enter_with_arguments() {
    enter "$@" "${arguments[@]/\%/$1}"
}

# enter_program NAME ARG...
enter_program() {
    local arguments=("${@:2}")
    each_contender enter_with_arguments "$1"
    enter_with_arguments gperftools -- "${gperftools_cpu[@]}" "$plain/$1"
}

# program_figures IDLE-TARGET LIGHT-TARGET ON-TARGET
program_figures() {
    figure "plain" plain ms
    contender_figures "$@"
    figure "gperftools (CPU samples only) / plain" 'gperftools / plain' x
}

row_lua() {
    enter_program lua "$here/workloads/calls.lua"
    enter wall wall -- "$plugged/lua" "$here/workloads/calls.lua"
    race "${recorders[@]}" gperftools wall
    program_figures '<= 1.02' '<= 1.03' '<= 1.02'
    figure "wall / plain" 'wall / plain' x '<= 1.02'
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
    figure "trace,throttle / plain" 'throttled / plain' x '<= 2'
}

row_sqlite() {
    enter_program speedtest1 --size 25 %.db
    race "${recorders[@]}" gperftools
    program_figures '<= 1.02' '<= 1.03' '<= 1.10'
}

# add_server NAME [WORDS] -- COMMAND...: starts a memcached, and enters it in the caller's `pids`
# and `ports`. One that should record and does not is entered in `failed`.
add_server() {
    local name=$1 setting=
    [[ $2 == -- ]] || { setting=$2,quiet,out=$name.prof && shift; }
    PROFPLUG=$setting start_memcached "${@:3}" -t 4 2>>log
    pids[$name]=$memcached_pid ports[$name]=$memcached_port
    [[ -z $setting || -s $name.prof ]] || failed[$name]=yes
}

cpu_ns_of() {
    awk '{ sum += $1 } END { printf "%.0f\n", sum }' "/proc/$1"/task/*/schedstat
}

# The servers wait side by side, and are given short bursts of load in turn.
row_memcached() {
    built tools/memcached_load
    local -A pids ports failed
    local name burst bursts=40 connections=4 requests=1500
    rm -f ./*.prof
    each_contender add_server memcached
    add_server wall wall -- "$plugged/memcached"
    for ((burst = 0; burst < bursts; burst++)); do
        for name in "${!pids[@]}"; do
            attempt -- "$tools/memcached_load" "${ports[$name]}" $connections $requests ||
                failed[$name]=yes
        done
    done
    for name in "${!pids[@]}"; do
        memcached_pid=${pids[$name]}
        sample "$name" "$([[ -n ${failed[$name]:-} ]] || cpu_ns_of "$memcached_pid")"
        stop_memcached || sample "$name" ''
    done
    figure "plain, the server's CPU time per request" \
        "plain / $((bursts * connections * requests))" ns
    contender_figures '<= 1.02' '<= 1.04' ''
    figure "wall / plain" 'wall / plain' x '<= 1.05'
    [[ -n $baseline ]] || return 0
    figure "on adds / the baseline adds" '(on - plain) / (baseline - plain)' x '<= 0.5'
    figure "run: on adds / the baseline adds" '(run_on - plain) / (baseline - plain)' x '<= 0.5'
}

row_cxx() {
    enter_program indexer
    enter mem mem -- "$plugged/indexer"
    race "${recorders[@]}" gperftools mem
    program_figures '' '' ''
    figure "mem / plain" 'mem / plain' x
}

row_call() {
    built {plain,pg,xray,plugged}/ops
    told plain -- "$plain/ops" call 8000000
    told clock -- "$plain/ops" clock 2000000
    told calls calls -- "$plugged/ops" call 4000000
    told gprof -- "$pg/ops" call 4000000
    told timing time -- "$plugged/ops" call 1000000
    told ring trace -- "$plugged/ops" call 1000000
    told stream trace:stream -- "$plugged/ops" call 1000000
    told slow 'slow:fn=leaf_*:fn=four_calls' -- "$plugged/ops" call 1000000
    told dormant -- "$plugged/ops" call 8000000
    told unchosen slow:fn=main -- "$plugged/ops" call 8000000
    peer told uftrace -- "${uftrace_record[@]}" "$pg/ops" call 200000
    peer told xray_ring -- "${xray_ring[@]}" "$xray/ops" call 500000
    peer told xray_stream -- "${xray_stream[@]}" "$xray/ops" call 200000
    figure "plain" plain ns
    figure "floor: two TSC reads" '2 * clock' ns
    figure "calls adds" 'calls - plain' ns
    figure "calls adds / gprof adds" '(calls - plain) / (gprof - plain)' x '<= 0.6'
    figure "time adds / floor" '(timing - plain) / (2 * clock)' x '<= 1.1'
    figure "trace adds / floor" '(ring - plain) / (2 * clock)' x '<= 1.1'
    figure "trace:stream adds / floor" '(stream - plain) / (2 * clock)' x '<= 1.4'
    figure "slow adds to a chosen call / floor" '(slow - plain) / (2 * clock)' x '<= 1.3'
    figure "slow adds to any other call" 'unchosen - dormant' ns
    figure "uftrace adds / floor" '(uftrace - plain) / (2 * clock)' x
    figure "XRay's ring adds / floor" '(xray_ring - plain) / (2 * clock)' x
    figure "XRay's stream adds / floor" '(xray_stream - plain) / (2 * clock)' x
}

# Runs two of COMMAND at once, and prints the slower one's time.
in_pairs() {
    { "$@" & "$@" && wait $!; } | sort -g | tail -n 1
}

# in_two_threads KIND WORDS COUNT TARGET: threads that share nothing should not slow each other.
in_two_threads() {
    built {plain,plugged}/unshared
    told plain_one -- "$plain/unshared" "$1" 1 1000000
    told plain_two -- "$plain/unshared" "$1" 2 1000000
    told one "$2" -- "$plugged/unshared" "$1" 1 "$3"
    told two "$2" -- "$plugged/unshared" "$1" 2 "$3"
    told apart "$2" -- in_pairs "$plugged/unshared" "$1" 1 "$3"
    figure "two threads / one, plain" 'plain_two / plain_one' x
    figure "two threads / one, $2" 'two / one' x "$4"
    figure "the same / two processes, which share nothing" 'two / apart' x "$4"
}

row_lock() {
    built {plain,plugged}/ops
    # Reading the TSC takes longer on Intel's processors, which raises the floor.
    local target='<= 1.4'
    ! grep -q GenuineIntel /proc/cpuinfo || target='<= 1.2'
    told plain -- "$plain/ops" lock 1000000
    told floor -- "$plain/ops" lock-floor 1000000
    told lock lock -- "$plugged/ops" lock 1000000
    told run_lock lock -- "${preloaded[@]}" "$plain/ops" lock 1000000
    told contended lock:contended -- "$plugged/ops" lock 1000000
    told run_contended lock:contended -- "${preloaded[@]}" "$plain/ops" lock 1000000
    figure "plain lock and unlock" plain ns
    figure "floor: the same with two TSC reads" floor ns
    figure "lock / floor" 'lock / floor' x "$target"
    figure "run: lock / floor" 'run_lock / floor' x "$target"
    figure "lock:contended / plain" 'contended / plain' x '<= 1.25'
    figure "run: lock:contended / plain" 'run_contended / plain' x '<= 1.25'
    in_two_threads lock lock 500000 '<= 1.05'
}

row_fd() {
    built {plain,plugged}/ops
    enter plain_loop -- "$plain/ops" fd 40000
    enter fd_loop fd -- "$plugged/ops" fd 40000
    race fd_loop
    told plain -- "$plain/ops" fd 20000
    told valgrind -- valgrind -q --tool=none --track-fds=yes "$plain/ops" fd 3000
    figure "plain open and close" plain ns
    figure "fd / plain" 'fd_loop / plain_loop' x '<= 1.05'
    figure "valgrind --track-fds / plain" 'valgrind / plain' x
}

row_mem() {
    built {plain,plugged}/ops
    told plain -- "$plain/ops" mem 1000000
    told mem mem -- "$plugged/ops" mem 500000
    told sampled mem:sample -- "$plugged/ops" mem 1000000
    peer told heaptrack -- "${heaptrack[@]}" "$plain/ops" mem 100000
    peer told gperftools -- "${gperftools_heap[@]}" "$plain/ops" mem 10000
    told jemalloc -- "${jemalloc[@]}" "$plain/ops" mem 1000000
    peer told jemalloc_sampling -- "${jemalloc_sampling[@]}" "$plain/ops" mem 1000000
    figure "plain free and malloc" plain ns
    figure "mem" mem ns
    figure "heaptrack" heaptrack ns
    figure "gperftools' heap profiler" gperftools ns
    figure "mem / heaptrack" 'mem / heaptrack' x '<= 0.15'
    figure "mem:sample / plain" 'sampled / plain' x '<= 1.3'
    figure "jemalloc's sampling / jemalloc" 'jemalloc_sampling / jemalloc' x
    in_two_threads mem mem 500000 '<= 1.1'
}

# LiTL has no ring. With few events its buffer is as warm as one.
row_event() {
    built plugged/events plain/litl
    told event trace:nocalls -- "$plugged/events" 500000
    told litl -- env LITL_TIMING_METHOD=ticks "$plain/litl" 20000
    figure "an event with two values" event ns
    figure "the same / LiTL on its TSC clock" 'event / litl' x '<= 0.8'
}

row_start() {
    built {plain,plugged}/{small,many}
    times=50 timed plain -- env "$plain/small"
    times=50 timed on on -- env "$plugged/small"
    times=50 timed run_on on -- "${preloaded[@]}" "$plain/small"
    told plain_alone -- "$plain/many" threads 0
    told on_alone on -- "$plugged/many" threads 0
    told run_alone on -- "${preloaded[@]}" "$plain/many" threads 0
    told plain_crowd -- "$plain/many" threads 500
    told on_crowd on -- "$plugged/many" threads 500
    figure "on adds to start and exit" 'on_wall - plain_wall' ms '<= 2'
    figure "run: on adds to start and exit" 'run_on_wall - plain_wall' ms '<= 2'
    figure "on adds to a small program, resident" 'on_alone - plain_alone' KiB '<= 2048'
    figure "run: on adds to a small program, resident" 'run_alone - plain_alone' KiB '<= 2048'
    figure "on adds to each idle thread" \
        '(on_crowd - on_alone - plain_crowd + plain_alone) / 500' KiB '<= 64'
}

row_idle() {
    ((round <= 3)) || return 0
    local kind
    built plugged/idle
    for kind in wrapped unwrapped; do
        told "$kind" wall -- "$plugged/idle" "$kind" 1000
        figure "wall, 1,000 threads in $kind waits: of a core" "$kind / 10000000" % '<= 1'
    done
}

# at_depths LABEL KIND COMMAND...
at_depths() {
    local name=${1//[^a-z]/_}
    told "${name}_shallow" on -- "${@:3}" "$2" 5000 1000
    told "${name}_deep" on -- "${@:3}" "$2" 5000 20000
    figure "$1 at depth 1,000" "${name}_shallow" ns
    figure "$1 at depth 20,000 / 1,000" "${name}_deep / ${name}_shallow" x '<= 2'
}

row_depth() {
    built {plain,plugged}/ops
    at_depths "lock and unlock" lock "$plugged/ops"
    at_depths "open and close" fd "$plugged/ops"
    at_depths "run: lock and unlock" lock "${preloaded[@]}" "$plain/ops"
    at_depths "run: open and close" fd "${preloaded[@]}" "$plain/ops"
}

row_compile() {
    "$here/../real/debian-source" lua5.4 "$work/sources/lua5.4"
    local files=("$work"/sources/lua5.4/src/{lapi,lgc,lparser,lstrlib}.c)
    timed c -- gcc -O2 -c "${files[@]}"
    timed c_plugged -- gcc -O2 -c "$plugin" "${files[@]}"
    timed cxx -- g++ -O2 -c "$here/workloads/indexer.cc"
    timed cxx_plugged -- g++ -O2 -c "$plugin" "$here/workloads/indexer.cc"
    figure "four files of Lua / plain" 'c_plugged / c' x '<= 1.15'
    figure "the C++ program / plain" 'cxx_plugged / cxx' x '<= 1.15'
}

# section_bytes PROGRAM FLAG: the size of the sections that have that flag.
section_bytes() {
    objdump -hw "$1" | { grep "$2" || true; } | {
        local size sum=0
        while read -r _ _ size _; do sum=$((sum + 16#$size)); done
        echo $sum
    }
}

row_size() {
    ((round == 1)) || return 0
    local program
    local -A most=([lua]=1.12 [speedtest1]=1.12 [memcached]=1.12 [indexer]=1.25)
    for program in lua speedtest1 memcached indexer; do
        built {plain,plugged}/$program
        sample "code_$program" "$(section_bytes "$plain/$program" CODE)"
        sample "code_plugged_$program" "$(section_bytes "$plugged/$program" CODE)"
        sample "image_$program" "$(section_bytes "$plain/$program" LOAD)"
        sample "image_plugged_$program" "$(section_bytes "$plugged/$program" LOAD)"
        figure "$program, executable sections / plain" \
            "code_plugged_$program / code_$program" x '<= 1.25'
        figure "$program, whole loaded image / plain" \
            "image_plugged_$program / image_$program" x "<= ${most[$program]}"
    done
}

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

# grow KIND COUNT WORDS READER...: ten times the cost is linear; caches may add half as much again.
grow() {
    local kind=$1 more=$(($2 * 10)) step
    timed "run_$kind" "$3" -- "$plugged/many" "$kind" "$2"
    timed "$4_$kind" -- profplug "${@:4}" run.prof
    timed "run_more_$kind" "$3" -- "$plugged/many" "$kind" $more
    timed "$4_more_$kind" -- profplug "${@:4}" run.prof
    for step in run "$4"; do
        figure "$more $kind, $step: time" "${step}_more_$kind" ms
        figure "$more $kind, $step: peak memory" "${step}_more_${kind}_peak / 1024" MiB
        figure "$more $kind / $2, $step: time" "${step}_more_$kind / ${step}_$kind" x '<= 15'
        figure "$more $kind / $2, $step: memory" \
            "${step}_more_${kind}_peak / ${step}_${kind}_peak" x '<= 15'
    done
}

row_scale() {
    ((round <= 3)) || return 0
    local descriptors=$((($(ulimit -Hn) - 100) / 10))
    built plugged/many
    grow threads 1000 on report
    grow locks 100000 on report
    grow descriptors $((descriptors < 10000 ? descriptors : 10000)) on report
    grow paths 100000 calls report
    grow events 2000000 trace:stream slowest sixth_0
}
