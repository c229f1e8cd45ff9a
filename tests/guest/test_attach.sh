#!/bin/bash
# -p and commands on the guest's hardware counters.
# shellcheck disable=SC2016 # the guest's and jq's variables
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Runs the script on stdin. There, "attached OPTION..." counts a loop that "waiting" started.
in_guest() { # PMU_GUEST_OPTION...
    cat - <<'END' >script
lines() { until [ $(grep -c $1 $2) -ge $3 ]; do sleep 0.01; done; }
waiting() { rm -f pipe; mkfifo pipe; $AS loop -w "$@" >pipe & loop=$!; exec 4<pipe; read _ <&4; }
attached() {
    : >err
    $AS hwtop -p $loop --summary --format json "$@" 2>err & hwtop=$!
    lines counting err 1
    kill -USR1 $loop
    read _ <&4 # no polling: on the emulator, each CPU counts the others' instructions too
    kill $hwtop
    wait $hwtop
}
many() { for i in $(seq $1); do echo i$i=r$(printf %0${i}d 8):u; done | xargs | tr ' ' ,; }
END
    cat <&3 >>script
    "$ROOT/tests/guest/pmu-guest" run --timeout 600 "$@" --with "$BUILD/guest/hwtop" \
        --with "$BUILD/guest/workload/loop" --with "$BUILD/guest/workload/pin" \
        --with "$BUILD/guest/workload/threads" --with script -- sh script
} 3<&0

test_a_known_loop_alone_multiplexed_and_unprivileged() {
    in_guest --smp 1 >out.json <<'END'
waiting 200000000
attached -e instructions:u,cycles:u -M ipc
attached -e $(many 12)
hwtop --format json -o - -e instructions:u -- loop 200000000
kill $loop
echo 2 >/proc/sys/kernel/perf_event_paranoid
AS='setpriv --reuid=1000 --regid=1000 --clear-groups'
waiting 200000000
attached -e instructions
END
    jq -c '[.total.events[] / 2e8], .total.metrics' out.json
    expect_json out.json '.[0] | (.total, .rows[0]) | (.events["instructions:u"] / 2e8 | near(1; 0.001))
        and (.metrics.ipc | near(1; 0.01))'
    expect_json out.json '.[1] | [.total, .rows[0]] | all((.events | length == 12) and
        all(.events[]; . / 2e8 | near(1; 0.02)) and (.estimated | length == 12))'
    expect_json out.json '.[2].total.events["instructions:u"] / 2e8 | near(1; 0.002)'
    expect_json out.json '.[3] | .scope == "user" and (.total.events.instructions / 2e8 | near(1; 0.001))'
}

test_ipc_is_a_half_at_shift_1() {
    in_guest --smp 1 --shift 1 >out.json <<'END'
waiting 100000000
attached
END
    expect_json out.json '.[0].total.metrics.ipc | near(0.5; 0.005)'
}

# Seven events fill the PMU, so the group stops running the moment that one counter is pinned.
test_figures_are_right_after_another_process_pins_a_counter() {
    in_guest --smp 1 >out.json <<'END'
loop 100000000000 & loop=$!
: >out
hwtop -p $loop -I 200 --format json -e cycles:u,$(many 6) -M busy_pct >out & hwtop=$!
lines version out 2
pin 1 >pin.out &
lines ready pin.out 1
lines version out $(($(wc -l <out) + 5))
kill $hwtop
wait $hwtop
cat out
END
    jq -c '[.total.events[]], .notes' out.json
    expect_json out.json '.[:-1] | all((.total.metrics.busy_pct * .interval * 1e7) as $ran |
        .total.events[] // empty | . / $ran | near(1; 0.05))'
    expect_json out.json '.[-2] | all(.total.events[]; . > 0) and any(.notes[]; test("holds 1 of"))'
}

test_a_task_on_two_pmus_is_counted_on_both_and_not_inflated() {
    in_guest --hybrid --smp 2 >out.json <<'END'
waiting 100000000 0 1
attached -e instructions:u --by pmu
attached -e $(many 12)
END
    jq -c '[.total.events[]], [.rows[].events[]]' out.json
    expect_json out.json '.[0] | (.total.events[] / 2e8 | near(1; 0.01)) and
        (.rows | length == 2 and all(.events[] / 1e8 | near(1; 0.01)))'
    expect_json out.json '.[1].total.events | length == 12 and all(. / 2e8 | near(1; 0.02))'
}

test_a_reused_pid_is_not_taken_for_the_target() {
    in_guest --smp 1 >out.json <<'END'
sleep 100 & first=$!
threads >/dev/null & second=$!
: >out
hwtop -p $first,$second --by process -I 100 -e instructions:u -M busy_pct,system_pct --format json >out & hwtop=$!
lines version out 1
kill -STOP $hwtop
kill $first
wait $first 2>/dev/null
echo $((first - 1)) >/proc/sys/kernel/ns_last_pid
loop 100000000000 & reused=$!
sleep 0.3
kill -CONT $hwtop
lines version out $(($(wc -l <out) + 3))
kill $second
wait $hwtop
[ $reused = $first ] && cat out
END
    expect_json out.json 'length > 3 and all(.total.events[] < 1e6) and all(.[].rows[]; .name != "loop")
        and all(.total.metrics.busy_pct // 0 | . < 5)'
}

run_tests
