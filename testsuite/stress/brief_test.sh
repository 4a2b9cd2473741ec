#!/usr/bin/env bash
# The stress program, briefly, under each word. STRESS_SEED=N gives other steps.
set -euo pipefail
# shellcheck source=testsuite/stress/trials.sh
source "$SOURCE/testsuite/stress/trials.sh"

build_stress stress -O2
status=0 seed=${STRESS_SEED:-1}
for trial in "${trials[@]}"; do
    read -ra arguments <<<"$trial"
    if ! run_trial stress "$seed" 500 "${arguments[@]}"; then
        echo "FAILED with seed $seed: $trial"
        status=1
    fi
    seed=$((seed + 1))
done
exit $status
