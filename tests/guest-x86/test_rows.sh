#!/bin/bash
# The machine-wide task table on the kernel's own x86 drivers, against truth.tsv.
# shellcheck disable=SC2016 # the guest's and jq's variables
# shellcheck source=tests/guest-x86/lib.sh
. "$(dirname "$0")/lib.sh"

# In each frame, a row for each of two functions has half a CPU and that function's figures.
expect_both_workers() { # FILE CORE_TYPE
    expect_truth "$1" 'length >= 2 and all(.[]; . as $frame | ("crunch", "miss_icache") as $name |
        truth($name; '"$2"') as $truth | [$frame.rows[] | select(.name == $name)] | length == 1 and
        (.[0] | (.metrics.busy_pct | near(50; 5)) and (.metrics.ipc | within($truth.ipc; 0.1)) and
            ('"$(has_top_down && echo false || echo true)"' or level_1_is($truth; 5))))'
}

# Before Zen 4, AMD's cores have no events for top-down.
has_top_down() {
    [[ $MACHINE != zen[23] ]]
}

# Two workers share a CPU, so their timeslices follow the same tick as the kernel's rotation. With
# the clock slowed only four times, the emulated kernel takes 3 to 6 of crunch's 80 points.
workers_have_their_own_figures() {
    in_guest --smp 4 --slow 8 <<'END'
taskset -p 1 $$ >/dev/null
start_workers() { # CPU
    for name in crunch miss_icache; do
        mkdir -p /sys/fs/cgroup/$name
        start_mix -e -c $1 $name
        echo $MIX >/sys/fs/cgroup/$name/cgroup.procs
    done
}
report() { hwtop -d 0.3 -n 2 --format json "$@"; }
hwtop -b -n 1 -d 0.01 --by thread >/dev/null # The emulator translates the code on its first run.
start_workers 3
report --by process >process.json
report --by cgroup >cgroup.json
report -G crunch >one-cgroup.json
report --by thread >thread.json
report --by thread -d 0.8 -n 1 >first.json & report --by thread -d 0.8 -n 1 >second.json; wait $!
tmux -u new-session -d -x 120 -y 20 'hwtop -d 0.3 -n 3 --record screen.hwtop; touch ended; sleep 60'
shows_workers() { tmux capture-pane -p >now.txt && grep -q crunch now.txt; }
await shows_workers
while sleep 0.2 && shows_workers; do cp now.txt screen.txt; done
await test -e ended
tmux kill-server
stop_mix
start_mix -e -c 3 crunch
report --by thread -d 0.1 >alone.json
stop_mix
if [ -e /sys/bus/event_source/devices/cpu_core ]; then
    start_workers 1
    report --by thread >p-core.json
fi
END
    local file type=0
    [[ $MACHINE != alderlake ]] || { type=1 && expect_both_workers p-core.json 0; }
    hwtop --replay screen.hwtop --by process --format json >screen.json
    cat first.json second.json >both.json
    for file in process cgroup thread both screen; do expect_both_workers "$file.json" $type; done
    # A task that is never switched out is found by the sample at the end of each interval.
    expect_json alone.json '[.[].rows[] | select(.name == "crunch")] | length == 2 and
        all(.metrics.busy_pct | near(100; 5)) and all(.estimated | index("busy_pct") | not)'
    expect_truth one-cgroup.json 'length == 2 and all(.[].total.metrics;
        (.busy_pct | near(50; 5)) and (.ipc | within(truth("crunch"; '$type').ipc; 0.1)))'
    expect_text screen.txt '(4[5-9]|5[0-5])% .*crunch|crunch.* (4[5-9]|5[0-5])%'
    # One group holds the default screen where there are eight counters and a metrics register.
    [[ $MACHINE != @(sapphirerapids|tigerlake) ]] || {
        hwtop --replay screen.hwtop --by cpu --format json >cpus.json
        expect_json cpus.json 'all(.[].rows[]; .estimated == null and .coverage == null)'
    }
}
on_guests workers_have_their_own_figures sapphirerapids:6.12 alderlake:6.1 zen4:6.12

