#!/usr/bin/env bash
# Probing and diagnosis on a real kernel with an emulated PMU.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Boots once and runs a script, in which `doctor` prints a report and `user` drops privilege.
in_guest() { # SCRIPT OPTION...
    "$ROOT/tests/guest/pmu-guest" run "${@:2}" --with "$BUILD/guest/hwtop" \
        --with "$BUILD/guest/workload/pin" -- sh -ec '
        doctor() { "$@" hwtop --doctor --format json; }
        user() { setpriv --reuid=1000 --regid=1000 --clear-groups "$@"; }
        '"$1" >reports.json
}

expect_report() { # INDEX JQ_FILTER
    # shellcheck disable=SC2016 # jq's variables
    expect_json reports.json 'def status($name): [.events[] | select(.name == $name) | .status];
        .['"$1] | $2"
}

test_each_paranoid_level_gets_its_fix() {
    # shellcheck disable=SC2016 # expanded in the guest
    in_guest 'doctor user --inh-caps +perfmon --ambient-caps +perfmon
        for level in 3 2 1 0; do
            echo $level >/proc/sys/kernel/perf_event_paranoid
            doctor user
        done
        echo 2 >/proc/sys/kernel/perf_event_paranoid
        doctor user --inh-caps +perfmon --ambient-caps +perfmon' --smp 1
    local fix='([.obstacles[].command] | index("sudo sysctl kernel.perf_event_paranoid=0"))'
    local rights='[.access | .paranoid, .own_tasks, .kernel_mode, .whole_cpus]'

    expect_report 0 ".access.capabilities == [\"CAP_PERFMON\"] and $rights == [3, false, false, false]"
    expect_report 1 "$rights == [3, false, false, false] and $fix"
    expect_report 1 '.obstacles[0].cause | test("CAP_SYS_ADMIN.* 3$")'
    expect_report 1 '.counters[0].status == "forbidden"'
    expect_report 1 'all(.events[]; .status == "permission denied" and .errno == "EACCES")'
    expect_report 2 "$rights == [2, true, false, false] and $fix"
    expect_report 2 '.obstacles[0].cause | test("user mode only.* 2$")'
    expect_report 2 'status("cycles") + status("context-switches") == ["supported", "unreliable"]'
    expect_report 3 "$rights == [1, true, true, false] and $fix"
    expect_report 3 '.obstacles[0].cause == "No CPU-wide counters: perf_event_paranoid is 1"'
    expect_report 4 "$rights == [0, true, true, true] and ($fix | not)"
    expect_report 5 "$rights == [2, true, true, true] and ($fix | not)"
    expect_json reports.json '.[2:] | all(.counters[0] | [.general, .fixed, .usable] == [6, 1, 7])'
}

test_pinned_counters_are_missed_on_a_larger_pmu() {
    in_guest 'doctor
        mkfifo /tmp/ready
        pin 2 >/tmp/ready &
        read -r _ </tmp/ready
        doctor
        echo 2 >/proc/sys/kernel/perf_event_paranoid
        doctor user
        kill $!' --smp 1 --cpu a64fx
    expect_json reports.json 'map(.counters[0] | [.nominal, .usable]) == [[9, 9], [9, 7], [9, 7]]'
    expect_report 0 '.machine | .cpu == "A64FX" and .virtual'
    expect_report 0 'status("instructions") + status("LLC-stores") == ["supported", "unsupported"]'
    expect_report 1 '.obstacles[0].cause == "Other programs hold 2 of 9 counters"'
}

test_each_pmu_of_a_hybrid_is_probed() {
    in_guest 'doctor
        echo 2 >/proc/sys/kernel/perf_event_paranoid
        doctor user' --smp 2 --hybrid
    expect_json reports.json 'length == 2 and all([.counters[] | [.pmu, .cpus, .usable]] ==
        [["armv8_cortex_a53", "0", 7], ["armv8_cortex_a57", "1", 7]])'
    expect_report 0 'status("cycles") == ["supported", "supported"]'
    expect_report 1 'status("instructions") == ["supported", "supported"]'
}

# The emulator counts instructions exactly, and has no branch or cache events.
test_verify_counts_each_loops_instructions() {
    in_guest 'hwtop --doctor --verify --format json 2>/dev/null || :' --smp 1
    expect_report 0 '[.checks[] | select(.metric == "PAPI_TOT_INS") | .result] ==
        ["pass", "pass", "pass", "pass", "pass"]'
    expect_report 0 'all(.checks[] | select(.metric == "branch_miss_pct"); .result == "skipped")'
}

run_tests
