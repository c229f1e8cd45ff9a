#!/usr/bin/env bash
# perf stat's layouts, written out here with counts whose ratios are easy to check.
# shellcheck source=tests/sim/perfstat/lib.sh
. "$(dirname "$0")/lib.sh"

expect_refused() { # EXTENDED_REGEX
    cat >capture
    expect_refusal 1 "$1" hwtop --replay capture --format json
}

report() { # CYCLES INSTRUCTIONS MILLISECONDS SECONDS
    cat <<EOF
 Performance counter stats for 'make all':

$3 msec task-clock     #    9.999 CPUs utilized
$1      cycles
$2      instructions   #    9.99  insn per cycle

       $4 seconds time elapsed
EOF
}

test_metrics_come_from_counts_and_not_from_comments() {
    report 2,000,000 3,000,000 1,500.25 2.000000000 | replay
    expect_total '.metrics.ipc == 1.5 and .events["task-clock"] == 1500250000'
    expect_json out.json '.[0] | .interval == 2 and .scope == "all"'
}

test_digits_of_any_locale() {
    local s
    for s in ' ' $'\u00a0' $'\u202f' $'\xa0' "'" $'\u2019' . ''; do
        report "2${s}000${s}000" "3${s}000${s}000" "1${s}500,25" 2,000000000 | replay
        expect_total '.events.cycles == 2e6 and .metrics.ipc == 1.5 and
            .events["task-clock"] == 1500250000'
    done
    report 20,00,000 1,30,00,000 1,500.25 2.0 | replay
    expect_total '.metrics.ipc == 6.5'
}

test_the_rest_of_the_file_settles_a_number() {
    report 2.000 3.000 1.500 2,000000000 | replay
    expect_total '.events.cycles == 2000 and .events["task-clock"] == 1.5e9'
    report 2,000 3,000 1.500 2.000000000 | replay
    expect_total '.events.cycles == 2000 and .events["task-clock"] == 1.5e6'
}

test_bad_numbers_are_refused_by_line() {
    printf '900      cycles\n1,500 msec task-clock\n' | expect_refused "capture:2: '1,500' is ambiguous"
    report 2.000 3,000,000 1.50 2.0 | expect_refused "capture:4: '2.000' is ambiguous"
    report 2000 3,0,00 1.50 2.0 | expect_refused "capture:5: '3,0,00' is not a count"
    report 2000 -3000 1.50 2.0 | expect_refused "capture:5: '-3000' is not a count"
    echo '1.2E+11,,cycles,100,100.00,,' | expect_refused "capture:1: '1.2E\+11' is not a count"
}

atom_cells() { # COUNT RUN_TIME PERCENTAGE
    printf '%s\n' 2000,,cpu_core/instructions/,600,60.00,, "$1,,cpu_atom/instructions/,$2,$3,,"
}

test_a_damaged_cell_is_refused_as_it_would_change_a_hybrids_total() {
    local cell
    atom_cells 1000 400 40.00 | replay
    expect_total '.events.instructions == 1600'
    for cell in 4O.00 n/a '' -40.00 40.00% 4000; do
        atom_cells 1000 400 "$cell" | expect_refused "capture:2: '$cell' is not perf's percentage"
    done
    atom_cells 1000 400 '' | sed '2s/,*$//' | expect_refused "capture:2: '' is not perf's percentage"
    echo '{"counter-value" : "9", "event" : "cycles", "pcnt-running" : 4O.00}' |
        expect_refused "capture:1: '4O.00' is not perf's percentage"
    atom_cells １０００ 400 40.00 | expect_refused 'capture:2: .*full-width digits'
    atom_cells 1000 400 ４０.００ | expect_refused 'capture:2: .*full-width digits'
}

test_files_as_editors_and_terminals_leave_them() {
    report 2,000 3,000 1.50 2.0 >clean
    replay <clean && mv out.json clean.json
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' clean; } | replay && cmp out.json clean.json
    sed 's/  */ /g' clean | replay && cmp out.json clean.json
    sed $'s/[0-9],000/\e[1;31m&\e[m/' clean | replay && cmp out.json clean.json
    gzip <clean | replay && cmp out.json clean.json
}

test_other_output_is_ignored() {
    { printf '$ perf stat make\n12 files built\n500      cycles\n1,2,3\n{"a": 1}\n' &&
        report 2,000 3,000 1.50 2.0 && printf '  1.5 seconds user\n7 instructions\n'; } | replay
    expect_total '.metrics.ipc == 1.5 and (.events | length) == 3'
}

