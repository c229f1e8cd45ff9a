#!/bin/bash
# CPUs, the task table and cgroups on this machine's kernel.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

need_cpus() {
    hwtop -n 1 -I 10 -e page-faults --format json >probe.json
    jq -e '.rows[0].events["page-faults"]' probe.json >/dev/null || skip "may not count whole CPUs"
}

# Counts into out.json until end_summary.
start_summary() { # OPTION...
    need_cpus
    rm -f err
    hwtop --summary --format json "$@" >out.json 2>err &
    HWTOP=$!
    await grep -qs counting err
}

end_summary() {
    kill -TERM "$HWTOP"
    wait "$HWTOP"
}

# The filter sees each line of truth.json, with the row of the same id as .row.
expect_rows() { # JQ_FILTER
    jq -s --slurpfile out out.json '($out[0].rows | INDEX(.id)) as $rows | .[] | .row = $rows[.id]' \
        truth.json >joined.json
    expect_json joined.json "$1"
}

# Makes a cgroup below the one that the test is in, and sets FOLDER and ID.
make_cgroup() { # TYPE [CONTROLLER]
    local mount own
    mount=$(findmnt -nft "$1" ${2:+-O "$2"} -o TARGET | grep .) || skip "no $* is mounted"
    own=$(sed -En "s/^[0-9]+:([^:]*,)?${2:-}(,[^:]*)?://p" /proc/self/cgroup)
    ID=${own%/}/hwtop-test-$BASHPID.scope
    FOLDER=$mount$ID
    mkdir "$FOLDER" 2>/dev/null || skip "may not make cgroups"
    at_exit remove_cgroup
}

remove_cgroup() {
    [[ -d $FOLDER ]] || return 0
    xargs -r kill -9 <"$FOLDER/cgroup.procs"
    await rmdir "$FOLDER"
}

in_cgroup() { # COMMAND...
    sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$FOLDER" "$@"
}

frames_reach() { # COUNT
    (($(wc -l <out.json) >= $1))
}

