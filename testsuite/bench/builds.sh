# shellcheck shell=bash disable=SC2154 # run sets here, prefix, baseline and work
# Builds each workload when it is first needed: plain, with -pg, with the plugin, or with the
# baseline's plugin.
# shellcheck disable=SC2034 # for rows.sh
plain=$work/plain pg=$work/pg plugged=$work/plugged earlier=$work/earlier tools=$work/tools
plugin=-fplugin=$prefix/lib/profplug.so

# discard_stale FOLDER PREFIX: a new runtime or command needs no new builds, but a new plugin does.
discard_stale() {
    cmp -s "$2/lib/profplug.so" "$1/profplug.so" && return
    rm -rf "$1"
    install -D "$2/lib/profplug.so" "$1/profplug.so"
}
discard_stale "$plugged" "$prefix"
[[ -z $baseline ]] || discard_stale "$earlier" "$baseline"

# build_own OUTPUT FLAG...
build_own() {
    local output=$1 name=${1##*/}
    shift
    case $name in
    measure | turns) gcc "$@" -D_GNU_SOURCE "$here/tools/$name.c" -lm -o "$output" ;;
    memcached_load) gcc "$@" "$here/../real/memcached_load.c" -o "$output" ;;
    indexer) g++ "$@" "$here/workloads/indexer.cc" -o "$output" ;;
    litl) gcc "$@" -DWITH_LITL "$here/workloads/events.c" -llitl -o "$output" || true ;;
    *) gcc "$@" -I"$here/../../include" "$here/workloads/$name.c" -o "$output" ;;
    esac
}

# built KIND/NAME...: makes each, under $work, unless it is there and up to date.
built() {
    local program output flags
    for program; do
        output=$work/$program flags=(-O2)
        [[ $program != pg/* ]] || flags+=(-pg)
        [[ $program != plugged/* ]] || flags+=("$plugin")
        [[ $program != earlier/* ]] || flags+=("-fplugin=$baseline/lib/profplug.so")
        mkdir -p "${output%/*}"
        case $program in
        */lua | */memcached | */speedtest1)
            [[ ! -x $output ]] || continue
            echo "building $program" >&2
            "$here/../real/build" "${program#*/}" "$work/sources" "$output.build" "${flags[*]}"
            mv "$output.build/${program#*/}" "$output"
            rm -rf "$output.build"
            ;;
        *)
            [[ -x $output && -z $(find "$here"/{workloads,tools,../real,../../include/profplug.h} \
                -newer "$output") ]] || build_own "$output" "${flags[@]}" -pthread
            ;;
        esac
    done
}
