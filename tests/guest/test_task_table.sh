#!/bin/bash
# The machine-wide task table on the guest's hardware counters, and CPU hotplug.
# shellcheck disable=SC2016 # the guest's and jq's variables
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

in_guest() { # CPUS <SCRIPT
    cat >script
    "$ROOT/tests/guest/pmu-guest" run --smp "$1" --timeout 600 --with "$BUILD/guest/hwtop" \
        --with "$BUILD/guest/workload/stints" --with script -- sh script
}

# One task never sleeps, one works for a millisecond at a time, and one for 50 microseconds.
test_three_tasks_on_one_cpu_match_their_own_counters() {
    in_guest 1 >out.json <<'END'
for name in spinner worker sleeper; do cp stints $name; done
all_three() {
    $1 ./spinner 1 40000000 0 & a=$!
    $1 ./worker 200 150000 2000 & b=$!
    $1 ./sleeper 1000 8000 300
    wait $a $b
}
own() { perf stat -x, -o "$1.csv" -e instructions:u "$@"; }
all_three own
for name in spinner worker sleeper; do
    echo "{\"name\": \"$name\", \"own\": $(grep instructions $name.csv | cut -d, -f1)}"
done
one=i1=instructions:u
many=$(for i in $(seq 12); do echo i$i=r$(printf %0${i}d 8):u; done | xargs | tr ' ' ,)
for events in $one $many; do
    rm -f err
    hwtop --summary --format json --by process -e $events 2>err & hwtop=$!
    until grep -qs counting err; do sleep 0.01; done
    all_three
    kill $hwtop
    wait $hwtop
done
END
    jq -cs '.[3:] as $runs | .[:3][] | . as $task |
        {name, errors: [$runs[] | .rows[] | select(.name == $task.name) | [.events[] / $task.own - 1]]}' \
        out.json | tee errors.json
    expect_json errors.json 'length == 3 and all(.errors | map(length) == [1, 12])'
    expect_json errors.json 'all(.[].errors[0][]; near(0; 0.01)) and all(.[].errors[1][]; near(0; 0.05))'
}

test_a_cpu_goes_offline_and_comes_back() {
    in_guest 2 >out.json <<'END'
frames() { goal=$(($(wc -l <out) + $1)); until [ $(wc -l <out) -ge $goal ]; do sleep 0.05; done; }
for by in cpu process; do
    : >out
    hwtop -I 200 --by $by -e cycles,page-faults -M busy_pct --format json >out & hwtop=$!
    frames 1
    echo 0 >/sys/devices/system/cpu/cpu1/online
    frames 2
    echo 1 >/sys/devices/system/cpu/cpu1/online
    frames 2
    taskset 2 stints 1 100000 0
    frames 2
    kill $hwtop
    wait $hwtop
    cat out
done
END
    jq -c 'select(.rows[0].kind == "cpu")' out.json >cpus.json
    expect_json cpus.json 'map(any(.rows[]; .id == "1")) | .[0] and .[-1] and any(not)'
    # The emulator's cycles tick at 1 GHz, even on an idle CPU.
    expect_json cpus.json 'all(.interval as $seconds | .rows[].events.cycles // empty |
        . / $seconds | near(1e9; 1e8))'
    expect_json out.json 'any(.[].rows[]; .name == "stints" and .events.cycles > 500000)'
}

run_tests
