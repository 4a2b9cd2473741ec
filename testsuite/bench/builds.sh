# shellcheck shell=bash disable=SC2154 # run sets here, prefix, baseline and work
# Builds each workload when it is first needed: plain, with -pg, for XRay, with the plugin, or with
# the baseline's plugin.
# shellcheck disable=SC2034 # for the rows
plain=$work/plain pg=$work/pg xray=$work/xray plugged=$work/plugged earlier=$work/earlier
tools=$work/tools plugin=-fplugin=$prefix/lib/profplug.so

# discard_stale FOLDER PREFIX: a new runtime or command needs no new builds, but a new plugin does.
discard_stale() {
    cmp -s "$2/lib/profplug.so" "$1/profplug.so" && return
    rm -rf "$1"
    install -D "$2/lib/profplug.so" "$1/profplug.so"
}
discard_stale "$plugged" "$prefix"
[[ -z $baseline ]] || discard_stale "$earlier" "$baseline"

# build_own OUTPUT FLAG...: uses the caller's `compiler`.
build_own() {
    local output=$1 name=${1##*/}
    shift
    case $name in
    measure | turns) gcc "$@" -D_GNU_SOURCE "$here/tools/$name.c" -lm -o "$output" ;;
    memcached_load) gcc "$@" "$here/../real/memcached_load.c" -o "$output" ;;
    indexer) g++ "$@" "$here/workloads/indexer.cc" -o "$output" ;;
    litl) gcc "$@" -DWITH_LITL "$here/workloads/events.c" -llitl -o "$output" ;;
    *) "${compiler[@]}" "$@" -I"$here/../../include" "$here/workloads/$name.c" -o "$output" ;;
    esac
}

# build KIND/NAME: makes it, under $work, unless it is there and up to date. The peers' flags go
# with the compiler, since the link needs them too.
build() {
    local output=$work/$1 name=${1#*/} compiler=(gcc) flags=(-O2)
    case ${1%/*} in
    pg) compiler+=(-pg) ;;
    xray) compiler=(clang -fxray-instrument -fxray-instruction-threshold=1) ;;
    plugged) flags+=("$plugin") ;;
    earlier) flags+=("-fplugin=$baseline/lib/profplug.so") ;;
    esac
    mkdir -p "${output%/*}"
    case $name in
    lua | memcached | speedtest1 | redis-server | db_bench)
        [[ ! -x $output ]] || return 0
        echo "building $1" >&2
        rm -rf "$output.build"
        # Redis would take a jemalloc of its own, which `mem:sample` cannot see.
        CC=${compiler[*]} USE_JEMALLOC=no "$here/../real/build" "$name" "$work/sources" "$output.build" "${flags[*]}" &&
            mv "$output.build/$name" "$output" && rm -rf "$output.build"
        ;;
    *)
        [[ $1 != plugged/ops ]] || flags+=("-fplugin-arg-profplug-track=$here/workloads/ops.track")
        [[ $1 != xray/* ]] || flags+=("$here/tools/xray_ring.c")
        [[ -x $output && -z $(find "$here"/{workloads,tools,../real,../../include/profplug.h} \
            -newer "$output") ]] || build_own "$output" "${flags[@]}" -pthread
        ;;
    esac
}

# built KIND/NAME...: a peer that is not installed only fails its own figures.
built() {
    local program
    for program; do
        build "$program" || [[ $program == xray/* || $program == */litl ]]
    done
}
