#!/usr/bin/env bash
# perf stat's output as people paste it: quoted, joined, cut, and of any choice of events.
# shellcheck source=tests/sim/perfstat/lib.sh
. "$(dirname "$0")/lib.sh"

counts() { # COUNT EVENT...
    printf '%18s      %s\n' "$@"
}

titled() { # SECONDS; wraps stdin in a header and a footer
    printf " Performance counter stats for './app':\n\n%s\n\n %17s seconds time elapsed\n" "$(cat)" "$1"
}

# A stream would not know yet of the events and lengths that later runs bring.
replay_file() {
    cat >capture
    hwtop --replay capture --format json >out.json
}

expect_ipcs() { # JSON_ARRAY
    expect_json out.json "map(.total.metrics.ipc) == $1"
}

expect_note() { # REGEX
    expect_json out.json "any(.[].notes[]; test(\"$1\"))"
}

test_any_margin_with_or_without_a_header() {
    local margin
    { echo '      1,250.50 msec task-clock       #    2.000 CPUs utilized' &&
        counts 80,000,000,000,000 cycles 20,000,000,000,000 'instructions  #  0.25  insn per cycle' &&
        printf '%50s    7.00  stalled cycles\n' '#'; } >bare
    titled 2.5 <bare >whole
    for margin in '>' '> > ' '|' '#' '# ' '//' ' * ' ';; ' '-- ' '+ ' '│ ' 'old.txt: ' '[ci] ' \
        'Jan  5 10:00:0N db1 bash[77]: ' '2026-01-05T10:00:0N.5Z '; do
        for file in bare whole; do
            awk -v m="$margin" '{ n = m; sub("N", NR, n); print n $0 }' $file | replay
            expect_total '.events == {"task-clock": 1250500000, cycles: 8e13, instructions: 2e13}' ||
                fail "behind '$margin'"
        done
    done
}

test_margins_that_vary_or_close() {
    { printf '\n\n\n\n\n\n' && counts 800 cycles 200 instructions | titled 2.5; } | cat -n | replay
    expect_ipcs '[0.25]'
    counts 800 cycles 200 instructions | sed 's|.*|/* & */|' | replay
    expect_json out.json '.[0] | .total.metrics.ipc == 0.25 and .rows == []'
    printf '> %s,,%s,9,100.00,,\n' 800 cycles 200 instructions | replay
    expect_ipcs '[0.25]'
}

test_perfs_own_comments_are_no_margin() {
    counts 800 cycles 200 instructions | sed '1a#  5,000  Instructions' | replay
    expect_total '.events == {cycles: 800, instructions: 200}'
}

test_the_sides_of_a_diff_are_never_mixed() {
    counts 800 cycles 400 cycles 200 instructions 600 instructions | sed '1~2s/^/-/; 2~2s/^/+/' | replay_file
    expect_ipcs '[null, null, null, null]'
    counts 800 cycles 200 instructions 400 cycles 600 instructions | sed '1,2s/^/-/; 3,4s/^/+/' | replay
    expect_ipcs '[0.25, 1.5]'
}

test_runs_with_nothing_of_perfs_between_them() {
    counts 800 cycles 200 instructions >old
    counts 400 cycles 600 instructions >new
    cat old new | replay && expect_ipcs '[0.25, 1.5]'
    { echo before && cat old && echo after && tac new; } | replay && expect_ipcs '[0.25, 1.5]'
    cat old new old | sed 's/$/   (50.00%)/' | replay && expect_ipcs '[0.25, 1.5, 0.25]'
    { cat old && titled 2.5 <new; } | replay_file && expect_ipcs '[0.25, 1.5]'
    { titled 2.5 <old && cat new; } | replay && expect_ipcs '[0.25, 1.5]'
    { cat old && echo && cat new; } | titled 2.5 | replay_file
    expect_json out.json 'map([.total.metrics.ipc, .interval]) == [[0.25, null], [1.5, 2.5]]'
    { cat old && echo && counts 7 branches && cat new; } | replay_file
    expect_json out.json 'map(.total.events.branches) == [null, 7]'
    printf '%s,,%s,9,50.00,,\n' 800 cycles 200 instructions 400 cycles 600 instructions | replay
    expect_ipcs '[0.25, 1.5]'
}

test_what_a_benchmark_prints_is_no_run() {
    { counts 51 cycles 52 cycles && echo finished && counts 53 cycles &&
        counts 800 cycles 200 instructions | titled 2.5; } | replay
    expect_ipcs '[0.25]'
}

