#!/bin/bash
# -p, -t and commands on this machine's kernel.
# shellcheck disable=SC2016 # jq's variables, and the commands'
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

need_perf() {
    hwtop -e alignment-faults --format json -o probe.json -- true 2>/dev/null
    jq -e '.total.events["alignment-faults"]' probe.json >/dev/null || skip "may not use perf events"
}

# Counts into out.json until end_count. With RUNNER set, that command runs hwtop.
start_count() { # OPTION...
    rm -f err
    : >out.json
    ${RUNNER:-} "$(command -v hwtop)" --format json "$@" >out.json 2>err &
    HWTOP=$!
    if [[ $* = *--summary* ]]; then await grep -qs counting err; else more_frames 1; fi
}

end_count() {
    kill -TERM "$HWTOP"
    wait "$HWTOP"
}

frames_reach() { # COUNT
    (($(wc -l <out.json) >= $1))
}

more_frames() { # COUNT
    await frames_reach $(($(wc -l <out.json) + $1))
}

lines_reach() { # PATTERN COUNT
    (($(grep -c "$1" workload.out) >= $2))
}

# Signals the workload, and waits for its answer.
ask() { # SIGNAL PATTERN
    local before
    before=$(grep -c "$2" workload.out || :)
    kill "-$1" "$WORKLOAD"
    await lines_reach "$2" $((before + 1))
}

# A function for filters: the faults of one row, over all frames.
FAULTS='def faults($id): [.[].rows[] | select(.id == $id) | .events["page-faults"]] | add // 0;'

test_a_sleeping_parent_does_not_speak_for_its_child() {
    need_perf
    hwtop -M wait_pct --format json -o out.json -- sh -c 'loop 300000000 >/dev/null; :'
    expect_json out.json '.[0].total | .metrics.wait_pct == null or .coverage.wait_pct > 0.1'
}

test_a_recorded_command_is_a_baseline_for_its_whole_run() {
    hwtop -b -e page-faults --record before -- sh -c : 2>/dev/null
    hwtop -e page-faults --baseline before --format json -o out.json -- sleep 0.1
    expect_json out.json '.[0].notes | any(test("the command took .* in the baseline"))'
    hwtop --replay before --baseline before --format json >same.json
    expect_json same.json '.[0].notes | any(test("\\(\\+0.0%\\)"))'
}

test_counts_faults_exactly() {
    start_threads -n 20 -w 3 -f 10000
    start_count -p "$WORKLOAD" -e page-faults --summary
    ask USR1 touched
    end_count
    expect_json out.json "$FAULTS"' length == 1 and .[0].total.events["page-faults"] == 10000 and
        faults("'"$WORKLOAD"'") == 10000 and (.[0].total | has("estimated") | not)'
}

test_an_idle_process_counts_a_true_zero_and_lists_no_thread() {
    start_threads -n 5
    hwtop -p "$WORKLOAD" -e page-faults -n 3 -I 20 --format json >out.json
    expect_json out.json '.[2] | .total.events["page-faults"] == 0 and .rows == []'
}

test_a_late_thread_gets_its_own_row() {
    need_perf
    start_threads -f 5000
    start_count -p "$WORKLOAD" -e page-faults -I 20
    ask USR1 touched
    ask USR2 born
    more_frames 30 # it may name itself after hwtop's first look, and the next is half a second on
    ask HUP touched
    more_frames 2
    end_count
    late=$(sed -n 's/born //p' workload.out)
    expect_json out.json "$FAULTS"' (faults("'"$late"'") | near(5000; 30)) and
        (faults("'"$WORKLOAD"'") | near(5000; 30)) and
        any(.[].rows[]; .id == "'"$late"'" and .name == "late" and .pid == '"$WORKLOAD"')'
    expect_json out.json '([.[].total.events[]] | add) - ([.[].rows[].events[]] | add) | near(0; 10)'
}

test_a_late_child_process_is_in_the_total_and_has_a_row() {
    need_perf
    start_threads -P -f 5000
    start_count -p "$WORKLOAD" -e page-faults -I 20
    ask USR2 born
    more_frames 2
    child=$(sed -n 's/born //p' workload.out)
    WORKLOAD=$child ask HUP touched
    more_frames 2
    end_count
    expect_json out.json "$FAULTS"' (faults("'"$child"'") | near(5000; 100)) and
        faults("'"$WORKLOAD"'") < 100 and ([.[].total.events[]] | add | near(5000; 200))'
}