# A ping-pong exceeds the budget of samples. While it is alone, the switch events are disabled
# between bursts; they must work again for the tasks that join and follow it.
rows_are_true_during_and_after_frantic_switching() {
    in_guest --slow 8 <<'END'
taskset -p 1 $$ >/dev/null
taskset 2 perf bench sched pipe -l 1000000000 >/dev/null &
# Frames queue while a worker starts, so with a name only those that show it are counted.
await_frames() { # NUMBER grep|"grep -v" [NAME]
    seen=0
    while [ $seen -lt $1 ] && read -r frame; do
        printf '%s\n' "$frame" | $2 bursts || continue
        case $frame in *"${3:-}"*) seen=$((seen + 1)) ;; esac
    done
}
hwtop -d 0.3 -n 16 --by process --format json | {
    await_frames 1 grep >/dev/null
    start_mix -e -c 1 crunch
    await_frames 3 grep crunch >during.json
    killall sched-pipe
    start_mix -e -c 1 miss_icache
    await_frames 3 'grep -v' | tail -n 2 >after.json
} || :
END
    [[ -s during.json ]] || skip "this host emulates too slowly to exceed the budget"
    expect_truth during.json '.[-1].rows[] | select(.name == "crunch") |
        (.metrics.ipc | within(truth("crunch").ipc; 0.1)) and (.estimated | index("ipc"))'
    expect_both_workers after.json 0
}
SUITS='^[^a]' on_guests rows_are_true_during_and_after_frantic_switching tigerlake:6.12

# Any program's terminal output wakes the kernel's workers and RCU thread, which would pick the
# idle CPU to run on. They are kept on hwtop's.
an_idle_cpu_is_left_asleep() {
    in_guest --smp 4 --append isolcpus=2 >out.json <<'END'
taskset -p 1 $$ >/dev/null
echo 1 >/sys/devices/virtual/workqueue/cpumask
taskset -p 1 $(pidof rcu_preempt) >/dev/null
interrupts() { # Prints the time, and the totals of CPUs 2 and 3.
    awk '$5 ~ /^[0-9]+$/ { two += $4; three += $5 } FILENAME ~ /uptime/ { print $1, two, three }' /proc/interrupts /proc/uptime
}
rates() { # NAME
    sleep 1.5
    { interrupts; sleep 3; interrupts; } | xargs | awk -v name=$1 '{
        printf "{\"%s\": {\"idle\": %d, \"isolated\": %d}}\n", name, ($6 - $3) / ($4 - $1), $5 - $2 }'
}
rates alone
taskset 1 tmux -u new-session -d -x 120 -y 20 hwtop
await sh -c 'tmux capture-pane -p | grep -q PID'
rates hwtop
tmux kill-server
hwtop -b -n 1 -d 0.1 --format json >isolated.json
hwtop -b -n 1 -d 0.1 --format json -C 2 >named.json
hwtop --explain --by process --format json >plan.json
group='{branches,branches,branches,branches}'
perf stat -C 3 -e "$group,$group,$group" -o /dev/null -- sleep 60 2>/dev/null &
rates perf
END
    cat out.json
    local peer=alone
    jq -e '.pmus[-1].groups | length == 1' <(jq '.pmus |= map(select(.name | test("^cpu")))' plan.json) || peer=perf
    expect_json out.json 'add | .hwtop.idle <= .'$peer'.idle + 10 and .hwtop.isolated <= .alone.isolated + 10'
    expect_json isolated.json '.[0] | (.rows[2].missing.ipc == "unscheduled") and any(.notes[]; test("CPU 2 is isolated"))'
    expect_json named.json '.[0].rows | length == 1 and .[0].missing.cycles == null'
}
on_guests an_idle_cpu_is_left_asleep sapphirerapids:6.1 zen3:6.12

run_tests
