#!/bin/bash
# The machine-wide task table on the guest's hardware counters, and CPU hotplug.
# shellcheck disable=SC2016 # the guest's and jq's variables
# shellcheck source=tests/guest/machine_wide.sh
. "$(dirname "$0")/machine_wide.sh"

# One task never sleeps, one works for a millisecond at a time, and one for 50 microseconds.
test_three_tasks_on_one_cpu_match_their_own_counters() {
    in_guest --smp 1 >out.json <<'END'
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
for events in i1=instructions:u $(instructions 12); do
    begin --by process -e $events
    all_three
    end
done
END
    jq -cs '.[3:] as $runs | .[:3][] | . as $task |
        {name, errors: [$runs[] | .rows[] | select(.name == $task.name) | [.events[] / $task.own - 1]]}' \
        out.json | tee errors.json
    expect_json errors.json 'length == 3 and all(.errors | map(length) == [1, 12])'
    expect_json errors.json 'all(.[].errors[0][]; near(0; 0.01)) and all(.[].errors[1][]; near(0; 0.05))'
}

test_a_cpu_goes_offline_and_comes_back() {
    in_guest --smp 2 >out.json <<'END'
for by in cpu process; do
    stream --by $by -e cycles,page-faults -M busy_pct
    echo 0 >/sys/devices/system/cpu/cpu1/online
    frames 2
    echo 1 >/sys/devices/system/cpu/cpu1/online
    frames 2
    taskset 2 stints 1 100000 0
    frames 2
    end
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
