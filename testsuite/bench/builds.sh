# shellcheck shell=bash disable=SC2154 # run sets here, prefix and work
# Builds each workload when it is first needed: plain, with -pg, or with the plugin.
# shellcheck disable=SC2034 # for rows.sh
plain=$work/plain pg=$work/pg plugged=$work/plugged tools=$work/tools
plugin=-fplugin=$prefix/lib/profplug.so

# A new runtime or command needs no new builds, but a new plugin does.
if ! cmp -s "$prefix/lib/profplug.so" "$plugged/profplug.so"; then
    rm -rf "$plugged"
    install -D "$prefix/lib/profplug.so" "$plugged/profplug.so"
fi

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
