#!/bin/bash
# Repeating, comparing and gating a command, and the habits of perf stat, on this kernel.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

counted() { # OPTION...
    hwtop -e page-faults --format json -o out "$@"
}

expect_status() { # STATUS COMMAND...
    local status=0
    "${@:2}" 2>messages || status=$?
    [[ $status = "$1" ]] || fail "status $status, not $1: $(<messages)"
}

# Each run faults in 1000 pages more than the last: 1000, 2000, 3000.
test_repeats_give_the_mean_the_deviation_and_the_range() {
    # shellcheck disable=SC2016 # for the inner shell
    counted -r 3 -- sh -c 'echo >>runs; exec job $(wc -l <runs)000 0'
    expect_json out 'length == 1 and .[0].runs == 3'
    expect_json out '.[0].total | (.spread["page-faults"] | near(1000; 15)) and
        (.events["page-faults"] | near(2200; 200)) and
        (.extremes["page-faults"] | .[1] - .[0] | near(2000; 30))'
}

test_warm_ups_and_preparations_run_in_order_and_are_not_counted() {
    counted -r 2 --warmup 1 --prepare 'job 5000 0; printf p >>log' \
        --against "sh -c 'printf o >>log'" -- sh -c 'printf n >>log'
    expect_equal "$(<log)" popnpopnpnpo
    expect_json out '.[0] | .runs == 2 and .total.events["page-faults"] < 1000'
}

test_a_run_that_fails_stops_it_with_its_status() {
    # shellcheck disable=SC2016 # for the inner shell
    expect_refusal 7 'failed with status 7 in run 2 of 5' \
        hwtop -r 5 -- sh -c 'echo >>runs; [ $(wc -l <runs) != 2 ] || exit 7'
    expect_equal "$(wc -l <runs)" 2
    expect_refusal 4 'against failed with status 4' hwtop --against 'exit 4' -- true
    expect_refusal 5 'prepare failed with status 5' hwtop --prepare 'exit 5' -- true
    expect_refusal 127 "cannot run 'no-such'" hwtop -r 2 -- no-such
    expect_refusal 2 "'cycels'" hwtop -r 2 -e cycels -- true
}

test_a_signal_ends_the_repeats_with_the_runs_so_far() {
    # shellcheck disable=SC2016 # for the inner shell
    expect_status 143 counted -r 9 -- \
        sh -c 'echo >>runs; [ $(wc -l <runs) != 3 ] || { kill $PPID; exec sleep 30; }'
    expect_json out '.[0].runs == 2'
}

test_a_command_has_its_times_and_its_peak_memory() {
    hwtop -e duration_time,user_time --format json -o out -- sh -c 'job 12800 30; sleep 0.2'
    # shellcheck disable=SC2016 # jq's variable
    expect_json out '.[0].total | .events as $ns | .metrics |
        .elapsed_seconds > 0.2 + 0.9 * (.user_seconds + .system_seconds) and .user_seconds > 0.01 and
        (.elapsed_seconds | near($ns.duration_time / 1e9; 1e-9)) and
        (.user_seconds | near($ns.user_time / 1e9; 1e-9)) and
        (.peak_memory_mib | near(12800 * '"$(getconf PAGESIZE)"' / 1048576 + 1.5; 2))'
}

test_a_command_that_only_times_another_target_gives_just_its_length() {
    hwtop -p $$ -e page-faults --format json -o out -- job 3000 5
    expect_json out '.[0].total.metrics | .elapsed_seconds > 0 and
        [.user_seconds, .system_seconds, .peak_memory_mib] == [null, null, null]'
}

skip_under_gcov() {
    ! grep -q __gcov_init "$BUILD/hwtop" || skip 'gcov raises the peak, as it writes before the exec'
}

test_a_peak_that_is_too_small_to_tell_says_so() {
    skip_under_gcov
    hwtop -M peak_memory_mib --format json -o out -- true
    expect_json out '.[0] | .total.metrics.peak_memory_mib == null and (.notes | any(test("peak memory is under")))'
}

# In a command this brief, /proc counts no whole tick or a few.
test_the_system_share_of_a_brief_command_agrees_with_its_system_time() {
    hwtop -d 600 -M system_pct --format json -o out -- sh -c 'sleep 0.1; exec job 3000 30'
    expect_json out '.[0].total | .events["system-time"] >= 0.999e9 * .metrics.system_seconds'
}

