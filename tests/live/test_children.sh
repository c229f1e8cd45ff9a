#!/bin/bash
# The rows of a target's children, however brief, on this machine's kernel.
# shellcheck disable=SC2016 # jq's variables, and the commands'
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Functions for filters: an event's sum over the rows of all frames, or over their totals.
JQ_PRELUDE='def rows($event): [.[].rows[].events[$event]] | add;
    def totals($event): [.[].total.events[$event]] | add;
    def named($name): [.[].rows[] | select(.name == $name)];
    def faults: .events["page-faults"];'

# Runs a function as the caller, and for root as an ordinary user too. AS runs its commands.
as_each_user() { # FUNCTION
    cp "$BUILD"/hwtop "$BUILD"/workload/{brief,stages} .
    PATH=$PWD:$PATH
    hwtop -e alignment-faults --format json -o probe.json -- true 2>/dev/null
    jq -e '.total.events["alignment-faults"]' probe.json >/dev/null || skip "may not use perf events"
    AS='env' "$1"
    rm -f ./*.json
    ((EUID != 0)) || (($(</proc/sys/kernel/perf_event_paranoid) > 2)) || AS='as_user' "$1"
}

# Many kernels write no exit reports, and there a child counts only if hwtop finds it in time.
need_exit_reports() {
    (($(uname -r | cut -d. -f1) >= 7)) || skip "needs Linux 7 or later"
}

more_frames() { # FILE COUNT
    await awk "END { exit NR < $(($(grep -cs . "$1" || :) + $2)) }" "$1"
}

count() { # OPTION... -- COMMAND...
    "$AS" hwtop --format json -o out.json -e page-faults,task-clock "$@" >truth.json
}

two_hundred_children() {
    count -- brief 200 300
    expect_json out.json "$(jq -sc 'INDEX(.id)' truth.json)"' as $truth |
        (named("blink") | length == 200 and all(faults - $truth[.id].faults | near(-3; 3))) and
        (named("brief") | length == 1 and (.[0] | faults < 200 * 20)) and
        named("unattributed") == [] and rows("page-faults") == totals("page-faults") and
        (rows("task-clock") / totals("task-clock") | near(1; 0.001))'
}

# The kernel's own count, which brief prints, also has the faults that the kernel made for a child.
test_each_of_200_children_has_its_own_faults() {
    need_exit_reports
    as_each_user two_hundred_children
}

grandchildren() {
    count -- sh -c 'stages fork touch 700 sleep 1.1 touch 300 & brief 3 2000; wait'
    expect_json out.json '(named("blink") | length == 3 and all(faults | near(2010; 20))) and
        (named("stages") | map(faults) | max | near(1010; 20)) and
        (named("sh") | length == 1 and (.[0] | faults < 500)) and named("unattributed") == []'
}

test_a_summary_gives_a_child_its_whole_life_across_intervals() {
    need_exit_reports
    as_each_user grandchildren
}

in_intervals() {
    count -I 50 -- brief 100 500
    expect_json out.json '(named("brief") | map(.id) | min_by(tonumber)) as $parent |
        (rows("page-faults") / totals("page-faults") | near(1; 0.01)) and
        (named("blink") | map(.id) | unique | length >= 50) and
        ([.[].rows[] | select(.id == $parent) | faults] | add < 100 * 20)'
}

test_rows_add_up_in_intervals_too() {
    need_exit_reports
    as_each_user in_intervals
}

# The child is alive at the end of the frame of its birth, so it has made no report.
start_up() {
    count -I 200 -- stages fork name child touch 3000 write touched await go &
    await test -e touched
    more_frames out.json 2
    touch go
    wait $!
    rm go touched
    expect_json out.json 'named("child")[0].id as $child |
        [.[].rows[] | select(.id == $child) | faults] | add | near(3020; 40)'
}

test_a_lasting_child_has_the_faults_from_before_it_was_found() {
    as_each_user start_up
}

test_a_first_child_does_not_bring_back_what_a_thread_did_earlier() {
    stages write ready await 1 thread touch 5000 write touched await 2 fork write forked await 3 &
    await test -e ready
    hwtop -p $! --by process -e page-faults -I 50 --format json >out.json &
    more_frames out.json 1
    for step in 1:touched 2:forked; do
        touch "${step%:*}"
        await test -e "${step#*:}"
        more_frames out.json 2
    done
    touch 3
    wait $!
    expect_json out.json 'rows("page-faults") | near(5050; 100)'
}

attached() {
    "$AS" mkfifo -m 666 go
    "$AS" sh -c 'echo $$ >pid.json; read _ <go; brief 20 1000 >truth.json; :' &
    await test -s pid.json
    "$AS" hwtop -p "$(<pid.json)" --by process -d 100 -e page-faults --format json -o out.json \
        -- sh -c "echo >go; while [ -e /proc/$(<pid.json)/fd/1 ]; do sleep 0.01; done"
    rm go
    expect_json out.json '(named("blink") | length == 20 and all(faults | near(1010; 20))) and
        (named("sh")[0] | faults < 100) and rows("page-faults") == totals("page-faults")'
}

test_the_brief_children_of_an_attached_process_have_rows() {
    need_exit_reports
    as_each_user attached
}

daemon() {
    count -- stages fork-and-leave name daemon touch 2000 write ready sleep 2 -- await ready
    rm ready
    expect_json out.json '(named("daemon")[0] | faults | near(2010; 40)) and
        (named("stages")[0] | faults < 300)'
}

test_a_child_that_outlives_the_command_keeps_its_counts() {
    as_each_user daemon
}

test_children_with_one_pid_are_told_apart() {
    need_exit_reports
    brief -r 1 1 >/dev/null || skip "may not choose a PID"
    AS='env' count -- brief -r 20 100
    expect_json out.json 'named("blink") | length == 20 and all(faults | near(110; 20))'
}

test_a_child_of_root_is_not_taken_to_be_root() {
    need_exit_reports
    ((EUID == 0)) || skip "needs two users"
    cp "$BUILD/workload/stages" .
    hwtop -b -o table -e page-faults -- sh -c \
        'for i in 1 2 3 4 5; do setpriv --reuid=65534 ./stages touch 3000; done'
    expect_equal "$(grep -c 'stages' table)" 6 # with the title
    expect_no_text <(grep -v 'sh -c' table) ' root .*stages'
}

test_a_summary_has_the_user_that_a_process_changed_to() {
    ((EUID == 0)) || skip "needs two users"
    hwtop -b -o table -e page-faults -- stages fork-and-leave name child sleep 0.1 user 65534 \
        write changed sleep 3 -- await changed user 65534 name parent
    expect_text table ' nobody .* child$'
    expect_text table ' nobody .* parent$'
}

test_the_children_of_an_ordinary_user_have_that_user() {
    need_exit_reports
    cp "$BUILD"/hwtop "$BUILD"/workload/brief .
    as_user ./hwtop -b -o table -e page-faults -- ./brief 5 10
    expect_equal "$(grep -c " $(as_user id -un) .* blink$" table)" 5
}

test_no_note_speaks_of_rows_that_lack_nothing() {
    need_exit_reports
    (($(nproc) > 1)) || skip "needs two CPUs"
    read -r here there _ < <(hwtop -n 1 -I 10 --format json | jq -r '[.rows[].id] | join(" ")')
    for option in "--cpu=$there" --by=cpu; do
        taskset -c "$here" hwtop "$option" -e page-faults --format json -o out.json -- brief 5 10
        expect_json out.json 'all(.[].notes[]; test("unattributed") | not)'
    done
}

exec_from_a_thread() {
    for options in '' '-I 100'; do
        # shellcheck disable=SC2086
        count $options -- stages thread sleep 0.15 exec sleep 0.35 touch 20000
        expect_json out.json '(totals("page-faults") | near(20200; 200)) and
            rows("page-faults") == totals("page-faults") and
            (named("stages") | map(faults) | add > 20000) and all(.total | has("estimated") | not)'
    done
}

test_an_exec_from_a_thread_counts_nothing_twice() {
    as_each_user exec_from_a_thread
}

test_the_table_of_an_ordinary_user_leaves_no_time_out() {
    cp "$BUILD/hwtop" .
    stages repeat 100000 fork system 0.002 &
    as_user ./hwtop --by process -M busy_pct -n 1 -I 400 --format json >out.json
    expect_json out.json 'rows("busy-time") / totals("busy-time") | near(1; 0.15)'
}

test_the_table_of_an_ordinary_user_follows_a_change_of_user() {
    ((EUID == 0)) || skip "needs two users"
    cp "$BUILD"/hwtop "$BUILD"/workload/stages .
    sh -c 'until [ -e go ]; do :; done; exec setpriv --reuid=4242 ./stages write changed system 30' &
    : >out.json
    as_user ./hwtop -u 0 --by process -M busy_pct -I 20 --format json >>out.json &
    await grep -q "\"id\":\"$(jobs -p %1)\"" out.json
    touch go
    await test -e changed
    seen=$(wc -l <out.json)
    await awk "END { exit NR < $seen + 4 }" out.json
    head -n $((seen + 4)) out.json >head.json
    expect_json head.json ".[-1].rows | all(.id != \"$(jobs -p %1)\")"
}

# /proc would round each child's 35 ms down to 30, or to 20.
test_a_brief_childs_system_time_is_not_made_up() {
    hwtop --by process --summary --format json -o out.json -M busy_pct,system_pct -- \
        stages repeat 8 fork system 0.035
    expect_json out.json '[.[0].rows[] | select(.id != "unattributed").metrics.system_pct] |
        length > 4 and all(. == null)'
}

test_the_system_time_of_long_children_does_not_stand_in_for_brief_ones() {
    hwtop --by name --summary --format json -o out.json -M system_pct -- sh -c \
        'for _ in 1 2 3; do stages system 0.05; done; stages system 0.3'
    expect_json out.json 'first(.[0].rows[] | select(.name == "stages")).metrics.system_pct == null'
}

# system_seconds comes from wait4. A child that no tick hit has no system time, even there.
system_time() {
    count -M busy_pct,system_pct -- stages repeat 8 fork system 0.015
    expect_json out.json '.[0].total | .events["system-time"] / 1e9 > .metrics.system_seconds / 2'
    count -M busy_pct,system_pct -- stages ignore-children repeat 30 fork system 0.005
    expect_json out.json '.[0].total.metrics | .system_pct == null or .system_pct > .busy_pct / 2'
}

# /proc loses the thread at its exit. What it did until then is a sliver of its CPU time.
test_a_long_sleep_does_not_speak_for_the_work_that_follows() {
    mkfifo go
    hwtop -I 50 --by thread -M wait_pct --record run --format json -o out.json -- \
        sh -c '(read _ <go; exec stages name worker system 0.06); :' &
    more_frames out.json 4
    kill -STOP $!
    echo >go
    await sh -c "grep -q '^State:.Z' /proc/\$(pgrep -P $! -x sh)/status"
    kill -CONT $!
    wait $!
    hwtop --replay run --summary --by thread --format json >out.json
    expect_json out.json '.[0].rows[] | select(.name == "worker") | .metrics.wait_pct == null'
}

test_a_trickle_of_lost_children_does_not_show_as_no_system_time() {
    hwtop --summary -I 50 -M busy_pct,system_pct --format json -o out.json -- \
        stages ignore-children repeat 150 sleep 0.002 fork system 0.001
    expect_json out.json '.[0].total.metrics | .system_pct == null or .system_pct > .busy_pct / 2'
}

test_the_system_time_of_brief_children_is_included_or_missing() {
    as_each_user system_time
}

test_an_orphan_brings_no_stranger_into_a_commands_tree() {
    hwtop --tree -e page-faults -d 0.05 -o tree -- sh -c '(sleep 1 &); sleep 0.1'
    expect_text tree ' sh$|─sh$'
    expect_no_text tree '─hwtop'
}

run_tests