# Some kernels take no sample of certain tasks, and what runs right after those has no sure owner.
# Counts a command's processes until a run has had next to none of that.
count_undisturbed() { # COMMAND...
    for _ in {1..20}; do
        start_summary --by process -e page-faults
        "$@" >truth.json || skip "cannot run $*"
        end_summary
        jq -es --slurpfile out out.json '[$out[0].rows[] | select(.id == "unattributed")] as $lost |
            ($lost[0].events["page-faults"] // 0) < (map(.faults) | add) / 110' truth.json >/dev/null &&
            return
    done
    skip "this kernel leaves too many switches unsampled"
}

test_500_brief_processes_get_their_faults() {
    count_undisturbed brief 500 200
    expect_rows 'map(select(.row.name == "blink")) | length >= 495'
    expect_rows '(map(.row.events["page-faults"]) | add) / (map(.faults) | add) | near(1; 0.01)'
    expect_rows 'all(.row.estimated | length == 0)'
}

test_a_reused_pid_has_a_row_for_each_process() {
    count_undisturbed brief -r 3 2000
    expect_json out.json '.[0].rows | map(select(.id == '"$(jq -s '.[0].id' truth.json)"')) |
        length == 3 and all(.events["page-faults"] | near(2000; 100))'
}

test_frantic_switching_is_estimated_from_bursts() {
    start_summary --by process -e context-switches,busy-time
    pingpong 3000 >truth.json
    end_summary
    jq -e '.switches > 60000' truth.json >/dev/null || skip "this machine is too slow or too busy"
    expect_text out.json 'estimated from short bursts'
    expect_rows 'all(.row.estimated | length > 0)'
    expect_rows 'all(.row.events["context-switches"] / .switches | near(1; 0.2))'
    expect_rows 'all(.row.events["busy-time"] / .time | near(1; 0.3))'
}

# Naming the event asks for an exact count; the metric alone lets the events close.
test_frantic_switching_is_shared_out_from_the_exact_total() {
    local switches
    need_cpus
    pingpong 60000 >/dev/null &
    hwtop -a -d 0.5 -M switches_per_s --summary --format json -o out.json -- \
        sh -c 'grep ctxt /proc/stat; sleep 0.9; grep ctxt /proc/stat' >totals
    switches=$(awk '{ n = $2 - n } END { print n }' totals)
    ((switches > 60000)) || skip "this machine is too slow or too busy"
    expect_json out.json ".[0].total.events[\"context-switches\"] / $switches | near(1; 0.1)"
    expect_json out.json 'any(.[0].rows[]; .estimated | index("switches_per_s"))'
    hwtop -n 1 -d 0.3 -e context-switches --format json >out.json
    expect_json out.json 'all(.[0].rows[]; .estimated == null)'
}

test_a_task_that_never_sleeps_is_charged_to_the_end_of_each_frame() {
    need_cpus
    start_threads -b 1
    hwtop -n 3 -I 200 --by process -M busy_pct --format json >out.json
    expect_json out.json "[.[].rows[] | select(.id == \"$WORKLOAD\") | .metrics.busy_pct] |
        length == 3 and all(. > 5 and . < 105)"
}

test_a_brief_process_is_not_given_to_root() {
    ((EUID == 0)) || skip "needs root"
    cp "$(type -P true)" changed-user
    start_summary --by process -u root -e page-faults
    for _ in {1..10}; do as_user ./changed-user; done
    end_summary
    expect_json out.json '.[0].rows | any(.id == "'"$BASHPID"'") and all(.name != "changed-user")'
}

test_tasks_outside_the_pid_namespace_are_unattributed() {
    unshare -pf --mount-proc true || skip "cannot make a PID namespace"
    unshare -pf --mount-proc --kill-child hwtop -o out.json --summary --by process -e page-faults --format json \
        -a -- sh -c 'touch began; until [ -e ended ]; do sleep 0.02; done' &
    await test -e began
    brief 1 20000 >/dev/null
    touch ended
    wait $!
    expect_json out.json '.[0] | any(.notes[]; test("PID namespace")) and
        (.rows[] | select(.id == "unattributed") | .events["page-faults"] >= 20000)'
}

test_being_stopped_gives_no_thread_more_than_a_cpu() {
    need_cpus
    start_threads -b 1
    hwtop -I 200 --by thread -M busy_pct --format json >out.json &
    local hwtop=$!
    await frames_reach 1
    kill -STOP $hwtop
    pingpong 1000 >/dev/null # overflows a ring
    kill -CONT $hwtop
    await frames_reach $(($(wc -l <out.json) + 3))
    kill $hwtop
    wait $hwtop || :
    expect_json out.json 'any(.interval > 1) and all(.[].rows[]; (.metrics.busy_pct // 0) < 125)'
    expect_json out.json "any(.[-1].rows[]; .pid == $WORKLOAD)"
}

test_cpus_narrow_the_tasks() {
    local first last
    read -r first last < <(taskset -cp $$ | grep -Eo '[0-9]+' | sed -n '2p;$p' | xargs)
    ((first != last)) || skip "needs two CPUs"
    start_summary -C "$first" --by process -e page-faults
    taskset -c "$first" brief 1 30000 >truth.json
    taskset -c "$last" brief 1 3000 >>truth.json
    end_summary
    expect_rows '.[0].row.events["page-faults"] > 0 and .[1].row == null'
}

test_cpu_rows_need_no_privilege() {
    cp "$BUILD/hwtop" .
    as_user ./hwtop -n 1 -I 200 -M busy_pct,switches_per_s --format json >out.json
    expect_json out.json '.[0] | all(.rows[]; .metrics.busy_pct | near(50; 50)) and
        .total.metrics.switches_per_s > 0'
}

test_a_cgroup_is_counted_until_it_is_removed() {
    make_cgroup cgroup2
    ! grep -q perf_event /proc/self/cgroup || skip "perf_event is in cgroup v1"
    start_summary -I 100 -G "$FOLDER" --by process -e page-faults
    in_cgroup brief 2 25000 >truth.json
    brief 1 5000 >>truth.json
    await rmdir "$FOLDER"
    wait "$HWTOP"
    expect_text out.json 'was removed'
    expect_json out.json '.[0].total.events["page-faults"] | near(50300; 300)'
    expect_rows 'map(.row != null) == [true, true, false]'
}

make_sampled_cgroup() {
    make_cgroup cgroup2
    ! grep -q perf_event /proc/self/cgroup || skip "perf_event is in cgroup v1"
    printf '%s\n' 5.7 "$(uname -r)" | sort -CV || skip "samples name no cgroup before Linux 5.7"
}

test_brief_processes_are_charged_to_their_cgroup() {
    make_sampled_cgroup
    start_summary --by cgroup -e page-faults
    in_cgroup brief 20 1000 >truth.json
    end_summary
    expect_json out.json '.[0].rows[] | select(.id == "'"$ID"'") |
        (.events["page-faults"] | near(20500; 1500)) and (.name | test("^hwtop-test-[0-9]+$"))'
}

test_a_task_that_moves_is_charged_to_each_cgroup() {
    make_sampled_cgroup
    mkdir "$FOLDER"/{a,b}
    at_exit rmdir "$FOLDER"/{a,b}
    start_summary -d 60 --by cgroup -e page-faults
    # The shell itself takes the faults, by growing a string.
    bash -c 'echo $$ >"$0/a/cgroup.procs"; printf -v text %40000000s; sleep 0.01
        echo $$ >"$0/b/cgroup.procs"; sleep 0.05' "$FOLDER"
    end_summary
    expect_json out.json '.[0].rows | map({(.id): .events["page-faults"]}) | add |
        .["'"$ID"'/a"] > 10 * .["'"$ID"'/b"]'
}

# The task sleeps through hwtop's start, and may have no switch until it is in its second cgroup.
test_a_task_that_moves_before_its_first_sample_is_charged_to_each_cgroup() {
    make_sampled_cgroup
    mkdir "$FOLDER"/{a,b}
    at_exit rmdir "$FOLDER"/{a,b}
    mkfifo go
    bash -c 'echo $$ >"$0/a/cgroup.procs"; read -r _ <go; printf -v text %20000000s
        echo $$ >"$0/b/cgroup.procs"; kill -9 $$' "$FOLDER" &
    local task=$!
    await grep -qs . "$FOLDER/a/cgroup.procs"
    start_summary -d 60 --by cgroup -e page-faults
    echo >go
    wait $task || :
    end_summary
    expect_json out.json '.[0].rows | map({(.id): .events["page-faults"]}) | add |
        .["'"$ID"'/a"] > 4000 and .["'"$ID"'/a"] > 3 * .["'"$ID"'/b"]'
}

# The quota is 5%, but a busy kernel lets a cgroup run well past it for a while.
test_a_v1_quota_shows_as_throttling() {
    make_cgroup cgroup cpu
    echo 5000 >"$FOLDER/cpu.cfs_quota_us"
    in_cgroup threads -b 1 >workload.out &
    await grep -qs ready workload.out
    hwtop -n 1 -G "$ID" -M throttled_pct --format json >out.json
    expect_json out.json '.[0].total.metrics.throttled_pct > 10'
    need_cpus
    hwtop -n 1 --by cgroup -M busy_pct,throttled_pct --format json >out.json
    expect_json out.json '.[0].rows[] | select(.id == "'"$ID"'") |
        .metrics.throttled_pct > 10 and (.metrics.busy_pct | . > 0 and . < 50)'
}

test_an_unknown_cgroup_is_refused() {
    expect_refusal 2 "no cgroup 'no/such-group'" hwtop -b -G no/such-group
}

# A service's restart does this. Its parent has no task of its own.
test_a_cgroup_that_is_made_again_leaves_nothing_to_its_parent() {
    make_cgroup cgroup2
    start_summary --by cgroup -d 0.2 -e page-faults -M busy_pct
    for _ in 1 2 3 4; do
        mkdir "$FOLDER/service"
        FOLDER=$FOLDER/service in_cgroup stages touch 3000 system 0.27
        rmdir "$FOLDER/service"
    done
    end_summary
    expect_json out.json "def row(\$id): first(.[0].rows[] | select(.id == \$id)) // {};
        (row(\"$ID\") | (.events[\"page-faults\"] // 0) < 100 and (.metrics.busy_pct // 0) < 5) and
        row(\"$ID/service\").events[\"page-faults\"] > 11000"
}

run_tests
