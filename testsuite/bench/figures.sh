# shellcheck shell=bash disable=SC2034,SC2154 # arrays are passed by name; builds.sh sets tools
# Takes samples, and turns them into figures. Less is better in every sample.
declare -A latest best values best_value targets units
declare -a labels entrants entries

start_row() {
    latest=() best=() values=() labels=()
}

# sample NAME VALUE. An empty value stands for a contender that failed or is not installed.
sample() {
    latest[$1]=$2
    [[ -n $2 ]] || return 0
    best[$1]=$(awk -v old="${best[$1]:-$2}" -v new="$2" 'BEGIN { print new < old ? new : old }')
}

# attempt [WORDS] -- COMMAND...: runs COMMAND with its output in `out`. With WORDS, it must record.
# A peer must likewise leave a file that matches the glob `leaves`, or it would seem to cost nothing.
attempt() {
    local words=
    [[ $1 == -- ]] || { words=$1 && shift && rm -f run*.prof; }
    shift
    rm -rf peer.*
    echo "+ ${words:+PROFPLUG=$words }$*" >>log
    { PROFPLUG=${words:+$words,quiet,out=run.prof} "$@" >out; } 2>>log &&
        [[ -z $words || -s run.prof ]] && compgen -G "${leaves:-out}" >/dev/null
}

# timed NAME [WORDS] -- COMMAND...: samples CPU milliseconds as NAME, elapsed ones as NAME_wall, and
# peak KiB as NAME_peak. `times` asks for the best of that many runs.
timed() {
    local name=$1 words=() cpu='' wall='' peak=''
    [[ $2 == -- ]] || { words=("$2") && shift; }
    shift 2
    if attempt "${words[@]}" -- "$tools/measure" measured "${times:-1}" "$@"; then
        read -r cpu wall peak <measured
    fi
    sample "$name" "$cpu"
    sample "${name}_wall" "$wall"
    sample "${name}_peak" "$peak"
}

# enter NAME [WORDS] -- COMMAND...: adds a contender to the next race. What it records, it must write
# to NAME.*prof, as it does by itself with WORDS.
enter() {
    local name=$1 setting=
    [[ $2 == -- ]] || { setting=$2,quiet,out=$name.%p.prof && shift; }
    entrants+=("$name") entries+=(';' env "PROFPLUG=$setting" "${@:3}")
}

# race RECORDER...: samples each entrant's CPU milliseconds, from runs that take short turns. The
# recorders must leave a recording, or they would seem to cost nothing.
race() {
    local name cpu
    rm -f ./*.prof
    attempt -- "$tools/turns" measured "${entries[@]:1}"
    for name in "${entrants[@]}"; do
        read -r cpu
        [[ " $* " != *" $name "* ]] || compgen -G "$name.*prof" >/dev/null || cpu=failed
        sample "$name" "${cpu#failed}"
    done <measured
    entrants=() entries=()
    rm -rf ./*.prof ./*.db*
}

# told NAME [WORDS] -- COMMAND...: samples the nanoseconds or KiB that COMMAND prints.
told() {
    sample "$1" "$(attempt "${@:2}" && sed -nE 's/^([0-9.]+) (ns|KiB)$/\1/p' out)"
}

# evaluate FORMULA SAMPLES: prints nothing if a sample is missing.
evaluate() {
    local -n samples=$2
    local name variables=()
    while read -r name; do
        [[ -n ${samples[$name]:-} ]] || return 0
        variables+=(-v "$name=${samples[$name]}")
    done < <(grep -oE '[a-z][a-z_0-9]*' <<<"$1")
    awk "${variables[@]}" "BEGIN { print $1 }"
}

# figure LABEL FORMULA UNIT [TARGET], where TARGET is like '<= 1.03'.
figure() {
    [[ -v values[$1] ]] || labels+=("$1")
    values[$1]+=" $(evaluate "$2" latest)"
    best_value[$1]=$(evaluate "$2" best) units[$1]=$3 targets[$1]=${4:-}
}

print_heading() {
    printf '\n%-50s %9s %17s %9s  %s\n' "" MEDIAN RANGE BEST TARGET
}

print_row() {
    local label
    echo "$1"
    for label in "${labels[@]}"; do
        tr -s ' ' '\n' <<<"${values[$label]}" | sort -g |
            awk -v label="$label" -v best="${best_value[$label]}" -v unit="${units[$label]}" \
                -v target="${targets[$label]}" -f "$here/tools/print_figure.awk"
    done
}
