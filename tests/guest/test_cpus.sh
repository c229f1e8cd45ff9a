#!/bin/bash
# Whole CPUs and cgroups on the guest's hardware counters.
# shellcheck disable=SC2016 # the guest's and jq's variables
# shellcheck source=tests/guest/machine_wide.sh
. "$(dirname "$0")/machine_wide.sh"

# The shell and hwtop add a few hundred thousand instructions of their own.
test_one_cpu_counts_a_known_loop() {
    in_guest --smp 1 >out.json <<'END'
for events in i1=instructions:u,cycles:u $(instructions 12); do
    begin -e $events -M 'user_ipc=instructions:u / cycles:u'
    loop 1000000000
    end
done
mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
mkdir /sys/fs/cgroup/job
hwtop -n 1 -I 10 --format json -G job -e i1=instructions:u
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
begin -G job -e i1=instructions:u
loop 100000000 &
sh -c 'echo $$ >/sys/fs/cgroup/job/cgroup.procs; exec loop 200000000'
wait $!
end
begin -e INST_RETIRED:u
loop 1000000000
end
END
    jq -c '.total | {events, metrics}' out.json
    expect_json out.json '.[0].rows[0] | (.events.i1 | near(1e9; 1e6)) and .estimated == null and
        (.metrics.user_ipc | near(1; 0.001))'
    expect_json out.json '.[1].total | [.events["i\(range(1; 13))"]] | all(near(1e9; 2e7))'
    expect_json out.json '.[1].total.coverage.i12 < 0.7'
    expect_json out.json '.[2] | .total.missing.i1 == "unsupported" and (.notes[0] | test("subtree"))'
    expect_json out.json '.[3].total.events.i1 | near(2e8; 2e5)'
    expect_json out.json '.[4].total.events["INST_RETIRED:u"] | near(1e9; 1e6)'
}

# At this shift an instruction takes two nanoseconds, so a loop that never stops runs 5e8 a second.
test_counters_pinned_by_another_user_are_planned_around() {
    in_guest --smp 1 --shift 1 >out.json <<'END'
loop 1000000000000 & loop=$!
hwtop -I 200 -n 12 --format json -e $(instructions 6) -M 'user_ipc=instructions:u / cycles:u' &
hwtop=$!
sleep 1.2
pin 2 >/dev/null & pin=$!
wait $hwtop
kill $pin $loop
END
    jq -c '[.notes, .total.metrics.user_ipc, (.total.events.i6 // 0) / .interval, .total.coverage.i6]' out.json
    expect_json out.json '(.[0].notes == []) and (.[-1].notes | any(test("holds 2 of the 7")))'
    expect_json out.json '.[-1].total | .missing == null and (.metrics.user_ipc | near(0.5; 0.001))'
    jq -c '[(.total.events["i\(range(1; 7))"] // empty) / .interval]' out.json >rates.json
    expect_json rates.json 'all(.[][]; . < 5.1e8) and all(.[1, -2, -1][]; near(5e8; 1e7))'
    expect_json out.json 'all(.[].total.metrics.user_ipc // empty; near(0.5; 0.001))'
}

# With two CPUs, the emulator lets each count a little of the other's work.
test_each_pmu_of_a_hybrid_counts_its_own_cpus() {
    in_guest --smp 2 --hybrid >out.json <<'END'
for by in pmu process; do
    begin --by $by -e i1=instructions:u -M ipc
    loop 300000000 0 1
    end
done
END
    jq -c '[.total, .rows[:2][]] | map([.name, .events.i1])' out.json
    expect_json out.json '.[0].rows | map(.id) == ["armv8_cortex_a53", "armv8_cortex_a57"] and
        all(.events.i1 | near(3e8; 6e6))'
    expect_json out.json 'all(.total.events.i1 | near(6e8; 12e6))'
    expect_json out.json '.[1].rows[] | select(.name == "loop") | .events.i1 | near(6e8; 12e6)'
}

run_tests
