# shellcheck shell=bash
# The rows of bench.sh on what counting the whole machine costs it.
# shellcheck disable=SC2154 # measure sets first

bench_idle_cgroups() {
    local folder few many
    folder=$(findmnt -nft cgroup2 -o TARGET)/hwtop-bench-$BASHPID
    mkdir "$folder" "$folder"/{1..20}
    at_exit find "$folder" -depth -type d -delete
    start_threads -n 1 -w 1 -d 600
    mkdir "$folder/busy"
    echo "$WORKLOAD" >"$folder/busy/cgroup.procs"
    read -r few _ < <(refresh_cost 100 30 hwtop -b --by cgroup -I 100 -o out)
    mkdir "$folder"/{21..2000}
    read -r many _ < <(refresh_cost 100 30 hwtop -b --by cgroup -I 100 -o out)
    kill "$WORKLOAD"
    wait "$WORKLOAD" || :
    report 'ms, --by cgroup, 2000 idle cgroups against 20' "$many" "$few" hwtop at-most 3
}

last_cpus_interrupts() {
    awk -v column=$(($(nproc --all) + 1)) '$column ~ /^[0-9]+$/ { n += $column } END { print n }' /proc/interrupts
}

interrupts_a_second() {
    local before
    before=$(last_cpus_interrupts)
    sleep 3
    calculate "($(last_cpus_interrupts) - $before) / 3"
}

# Other programs wander between the CPUs, so each round is compared with the moment before it.
bench_idle_cpu() {
    local round alone more=()
    taskset -cp 0 $BASHPID >/dev/null
    for ((round = 0; round < 3 * ROUNDS; round++)); do
        alone=$(interrupts_a_second)
        meter -d 4200 -- hwtop >/dev/null &
        sleep 1
        more+=("$(calculate "$(interrupts_a_second) - $alone")")
        wait
    done
    echo "more interrupts a second in each round: ${more[*]}"
    report 'more interrupts a second on an idle CPU' "$(median "${more[@]}")" 10 limit at-most 1
}

first_frame_in_guest() { # KERNEL
    # shellcheck disable=SC2016 # the guest's variables
    "$ROOT/tests/guest-x86/x86-guest" run --machine zen4 --kernel "$1" --smp 8 --with "$BUILD/hwtop" -- sh -c '
        for round in 1 2 3 4 5 6 7; do
            began=$(cut -d" " -f1 /proc/uptime)
            hwtop -n 1 -I 30 --by process --format json | { read -r _ && cut -d" " -f1 /proc/uptime; } | sed "s/$/ - $began/"
        done'
}

bench_first_frame_on_old_kernel() {
    local kernel times line result=()
    for kernel in 6.1 6.12; do
        times=()
        while read -r line; do times+=("$(calculate "1000 * ($line)")"); done < <(first_frame_in_guest $kernel)
        result+=("$(median "${times[@]}")")
    done
    report 'ms to the first frame, 8 emulated CPUs, Linux 6.1' "${result[@]}" 'Linux 6.12' at-most 1.2
}
