#!/bin/bash
# The planner and the probe against the real drivers: what fits, what is exact, and who is blamed.
# shellcheck source=tests/guest-x86/lib.sh
. "$(dirname "$0")/lib.sh"

CPU_1='.rows[] | select(.id == "1")'

# Where slots has a counter of its own, the default screen needs one group, task rows included.
slots_plans() {
    in_guest --slow 4 <<'END'
taskset -p 1 $$ >/dev/null
start_mix -c 1 crunch
hwtop --explain --by thread --format json >plan.json
hwtop -n 1 -I 300 --format json -P overview -e cpu/topdown-retiring/ >twice.json
hwtop -n 1 -I 300 --format json -e topdown-retiring:k,topdown-retiring:u >modes.json

perf stat -a -o /dev/null -e '{slots,topdown-retiring},instructions,branches' -- \
    sh -c 'touch rival; while [ -e rival ]; do sleep 0.2; done' &
await test -e rival
hwtop -n 1 -I 300 --format json -p "$MIX" --by process >beside.json
stop_mix
hwtop --summary --format json -o command.json -- mix -s 0.6 -c 1 crunch
rm rival
wait

start_mix -c 1 crunch
hwtop -I 200 --format json -p "$MIX" --by process >late.json &
HWTOP=$!
await test -s late.json
perf stat -a -o /dev/null -e '{slots,topdown-retiring}' -- \
    sh -c 'until grep -A1 "closed for" late.json | [ "$(wc -l)" = 2 ]; do sleep 0.2; done'
kill "$HWTOP"
wait "$HWTOP" || :
END
    expect_json plan.json '.[0].pmus[0].groups | length == 1'
    expect_truth twice.json ".[0] | $CPU_1"' | (.estimated | length == 0) and level_1_is(truth("crunch"); 5)
        and .events["cpu/topdown-retiring/"] == .events["topdown-retiring"]'
    expect_json modes.json ".[0] | $CPU_1"' | .events |
        .["topdown-retiring:k"] > 0 and .["topdown-retiring:k"] < .["topdown-retiring:u"] / 10'
    expect_truth beside.json '.[0].total | level_1_is(truth("crunch"); 5)'
    expect_truth command.json '.[0].total | level_1_is(truth("crunch"); 15)'
    expect_truth late.json 'map(select(any(.notes[]; test("closed for"))))[0].total |
        level_1_is(truth("crunch"); 5) and (.estimated | index("busy_pct"))'
}
SUITS='sapphire|tiger' on_guests slots_plans tigerlake:6.12

# With the watchdog off, Zen 4's six counters hold level 1, whose shares then add up in any phase.
whole_level_1() {
    in_guest --slow 2 --no-watchdog <<'END'
start_mix -c 1 -r 8000 crunch chase_pointers
hwtop -n 3 -I 100 --format json >phases.json
END
    expect_json phases.json "all($CPU_1"' | .metrics |
        .retiring_pct + .bad_spec_pct + .frontend_pct + .backend_pct + .smt_pct | near(100; 2))'
}
SUITS=zen4 on_guests whole_level_1 zen4:6.12

# The groups take turns, but each has cycles and instructions on the fixed counters. They do not
# take turns in a task that sleeps before each tick, which is no other user's doing.
exact_ipc() {
    in_guest --slow 4 --no-watchdog <<'END'
start_mix -c 1 crunch
hwtop -n 1 -I 500 --format json >cpus.json
hwtop -n 1 -I 500 --format json -p "$MIX" --by process >process.json
stop_mix
start_mix -c 1 -r 12000 -d 15 crunch
hwtop -n 2 -I 700 --format json -p "$MIX" --by process >sleepy.json
END
    local exact='(.metrics.ipc | within(truth("crunch").ipc; 0.1)) and .coverage.branch_miss_pct < 0.6
        and (.coverage.ipc // 1) > 0.99'
    expect_truth cpus.json ".[0] | $CPU_1 | $exact"
    expect_truth process.json ".[0].total | $exact"
    expect_json sleepy.json 'all(.[].notes[]; test("Another|closed") | not)'
}
SUITS=skylake on_guests exact_ipc skylake:6.1

# The watchdog is on, and idle CPUs poll.
causes() {
    in_guest --slow 4 --append idle=poll <<'END'
for preset in overview flops cache; do
    hwtop -n 1 -I 400 --format json -P "$preset" -M ghz >>watchdog.json
done
hwtop --explain >plan.txt
END
    ! grep topdown- plan.txt || [[ $MACHINE != zen* ]] || fail "an Intel event is blamed"
    expect_json watchdog.json 'all(.[].notes[]; test("Another") | not)'
    expect_truth watchdog.json 'all(.rows[0].metrics.ghz | within(truth("crunch").ghz; 0.05))'
}
SUITS=. on_guests causes zen2:6.1

# A code that the model's table lacks opens, runs and reads 0, just as one that KVM filters.
filtered_event() {
    cp -r "$GUEST" rig
    grep -vP '\t(2c2|c1)\t' "$GUEST/events.tsv" >rig/events.tsv
    GUEST=$PWD/rig in_guest --hypervisor --set version=2 --set fixed=3 --set metrics=0 <<'END'
hwtop -n 1 -I 200 --format json >filtered.json
END
    expect_json filtered.json '.[0].total | .missing.bad_spec_pct == "unsupported" and
        .missing.retiring_pct == "unsupported" and (.metrics.ipc > 0)'
}
SUITS='sapphire|tiger|skylake' on_guests filtered_event sapphirerapids:6.1

run_tests
