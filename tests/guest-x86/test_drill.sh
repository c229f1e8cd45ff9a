#!/bin/bash
# The drill on real kernels: it finds each workload's cause, and the next one's when that changes.
# shellcheck source=tests/guest-x86/lib.sh
. "$(dirname "$0")/lib.sh"

expect_path() { # FILE INTERVALS EXTENDED_REGEX
    expect_json "$1" "any(.[:$2][]; .verdict.path // [] | join(\" \") | test(\"$3\"))"
}

# Each function of mix runs on CPU 0, a P-core on a hybrid, until the drill has had ten intervals.
finds_each_cause() {
    local dram='dram_bound|fills_from_near_dram'
    in_guest --smp 2 <<END
for function in chase_pointers guess_branches miss_icache divide; do
    start_mix -c 0 \$function
    hwtop -p \$MIX -P drill -d 0.15 -n 10 --format json >\$function.json
    stop_mix
done
# The workload changes once the drill has reached DRAM.
start_mix -c 0 miss_icache
second=\$MIX
kill -STOP \$second
start_mix -c 0 chase_pointers
hwtop -p \$MIX,\$second -P drill -d 0.15 -n 22 --format json >change.json &
hwtop=\$!
await sh -c "grep -qs 'Bound by DRAM' change.json || ! kill -0 \$hwtop"
kill -STOP \$MIX
kill -CONT \$second
wait \$hwtop
kill -CONT \$MIX
stop_mix
hwtop -P drill --summary -o summary.txt -- mix -s 4 -c 0 chase_pointers
END
    expect_path chase_pointers.json 10 "^backend_bound .*($dram)"
    expect_path guess_branches.json 10 '^bad_speculation .*mispredicts$'
    expect_path miss_icache.json 10 '^frontend_bound .*icache_misses'
    [[ $MACHINE = zen* ]] || expect_path divide.json 10 '^backend_bound core_bound divider'
    expect_path change.json 10 "$dram"
    # Within ten intervals of the first that saw the new function.
    # shellcheck disable=SC2016 # jq's variable
    expect_json change.json '(map(.total.metrics.tma_frontend_bound > 40) | index(true)) as $at |
        any(.[$at:$at + 10][]; .verdict.path | index("icache_misses"))'
    expect_text summary.txt '^# Bound by DRAM \(Backend [0-9]+% > '
}

covers_more_than_a_whole_level() {
    in_guest --smp 2 <<'END'
start_mix -c 0 chase_pointers
hwtop -p $MIX -P drill -d 0.3 -n 10 --format json >drill.json
hwtop -p $MIX -M TopdownL1,TopdownL2,TopdownL3,TopdownL4 -d 2 -n 1 --format json >level.json
stop_mix
hwtop -P drill -r 2 --format json -o runs.json -- mix -s 0.5 -c 0 chase_pointers
END
    expect_path runs.json 1 '^backend_bound memory_bound dram_bound'
    local least='.[-1].total | [.coverage.tma_dram_bound, .coverage.tma_mem_latency] | map(. // 1)'
    expect_json drill.json '.[-1].verdict.path[3] == "mem_latency"'
    expect_json level.json '.[-1].total.metrics.tma_mem_latency > 20'
    expect_json drill.json "($least | min) >= 3 * $(jq -s "$least | max" level.json)"
}

SUITS='sapphirerapids|skylake|alderlake|zen4' on_guests finds_each_cause zen4:6.1
SUITS=sapphirerapids on_guests covers_more_than_a_whole_level sapphirerapids:6.12
run_tests
