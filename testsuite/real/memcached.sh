# shellcheck shell=bash
# Starts and stops a memcached that listens on a free port of 127.0.0.1 alone.

# start_memcached PROGRAM [ARG...]: sets memcached_pid and memcached_port.
start_memcached() {
    local port_file=$PWD/memcached.port
    rm -f "$port_file"
    MEMCACHED_PORT_FILENAME=$port_file "$@" -l 127.0.0.1 -p -1 -U 0 -u "$(id -un)" &
    memcached_pid=$!
    until [[ -s $port_file ]]; do
        kill -0 "$memcached_pid" || return
        sleep 0.02
    done
    # shellcheck disable=SC2034 # for the caller
    memcached_port=$(sed -n 's/^TCP INET: //p' "$port_file")
}

stop_memcached() {
    kill "$memcached_pid"
    wait "$memcached_pid"
}
