#!/bin/bash
# Comparing with a file, limits, and the habits of perf stat, on a simulated machine.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

export HWTOP_SIM=skylake HWTOP_SIM_SET=fast

test_a_damaged_baseline_gets_a_note_that_is_not_recorded() {
    hwtop-sim -n 40 -M ipc --record whole -o /dev/null
    head -c $(($(stat -c %s whole) / 2)) whole >half
    hwtop-sim -n 1 -M ipc --baseline half --format json --record again >frame
    expect_json frame '.[0].notes | any(test("baseline is damaged.*cut short"))'
    hwtop-sim --replay again --baseline whole >report
    expect_no_text report damaged
}

run_tests
