#!/bin/bash
# Rows by name, as a tree, sorted and cut short. The tasks are those of tests/sim/kernel/workload.c.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

export HWTOP_SIM=skylake HWTOP_SIM_SET=fast

report() { # OPTION...
    hwtop-sim -n 1 --format json "$@" >out.json
}

test_a_name_sums_its_processes() {
    HWTOP_SIM_SET='fast fork=1534 fork=1534' report --by name -P software --record run.hwtop
    expect_json out.json '.[0].rows[] | select(.id == "redis-server") | .kind == "name" and .processes == 3'
    hwtop-sim --replay run.hwtop --by process --format json >>out.json
    expect_json out.json '([.[1].rows[] | select(.name == "redis-server").metrics.busy_pct] | add) as $sum
        | .[0].rows[] | select(.id == "redis-server").metrics.busy_pct | near($sum; 0.001) and . > 34'
    hwtop-sim --replay run.hwtop --by name --format csv >out.csv
    expect_text out.csv ',missing,processes$'
    expect_text out.csv ',name,redis-server,redis-server,.*,3$'
    hwtop-sim --replay run.hwtop --by name >out.txt
    expect_text out.txt '^redis-server +3 +redis '
    hwtop-sim --replay run.hwtop --by name --format prometheus >out.prom
    expect_text out.prom '^hwtop_name_metric\{process="redis-server",name="busy_pct"\}'
}

test_the_tree_has_the_ancestors_that_did_not_run() {
    hwtop-sim -n 1 --tree -M busy_pct --record run.hwtop | sed -E 's/^.{5}.* [-0-9.]+  //' >out.txt
    expect_equal "$(grep -A5 sshd out.txt | head -n 4)" '├─sshd
│ └─bash
│   ├─solver
│   ├─cc1'
    hwtop-sim --replay run.hwtop --tree --top 2 --format json >out.json
    expect_json out.json '[.[0].rows[] | [.kind, .id, .parent]] == [["process", "1", null],
        ["process", "4121", 1], ["ancestor", "731", 1], ["ancestor", "6002", 731], ["process", "7788", 6002]]'
    expect_json out.json '.[0].rows[2].metrics == {}'
}

test_rows_are_sorted_and_cut() {
    HWTOP_SIM=tigerlake report --by process --sort IPC --top 1
    expect_json out.json '[.[0].rows[].name] == ["solver"]'
    report --top 2 -P software
    expect_json out.json '.[0].rows | length == 2 and all(.metrics.busy_pct > 97)'
    hwtop-sim -n 1 --by process --top 2 --format prometheus -M busy_pct >out.prom
    expect_equal "$(sed -n 's/^hwtop_process_metric{process="\([a-z]*\)".*/\1/p' out.prom | xargs)" \
        'postgres solver other'
}

# redis-server switches and faults more often than any of these, but is less busy.
test_tasks_come_busiest_first_whatever_is_counted() {
    local events
    for events in branch-misses context-switches page-faults,cycles; do
        report --by process -e "$events"
        expect_json out.json '[.[0].rows[:4][].name] == ["postgres", "solver", "java", "cc1"]'
    done
}

test_memory_state_and_cpu_are_levels() {
    report -p 4121 --by thread -M resident_bytes,task_state,last_cpu --summary -n 3
    expect_json out.json '.[0].rows[] | select(.id == "4123").metrics
        == {resident_bytes: 67108864, task_state: 0, last_cpu: 5}'
    expect_json out.json '.[0].total.metrics | all(. == null)'
    HWTOP_SIM_SET='fast fork=1534' report --by name -M resident_bytes,last_cpu
    expect_json out.json '.[0].rows[] | select(.id == "redis-server").metrics
        == {resident_bytes: 134217728, last_cpu: null}'
    hwtop-sim -n 1 --by process -M task_state >out.txt
    expect_text out.txt ' S +redis-server$'
}

test_a_hybrid_table_has_a_line_for_each_core_type() {
    HWTOP_SIM=alderlake hwtop-sim -n 1 -P topdown --by process >out.txt
    expect_no_text out.txt unsupported
    expect_text out.txt '^ *total E +[0-9.]+ +~?[0-9]'
    expect_text out.txt '^ *9310 P +- .* ~?29\.0 +~?41\.0 '
    expect_no_text out.txt '^ *7788 [PE]'
}

test_a_wrong_order_is_refused() {
    expect_refusal 2 "'icp' is not among .*did you mean 'ipc'" hwtop-sim -n 1 --sort icp
    expect_refusal 2 "'dram_gbps' is not among .*add it with -M" hwtop-sim -n 1 --sort dram_gbps
    expect_refusal 2 'cannot go with --by thread' hwtop-sim --tree --by thread
    expect_refusal 2 'has no --tree' hwtop-sim --tree --format prometheus
    expect_refusal 2 'top' hwtop-sim --top 0
}

run_tests
