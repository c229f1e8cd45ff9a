#!/usr/bin/env bash
# The doctor on this machine's kernel.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

has_pmu() {
    compgen -G '/sys/bus/event_source/devices/cpu' >/dev/null ||
        compgen -G '/sys/bus/event_source/devices/*/cpus' >/dev/null
}

test_facts_agree_with_the_system() {
    hwtop --doctor --format json >report.json
    expect_json report.json ".[0] | .machine.kernel == \"$(uname -r)\" and
        .topology.online == \"$(</sys/devices/system/cpu/online)\" and
        .topology.cpus == $(getconf _NPROCESSORS_ONLN) and
        .access.paranoid == $(</proc/sys/kernel/perf_event_paranoid) and
        .access.uid == $EUID and .access.descriptor_limit == $(ulimit -Hn)"
}

test_a_missing_pmu_is_never_blamed_on_permissions() {
    ! has_pmu || skip "this machine has a PMU"
    cp "$BUILD/hwtop" .
    ./hwtop --doctor --format json >reports.json
    as_user ./hwtop --doctor --format json >>reports.json
    expect_json reports.json 'length == 2 and all(
        (.obstacles[0].cause | test("machine exposes no PMU")) and
        all(.events[] | select(.kind != "software"); .status == "unsupported" and .errno) and
        any(.presets[]; .name == "topdown" and .status != "works"))'
}

test_software_events_are_classed_by_running_them() {
    hwtop --doctor --format json >report.json
    jq -e .access.kernel_mode report.json >/dev/null || skip "kernel mode may not be counted"
    expect_json report.json '[.[0].events[] | select(.name | test("clock|page-faults|context")) |
        .status] == ["supported", "supported", "supported", "supported"]'
}

test_a_low_descriptor_limit_is_an_obstacle() {
    (ulimit -n 256 && hwtop --doctor --format json) >report.json
    expect_json report.json '.[0].obstacles[-1].command | test("prlimit.*nofile")'
}

test_a_full_disk_is_an_error() {
    expect_refusal 1 'No space left' sh -c 'hwtop --doctor >/dev/full'
}

run_tests
