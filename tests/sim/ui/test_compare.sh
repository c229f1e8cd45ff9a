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

# postgres exits after ten intervals, so the drill goes down one branch and then another.
record_two_phases() { # PIDS INTERVALS
    HWTOP_SIM=tigerlake HWTOP_SIM_SET='fast exit=4121@10' hwtop-sim -P drill --summary -p "$1" -n "$2" \
        --by process --record drill --format json -o live 2>/dev/null
}

test_a_drill_does_not_differ_from_itself() {
    record_two_phases 4121,9310 40
    hwtop-sim --replay drill --baseline drill --summary --format json >frame
    expect_json frame '.[0].total.baseline | .ipc and .tma_dram_bound and
        ([.ipc, .tma_backend_bound, .tma_dram_bound] | all(.delta | near(0; 0.001)))'
}

test_a_drill_over_two_phases_says_so_and_keeps_its_nodes() {
    record_two_phases 4121,9310 40
    expect_json live '.[0].notes | any(test("the workload changed"))'
    hwtop-sim --replay drill --summary -M tma_dram_bound --format json >frame
    expect_equal "$(jq '.total.metrics.tma_dram_bound | round' frame)" "$(jq '.total.metrics.tma_dram_bound | round' live)"
}

test_the_task_that_is_blamed_is_that_of_the_deepest_share() {
    record_two_phases 4121,7788 100
    expect_json live '.[0].verdict.text | test("Bound by core.*mostly solver")'
}

test_the_drill_tells_its_path_beside_a_wait_and_its_evidence_without_a_tree() {
    hwtop-sim -P drill --summary -n 15 -p 2260 >report
    expect_text report 'Bound by run queue.*on the CPU, Frontend 5.% > Fetch latency'
    HWTOP_SIM=zen1 hwtop-sim -P drill --summary -n 5 -p 9310 >report
    expect_text report 'Bound by branches'
}

test_a_baseline_of_another_cpu_or_target_gets_a_note() {
    HWTOP_SIM=zen1 hwtop-sim -n 3 -p 9310 --record other -o /dev/null
    hwtop-sim -n 1 --baseline other >report
    expect_text report 'from another CPU, AMD Ryzen'
    expect_text report 'the baseline is of PID 9310'
}

test_a_section_with_no_effect_in_a_preset_gets_a_message() {
    printf '[preset]\nmetrics = ipc\n[evnts]\n' >empty.ini
    hwtop-sim -n 1 -P empty.ini -e cycles --record file >report
    expect_text report "empty.ini:3:1: unknown section 'evnts'; did you mean 'events'"
    printf '[preset]\nmetrics = ipc\n[cpu]\ninherit = zen4\n' >cpu.ini
    hwtop-sim --replay file -P cpu.ini >report
    expect_text report 'cpu.ini:3:1: .cpu. is for CPU files'
    echo 'a = cycles' >>empty.ini
    expect_refusal 2 "unknown section 'evnts'" hwtop-sim -n 1 -P empty.ini
}

test_a_replay_shows_the_rows_that_were_recorded() {
    hwtop-sim -n 1 --by core --record file -o /dev/null
    hwtop-sim --replay file --format json >frame
    expect_json frame '.[0].rows | length == 4 and all(.kind == "core")'
    hwtop-sim --replay file -A --format json >frame
    expect_json frame '.[0].rows | length == 8 and all(.kind == "cpu")'
}

test_a_limit_on_a_value_counts_its_figure_and_sets_the_status() {
    local watch=(hwtop-sim -n 2 -p 7788 -e branches) # its IPC is 1.58
    "${watch[@]}" --fail-if 'ipc<1.5' --fail-if ' branch_miss_pct > 50 % ' --fail-if 'cycles:u<1' >/dev/null
    expect_refusal 3 "'IPC<1.6' holds: IPC is 1.58" "${watch[@]}" --fail-if 'IPC<1.6'
    HWTOP_SIM_SET='fast pmu=0' expect_refusal 1 'ipc cannot be counted' "${watch[@]}" --fail-if 'ipc<1'
    expect_refusal 2 "did you mean 'ipc'" "${watch[@]}" --fail-if 'ipcc<1'
    expect_refusal 2 "give a sign: 'cycles>.2%'" "${watch[@]}" --fail-if 'cycles>2%'
    expect_refusal 2 'needs --against or --baseline' "${watch[@]}" --fail-if 'cycles>+2%'
    expect_refusal 2 'put it in quotes' "${watch[@]}" --fail-if ipc
    expect_refusal 2 'is not FIGURE>LIMIT' "${watch[@]}" --fail-if 'ipc>1,5'
}

test_options_that_cannot_work_are_refused() {
    expect_refusal 2 'need a command' hwtop-sim -r 3
    expect_refusal 2 '-I cannot be used with -r' hwtop-sim -r 3 -I 100 -- true
    expect_refusal 2 'from 1 to 100000' hwtop-sim -r 0 -- true
    expect_refusal 2 'add --control' hwtop-sim -D -1
    expect_refusal 2 'make it with mkfifo' hwtop-sim --control fifo:nope
    expect_refusal 2 'open for reading' hwtop-sim --control fd:99
    expect_refusal 2 '--per-core cannot be used with -A' hwtop-sim -A --per-core
}

test_another_flag_of_perf_stat_names_ours() {
    expect_refusal 2 '-j is an option of perf stat; use --format json' hwtop-sim -j
    expect_refusal 2 'use --prepare' hwtop-sim --pre=x
    expect_refusal 2 'no such option' hwtop-sim --smi-cost
    expect_refusal 2 "perf stat's -d" hwtop-sim -ddd
    expect_refusal 2 "perf stat's -d" hwtop-sim -d -- true
}

test_a_delay_drops_the_intervals_before_it() {
    hwtop-sim -D 2500 -n 2 -M ipc --format json >frames
    expect_json frames 'map([.time, .interval]) == [[3.5, 1], [4.5, 1]]'
}

test_columns_that_no_row_supports_become_one_note() {
    HWTOP_SIM_SET='fast pmu=0' hwtop-sim -n 2 -M busy_pct,ipc,branch_miss_pct >report
    expect_equal "$(grep -E 'unsupported|IPC' report)" '# Left out as unsupported: IPC, Branch miss'
}

run_tests