test_five_percent_more_faults_are_worse_and_cross_a_limit() {
    expect_status 3 counted --fail-if 'page-faults>+2%' --against 'job 2000 0' -- job 2105 0
    expect_text messages 'holds: page-faults changed by \+[45]\.'
    expect_json out '.[0] | .runs == 10 and (.total.baseline["page-faults"] | .trend == "worse" and
        (.delta | near(105; 3)) and .interval[0] <= .delta and .delta <= .interval[1])'
    expect_status 0 counted --fail-if 'page-faults>+9%' --against 'job 2000 0' -- job 2105 0
    expect_status 0 counted --fail-if 'page-faults>+2%' --against 'job 2000 0' -- job 2000 0
}

test_both_sides_pay_for_a_shell_or_neither() {
    local line
    for line in 'job 100 0' "job '100' 0" 'job 100 0 >/dev/null' 'X=1 job 100 0'; do
        counted -r 4 --against "$line" -- job 100 0
        expect_json out '.[0].total.baseline["page-faults"].delta | near(0; 12)'
    done
}

test_a_shell_does_not_swap_the_program_for_its_own_command() {
    mkdir bin
    cp "$(command -v job)" bin/true
    PATH=$PWD/bin:$PATH counted -r 2 --against 'job 2000 0 >/dev/null' -- true 2000 0
    expect_json out '.[0] | .total.events["page-faults"] > 2000 and (.notes | any(test("needs a shell")))'
}

test_runs_that_pay_for_a_shell_are_not_recorded() {
    echo kept >runs
    expect_refusal 2 'needs a shell' hwtop --record runs --against 'true >/dev/null' -- true
    expect_equal "$(<runs)" kept
}

test_a_run_that_is_cut_short_is_not_judged() {
    expect_refusal 2 'n would cut' hwtop -n 1 --fail-if 'page-faults>9000' -- true
    counted --summary -n 1 -d 0.01 -- sleep 0.5
    expect_json out '.[0].notes | any(test("-n ended the counting"))'
}

test_intervals_are_not_compared_with_the_counts_of_whole_runs() {
    counted -r 3 --record runs -- job 2000 0
    counted --baseline runs -p $$ -n 1 -d 0.05
    expect_json out '.[0].total | .events["page-faults"] != null and .baseline["page-faults"] == null'
}

test_recorded_runs_replay_as_their_mean_and_give_a_baseline_its_noise() {
    counted -r 5 --record runs -- job 2000 0
    hwtop --replay runs --format json >replayed
    expect_equal "$(jq -S '{runs, total, rows}' replayed)" "$(jq -S '{runs, total, rows}' out)"
    counted -r 5 --baseline runs -- job 1500 0
    expect_json out '.[0].total.baseline["page-faults"].trend == "better"'
    counted --baseline runs -- job 2500 0
    expect_json out '.[0].total.baseline["page-faults"].trend == "worse"'
}

test_one_recorded_run_leaves_a_change_unsure() {
    counted -d 0.01 --record run -- job 2000 40
    cp "$(command -v job)" renamed
    expect_status 0 counted --baseline run --fail-if 'page-faults>+2%' -- ./renamed 4000 0
    expect_text messages 'does not hold.*use -r'
    expect_json out '.[0] | (.notes | any(test("use -r"))) and
        ([.total, .rows[0]] | all(.baseline["page-faults"] | .trend == "unsure" and (.delta | near(2000; 20))))'
}

test_tasks_are_matched_across_runs_by_name() {
    counted -r 3 --by process -- job 1000 0
    expect_json out '.[0].rows | map(select(.id == "job")) | length == 1 and
        (.[0] | (.events["page-faults"] | near(1060; 60)) and .spread["page-faults"] < 10)'
}

# Every other run starts the task, so it has 0, 1000, 0 and 1000 faults, and some 60 to start.
test_a_task_counts_as_zero_in_the_runs_that_lack_it() {
    counted -r 4 --by name -- sh -c 'if [ -e odd ]; then rm odd; job 1000 0; else : >odd; fi; true'
    expect_json out 'first(.[0].rows[] | select(.name == "job")) |
        (.events["page-faults"] | near(540; 50)) and (.spread["page-faults"] | near(620; 60)) and
        .extremes["page-faults"][0] == 0'
}

test_tasks_that_came_or_went_have_changed() {
    local by
    cp "$(command -v job)" other
    for by in process thread name; do
        counted --by $by --against "sh -c 'job 1000 0; true'" -- sh -c './other 2000 0; true'
        # shellcheck disable=SC2016 # jq's variable
        expect_json out 'def change($name): first(.[0].rows[] | select(.name == $name)).baseline["page-faults"];
            (change("job") | .trend == "changed" and (.delta | near(-1080; 80))) and
            (change("other") | .trend == "changed" and .before == 0 and (.delta | near(2080; 80)))'
    done
}

