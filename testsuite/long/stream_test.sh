#!/usr/bin/env bash
# A streamed trace of 100 million events from four threads loses none, and is read in little memory.
set -euo pipefail

rounds=4166666
"$CC" -O2 -pthread "$PLUGIN" "$PROGRAMS/timeline/calls.c" -o calls
PROFPLUG=trace:stream,quiet,out=calls.prof ./calls 4 "$rounds"
prlimit --data=16000000 profplug events --summary calls.prof | tee summary
[[ $(grep -cE ' 25,000,002 +0 +0 .* worker[0-3]$' summary) == 4 ]]
[[ $(profplug events calls.prof | grep -c '< inner ') == $((4 * 2 * rounds)) ]]
