#!/bin/bash
# A leak is `rising` even if the heap was counted for only the end of a long run.
set -euo pipefail

# expect_rising_since SECONDS
expect_rising_since() {
    sleep 2
    profplug report --json $! >report.json
    jq -c '.heap_sites[0] | del(.stack, .frames)' report.json
    jq -e --argjson seconds "$1" '.heap_sites[0] | .function == "start_session" and
        .verdict == "rising" and .history.start_ns >= $seconds * 1e9' report.json
}

"$CC" -O2 "$PLUGIN" "$SOURCE/examples/server.c" -o server
PROFPLUG=fd,control,quiet ./server &
trap 'kill $!' EXIT
until profplug ctl $! status &>/dev/null; do sleep 0.1; done
sleep 8
profplug ctl $! start mem
expect_rising_since 8
profplug ctl $! reset
expect_rising_since 10