faults_at() { # SECONDS...
    printf '%s00000,300,,page-faults,9,100.00,,\n' "$@"
}

expect_rates() { # JSON_ARRAY
    expect_json out.json "map(.total.metrics.faults_per_s) == $1"
}

test_no_rate_comes_from_a_length_that_is_not_known() {
    faults_at 2.0000 4.0000 4.5000 | replay && expect_rates '[150, 150, 600]'
    faults_at 70.0000 | replay && expect_rates '[null]' && expect_note 'length is unknown'
    faults_at 70.0000 72.0000 | replay && expect_rates '[null, 150]'
    faults_at 2.0000 4.0000 70.0000 72.0000 | replay && expect_rates '[150, 150, null, 150]'
    faults_at 2.0000 70.0000 72.0000 | replay && expect_rates '[null, null, 150]'
}

test_a_lone_interval_may_show_its_length() {
    { echo '# started on Mon Jan  5 10:00:00 2026' && faults_at 2.0000; } | replay
    expect_rates '[150]'
    { faults_at 70.0000 && echo '70.000000000,2000000000,ns,duration_time,9,100.00,,'; } | replay
    expect_rates '[150]'
    local seconds
    for seconds in 2 70; do
        faults_at $seconds.0000 | sed "a$seconds.000000000,500.00,msec,task-clock,9,100.00,0.250,CPUs utilized" | replay
        expect_rates "[$( ((seconds == 2)) && echo 150 || echo null)]"
    done
}

test_a_summary_has_only_the_counts_of_its_time() {
    faults_at 70.0000 72.0000 74.0000 | replay --summary
    expect_total '.metrics.faults_per_s == 150 and .events["page-faults"] == 600'
    expect_note 'left out of the sum'
    faults_at 2.0000 4.0000 70.0000 | replay --summary
    expect_total '.metrics.faults_per_s == 150'
}

test_counts_of_guests_are_kept_apart() {
    printf '%s,,%s,9,100.00,,\n' 1000 cycles:G 3000 cycles:H 500 instructions:G 6000 instructions:H | replay
    expect_total '.metrics.ipc == 2'
    expect_note 'the host only: IPC'
    printf '%s,,%s,9,100.00,,\n' 4000 cycles:H 6000 instructions:G | replay
    expect_total '.metrics.ipc == null'
    printf '%s,,%s,9,100.00,,\n' 10 cycles:h 20 instructions:h 4000 cycles:H 2000 instructions:H | replay
    expect_total '.metrics.ipc == 0.5'
}

test_a_clock_covers_both_modes_whatever_its_modifier() {
    printf ' Performance counter stats for %s:\n\n  500.00 msec task-clock:u\n\n  1.0 seconds time elapsed\n' "'a'" | replay
    expect_total '.metrics | .busy_pct == 50 and .elapsed_seconds == 1'
    expect_json out.json '.[0] | .scope == "all" and .notes == []'
}

test_a_missing_line_is_not_a_count_of_zero() {
    printf '%s,%s,,%s,9,100.00,,\n' CPU0 1000 cycles CPU1 3000 cycles CPU0 2000 instructions | replay
    expect_total '.estimated | index("ipc")'
    expect_note 'no line for an event'
    printf '%s,%s,,%s,9,100.00,,\n' CPU0 1000 cycles:u CPU1 1000 cycles:u CPU0 2000 instructions \
        CPU1 2000 instructions CPU0 1000 cycles:k | replay
    expect_total '.metrics.ipc == 1 and (.estimated | index("ipc"))'
    printf '%s,,%s,%s,9,100.00,,\n' 1000 cycles a 2000 instructions a 9000 cycles b | replay
    expect_total '.events.cycles == 10000 and .events.instructions == null and .metrics.ipc == null'
}

test_a_sum_of_different_commands_says_so() {
    printf ' Performance counter stats for %s:\n\n  500      cycles\n\n  1.0 seconds time elapsed\n' "'a'" "'b'" | replay --summary
    expect_note 'different commands'
}

test_the_word_summary_is_no_other_output() {
    { faults_at 1.0000 2.0000 && echo '   summary,600,,page-faults,9,100.00,,'; } | replay
    expect_json out.json 'length == 2 and all(.notes == [])'
}

