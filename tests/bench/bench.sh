#!/bin/bash
# Runs hwtop and each peer in turn on the same load, and prints each figure beside its target.
# tests/README.md gives the method. Run it as root, on a quiet machine.
# shellcheck disable=SC2154 # measure sets cpu, bytes, first, key, wall, rss_before, rss and peak
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

EVENTS=task-clock,context-switches,cpu-migrations,page-faults
ROUNDS=${ROUNDS:-3}

measure() { # METER_ARGUMENT...
    local result
    result=$(meter "$@") || fail "this ended early: $*"
    eval "$result"
}

calculate() {
    awk "BEGIN { printf \"%.4g\\n\", $1 }"
}

median() {
    printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"
}

# The ratio must be at most, or at least, the target.
report() { # WHAT OURS PEER PEER_NAME at-most|at-least TARGET
    local ratio verdict=MISSED sign='<='
    if [[ $5 = at-least ]]; then ratio=$(calculate "$3 / $2") sign='>='; else ratio=$(calculate "$2 / $3"); fi
    [[ $(calculate "($ratio $sign $6)") = 0 ]] || verdict=met
    printf '%-52s %9s %9s  %-12s %7s %s %-5s %s\n' "$1" "$2" "$3" "$4" "$ratio" "$sign" "$6" "$verdict"
}

# Prints the median CPU time of a refresh, in ms, and the median resident size.
refresh_cost() { # INTERVAL_MS REFRESHES COMMAND...
    local round costs=() sizes=()
    for ((round = 0; round < ROUNDS; round++)); do
        measure -w $((1000 + $1 * 3 / 2)) -d $(($1 * $2)) -- "${@:3}"
        costs+=("$(calculate "$cpu / $2")") sizes+=("$rss")
    done
    echo "$(median "${costs[@]}") $(median "${sizes[@]}")"
}

attached_cost() { # BY
    refresh_cost 100 30 hwtop -b -p "$WORKLOAD" --by "$1" -e "$EVENTS" -I 100 -o out
}

perf_cost() { # OPTION...
    refresh_cost 100 30 perf stat -I 100 -p "$WORKLOAD" -e "$EVENTS" -o out "$@"
}

bench_threads_mostly_asleep() {
    local ours ours_size peer peer_size few
    start_threads -n 100 -w 10 -d 600
    read -r few _ < <(attached_cost thread)
    kill "$WORKLOAD"
    start_threads -n 1000 -w 10 -d 600
    read -r ours ours_size < <(attached_cost process)
    read -r peer peer_size < <(perf_cost)
    report 'ms, --by process, 1000 threads, 10 waking' "$ours" "$peer" 'perf stat' at-least 20
    report 'KiB resident, the same' "$ours_size" "$peer_size" 'perf stat' at-most 0.5
    read -r ours ours_size < <(attached_cost thread)
    read -r peer peer_size < <(perf_cost --per-thread -x,)
    report 'ms, --by thread, 1000 threads, 10 waking' "$ours" "$peer" 'perf stat' at-least 10
    report 'KiB resident, the same' "$ours_size" "$peer_size" 'perf stat' at-most 0.5
    report 'ms, --by thread, 1000 threads against 100' "$ours" "$few" hwtop at-most 10
}

bench_threads_all_waking() {
    local ours peer
    start_threads -n 1000 -w 999 -i 50 -d 600
    read -r ours _ < <(attached_cost process)
    read -r peer _ < <(perf_cost)
    report 'ms, --by process, 1000 threads, all waking' "$ours" "$peer" 'perf stat' at-least 2
}

bench_full_screen() {
    local ours btop top htop
    start_threads -P -n 5000 -w 10 -d 600
    read -r ours _ < <(refresh_cost 1000 5 hwtop -d 1)
    read -r btop _ < <(refresh_cost 1000 5 btop)
    read -r top _ < <(refresh_cost 1000 5 top -d 1)
    read -r htop _ < <(refresh_cost 1000 5 htop -d 10)
    report 'ms, full screen, 5000 processes, 10 waking' "$ours" "$btop" btop at-least 45
    report 'ms, the same' "$ours" "$top" top at-least 10
    report 'ms, the same' "$ours" "$htop" htop at-least 10
}

