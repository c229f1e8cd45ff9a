#!/usr/bin/env bash
# Recordings of the simulated machines, replayed by the real hwtop.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

export HWTOP_SIM=skylake HWTOP_SIM_SET='fast vary'

record() { # OPTION...
    hwtop-sim --record run --force --format json "$@" >live.json
}

replay() { # FILE OPTION...
    hwtop --format json --replay "$@" >out.json
}

expect_same_json() { # BY OPTION...
    record -n 3 -d 0.1 --by "$@"
    replay run --by "$1"
    cmp live.json out.json
}

# Writes a changed copy of the recording, uncompressed.
edit() { # JQ_FILTER
    zcat <run | jq -c "$1" >edited
}

test_a_replay_gives_the_json_of_the_live_run() {
    HWTOP_SIM=tigerlake expect_same_json cpu
    HWTOP_SIM=alderlake expect_same_json pmu -P topdown
    HWTOP_SIM=alderlake expect_same_json thread -p 9310
    HWTOP_SIM=sapphirerapids expect_same_json socket -P power
    HWTOP_SIM=zen3-wsl2 expect_same_json process
    HWTOP_SIM=neoverse-n2 expect_same_json cgroup -P cache
    HWTOP_SIM=vm-zero expect_same_json core -P overview
    expect_same_json process -e 'cpu/event=0xc4,umask=0/u,my label=r00c5' -M 'x=0.1 * cycles / 3'
}

test_a_replan_is_recorded() {
    HWTOP_SIM_SET='fast steal=2@0.25' record -n 8 -d 0.1
    replay run
    cmp live.json out.json
    zcat <run >lines
    expect_json lines 'map(.plan.groups // empty) | unique | length > 1'
}

test_a_summary_is_the_same_too() {
    record -n 150 -d 0.01 --summary
    replay run --summary
    cmp live.json out.json
}

test_a_stream() {
    record -n 3
    hwtop-sim --record - -n 3 | replay -
    cmp live.json out.json
}

test_every_finished_frame_survives_a_kill() {
    HWTOP_SIM_SET='fast stop@3.5' hwtop-sim --record run --format json >live.json &
    await awk 'END { exit NR < 3 }' live.json
    kill -9 $!
    wait $! || :
    replay run
    expect_json out.json 'length == 3 and (.[2].notes[-1] | test("run:5: the file is cut short"))'
    cmp <(jq -c 'del(.notes)' live.json) <(jq -c 'del(.notes)' out.json)
}

# Every later release must read this file. Never regenerate it.
test_version_1_still_plays() {
    replay "$ROOT/tests/sim/fixtures/version-1.hwtop" --by pmu
    jq -c '{host, timestamp, time, interval, rows: [.total, .rows[] | {id, events, metrics}]}' \
        out.json | diff - "$ROOT/tests/sim/fixtures/version-1.json"
}

test_other_metrics_come_from_the_recorded_counts() {
    record -n 1 -e cycles,instructions,taken=r00c4,wrong=r00c5
    replay run -P branch
    expect_json out.json ".[0].total.metrics.branch_miss_pct |
        near($(jq '.total.events | 100 * .wrong / .taken' live.json); 1e-3)"
    expect_refusal 2 "did you mean 'ipc'" replay run -M ipcc
}

test_a_capture_can_be_recorded() {
    printf '%s      %s\n' 1000 cycles:u 2500 instructions:u >capture
    hwtop --replay capture --record run --format json >live.json
    replay run
    cmp live.json out.json
}

test_nothing_is_overwritten_by_accident() {
    echo precious >run
    expect_refusal 1 'run exists; add --force' hwtop-sim --record run -b -n 1
    hwtop-sim --record run --force -b -p 999999 || :
    expect_equal "$(cat run)" precious
    hwtop-sim --record new -b -p 999999 || :
    [[ ! -e new ]]
}

test_a_full_disk_keeps_what_was_written() {
    expect_refusal 1 'No space left' hwtop-sim --record /dev/full -b -n 1
    trap '' XFSZ
    expect_refusal 1 'File too large' prlimit --fsize=20000 hwtop-sim --record run -b -n 1000
    replay run
    expect_json out.json 'length > 2 and (.[-1].notes[-1] | test("cut short"))'
}

test_what_later_releases_add_is_ignored() {
    record -n 2
    edit '{type: "remark"}, (.new = 1 | if .rows then .rows.gpu = [{}] | .rows.cpu[].new = []
        else .plan.columns[].metric.new = {} | .plan.columns[].row_kinds += ["gpu"] end)'
    sed -i 1d edited
    replay edited
    cmp live.json out.json
}

test_a_wrong_header_is_refused() {
    record -n 1
    local change cause
    while IFS='#' read -r change cause; do
        edit "if .plan then $change else . end"
        expect_refusal 1 "edited:1: .*$cause" replay edited
    done <<'EOF'
.version = 2#format version 2.*newer hwtop
del(.version)#no valid format version
.machine.core_types = []#'core_types'
.machine.cpus[1].core_type = 1#'core_type'
.machine.cpus |= reverse#'cpus'
.plan.groups[0].count = 500#'count'
.plan.columns[0].bindings[0].operands[0].counter = 500#'counter'
.plan.columns[0].bindings[0].operands = []#'operands'
.plan.counters = [range(513) | {}]#more than 512
EOF
    expect_refusal 1 "live.json:1: this is hwtop's JSON output" replay live.json
}

test_a_wrong_frame_ends_the_replay() {
    record -n 3
    local change cause
    while IFS='#' read -r change cause; do
        edit "if .time > 2.5e9 then $change else . end"
        replay edited
        expect_json out.json "length == 2 and (.[1].notes[-1] | test(\"edited:4: $cause\"))"
    done <<'EOF'
.rows.cpu[0].counts += [1]#'counts'
.rows.cpu[0].counts[0] = null#'counts'
.rows.cpu[0].times[0][0] += 1#'times'
.rows.cpu[0].core_type = 3#'core_type'
del(.rows.cpu[0].id)#'id'
.whole = "gpu"#'whole'
.time = 1#time runs backwards
EOF
}

test_a_commands_intervals_end_in_its_summary_as_they_did_live() {
    hwtop -d 0.01 -e page-faults --record run -o live -- sleep 0.1
    hwtop --replay run -o replayed
    cmp live replayed
}

run_tests