test_a_log_cut_anywhere_gives_only_whole_intervals() {
    local t bytes
    for t in 11 12 13 14; do
        printf "$t.000000000,CPU%s,%s,,page-faults,9,100.00,,\n" 0 100 1 250
    done >log
    for bytes in $(seq 1 7 100); do
        tail -c "+$bytes" log | head -c "-$bytes" >cut.csv
        hwtop --replay cut.csv --format json
    done >out.json
    expect_json out.json 'length > 25 and all(.total | .events["page-faults"] == 350 and
        (.metrics.faults_per_s | . == null or . == 350))'
    tail -n +2 log | replay
    expect_note 'first interval is left out'
}

test_the_scope_is_always_stated() {
    counts 800 cycles:k 200 instructions:k | replay
    expect_json out.json '.[0] | .scope == "kernel" and .total.metrics.ipc == 0.25'
    hwtop --replay capture --record run >table
    expect_text table 'kernel mode only'
    hwtop --replay run -M ipc >table
    expect_text table 'kernel mode only'
    counts 800 cycles:u 200 instructions:u 50 branches:k 5 branch-misses:k | replay
    expect_note '^user mode only: IPC, CPI; kernel mode only: Branch miss$'
    counts 800 cycles 400 cycles:u 200 instructions:u | replay -M 'x=instructions / cycles'
    expect_total '.metrics.x == 0.5' && expect_note 'user mode only: x$'
}

test_modes_counted_apart_are_added() {
    { echo '1000.00 msec task-clock' &&
        counts 500000000 cycles:u 900000000 instructions:u 1500000000 cycles:k 100000000 instructions:k; } |
        titled 2.5 | replay
    expect_total '.metrics.ipc == 0.5 and .metrics.ghz == 2 and .events["cycles:k"] == 1.5e9'
    expect_json out.json '.[0].scope == "all"'
    hwtop --replay capture --format json -M 'user=instructions:u / cycles:u' >out.json
    expect_total '.metrics.user == 1.8'
}

test_a_software_event_keeps_to_the_mode_of_a_ratio() {
    counts 800 page-faults:k 200 instructions:u | replay -M 'x=page-faults / instructions'
    expect_total '.metrics.x == null'
}

test_counts_keep_their_units_and_uncore_events_need_no_model() {
    printf '%18s MiB  uncore_imc_%s/cas_count_%s/\n' 3,000.00 0 read 1,000.00 1 read 500.00 0 write |
        titled 2.0 | replay
    expect_total '(.metrics.dram_read_gbps | near(2.097152; 1e-6)) and
        (.metrics.dram_gbps | near(2.359296; 1e-6))'
    hwtop --replay capture >table
    expect_text table 'cas_count_read/ +4,000 +MiB'
    hwtop --replay capture -e uncore_imc/cas_count_write/ >table
    expect_text table 'cas_count_write/ +500 +MiB'
    counts 1000 r00c4 50 r00c5 | replay
    expect_note 'cpu-model'
}

sliver() { # ATOM_RUNTIME ATOM_SHARE CORE_RUNTIME CORE_SHARE
    printf "%s,,cpu_atom/%s/,$1,$2,,\n" 4000 branches 110 branch-misses
    printf "%s,,cpu_core/%s/,$3,$4,,\n" 50000 branches 500 branch-misses
}

test_a_sliver_on_one_core_type_is_scaled_back_by_its_run_time() {
    sliver 2750 2.00 97250 97.00 | replay --by pmu
    expect_json out.json '.[0].rows[] | select(.id == "cpu_atom") | .estimated == null and
        .events == {branches: 110, "branch-misses": 3} and (.metrics.branch_miss_pct | near(2.75; 1e-9))'
    sliver 500.0 0.00 '99 500' 99.00 | replay --by pmu
    expect_json out.json '.[0].rows[] | select(.id == "cpu_atom") | .events.branches == 20'
}

test_a_core_pmu_is_the_same_in_any_letter_case() {
    counts 4000 CPU_Atom/branches/ 40 cpu_atom/branch-misses/ 500 CPU_CORE/branches/ 7 Cpu/cycles/ |
        replay --by pmu
    expect_json out.json '.[0].rows | map([.id, .events.branches]) == [["cpu_atom", 4000], ["cpu_core", 500]]
        and .[0].metrics.branch_miss_pct == 1'
}

test_a_sliver_with_no_run_time_is_an_estimate() {
    counts 4000 'cpu_atom/branches/  (0.10%)' 50000 'cpu_core/branches/  (99.90%)' | replay --by pmu
    expect_json out.json '.[0] | .total.estimated == null and
        (.rows | map([.events.branches, .estimated])) == [[4, ["branches"]], [49950, null]]'
}

