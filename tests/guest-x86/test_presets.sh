#!/bin/bash
# Every built-in preset and every kind of CPU row on the kernel's own x86 drivers, against truth.tsv.
# shellcheck disable=SC2016 # the guest's and jq's variables
# shellcheck source=tests/guest-x86/lib.sh
. "$(dirname "$0")/lib.sh"

# The column of truth.tsv for each metric that has one.
SHARES='{retiring_pct: "retiring", bad_spec_pct: "bad_speculation", frontend_pct: "frontend",
    backend_pct: "backend", fetch_latency_pct: "fetch_latency", fetch_bandwidth_pct: "fetch_bandwidth",
    mispredict_pct: "mispredicts", machine_clear_pct: "clears", memory_bound_pct: "memory",
    core_bound_pct: "core", heavy_ops_pct: "heavy", light_ops_pct: "light"}'
RATIOS='{ipc: "ipc", branch_miss_pct: "branch_miss_percent", branch_mpki: "branch_mpki",
    l1d_mpki: "l1_mpki", l2_mpki: "l2_mpki", llc_mpki: "l3_mpki", l1i_mpki: "icache_mpki",
    dtlb_mpki: "dtlb_mpki", itlb_mpki: "itlb_mpki", ghz: "ghz", gflops: "gflops"}'

# Shares may stray by 5 points and ratios by a tenth. The emulated kernel adds up to 0.3 to a rare
# event's count per 1000 instructions. Stores add a quarter to the loads' TLB misses; see terms.tsv.
expect_true_metrics() { # FILE CORE_TYPE
    expect_truth "$1" "$SHARES as \$shares | $RATIOS as \$ratios | $2 as \$type |"'
        [.[] | .preset as $preset | (truth(.function; $type) | .dtlb_mpki = 1.25 * .dtlb_load_mpki) as $truth |
         (.rows[], .total).metrics |
         to_entries[] | . as {$key, $value} | $truth[$shares[$key] // $ratios[$key] // ""] as $true |
         select($value and $true) |
         (if $shares[$key] then 5 else 0.1 * $true + if $key | test("mpki") then 0.3 else 0 end end) as $by |
         {$preset, $key, $value, $true, ok: ($value | near($true; $by))}] |
        length >= 10 and all(.ok or (debug | false))'
}

presets_match_the_truth() {
    in_guest --smp 4 --slow 4 <<'END'
taskset -p 1 $$ >/dev/null
count() { # FUNCTION OPTION...
    name=$1
    shift
    hwtop -d 0.2 -n 1 --format json "$@" | sed "s/^{/{\"function\": \"$name\", /"
}
run() { # CPU FUNCTION PRESET...
    cpu=$1 name=$2
    shift 2
    start_mix -e -c $cpu $name
    for preset; do count $name -P $preset -C $cpu >>cpu$cpu.json; done
}
for cpu in 3 $([ ! -e /sys/bus/event_source/devices/cpu_core ] || echo 1); do
    run $cpu chase_pointers cache memory tlb; stop_mix
    run $cpu guess_branches branch topdown overview; stop_mix
    run $cpu miss_icache frontend; stop_mix
    run $cpu stream flops prefetch power software
    [ $cpu != 3 ] || for by in core l3 node socket pmu; do count stream -P flops --by $by -C 3 >>sums.json; done
    stop_mix
done
END
    local type=0
    [[ $MACHINE != alderlake ]] || { type=1 && expect_true_metrics cpu1.json 0; }
    expect_true_metrics cpu3.json $type
    expect_true_metrics sums.json $type
    expect_json sums.json '[.[].rows[].kind] == ["core", "l3", "node", "socket", "pmu"]'
    expect_json cpu3.json 'length == 11 and all(.[]; .rows[0].metrics | (.busy_pct | near(100; 5)) and
        ([.[] | numbers] | length) >= 3) and all(.[]; .preset == "software" or .rows[0].metrics.ipc)'
    # The model's package draws 20 W, and 10 W for each CPU that runs.
    expect_json cpu3.json '.[] | select(.preset == "power") | .total.metrics.package_watts | near(33; 5)'
}
on_guests presets_match_the_truth tigerlake:6.1 zen2:6.12

# A cloud guest has no slots counter, and an ordinary user counts only their own tasks.
a_user_in_a_cloud_guest_sees_their_tasks() {
    local cloud=(--hypervisor)
    [[ $MACHINE = zen* ]] || cloud+=(--set version=2 --set fixed=3 --set metrics=0)
    in_guest --slow 4 "${cloud[@]}" <<'END'
taskset -p 1 $$ >/dev/null
echo 2 >/proc/sys/kernel/perf_event_paranoid
as_user mix -s 600 -e -c 1 guess_branches &
await sh -c 'grep -qs guess /proc/[0-9]*/comm'
hwtop -d 0.4 -n 2 --by process --format json >root.json
as_user hwtop -d 0.4 -n 3 --by process --format json | tail -n 2 >user.json
END
    local file
    for file in root.json user.json; do
        expect_truth $file 'truth("guess_branches") as $truth | length == 2 and
            all(.[]; .rows[] | select(.name == "guess_branches") | .metrics | (.busy_pct | near(100; 5)) and
                (.ipc | within($truth.ipc; 0.1)) and (.branch_miss_pct | within($truth.branch_miss_percent; 0.1))) and
            all(.[]; any(.rows[]; .name == "guess_branches"))'
    done
    expect_json user.json 'all(.scope == "user")'
}
SUITS='^[^a]' on_guests a_user_in_a_cloud_guest_sees_their_tasks sapphirerapids:6.12

# perf's groups take turns with ours, so everything is an estimate, and still true.
task_rows_are_true_beside_perf() {
    in_guest --smp 4 --slow 4 >out.json <<'END'
taskset -p 1 $$ >/dev/null
start_mix -e -c 3 -t 2 divide guess_branches
group='{branches,branches,branches}'
perf stat -C 3 -e "$group,$group,$group" -o /dev/null -- sleep 60 2>/dev/null &
sleep 1
hwtop -d 1 -n 2 --by thread --format json
END
    local type=0
    [[ $MACHINE != alderlake ]] || type=1
    expect_truth out.json '[.[].rows[] | select(.name == "divide" or .name == "guess_branches")] |
        length == 4 and all(truth(.name; '$type') as $truth | (.metrics.busy_pct | near(50; 5)) and
            (.metrics.ipc | within($truth.ipc; 0.1)) and (.estimated | index("ipc")))'
}
on_guests task_rows_are_true_beside_perf skylake:6.12

run_tests
