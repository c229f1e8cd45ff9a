#!/usr/bin/env bash
# --doctor --verify, on simulated machines that are sound and on some that are not.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

verify() { # STATUS MACHINE SETTINGS
    local status=0
    HWTOP_SIM=$2 HWTOP_SIM_SET="fast $3" hwtop-sim --doctor --verify --format json >report.json \
        2>errors || status=$?
    ((status == $1)) || fail "$2 $3: status $status: $(jq -c '.checks[] | select(.result == "FAIL")' report.json)"
}

test_sound_machines_pass() {
    for machine in skylake sapphirerapids zen3-wsl2 neoverse-n2 alderlake; do
        verify 0 "$machine" ''
        expect_json report.json '.[0].summary | .result == "pass" and .passed >= 25'
    done
    expect_json report.json '.[0] | ([.checks[].pmu] | unique) == ["cpu_atom", "cpu_core"] and
        (.summary.metrics_with_no_check | index("itlb_mpki") and (index("ipc") or index("busy_pct") | not))'
}

# Mispredictions may truly be 0, so only a loop that must have them shows that the event is dead.
test_a_dead_event_fails_its_metrics_alone() {
    verify 1 sapphirerapids filter=197
    expect_json report.json '[.[0].checks[] | select(.result == "FAIL") | [.metric, .loop, .measured]] ==
        [["PAPI_BR_MSP", "guess", "0"], ["branch_miss_pct", "guess", "0"], ["branch_mpki", "guess", "0"]]'
    grep -q '3 of [0-9]* checks failed' errors
    # The loop has 500,000 iterations of two branches, and 5 is the kernel's code for branch misses.
    expect_json report.json '.[0].events_of_failed_checks | map(select(.metric == "branch_miss_pct")) |
        (.[0] | [.event, .type, .config, .count] == ["branch-misses", 0, "0x5", 0]) and
        (.[1] | .event == "branches" and (.count | near(1e6; 1e3)))'
    expect_equal "$(jq -r .machine.program report.json)" "$(hwtop --version)"
}

test_it_says_when_nothing_can_be_verified() {
    verify 1 tigerlake pmu=0
    grep -q 'nothing can be verified here.*exposes no PMU' errors
    expect_json report.json '.[0] | .checks == [] and .summary.result == "nothing verified" and
        (.summary.reason | test("exposes no PMU"))'
    verify 1 tigerlake 'uid=1000 paranoid=3'
    grep -q 'nothing can be verified here.*paranoid is 3' errors
}

run_tests