test_hits_serve_as_well_as_accesses() {
    counts 750 mem_load_retired.l1_hit 250 mem_load_retired.l1_miss | replay
    expect_total '.metrics.l1d_miss_pct == 25'
    counts 500 mem_load_retired.l1_hit 250 mem_load_retired.fb_hit 250 mem_load_retired.l1_miss | replay
    expect_total '.metrics.l1d_miss_pct == 25'
    counts 750 mem_load_uops_retired.l1_hit 250 mem_load_uops_retired.l1_miss | replay --cpu-model adl_e
    expect_total '.metrics.l1d_miss_pct == 25'
    counts 200 mem_load_retired.l1_miss 50 mem_load_retired.l2_miss 5 mem_load_retired.l3_miss | replay
    expect_total '.metrics.l2_miss_pct == 25 and .metrics.llc_miss_pct == 10'
}

test_misses_with_no_reads_are_implausible() {
    counts 9000 instructions 0 ll_cache_rd 70000 ll_cache_miss_rd 0 l1d_cache 0 l1d_cache_refill | replay
    expect_total '.missing.llc_miss_pct == "implausible" and .missing.l1d_miss_pct == "idle"'
}

test_each_heading_comes_once() {
    counts 9000 instructions 800 l1d_cache 40 l1d_cache_refill >capture
    hwtop --replay capture >table
    expect_text table '^L1D miss +5.0'
    expect_equal "$(sed -E 's/  .*//' table | sort | uniq -d)" ''
}

test_shares_without_their_counts_get_a_note() {
    printf '%30s  #  41.0 %%  tma_%s\n' TopdownL1 backend_bound '' retiring >shares
    counts 800 cycles 200 instructions | cat - shares | titled 2.5 | replay -P topdown
    expect_note 'not the counts behind them.*perf stat -M'
    expect_refusal 1 'not the counts behind them' hwtop --replay shares
}

test_a_spreadsheets_thousands_are_no_decimals() {
    printf '%s\n' '"1,014.97",msec,task-clock,"1,014,973,653",100.00,,' \
        '"3,051",,page-faults,"1,014,973,653",100.00,,' | replay
    expect_total '.events == {"task-clock": 1014970000, "page-faults": 3051}'
}

# The second command does 5% more work in half the time.
test_captures_of_commands_compare_as_whole_runs() {
    counts 2000 instructions | titled 4.0 >old
    counts 2100 instructions | titled 2.0 | replay --baseline old
    expect_total '.baseline.instructions | .before == 2000 and .delta == 100 and .trend == "unsure"'
    expect_note 'took 2 s, and 4 s in the baseline'
    { counts 2002 instructions | titled 4.5 && counts 1998 instructions | titled 3.0; } >>old
    hwtop --replay capture --baseline old --format json >out.json
    expect_total '.baseline.instructions | .before == 2000 and .trend == "worse"'
}

test_a_clock_in_an_unknown_unit_is_refused() {
    local unit
    for unit in msec. msecs sec; do
        echo "      1,250.50 $unit task-clock" | titled 2.5 >text
        echo "1250.50,$unit,task-clock,1250500000,100.00,," >fields
        expect_refusal 1 "text:3: '$unit' is not perf's unit" hwtop --replay text
        expect_refusal 1 "fields:1: '$unit' is not perf's unit" hwtop --replay fields
    done
    echo '      50.00 Joules. power/energy-pkg/' | titled 2.5 | replay
    expect_total '.metrics.package_watts == 20'
}

test_a_count_that_is_no_number_gets_a_note() {
    local value
    for value in abc '#VALUE!' ''; do
        printf '%s,,%s,1000,100.00,,\n' "$value" cycles 30 page-faults | replay
        expect_total '.events == {"page-faults": 30}'
        expect_note 'line 1 is left out'
    done
    counts 30 page-faults abc cycles | titled 2.5 | replay
    expect_note 'line 4 is left out'
}

# Each count is 64 bytes.
test_perfs_names_for_dram_traffic_give_bandwidth() {
    counts 62500000 unc_m_cas_count.rd 31250000 UNC_M_CAS_COUNT.WR | titled 2.0 | replay
    expect_total '.metrics | [.dram_read_gbps, .dram_write_gbps, .dram_gbps] == [2, 1, 3]'
    counts 31250000 unc_m_cas_count_sch0.rd 62500000 unc_m_cas_count_sch1.rd | titled 2.0 | replay
    expect_total '.metrics.dram_read_gbps == 3'
}

run_tests
