#!/bin/bash
# The README's investigation, with its commands as they stand there.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

test_the_investigation_finds_the_line_and_the_gain() {
    local line
    hwtop -n 1 -I 10 -e cpu-clock --format json -o probe.json -- true
    jq -e '.total.events["cpu-clock"]' probe.json >/dev/null || skip "may not count"
    ln -s "$ROOT/tests" .
    sed -n '/^## From/,/^```$/p' "$ROOT/README.md" | grep -E '^(hwtop|cc) ' >commands
    expect_equal "$(wc -l <commands)" 5
    bash -e commands &>out
    line=$(grep -n 'cells\[j\]\[i\]' tests/release/matrix.c | cut -d: -f1)
    expect_text out " old +matrix.c:$line +sum_matrix"
    expect_text "$ROOT/README.md" "matrix.c:$line "
    tail -n 1 out >last
    expect_text last faster
}

run_tests