test_a_report_may_be_quoted_or_logged() {
    local margin
    for margin in '>' '> >' '#' ' *' '//' '2026-01-05T10:00:0N.123Z' '[job 7] 10:0N'; do
        report 2,000 3,000 1.50 2.0 | awk -v m="$margin" '{ n = m; sub("N", NR, n); print n, $0 }' | replay
        expect_total '.metrics.ipc == 1.5 and .events["task-clock"] == 1.5e6'
    done
}

test_a_line_that_the_command_left_unfinished() {
    local line
    for line in '     1.000000000,200,,cycles,9,100.00' '     1.000000000      200      cycles' \
        'CPU0,200,,cycles,9,100.00' $'\r200,,cycles,9,100.00' \
        '{"counter-value" : "200.000000", "unit" : "", "event" : "cycles"}'; do
        echo "copied 12 of 34$line" | replay
        expect_total '.events.cycles == 200'
    done
    printf 'copied 12%s\n%s\n' 200,,cycles,9,100.00 300,,instructions,9,100.00 | replay
    expect_total '.events == {"instructions": 300}'
    expect_text out.json 'line 1 is left out'
}

test_counts_stand_in_for_rates_when_the_time_is_unknown() {
    printf '%s\n' 70,,page-faults,9,100.00 9.25,Joules,power/energy-pkg/,9,100.00 >capture
    hwtop --replay capture >table
    expect_text table '^page-faults +70$'
    expect_text table '^power/energy-pkg/ +9.25 +Joules$'
    expect_no_text table unsupported
}

test_any_separator() {
    local s
    for s in ',' ';' $'\t' '|' ' ' : ' ; ' '::'; do
        printf '%s\n' 1.50,msec,task-clock:u,1500,100.00,, 200,,cycles:u,750,50.00,9,GHz \
            500,,instructions:u,750,50.00,, ,,,,,0.1,stalled \
            '<not counted>,,branches:u,0,0.00,,' '<not supported>,,LLC-loads:u,0,100.00,,' |
            sed "s/,/$s/g" | replay
        expect_total '.metrics.ipc == 2.5 and .coverage.ipc == 0.5 and .events["cycles:u"] == 200
            and .missing["branches:u"] == "unscheduled" and .missing["LLC-loads:u"] == "unsupported"'
        expect_json out.json '.[0].scope == "user"'
    done
}

test_commas_within_comma_separated_fields() {
    replay <<'EOF'
1,50,msec,task-clock,2,25%,1500,100,00,0,158,CPUs utilized
200,,cycles,0,10%,750,62,50,,
500,,cpu/event=0xc0,umask=0x0/,0,10%,750,62,50,,
EOF
    expect_total '.events["task-clock"] == 1.5e6 and .coverage.cycles == 0.625 and
        .events["cpu/event=0xc0,umask=0x0/"] == 500'
}

test_a_named_metric_brings_only_its_own_counts() {
    printf '%s,,%s,1000,100.00,,\n' 20 cycles 30 instructions 7 branches | replay -M ipc
    expect_total '.events == {cycles: 20, instructions: 30}'
}

test_fields_as_a_spreadsheet_saves_them() {
    local line
    for line in '"200";"";"cycles";"513385825";"74.00";"0.642";"GHz"' '200;;cycles;5.13E+08;74;0.6;GHz' \
        '200;;cycles;513.385.825;74,00;0,6;GHz' '"200","","cycles","513,385,825","74.00","",""' \
        '"     0.100180960","200","","cycles","513385825","7.40E+01","",""'; do
        replay <<<"$line"
        expect_total '.events.cycles == 200 and .coverage.cycles == 0.74'
    done
}

test_old_layouts() {
    replay <<'EOF'
 Performance counter stats for 'ls':
      1.250000  task-clock-msecs   #      0.9 CPUs
      2.500000      cpu-clock (msec)
          4000  cycles             #   2000.0 M/sec  (scaled from 50.00%)
          1000 instructions        #    0.25  insns per cycle   [25.00%]
   0.002000000  seconds time elapsed
EOF
    expect_total '.metrics.ipc == 0.25 and .coverage.cycles == 0.5 and .coverage.ipc == 0.25 and
        .events["task-clock-msecs"] == 1.25e6 and .events["cpu-clock"] == 2.5e6'
    printf '4000,cycles\n1000,instructions\n' | replay
    expect_total '.metrics.ipc == 0.25'
}