test_a_child_from_before_the_attach_is_left_out() {
    start_threads -P -f 5000
    ask USR2 born
    start_count -p "$WORKLOAD" -e page-faults --summary
    WORKLOAD=$(sed -n 's/born //p' workload.out) ask HUP touched
    end_count
    expect_json out.json '.[0].total.events["page-faults"] == 0'
}

test_short_lived_threads_are_in_the_total_and_not_their_creators() {
    need_perf
    hwtop --by thread -e page-faults --format json -o out.json -- \
        threads -c 100 -l 0 -F 200 -d 1 >/dev/null
    expect_json out.json '.[0] | .total.events["page-faults"] as $all | $all > 4000 and
        ([.rows[] | select(.name == "threads") | .events["page-faults"]] | add < 0.1 * $all) and
        ([.rows[].events["page-faults"]] | add | near($all; 0.01 * $all))'
}

test_one_thread_is_counted_alone() {
    start_threads -f 5000
    ask USR2 born
    late=$(sed -n 's/born //p' workload.out)
    start_count -t "$late" -e page-faults --summary
    ask USR1 touched
    ask HUP touched
    kill "$WORKLOAD"
    wait "$HWTOP"
    expect_json out.json '.[0] | (.total.events["page-faults"] // 5000 | near(5000; 5)) and
        (.rows | map(.id) == ["'"$late"'"])'
    start_threads
    ask USR2 born
    late=$(sed -n 's/born //p' workload.out)
    expect_refusal 2 "$late is a thread of process $WORKLOAD; use -t" hwtop -b -p "$late"
}

test_cpus_narrow_and_split_a_process() {
    need_perf
    (($(nproc) > 1)) || skip "needs two CPUs"
    read -r here there _ < <(hwtop -n 1 -I 10 --format json | jq -r '[.rows[].id] | join(" ")')
    start_threads -f 3000
    taskset -pc "$here" "$WORKLOAD" >/dev/null || skip "may not run on CPU $here"
    start_count -p "$WORKLOAD" -e page-faults,task-clock -M busy_pct --by cpu --summary
    ask USR1 touched
    taskset -pc "$there" "$WORKLOAD" >/dev/null
    ask USR1 touched
    ask USR1 touched
    end_count
    expect_json out.json "$FAULTS"' faults("'"$here"'") == 3000 and faults("'"$there"'") == 6000 and
        (.[0] | .total.events["task-clock"] == ([.rows[].events["task-clock"]] | add))'
    start_count -p "$WORKLOAD" -C "$here" -e page-faults --summary
    ask USR1 touched
    end_count
    expect_json out.json '.[0].total.events["page-faults"] == 0'
}

test_a_name_matches_every_process_that_has_it() {
    name=a-name-of-over-15-bytes-$BASHPID
    cp "$(command -v threads)" "$name"
    "./$name" -f 1000 >>workload.out &
    first=$!
    "./$name" -f 2000 >>workload.out &
    second=$!
    await lines_reach ready 2
    start_count -p "$name" --by process -e page-faults --summary
    WORKLOAD=$first ask USR1 touched
    kill -USR1 "$second"
    await grep -q 'touched 2000' workload.out
    end_count
    expect_json out.json "$FAULTS"' faults("'$first'") == 1000 and faults("'$second'") == 2000'
    hwtop -b -n 1 -I 10 -p "a-name-of-.*,$$" >table
    expect_text table "a-name-of-\.\* \([0-9]+ processes\), PID $$"
    expect_refusal 2 "there is no process named 'a-name'" hwtop -b -p a-name
    expect_refusal 2 "there is no process named '${name}x'" hwtop -b -p "${name}x"
}

test_children_adds_the_descendants_from_before_the_attach() {
    sh -c 'threads -P -f 5000 >workload.out; :' &
    shell=$!
    await grep -qs ready workload.out
    WORKLOAD=$(sed -n 's/ready //p' workload.out)
    at_exit kill "$WORKLOAD"
    ask USR2 born
    grandchild=$(sed -n 's/born //p' workload.out)
    start_count -p "$shell,$WORKLOAD" --children --by process -e page-faults --summary
    WORKLOAD=$grandchild ask HUP touched
    end_count
    expect_json out.json "$FAULTS"' (faults("'"$grandchild"'") | near(5000; 100)) and
        (.[0].total.events["page-faults"] | near(5000; 100))'
}

