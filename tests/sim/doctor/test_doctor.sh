#!/usr/bin/env bash
# The doctor on the simulated machines.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

examine() { # MACHINE [SETTINGS]
    HWTOP_SIM=$1 HWTOP_SIM_SET="fast ${2:-}" hwtop-sim --doctor --format json >report.json
}

expect_report() { # JQ_FILTER
    # shellcheck disable=SC2016 # jq's variables
    expect_json report.json 'def event($name): .events[] | select(.name == $name);
        def preset($name): .presets[] | select(.name == $name);
        .[0] | '"$1"
}

test_wsl2_events_are_each_classed() {
    local name
    examine zen3-wsl2
    for name in cycles instructions branches branch-misses cache-references cache-misses \
        stalled-cycles-frontend L1-dcache-loads L1-dcache-load-misses page-faults; do
        expect_report "event(\"$name\") | .status == \"supported\" and .errno == null"
    done
    for name in stalled-cycles-backend LLC-loads LLC-load-misses; do
        expect_report "event(\"$name\") | .status == \"unsupported\" and .errno == \"ENOENT\""
    done
    expect_report 'event("context-switches").status == "unreliable"'
    expect_report '.machine | .virtual and .governor == null'
    expect_report '[.obstacles[].command] == ["sudo sysctl kernel.perf_event_paranoid=0"]'
}

test_counters_that_read_zero_are_unreliable() {
    examine vm-zero
    expect_report '[event("cycles", "cache-misses", "task-clock").status] ==
        ["unreliable", "unreliable", "supported"]'
    expect_report '.counters[0].status == "implausible" and preset("software").status == "works"'
}

test_events_with_no_free_counter_are_unreliable() {
    examine zen1 steal=6
    expect_report 'event("cycles") | .status == "unreliable" and (.note | test("no counter"))'
    expect_report '.counters[0].usable == 0 and (.obstacles | length) == 1'
}

test_a_refusal_keeps_its_errno() {
    examine tigerlake seccomp
    expect_report 'all(.events[]; .status == "permission denied" and .errno == "EPERM")'
    examine tigerlake 'pmu=0 uid=1000 paranoid=3'
    expect_report '[event("cycles", "page-faults") | .status, .errno] ==
        ["unsupported", "EACCES", "permission denied", "EACCES"]'
    expect_report '[.obstacles[].cause | test("no PMU")] == [true, false]'
}

test_a_large_machine_and_its_watchdog() {
    examine zen4-epyc
    expect_report '.topology | [.cpus, .cores, .l3_caches, .nodes, .sockets] == [384, 192, 24, 2, 2]'
    expect_report '[.caches[].cache] == ["L1d", "L1i", "L2", "L3"]'
    expect_report '.counters[0] | [.cpu_file, .nominal, .usable] == ["zen4", 6, 5]'
    expect_report '.obstacles[0].command == "sudo sysctl kernel.nmi_watchdog=0"'
}

test_each_core_type_is_examined() {
    examine alderlake
    expect_report '[.counters[] | .pmu, .cpus, .usable] ==
        ["cpu_core", "0-15", 12, "cpu_atom", "16-23", 9]'
    expect_report '[event("cycles").pmu] == ["cpu_core", "cpu_atom"] and .obstacles == []'
    expect_report 'any(.other_pmus[]; .pmu == "uncore_imc_free_running" and .units == 2)'
    expect_report 'preset("overview").status == "works"'
}

test_a_users_presets_are_judged_too() {
    mkdir -p config/hwtop/presets
    printf '[preset]\nevents = cycles LLC-loads\n' >'config/hwtop/presets/a|b.ini'
    printf '[preset]\nmetricks = ipc\n' >config/hwtop/presets/typo.ini
    examine zen1
    expect_report 'preset("a|b") | .status == "partial" and .missing == ["LLC-loads"]'
    expect_report 'preset("typo") | .status == "broken" and (.why | test("typo.ini:2:"))'
    HWTOP_SIM=zen1 hwtop-sim --doctor --format markdown >report.md
    expect_text report.md '^\| a\\\|b \| partial \|'
}

test_the_table_and_markdown_say_the_same() {
    export HWTOP_SIM=skylake
    hwtop-sim --doctor >report.txt
    hwtop-sim --doctor --format markdown >report.md
    expect_text report.txt '^CPU +Intel Core i7-6700K$'
    expect_text report.txt '^stalled-cycles-backend +hardware +cpu +unsupported +ENOENT'
    expect_text report.txt 'run: sudo sysctl kernel.nmi_watchdog=0$'
    expect_text report.md '^\| CPU \| Intel Core i7-6700K \|$'
    expect_text report.md '^\| stalled-cycles-backend \| hardware \| cpu \| unsupported \| ENOENT \|'
    expect_text report.md 'run: .sudo sysctl kernel.nmi_watchdog=0.$'
}

run_tests