test_a_renamed_command_with_children_is_still_the_same_task() {
    cp "$(command -v brief)" renamed
    counted -r 3 --by process --against 'brief 1 500' -- ./renamed 1 500 >/dev/null
    expect_json out '.[0].rows | length == 2 and all(.baseline["page-faults"] | .before > 40 and (.delta | near(0; 20)))'
}

test_a_command_that_lost_or_gained_its_wrapper_keeps_its_row() {
    # shellcheck disable=SC2016 # jq's variable
    local JQ_PRELUDE='def row($id): first(.[0].rows[] | select(.id == $id)); def job_is_steady:
        row("job") | .events["page-faults"] > 3000 and (.baseline["page-faults"].delta | near(0; 20));'
    counted -r 3 --by process --against "sh -c 'job 3000 0; true'" -- job 3000 0
    expect_json out 'job_is_steady and row("sh").events["page-faults"] == 0'
    counted -r 3 --by process --against 'job 3000 0' -- sh -c 'job 3000 0; true'
    expect_json out 'job_is_steady and row("sh").baseline["page-faults"].before == 0'
}

test_a_peak_that_only_some_runs_tell_has_no_mean() {
    skip_under_gcov
    # The first run is true, which ignores its arguments. A shell's own peak is sometimes told.
    # shellcheck disable=SC2016 # for the inner shell
    hwtop -r 2 -M peak_memory_mib --format json -o out \
        --prepare '[ -e run ] && ln -sf "$(command -v job)" run || ln -s /bin/true run' -- ./run 5000 0
    expect_json out '.[0].total.metrics.peak_memory_mib == null'
}

test_modifiers_are_taken_at_their_word() {
    ((EUID == 0)) || skip "not root"
    hwtop -e cs:u,cs,page-faults:h,page-faults:H --format json -o out -- stages repeat 20 sleep 0.001
    expect_json out '.[0].total.events | .["cs:u"] == 0 and .cs >= 20 and
        .["page-faults:h"] == 0 and .["page-faults:H"] > 20'
}

test_a_small_metric_keeps_its_digits() {
    hwtop -b -M 'tiny=elapsed_seconds/elapsed_seconds/400' -o report -- true
    expect_text report ' 0\.0025'
    hwtop -x, -M 'tiny=elapsed_seconds/elapsed_seconds/4000' -o report -- true
    expect_text report ',0\.00025,tiny$'
    expect_refusal 2 "at ',000" hwtop -M 'x=1,000*page-faults' -b -- true
    expect_refusal 2 "at ',5" hwtop -M 'x=0,5*page-faults' -b -- true
}

test_perfs_reports_of_one_command_give_a_baseline_its_time() {
    command -v perf >/dev/null || skip "no perf"
    for _ in 1 2 3 4 5; do perf stat --append -o before -e page-faults sleep 0.01; done
    expect_status 3 counted -r 5 --baseline before --fail-if 'elapsed_seconds>+50%' -- sleep 0.15
    perf stat --append -o before -e page-faults sleep 0.02
    expect_refusal 2 'different commands' hwtop --baseline before --fail-if 'page-faults>+2%' -- true
    counted --baseline before -- true
    expect_json out '.[0].notes | any(test("different commands"))'
}

test_a_table_of_tasks_compares_counts_rather_than_rates() {
    hwtop -r 3 --by name -M faults_per_s -o report --against "sh -c 'job 1000 0; sleep 0.1'" -- sh -c 'job 1000 0; true'
    expect_no_text report 'Faults/s'
    expect_text report '^job +1 .* 1[01][0-9][0-9] .* steady$'
}

test_a_row_that_vanished_is_ranked_by_what_it_was() {
    cp "$(command -v job)" other
    hwtop -r 2 --by name --top 1 -e page-faults --format csv -o out \
        --against "sh -c './other 9000 40; job 100 0; true'" -- sh -c 'job 100 0; true'
    expect_text out ',name,other,'
    counted -r 2 --by name --sort page-faults --top 1 \
        --against "sh -c './other 9000 0; job 100 0; true'" -- sh -c 'job 100 0; true'
    expect_json out '.[0].rows[0].name == "other"'
}

