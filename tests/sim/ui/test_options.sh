#!/bin/bash
# The command line: wrong calls, batch mode, and the answers to questions.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

export HWTOP_SIM=skylake HWTOP_SIM_SET=fast

refused() { # EXTENDED_REGEX OPTION...
    expect_refusal 2 "$1" hwtop-sim "${@:2}"
}

test_an_unknown_name_gets_the_nearest_one() {
    refused "'cycels'; did you mean 'cycles'" -e cycels
    refused "'cycels:u'; did you mean 'cycles'" -e cycels:u
    refused "'ipcc'; did you mean 'ipc'" -M ipcc
    refused "'overveiw'; did you mean 'overview'" -P overveiw
    refused "'procss'.*did you mean 'process'" --by procss
    refused "'jsno'.*did you mean 'json'" --format jsno
    refused "'--prest'; did you mean '--preset'" --prest x
}

test_a_threshold_for_no_metric_gets_a_note() {
    mkdir -p hwtop/presets
    printf '[preset]\nmetrics = backend_pct\n[thresholds]\nbackend = 90\nbackend_pct = 50\n' >hwtop/presets/own.ini
    XDG_CONFIG_HOME=$PWD hwtop-sim -P own -n 1 --format json >out
    expect_json out '[.[0].notes[] | select(test("threshold"))] | length == 1 and (.[0] | test("backend. is unused"))'
}

test_an_unknown_target_is_named() {
    refused 'no process with PID 999999' -p 999999
    refused 'no thread with TID 999999' -t 999999
    refused 'no CPU 99 online; this machine has 0-7' -C 99
    refused "no user 'nosuchuser'" -u nosuchuser
    refused "no cgroup '/nope'" -G /nope
}

test_a_wrong_value_is_named() {
    refused "no process named 'abc'" -p abc
    refused 'children means nothing without -p' --children
    refused '-p cannot be used with -a' -a -p 1
    refused "'3-1' is not a number" -C 3-1
    refused "'0.001' is not a number of seconds from 0.01" -d 0.001
    refused "'1,5' is not a number of seconds" -d 1,5
    refused "'0' is not a whole number" -n 0
    refused 'at the end of the formula for x' -M 'x=1 +'
    refused "'cycles' is an event; give the formula another label" -M 'cycles=cycles / 1e9,ipc'
    refused "needs one closing '}'" -e '{cycles,instructions'
    refused "theme 'nope'" -b --theme nope
    refused '-p needs LIST' -p
    refused 'put -p before it' 123
    refused 'put -- before it' ls
}

test_options_that_contradict_each_other_are_refused() {
    refused '-G cannot be used with -p' -p 1 -G /
    refused '--replay cannot be used with -p' -p 1 --replay file
    refused 'cgroup is for the whole machine' -p 1 --by cgroup
    refused '--force means nothing' --force
    refused 'csv is for counts' --doctor --format csv
    echo precious >file
    refused "cannot both be './file'" --replay file -o ./file
    refused 'cycels' -e cycels -o file
    expect_equal "$(<file)" precious
}

test_an_option_that_would_have_no_effect_is_named() {
    refused 'folded holds the whole profile, so it has no --top' --format folded --top 3 -n 1
    refused 'pprof cannot show a comparison, so --baseline' --format pprof --baseline file -n 1
    refused '-x cannot show a comparison, so --against' -x, --against true -- true
    refused '--top needs rows, and -r gives only the total' -r 2 --top 3 -- true
    refused '--sort needs rows, and -x gives only the total' -x, --sort cycles -n 1
    refused 'no place for --callers' --callers --format csv -n 1
    refused 'no place for --callers' --callers --by line -n 1
    refused '-u needs rows' -x, -u root -n 1
    refused '-u narrows rows of tasks, so it cannot go with --by line' -u root --by line -n 1
    hwtop-sim -u root -n 1 >report 2>message
    expect_text message 'those by cpu cover all users'
}

test_an_empty_profile_says_why() {
    HWTOP_SIM_SET='fast exit=7788@1' hwtop-sim -C 1 -p 7788 -n 1 -e page-faults --format folded \
        >stacks 2>message
    expect_equal "$(<stacks)" ''
    expect_text message 'no samples, so the profile is empty'
}

test_each_obstacle_has_its_own_cause() {
    HWTOP_SIM_SET='fast pmu=0 uid=1000' hwtop-sim -n 1 --format json >frame
    expect_json frame '.[0].notes | any(test("exposes no PMU")) and any(test("paranoid is 2"))'
    HWTOP_SIM_SET='fast pmu=0' hwtop-sim -n 1 -e sched:sched_switch,INST_RETIRED:ANY_P >report
    expect_text report '# sched:sched_switch: .*tracefs'
    expect_no_text report '# INST_RETIRED:ANY_P'
}

