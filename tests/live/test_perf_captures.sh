#!/usr/bin/env bash
# What the installed perf writes, in each layout, against what it is known to have counted.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

LAYOUTS=(--big-num '-x,' '-x;' -j)

# Runs perf stat and replays its stderr, with the command's output mixed in, into out.json.
capture() { # PERF_OPTION...
    perf stat "$@" &>capture || skip "perf stat $* does not work here"
    hwtop --replay capture --format json >out.json
}

test_a_command() {
    local layout
    for layout in "${LAYOUTS[@]}"; do
        capture "$layout" -r 2 -e page-faults,task-clock -- echo 12 files
        expect_json out.json 'length == 1 and ([.[0].total.events[]] | length == 2 and
            (min | near(500; 480)) and max > 10000)'
    done
}

test_a_count_is_read_exactly() {
    capture -x, -e page-faults -- true
    expect_json out.json "[.[0].total.events[]] == [$(cut -d, -f1 capture)]"
}

test_intervals_and_their_summary() {
    local layout
    for layout in "${LAYOUTS[@]}"; do
        capture "$layout" -a -A -I 20 --interval-count 3 --summary -e cpu-clock
        expect_json out.json "length == 3 and all(.rows | length == $(getconf _NPROCESSORS_ONLN))
            and all(.rows[0] | .kind == \"cpu\" and .events[\"cpu-clock\"] > 1e6)"
    done
}

test_groups_of_cpus() {
    local layout by
    for layout in "${LAYOUTS[@]}"; do
        for by in core:core die:l3 socket:socket node:node; do
            capture "$layout" -a "--per-${by%:*}" -e cpu-clock -- true
            expect_json out.json ".[0] | .rows[0].kind == \"${by#*:}\" and
                ([.rows[].events[]] | add) == .total.events[\"cpu-clock\"]"
        done
    done
}

test_threads() {
    local layout
    start_threads -n 3
    for layout in "${LAYOUTS[@]}"; do
        capture "$layout" --per-thread -p "$WORKLOAD" -e task-clock -- true
        expect_json out.json ".[0].rows | length == 3 and any(.id == \"$WORKLOAD\")"
    done
}

test_perf_in_a_locale_with_a_decimal_comma() {
    localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 || skip "no source for the de_DE locale"
    local layout
    for layout in "${LAYOUTS[@]}"; do
        env LOCPATH="$PWD" LC_ALL=de_DE.UTF-8 perf stat "$layout" -e duration_time,task-clock \
            -o capture -- sleep 0.01 || skip "perf stat $layout does not work here"
        hwtop --replay capture --format json >out.json
        expect_json out.json '.[0] | .interval >= 0.01 and
            ([.total.events[]] | length == 2 and min > 10000 and max >= 1e7)'
    done
}

run_tests