test_the_tasks_of_other_users_are_not_taken_for_absent() {
    local nobody=65533
    counted -r 2 --by process --record runs -- sh -c 'job 1000 0; true'
    counted -u $nobody --baseline runs -- sh -c 'job 1000 0; true'
    expect_json out '.[0].rows == []'
    expect_refusal 2 'u cannot go with -r' hwtop -r 2 -u $nobody --by process -- true
    # One user's only row is not the total either.
    hwtop -b -u $nobody -e page-faults -o report -- job 1000 0
    expect_text report '^ *total +1[01][0-9][0-9]$'
}

test_a_summary_of_one_row_is_printed_downwards() {
    hwtop -b -e page-faults -- job 1000 0 2>report
    expect_text report '^Elapsed +[0-9.]+ +m?s$'
    expect_text report '^page-faults +1,[01][0-9][0-9]$'
    hwtop -r 5 -e page-faults --format markdown -o report --against 'job 1000 0' -- job 2000 0
    expect_text report '^\| page-faults \| 2,[01].. \|.*\| \+[0-9.]+% \| ±[0-9.]+% \| worse \|'
    tail -n 1 report >last
    expect_text last 'faster|slower|change in time' # which of them is up to the machine
}

test_only_the_enabled_regions_are_counted() {
    mkfifo ctl ack
    counted -D -1 --control fifo:ctl,ack -- job 10000 0 ctl ack
    expect_json out '.[0].total | (.events["page-faults"] | near(10000; 20)) and .metrics.user_seconds == null'
    counted -r 2 -D -1 --control fd:8,9 -- job 500 0 ctl ack 4 8<>ctl 9<>ack
    expect_json out '.[0].total.events["page-faults"] | near(2000; 20)'
    hwtop -b -D -1 --control fifo:ctl -- true 2>messages
    expect_text messages 'never enabled'
}

test_a_delay_leaves_out_the_start() {
    counted -D 60000 -- job 1000 0 2>messages
    expect_text messages 'never enabled'
    counted -D 200 -I 10 -- sh -c 'until [ -s out ]; do sleep 0.05; done; exec job 3000 0'
    expect_json out '.[0].time - .[0].interval >= 0.2 and (map(.total.events["page-faults"]) | add > 3000)'
}

# Each kind of line once, in order. Numbers become N, and a rate loses its prefix.
layout_of() { # FILE
    awk -F ';' -v OFS=';' '!/^(#|$)/ {
        for (i = 1; i <= NF; i++) if ($i ~ /^ *[0-9.]+%?$/) { sub(/^ +/, " ", $i); gsub(/[0-9]+/, "N", $i) }
        sub(/[KMG]\/sec$/, "/sec")
        if (!seen[$0]++) print
    }' "$1"
}

test_the_csv_of_x_has_the_layout_of_perf() {
    local flags
    command -v perf >/dev/null || skip "no perf"
    ((EUID == 0)) || skip "not root"
    for flags in '' '-r 3' '-a -A' '-a --per-core' '-a --per-socket' '-a --per-node' '-a -A -I 1000'; do
        # shellcheck disable=SC2086 # words
        perf stat -x ';' -o theirs $flags -e cpu-clock,page-faults -- job 1000 0
        # shellcheck disable=SC2086
        hwtop -x ';' -o ours $flags -e cpu-clock,page-faults -- job 1000 0
        diff <(layout_of theirs) <(layout_of ours) >&2 || fail "with '$flags'"
    done
}

test_the_csv_of_x_is_a_baseline_of_one_run() {
    hwtop -x, -o before -e page-faults -- job 1000 0
    counted --baseline before -- job 2000 0
    expect_json out '.[0].total.baseline["page-faults"] | .trend == "unsure" and (.delta | near(1000; 20))'
}

test_x_counts_the_default_events_of_perf() {
    hwtop -x, -- true 2>lines
    expect_equal "$(cut -d, -f3 lines | sed 's/:u$//' | xargs)" \
        'task-clock context-switches cpu-migrations page-faults cycles instructions branches branch-misses'
}

test_every_signal_reaches_the_command_which_is_counted_to_its_end() {
    local signal
    for signal in TERM HUP QUIT USR1 USR2; do
        # shellcheck disable=SC2016 # for the inner shell
        env --default-signal hwtop -e page-faults --format json -o out -- sh -c \
            'trap "exec job 3000 0" $0; kill -$0 $PPID; while :; do sleep 0.05; done' $signal
        expect_json out '.[0].total.events["page-faults"] > 3000'
    done
}

run_tests