test_beside_a_target_a_command_only_sets_the_length() {
    start_threads -f 3000
    for option in -p -t; do
        : >workload.out
        status=0
        hwtop "$option" "$WORKLOAD" -e page-faults --format json -o out.json -- sh -c "
            kill -USR1 $WORKLOAD; until grep -q touched workload.out; do :; done; exit 7" || status=$?
        expect_equal "$status" 7
        expect_json out.json 'length == 1 and .[0].total.events["page-faults"] == 3000'
    done
    hwtop -a --format json -o out.json -- sleep 0.1
    expect_json out.json 'length == 1 and .[0].interval >= 0.1 and .[0].rows[0].kind == "cpu"'
}

test_the_proc_of_another_namespace_names_no_task() {
    unshare -pf true 2>/dev/null || skip "may not make a PID namespace"
    expect_refusal 1 "/proc is not that of this PID namespace" unshare -pf hwtop -b -- true
    unshare -pf hwtop --by process -n 1 -I 10 --format json >out.json
    expect_json out.json '.[0] | .rows == [] and any(.notes[]; test("PID namespace"))'
    unshare -pf --mount-proc hwtop --format json -o out.json -- true
    expect_json out.json '.[0].rows[0].name == "true"'
}

test_attaches_succeed_under_churn() {
    need_perf
    start_threads -n 500 -c 200 -l 50 -F 10
    for _ in $(seq 8); do
        hwtop -p "$WORKLOAD" --by process -e page-faults,task-clock -n 1 -I 50 --format json
    done >out.json
    expect_json out.json 'length == 8 and all(.total.events["page-faults"] | type == "number")'
    expect_json out.json '([.[].total.events["page-faults"]] | add) as $faults |
        $faults > 0 and $faults < ([.[].interval] | add) * 200 * 20'
}

limit_descriptors() {
    ulimit -n 1024
    exec "$@"
}

test_too_few_descriptors_follow_the_busiest() {
    need_perf
    start_threads -n 1000 -b 1 -w 10
    RUNNER=limit_descriptors start_count -p "$WORKLOAD" -I 100 \
        -e task-clock,page-faults,alignment-faults,emulation-faults
    more_frames 4
    end_count
    expect_json out.json '.[-2] | ([.rows[] | select(.events["alignment-faults"] == 0)] | length >= 11)
        and (.total.estimated | length > 0) and any(.notes[]; test("at least (95|100)% of the CPU"))'
}

test_the_soft_limit_is_raised_and_restored_for_a_command() {
    (($(ulimit -Hn) > 3000)) || skip "the hard limit is low"
    start_threads -n 1000
    ulimit -Sn 256
    hwtop -p "$WORKLOAD" --by process -e page-faults,minor-faults -n 1 -I 10 --format json >out.json
    expect_json out.json '.[0] | .total.events["page-faults"] == 0 and all(.notes[]; test("descr") | not)'
    expect_equal "$(hwtop -b -- sh -c 'ulimit -Sn' 2>/dev/null)" 256
}

test_the_targets_exit_ends_a_batch_well() {
    start_threads -f 1000
    start_count -p "$WORKLOAD" -e page-faults -d 1000 --summary
    ask USR1 touched
    kill "$WORKLOAD"
    wait "$HWTOP"
    expect_json out.json '.[0].total.events["page-faults"] // 1000 | near(1000; 20)'
}

is_zombie() {
    [[ $(cut -d' ' -f3 "/proc/$1/stat") = Z ]]
}

test_a_zombie_ends_the_run_and_cannot_be_attached() {
    sh -c 'threads >workload.out & exec sleep 60' &
    await grep -qs ready workload.out
    WORKLOAD=$(sed -n 's/ready //p' workload.out)
    start_count -p "$WORKLOAD" -I 20
    kill "$WORKLOAD"
    wait "$HWTOP"
    is_zombie "$WORKLOAD"
    expect_refusal 2 "process $WORKLOAD has exited" hwtop -b -p "$WORKLOAD"
}