test_json_as_perf_really_writes_it() {
    replay --by core <<'EOF'
{"interval" : 1.000000001, "core" : "S0-D0-C4", "aggregate-number" : 2, "counter-value" : "400,000000", "unit" : "", "event" : "cycles", "event-runtime" : 5, "pcnt-running" : 50,00, "metric-value" : -nan, "metric-unit" : "GHz"}
{"interval" : 1.000000001, "core" : "S0-D0-C4", "counters" : 2, "counter-value" : "100,000000", "unit" : "", "event" : "instructions", "event-runtime" : 5, "pcnt-running" : 50,00,
{"interval" : 1.000000001, "metric-value" : "22.0", "metric-unit" : "%  tma_backend_bound"}
EOF
    expect_json out.json '.[0].rows[0] | .id == "S0-D0-C4" and .metrics.ipc == 0.25 and
        .coverage.ipc == 0.5'
}

test_rows_keep_their_labels() {
    local label kind id
    while IFS='|' read -r label kind id; do
        printf '%s     400      cycles\n%s     100      instructions\n' "$label" "$label" | replay
        expect_json out.json ".[0].rows | length == 1 and
            (.[0] | .kind == \"$kind\" and .id == \"$id\" and .metrics.ipc == 0.25)"
    done <<'EOF'
CPU12|cpu|12
S1-C3    2|core|S1-C3
S1-D0-C3|core|S1-D0-C3
S1-D0    8|l3|S1-D0
S0-D0-L3-ID8   16|l3|S0-D0-L3-ID8
S1    8|socket|1
N2    8|node|2
Web Worker #2-4121|thread|4121
7z-x86-64-99|thread|99
EOF
}

test_cores_add_up_to_sockets() {
    printf 'S%s,2,%s,,%s,9,100.00\n' 0-C0 100 cycles 0-C0 100 instructions 0-C1 300 cycles \
        0-C1 900 instructions 1-C0 50 cycles 1-C0 25 instructions | replay --by socket
    expect_json out.json '.[0].rows | map([.id, .metrics.ipc]) == [["0", 2.5], ["1", 0.5]]'
}

test_nested_cgroups_are_counted_once() {
    printf '%s      cycles    %s\n' 100 web 40 web/api 5 db | replay
    expect_json out.json '.[0] | .total.events.cycles == 105 and
        (.rows | map(.id) | sort) == ["/db", "/web", "/web/api"]'
}

intervals() { # SECOND...
    local t
    for t; do
        printf "    $t.000500000,CPU%s,%s,,%s,9,100.00,,\n" 0 100 cycles 1 300 cycles \
            0 "${t}00" instructions 1 300 instructions
    done
}

test_intervals_keep_their_times() {
    intervals 1 2 3 | replay
    expect_json out.json 'map([.time, .interval, .total.metrics.ipc]) ==
        [[1.0005, 1.0005, 1], [2.0005, 1, 1.25], [3.0005, 1, 1.5]]'
}

test_an_excerpt_has_no_rates_in_its_first_interval() {
    printf '%s.000000000,100,,page-faults,9,100.00\n' 7 8 9 >capture
    hwtop --replay capture --format json >out.json
    expect_json out.json 'map(.total.metrics.faults_per_s) == [null, 100, 100]'
}

test_a_trailing_summary_is_not_counted_twice() {
    local summary
    for summary in ' summary,CPU0,200,,cycles,9,100.00,,' 'CPU0,200,,cycles,9,100.00,,' \
        "$(report 800 900 1.50 2.0)"; do
        { intervals 1 2 && echo "$summary"; } | replay --summary
        expect_total '.events.cycles == 800'
    done
}

test_half_an_interval_is_left_out() {
    intervals 1 2 | head -n 7 >capture
    hwtop --replay capture --format json >out.json
    expect_json out.json 'length == 1 and (.[0].notes[0] | test("capture:5: .* cut short"))'
}

test_runs_follow_one_another() {
    { report 200 100 1.50 2.0 && report 200 300 1.50 3.0; } | replay
    expect_json out.json 'map([.time, .total.metrics.ipc]) == [[2, 0.5], [5, 1.5]]'
    { intervals 1 2 && intervals 1; } | replay
    expect_json out.json 'map(.time) == [1.0005, 2.0005, 3.001]'
    printf '%s,,%s,9,100.00\n' 200 cycles 100 instructions 200 cycles 300 instructions | replay
    expect_json out.json 'map(.total.metrics.ipc) == [0.5, 1.5]'
}

test_the_start_of_a_run_dates_its_frames() {
    { echo '# started on Mon Jan  5 10:00:00 2026' && intervals 1; } | TZ=UTC-2 replay
    expect_json out.json '.[0].timestamp | startswith("2026-01-05T08:00:01")'
}

test_a_ratio_takes_its_events_from_one_group() {
    replay <<'EOF'
  1,000      cycles           (40.00%)
    500      branches         (40.00%)
  2,000      cycles           #  1.0 GHz
                              #  2.0 more     (60.00%)
  3,000      instructions     ( +-  1.00% )   (60.00%)
EOF
    expect_total '.metrics.ipc == 1.5 and (.coverage.ipc | near(0.6; 1e-4))'
}

test_a_ratio_never_mixes_privileges() {
    printf '%s      %s\n' 900 cycles:k 100 cycles:u 300 instructions:u 0 cs:u | replay
    expect_total '.metrics.ipc == 3 and .events["cycles:k"] == 900 and .metrics.switches_per_s == null'
    printf '%s      %s\n' 900 cycles:k 300 instructions:u | replay
    expect_total '.metrics.ipc == null'
}

hybrid() { # SUBJECT CORE_SHARE ATOM_SHARE
    echo " Performance counter stats for '$1':"
    printf '%s      %s    (%s%%)\n' 1000 cpu_core/cycles/ "$2" 2000 cpu_atom/cycles/ "$3" \
        3000 cpu_core/instructions/ "$2" 1000 cpu_atom/instructions/ "$3"
}

expect_both_types() {
    expect_json out.json '.[0].rows | map([.id, .metrics.ipc]) == [["cpu_core", 3], ["cpu_atom", 0.5]]'
}

test_a_hybrid_task_is_scaled_back() {
    hybrid make 75.00 25.00 | replay --by pmu
    expect_both_types
    expect_total '.events.cycles == 1250 and .metrics.ipc == 2 and .coverage.ipc == null'
}

test_a_multiplexed_hybrid_task_has_no_total() {
    hybrid make 40.00 20.00 | replay --by pmu
    expect_both_types
    expect_total '.events.cycles == null and .metrics.ipc == null'
    expect_text out.json 'cannot be added'
}

test_a_hybrid_task_may_stay_on_one_type() {
    hybrid make 60.00 0.00 | sed -E 's/^[0-9]+( *cpu_atom)/<not counted>\1/' | replay
    expect_total '.events.cycles == 1000 and .metrics.ipc == 3'
}

test_whole_hybrid_cpus_add_up() {
    hybrid 'system wide' 75.00 25.00 | replay
    expect_total '.events.cycles == 3000'
    printf '%s,,%s,9,100.00\n' 1000 'cycles [cpu_core]' 2000 'cycles [cpu_atom]' | replay
    expect_total '.events.cycles == 3000'
}

test_counters_that_only_read_zero_give_no_number() {
    report 0 0 1.50 2.0 | replay
    expect_total '.missing.ipc == "implausible" and .events.cycles == null'
}

zen() {
    printf '%s      %s\n' 1000 ls_not_halted_cyc 2400 ex_ret_ops 3000 de_src_op_disp.all
}

test_the_cpu_model_settles_the_formulas() {
    zen | replay
    expect_text out.json 'cpu-model'
    zen | replay --cpu-model zen4
    expect_total '.metrics.retiring_pct == 40'
    zen | replay --cpu-model zen5
    expect_total '.metrics.retiring_pct == 30'
    expect_no_text out.json 'cpu-model'
    expect_refusal 2 "did you mean 'zen4'" hwtop --replay capture --cpu-model zen44
}

test_raw_codes_and_terms_are_known_by_the_cpu_model() {
    printf '%s      %s\n' 1000 r00c4 50 cpu/event=0xc5,umask=0x0/ | replay --cpu-model icx
    expect_total '.metrics.branch_miss_pct == 5'
}

test_a_selection_is_worked_out_from_the_counts() {
    report 2000 3000 1.50 2.0 | replay -M 'cpi=cycles / instructions,branch_miss_pct'
    expect_total '(.metrics.cpi | near(0.6667; 1e-3)) and .metrics.ipc == null and
        .missing.branch_miss_pct == "unsupported"'
}

test_other_kinds_of_file_are_refused() {
    expect_refused 'capture is empty' </dev/null
    printf 'name,age\nAda,36\n3 apples\n' | expect_refused 'capture:1: this is neither'
    printf 'PERFILE2h\0\0\0' | expect_refused 'capture:1: this is perf.data'
    printf '\177ELF\0\0' | expect_refused 'capture:1: this binary file'
    report 2 3 1.50 2.0 | iconv -t UTF-16 | expect_refused 'UTF-16'
    report 2 3 1.50 2.0 | sed 3,5d | expect_refused 'no counts; run it without --metric-only'
    report 2 3 1.50 2.0 | tr '\n' '\r' | expect_refused 'end in CR alone'
    expect_refusal 1 'cannot open nothing: No such file' hwtop --replay nothing
    expect_refusal 1 'Is a directory' hwtop --replay .
}

test_limits() {
    seq -f '1,,event%g,9,100.00' 513 | expect_refused 'capture:513: more than 512 events'
    seq -f 'task-%g,1,,cs,9,100.00' 65537 | expect_refused 'capture:65537: more than 65536 rows'
    expect_refusal 1 'zero:1: the line is longer than 16 MiB' hwtop --replay /dev/zero
}

run_tests
