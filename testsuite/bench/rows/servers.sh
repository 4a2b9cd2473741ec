# shellcheck shell=bash disable=SC2154 # run, builds.sh and peers.sh set what is not set here
# Servers wait side by side, and are given short bursts of load in turn. For each kind of server,
# serve_KIND NAME COMMAND... starts one and sets pids[NAME], and load_KIND NAME makes one burst.
declare -A pids ports
bursts=25 connections=4 requests=6000

serve_memcached() {
    start_memcached "${@:2}" -t 4
    pids[$1]=$memcached_pid ports[$1]=$memcached_port
}

load_memcached() {
    "$tools/memcached_load" "${ports[$1]}" $connections $((requests / connections))
}

# It listens only on a socket in this folder.
serve_redis() {
    "${@:2}" --port 0 --unixsocket "$1.sock" --save '' --logfile redis.log &
    pids[$1]=$!
    until [[ -S $1.sock ]]; do
        kill -0 "${pids[$1]}" || return
        sleep 0.02
    done
}

load_redis() {
    redis-benchmark -s "$1.sock" -q -c $connections -n $((requests / 3)) -r 10000 -t set,get,zadd
}

# add_server NAME [WORDS] -- COMMAND...: starts one of the caller's `kind`.
add_server() {
    local name=$1 setting=
    [[ $2 == -- ]] || { setting=$2,quiet,out=$name.prof && shift; }
    PROFPLUG=$setting "serve_$kind" "$name" "${@:3}" 2>>log || { sample "$name" '' && unset "pids[$name]"; }
}

# family_of PID: the process, and then the server that it started, if it is a profiler.
family_of() {
    echo "$1" "$(cat "/proc/$1/task/$1/children")"
}

cpu_ns_of() {
    local pid
    for pid in $(family_of "$1"); do
        cat "/proc/$pid"/task/*/schedstat
    done | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

stop_server() {
    kill "$(family_of "$1" | awk '{ print $NF }')"
    wait "$1"
}

# race_servers KIND PROGRAM FUNCTION: samples what the load costs each, apart from starting it.
race_servers() {
    local kind=$1 name burst cpu_ns
    local -A failed started_ns
    pids=()
    rm -f ./*.prof ./*.sock
    each_contender add_server "$2" "$3"
    for name in "${!pids[@]}"; do
        started_ns[$name]=$(cpu_ns_of "${pids[$name]}")
    done
    for ((burst = 0; burst < bursts; burst++)); do
        for name in "${!pids[@]}"; do
            "load_$kind" "$name" >out 2>>log || failed[$name]=yes
        done
    done
    for name in "${!pids[@]}"; do
        cpu_ns=$(($(cpu_ns_of "${pids[$name]}") - ${started_ns[$name]}))
        stop_server "${pids[$name]}" || failed[$name]=yes
        [[ " ${recorders[*]} " != *" $name "* || -s $name.prof ]] || failed[$name]=yes
        sample "$name" "$([[ -n ${failed[$name]:-} ]] || echo $cpu_ns)"
    done
    figure "plain, the server's CPU time per request" "plain / $((bursts * requests))" ns
}

row_memcached() {
    built tools/memcached_load
    race_servers memcached memcached process_command_ascii
    contender_figures '<= 1.02' '<= 1.04' '' '<= 1.05'
    [[ -n $baseline ]] || return 0
    figure "on adds / the baseline adds" '(on - plain) / (baseline - plain)' x '<= 0.5'
    figure "run: on adds / the baseline adds" '(run_on - plain) / (baseline - plain)' x '<= 0.5'
}

row_redis() {
    race_servers redis redis-server processCommand
    contender_figures '<= 1.02' '<= 1.03' '' ''
}
