#!/bin/bash
# Containers and services whose /proc or sysfs shows only a part of the machine.
# shellcheck disable=SC2016 # the commands' variables
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Runs a shell line whose mounts nobody else sees.
with_own_mounts() { # LINE
    unshare -m true 2>/dev/null || skip "may not make a mount namespace"
    unshare -m --propagation private sh -ec "$1"
}

test_a_cpu_that_sysfs_leaves_out_is_counted() {
    taskset -c 1 true 2>/dev/null || skip "needs CPU 1"
    echo 0 >online
    with_own_mounts 'mount --bind online /sys/devices/system/cpu/online
        taskset -c 1 hwtop -n 1 -I 10 --format json >cpus.json
        taskset -c 1 hwtop -e page-faults --format json -o command.json -- stages touch 5000'
    expect_json cpus.json '.[0] | (.rows | map(.id) == ["0", "1"]) and any(.notes[]; test("lxcfs"))'
    expect_json command.json '.[0].total.events["page-faults"] | near(5100; 100)'
}

test_a_proc_of_tasks_alone_is_named_as_the_cause() {
    (($(</proc/sys/kernel/perf_event_paranoid) > 0)) || skip "nothing is refused here"
    cp "$BUILD/hwtop" .
    with_own_mounts 'mount -t proc -o subset=pid proc /proc || exit 77
        setpriv --reuid=65534 --regid=65534 --clear-groups ./hwtop -b -n 1 -I 10 >table'
    expect_text table '/proc hides its system files'
    expect_text table 'perf_event_paranoid cannot be read'
    expect_no_text table 'security module'
}

run_tests