test_a_broken_file_that_would_replace_a_preset_is_reported() {
    mkdir -p config/hwtop/presets
    printf '[preset]\nmetrcs = ipc\n' >config/hwtop/presets/branch.ini
    hwtop-sim -n 1 -P branch --format json >frame
    expect_json frame '.[0] | .total.metrics.ipc > 0 and (.notes[0] | test("branch.ini:2:1: .*metrcs"))'
}

test_task_rows_need_no_further_group() {
    local machine
    for machine in tigerlake sapphirerapids; do
        HWTOP_SIM=$machine hwtop-sim --list-presets >presets
        expect_text presets '^overview .*no multiplexing'
        HWTOP_SIM=$machine hwtop-sim -n 1 --by process --format json >out.json
        expect_json out.json 'all(.[0] | .total, .rows[0]; .estimated // [] | . - ["wait_pct", "wait-time"] == [])'
    done
}

test_no_csv_heading_comes_twice() {
    hwtop-sim -n 1 -M 'name=ipc,coverage=ipc' --format csv | head -n 1 | tr , '\n' >headings
    expect_text headings '^name_$'
    expect_equal "$(sort headings | uniq -d)" ''
}

test_frames_follow_the_interval_and_a_summary_adds_them_up() {
    hwtop-sim -n 4 -I 250 -e instructions --format json >frames
    expect_json frames 'map(.time) == [0.25, 0.5, 0.75, 1] and all(.interval == 0.25)'
    hwtop-sim -n 4 -d 0.25 -e instructions --format json --summary >summary 2>messages
    expect_equal "$(<messages)" 'hwtop: counting'
    expect_json summary "length == 1 and .[0].interval == 1 and (.[0].total.events.instructions |
        near($(jq -s 'map(.total.events.instructions) | add' frames); 4))"
}

test_each_kind_of_row_has_its_id() {
    local kind
    for kind in cpu:7 core:S0-C3 l3:0 node:0 socket:0 pmu:cpu process:4121 thread:4121 \
        cgroup:/system.slice/postgresql.service; do
        hwtop-sim -n 1 --by "${kind%:*}" --format json >frame
        expect_json frame ".[0].rows | all(.kind == \"${kind%:*}\") and any(.id == \"${kind#*:}\")"
    done
}

test_a_user_narrows_the_rows_and_not_the_total() {
    hwtop-sim -n 1 --by process --format json >all
    hwtop-sim -n 1 --by process --format json -u 1000 >own
    expect_json own '.[0].rows | any(.id == "7788") and all(.id != "4121")'
    expect_equal "$(jq .total.events.cycles own)" "$(jq .total.events.cycles all)"
}

test_explain_prints_the_groups() {
    hwtop-sim --explain --format json -e r01c2 >plan
    expect_json plan '.[0].pmus[0] | .name == "cpu" and .counters == 6 and
        (.groups[0][0] | .name == "r01c2" and .type == 4 and .config == "0x1c2")'
    hwtop-sim --explain -M ipc >plan
    expect_text plan 'instructions / cycles'
}

test_the_listings_name_what_the_options_take() {
    hwtop-sim --list-presets >list
    expect_text list '^branch .*(counters|groups)'
    hwtop-sim --list-metrics >list
    expect_text list '^PAPI_TOT_INS '
    hwtop-sim --list-events 'br_misp all' >list
    expect_text list 'BR_MISP_RETIRED'
    expect_no_text list '^cycles'
    hwtop-sim --list-themes >list
    expect_text list '^colorblind '
}

test_a_closed_pipe_ends_the_run_quietly() {
    local format
    for format in table csv json markdown prometheus; do
        hwtop-sim --format $format 2>messages | head -n 1 >/dev/null
        expect_equal "$(<messages)" ''
    done
}

test_a_full_disk_is_a_failure() {
    expect_refusal 1 'No space left' hwtop-sim -n 1 -o /dev/full
    expect_refusal 1 'cannot write nope/out' hwtop-sim -n 1 -o nope/out
}

test_a_baseline_tells_a_change_from_noise() {
    hwtop-sim -n 5 -p 4121 -M ipc --record slow -o /dev/null
    hwtop-sim -n 1 -p 4121 -M ipc --baseline slow --format csv --by pmu >same.csv
    expect_text same.csv ',ipc,ipc_change,ipc_trend,'
    expect_text same.csv ',total,total,total,,0\.[0-9]+,[-0-9.e]+,steady,'
    hwtop-sim -n 1 -p 7788 -M ipc --baseline slow --format csv --by pmu >fast.csv
    expect_text fast.csv ',total,total,total,,1\.58[0-9]+,1\.36[0-9]+,better,'
}

run_tests
