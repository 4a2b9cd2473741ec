# shellcheck shell=bash
# Follows a page of the manual as its reader would. In an indented block, a line that starts with
# "$ " is a command, and the lines after it are what the page says that it prints.
#
# Each such line must appear in the real output, in the same order. Only what changes from run to
# run may differ (see `shape`), and "…" stands for anything. A command with no output on the page
# must succeed, unless the next one is `echo $?`.
set -euo pipefail

# Masks figures with their units, charts, the processor's variant of a libc function, and spacing.
# The line of a place, as in demo.c:26, and a number alone, such as an exit status, are kept.
shape() {
    sed -E -e '/^ *[0-9]+ *$/!s/(^|[^:[:alnum:]_])[0-9]+([.,][0-9]+)*( ([nµm]?s|[KMG]iB)\b)?/\1#/g' \
        -e 's/[▁▂▃▄▅▆▇█]+/#/g; s/\b(__[a-z]+)_\w+/\1/g' | tr -s ' \n' ' '
}

# expect_shown SHOWN REAL
expect_shown() {
    local rest line part parts
    rest=" $(shape <<<"$2")"
    while IFS= read -r line; do
        mapfile -t parts <<<" ${line//…/$'\n'} "
        for part in "${parts[@]}"; do
            [[ $part == *[!\ ]* ]] || continue
            part=$(printf %s "$part" | shape)
            [[ $rest == *"$part"* ]] || { echo "The page has, but the output lacks: $line" && exit 1; }
            rest=" ${rest#*"$part"}"
        done
    done <<<"$1"
}

# A reader types the next command only once a background program has started and settled.
await_idle() {
    local looks
    for ((looks = 0; looks < 3; looks++)); do
        sleep 0.02
        if [[ /proc/$1/exe -ef /proc/$$/exe ]] || grep -q '^State:.[^S]' "/proc/$1"/task/*/status; then
            looks=-1
        fi
    done
}

# The compiler that the plugin was built for.
gcc() { command "$CC" "$@"; }

# Fills `commands`, and `shown` with the lines after each.
read_section() {
    local line is_output=false
    commands=() shown=()
    while IFS= read -r line; do
        if [[ $line == '    $ '* ]]; then
            commands+=("${line#*$ }") shown+=("") is_output=true
        elif [[ $line == [!\ ]* ]]; then
            is_output=false
        elif $is_output && [[ $line ]]; then
            shown[-1]+=$line$'\n'
        fi
    done < <(awk -v title="## $2" '/^## / { inside = $0 == title } inside' "$1")
    [[ ${shown[*]} == *[!\ ]* ]] || { echo "$1 shows no output under '$2'" && exit 1; }
}

# Runs a command in this shell, so that $! and $? carry over, and sets `status`.
type_command() {
    set +e
    (exit "$status")
    eval "$1" >"$output" 2>&1 </dev/null
    status=$?
    set -e
    if [[ $1 == *'&' ]]; then
        started+=($!)
        await_idle $!
    fi
}

# A process that is killed after `attach` leaves its working file.
end_background_programs() {
    local pid
    jobs -pr | xargs -r kill 2>/dev/null || true
    for pid in "${started[@]}"; do
        rm -f /tmp/profplug.*."$pid.attached-$pid.prof"
    done
}

# follow PAGE TITLE [FOLDER]: runs a section in FOLDER of what looks like a fresh, built checkout.
# It leaves the commands and all that they printed in the file `transcript`.
follow() (
    local commands shown started=() step status=0 output=$PWD/output transcript=$PWD/transcript
    read_section "$1" "$2"
    rm -rf checkout "$transcript" && mkdir checkout
    cp -r "$SOURCE/examples" "$SOURCE/include" checkout
    ln -s "$BUILD" checkout/build
    cd "checkout/${3:-.}"
    trap end_background_programs EXIT
    export COLUMNS=200 # the page may wrap and cut lines, so the real ones must be whole
    for step in "${!commands[@]}"; do
        type_command "${commands[step]}"
        printf '$ %s\n' "${commands[step]}" | cat - "$output" | tee -a "$transcript"
        if [[ ${shown[step]} ]]; then
            expect_shown "${shown[step]}" "$(<"$output")"
        elif ((status != 0)) && [[ ${commands[step + 1]:-} != 'echo $?' ]]; then
            echo "The command failed with status $status" && exit 1
        fi
    done
)

# expect_printed TEXT: for the figures that are the same in every run.
expect_printed() {
    grep -qF -- "$1" transcript || { echo "No command printed: $1" && exit 1; }
}

# sections PAGE: the titles of those that have commands.
sections() {
    awk '/^## / { title = substr($0, 4) } /^    \$ / && title { print title; title = "" }' "$1"
}
