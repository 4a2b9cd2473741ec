# shellcheck shell=bash disable=SC2154 # run, builds.sh and peers.sh set what is not set here
# Single operations, each by the best of several loops.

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
    told run_lock lock -- "${run[@]}" "$plain/ops" lock 1000000
    told contended lock:contended -- "$plugged/ops" lock 1000000
    told run_contended lock:contended -- "${run[@]}" "$plain/ops" lock 1000000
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

# declared_pair KIND WORDS BUILT-IN-KIND COUNT: two calls that a track file declares.
declared_pair() {
    local name=${1#own-}
    told "plain_$name" -- "$plain/ops" "$1" 2000000
    told "dormant_$name" -- "$plugged/ops" "$1" 2000000
    told "declared_$name" "$2" -- "$plugged/ops" "$1" 500000
    told "libc_$name" -- "$plain/ops" "$3" "$4"
    told "wrapped_$name" "$2" -- "$plugged/ops" "$3" "$4"
    figure "$1, dormant, adds to each call" "(dormant_$name - plain_$name) / 2" ns '<= 2'
    figure "$1, recording, adds to the pair" "declared_$name - plain_$name" ns
    figure "$1 adds / $3 adds" "(declared_$name - plain_$name) / (wrapped_$name - libc_$name)" x '<= 1'
}

row_track() {
    built {plain,plugged}/ops
    declared_pair own-lock lock lock 500000
    declared_pair own-mem mem mem 500000
    declared_pair own-handle fd,track fd 20000
}

# LiTL has no ring. With few events its buffer is as warm as one.
row_event() {
    built plugged/events plain/litl
    told event trace:nocalls -- "$plugged/events" 500000
    told litl -- env LITL_TIMING_METHOD=ticks "$plain/litl" 20000
    figure "an event with two values" event ns
    figure "the same / LiTL on its TSC clock" 'event / litl' x '<= 0.8'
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
    at_depths "run: lock and unlock" lock "${run[@]}" "$plain/ops"
    at_depths "run: open and close" fd "${run[@]}" "$plain/ops"
}
