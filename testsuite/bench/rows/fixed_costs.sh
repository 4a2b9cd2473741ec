# shellcheck shell=bash disable=SC2154 # run, builds.sh and peers.sh set what is not set here
# What is paid once, or whatever the program does.

row_start() {
    built {plain,plugged}/{small,many}
    times=50 timed plain -- env "$plain/small"
    times=50 timed on on -- env "$plugged/small"
    times=50 timed run_on on -- "${run[@]}" "$plain/small"
    told plain_alone -- "$plain/many" threads 0
    told on_alone on -- "$plugged/many" threads 0
    told run_alone on -- "${run[@]}" "$plain/many" threads 0
    told plain_crowd -- "$plain/many" threads 500
    told on_crowd on -- "$plugged/many" threads 500
    figure "on adds to start and exit" 'on_wall - plain_wall' ms '<= 2'
    figure "run: on adds to start and exit, with naming" 'run_on_wall - plain_wall' ms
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
