#!/bin/bash
# -p and commands on the real x86 drivers, against the rates in truth.tsv.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/guest-x86/lib.sh
. "$(dirname "$0")/lib.sh"

# Functions for filters. The workers are pinned to the last CPU, which is an E-core on a hybrid.
WORKERS='def own_truth: truth(.name; -1);
    def workers: [.rows[] | select(.name | IN(truths[].function))];
    def has_own_ipc: own_truth as $truth | .metrics.ipc | within($truth.ipc; 0.1);'

expect_two_workers() { # FILE
    expect_truth "$1" "$WORKERS"' length == 2 and all(workers | length == 2 and all(
        (.metrics.busy_pct | near(50; 5)) and has_own_ipc and level_1_is(own_truth; 5)))'
}

# Two workers share a CPU, so each is busy half of the time.
attached_workers() {
    in_guest --slow 8 --smp 2 <<'END'
has_started() { grep -qs miss_icache /proc/[0-9]*/task/*/comm; }
chmod 777 .
echo 2 >/proc/sys/kernel/perf_event_paranoid
for as in env as_user; do
    for by in thread:t process:p; do
        $as sh -c "echo \$\$ >pid.$as; exec mix -s 600 -e -c 1 -${by#*:} 2 crunch miss_icache" &
        MIX=$!
        await has_started
        $as hwtop -p "$(cat pid.$as)" --children --by "${by%:*}" -P overview -M busy_pct \
            -n 2 -d 0.3 --format json >"$as.${by%:*}.json"
        stop_mix
    done
done
END
    for file in {env,as_user}.{thread,process}.json; do expect_two_workers "$file"; done
}
SUITS='sapphirerapids|skylake|alderlake|zen4' on_guests attached_workers zen4:6.1

# Up to Linux 6.1 a parent may swap its counters with a child, which must not show in its row.
# Children of 20 ms count only IPC, as they may end before several groups have each had a turn.
children() {
    in_guest --slow 4 --smp 2 <<'END'
count() { hwtop -P overview -M busy_pct --format json -o "$@"; }
count lasting.json -- taskset 2 mix -s 0.8 -p 4 -e crunch miss_icache divide guess_branches
hwtop -M ipc,busy_pct --format json -o brief.json -- taskset 2 mix -s 0.5 -f -p 2 -e crunch miss_icache
count longer.json -- taskset 2 mix -s 1 -r 100000 -f -p 2 -e crunch miss_icache
start_mix -f -e -c 1 crunch
count threads.json -p $MIX -d 0.4 -n 1
stop_mix
END
    expect_truth lasting.json "$WORKERS"' .[0] | workers | length == 4 and all(has_own_ipc)'
    # The two parents only fork and wait, and a child may end before its counters open.
    for file in brief.json longer.json; do
        expect_truth $file "$WORKERS"' .[0] | workers | length >= 10 and
            (map(select(has_own_ipc)) | length) >= 0.6 * length'
    done
    expect_truth threads.json "$WORKERS"' .[0] | workers | sort_by(.id | tonumber) |
        (.[0].metrics.ipc // 0) < truth("crunch"; -1).ipc / 2 and (.[1:] | any(has_own_ipc))'
}
SUITS=. on_guests children sapphirerapids:6.12

run_tests