bench_first_screen() {
    local round ours=() peer=() ours_bytes
    start_threads -P -n 1000 -w 10 -d 600
    for ((round = 0; round < 3 * ROUNDS; round++)); do
        measure -u 'threads -P' -- hwtop && ours+=("$first")
        measure -u 'threads -P' -- btop && peer+=("$first")
    done
    report 'ms to the first task table, 1000 processes' "$(median "${ours[@]}")" \
        "$(median "${peer[@]}")" btop at-most 1
    measure -w 2500 -d 10000 -- hwtop -d 1 && ours_bytes=$((bytes / 10))
    measure -w 2500 -d 10000 -- top -d 1
    report 'bytes per refresh, the same' "$ours_bytes" $((bytes / 10)) top at-most 1
}

ping_pong() { # LOOPS
    taskset -c 0 perf bench -f simple sched pipe -l "$1"
}

ping_pong_beside() { # COMMAND...
    meter -d 600000 -- "$@" >/dev/null &
    ping_pong 50000 >/dev/null # for hwtop to start, and to settle into bursts
    ping_pong 200000
    kill $!
    wait $! || :
}

# A virtual machine's speed drifts by more than the effect, so the runs are many and take turns.
bench_slowdown() {
    local round alone=0 watched=0 counted=0
    for ((round = 0; round < 20 * ROUNDS; round++)); do
        alone+=+$(ping_pong 200000)
        watched+=+$(ping_pong_beside hwtop)
        counted+=+$(ping_pong_beside hwtop -b)
    done
    report 's for all runs of perf bench sched pipe' "$(calculate "$watched")" "$(calculate "$alone")" \
        unmonitored at-most 1.03
    report 's, the same with no task table' "$(calculate "$counted")" "$(calculate "$alone")" \
        unmonitored at-most 1.015
}

# The simulator's own work is part of these figures.
bench_many_cpus() {
    local few many
    read -r few _ < <(HWTOP_SIM=zen3-wsl2 HWTOP_SIM_SET=uid=0 refresh_cost 100 30 hwtop-sim -b -I 100 -o out)
    export HWTOP_SIM=zen4-epyc
    read -r many _ < <(refresh_cost 100 30 hwtop-sim -b -I 100 -o out)
    report 'ms, batch, 384 simulated CPUs against 16' "$many" "$few" hwtop at-most 24
    measure -w 3000 -d 6000 -k $'\t' -- hwtop-sim
    report 'ms to draw a key on 384 CPUs, the slowest' "$key" 20 limit at-most 1
    HWTOP_SIM_SET=vary measure -w 30000 -d 30000 -- hwtop-sim -I 100
    report 'KiB resident, 30 s after the history is full' "$rss" "$rss_before" before at-most 1.02
}

bench_long_recording() {
    export HWTOP_SIM=zen4-epyc HWTOP_SIM_SET='fast vary'
    hwtop-sim --record hour.gz -b -n 3600 -o /dev/null
    measure -x -- hwtop --replay hour.gz -b -n 1
    echo "an hour of 384 CPUs: $(($(stat -c %s hour.gz) >> 20)) MiB on disk, $wall ms to open"
    measure -x -- hwtop --replay hour.gz -b --summary
    report "KiB at most to replay all of it, in $wall ms" "$peak" 97656 limit at-most 1
}

# shellcheck source=tests/bench/machine.sh
. "$ROOT/tests/bench/machine.sh"
# shellcheck source=tests/bench/functions.sh
. "$ROOT/tests/bench/functions.sh"
# shellcheck source=tests/bench/repeat.sh
. "$ROOT/tests/bench/repeat.sh"

printf '%-52s %9s %9s  %-12s %7s\n' '' hwtop peer '' ratio
status=0
for name in $(compgen -A function bench_ | grep -E -- "${ONLY:-.}"); do
    scratch=$(mktemp -d)
    mkdir -p "$scratch/config/btop"
    echo 'update_ms = 1000' >"$scratch/config/btop/btop.conf"
    run_one "$name" "$scratch"
    status=$((status | $?)) # || would turn errexit off inside it
    rm -rf "$scratch"
done
exit $status