test_a_stop_gives_one_long_interval_and_true_rates() {
    start_threads -b 1
    start_count -p "$WORKLOAD" -M busy_pct -I 100
    kill -STOP "$HWTOP"
    sleep 0.7
    kill -CONT "$HWTOP"
    more_frames 2
    end_count
    expect_json out.json 'any(.interval > 0.6) and
        all(.[] | select(.interval > 0.6); .total.metrics.busy_pct | . > 0 and . < 105)'
}

test_a_command_is_counted_from_exec_with_its_children() {
    need_perf
    command -v perf >/dev/null || skip "perf is not installed"
    script='loop 1000; dd if=/dev/zero of=/dev/null bs=1M count=1 2>/dev/null'
    hwtop -e page-faults:u --format json -o out.json -- sh -c "$script"
    perf stat -x, -o perf.csv -e page-faults:u sh -c "$script" || skip "perf does not run"
    expected=$(grep page-faults perf.csv | cut -d, -f1)
    expect_json out.json ".[0].total.events[\"page-faults:u\"] | near($expected; 0.1 * $expected)"
}

test_a_command_keeps_its_status_and_output() {
    status=0
    hwtop -b -- sh -c 'echo out; echo err >&2; exit 7' >stdout 2>stderr || status=$?
    expect_equal "$status $(cat stdout)" "7 out"
    expect_text stderr '^err$'
    expect_text stderr '^Elapsed'
    hwtop -b -- sh -c 'kill -9 $$' 2>stderr || status=$?
    expect_equal "$status" 137
    expect_refusal 127 "cannot run 'no-such-program': No such file" hwtop -b -- no-such-program
    expect_refusal 126 "cannot run './stdout': Permission denied" hwtop -b -- ./stdout
}

test_a_command_gets_the_callers_descriptors_and_none_of_hwtops() {
    ls /proc/self/fd 7</dev/null >alone
    hwtop --record run -o report --by thread -- ls /proc/self/fd 7</dev/null >launched
    diff alone launched
    expect_equal "$(hwtop -o report -- cat <(echo substituted))" substituted
}

# Copies the programs where an ordinary user can reach them.
need_ordinary_user() {
    cp "$(command -v hwtop)" "$(command -v threads)" .
    as_user ./hwtop --version >/dev/null || skip "cannot become an ordinary user"
}

test_an_ordinary_user_gets_switches_and_never_a_false_zero() {
    need_ordinary_user
    as_user ./hwtop -e context-switches --format json -o out.json -- sleep 0.05
    expect_json out.json '.[0].total.events["context-switches"] >= 1'
    # /proc keeps nothing of children that are gone.
    as_user ./hwtop -e context-switches --format json -o out.json -- \
        sh -c 'for i in 1 2 3 4 5 6 7 8; do sleep 0.01; done'
    expect_json out.json '.[0].total.events["context-switches"] | . == null or . >= 8'
}

test_another_users_process_is_read_from_proc() {
    ((EUID == 0)) || skip "needs two users"
    need_ordinary_user
    start_threads -b 1
    as_user ./hwtop -p "$WORKLOAD" -M busy_pct -e alignment-faults -n 1 -I 300 --format json >out.json
    expect_json out.json '.[0] | .total.metrics.busy_pct > 0 and
        .total.missing["alignment-faults"] == "forbidden" and any(.notes[]; test("sudo"))'
}

test_a_setuid_command_is_not_counted_as_zero() {
    ((EUID == 0)) || skip "needs two users"
    need_ordinary_user
    cp "$(command -v id)" raised
    chmod u+s raised
    [[ $(as_user ./raised -u) = 0 ]] || skip "this file system ignores set-user-ID"
    as_user ./hwtop -e page-faults:u --format json -o out.json -- ./raised >/dev/null
    expect_json out.json '.[0].total.events["page-faults:u"] == null'
}

test_an_ordinary_user_gets_a_table_of_all_processes() {
    need_ordinary_user
    start_threads -b 1
    as_user ./hwtop --by process -M busy_pct -e alignment-faults -n 3 -I 200 --format json >out.json
    expect_json out.json '.[-1].rows[] | select(.id == "'"$WORKLOAD"'") |
        .name == "threads" and .metrics.busy_pct > 0 and .metrics.busy_pct < 110'
}

run_tests
