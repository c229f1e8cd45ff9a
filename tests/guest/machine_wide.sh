# shellcheck shell=bash
# Shared by the tests that count whole CPUs in the guest.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# Boots once and runs a script, which has the workloads and these functions.
in_guest() { # OPTION... <SCRIPT
    cat - /dev/fd/3 3<&0 >script <<'END'
# begin and stream start hwtop, for one frame and for many; end stops it and prints them.
begin() {
    rm -f err
    hwtop --summary --format json "$@" >out 2>err & hwtop=$!
    until grep -qs counting err; do sleep 0.01; done
}
stream() { : >out; hwtop -I 200 --format json "$@" >out & hwtop=$!; frames 1; }
frames() { goal=$(($(wc -l <out) + $1)); until [ $(wc -l <out) -ge $goal ]; do sleep 0.05; done; }
end() { kill $hwtop; wait $hwtop; cat out; }
# That many events, i1 and up, which all count instructions in user mode.
instructions() { for i in $(seq $1); do echo i$i=r$(printf %0${i}d 8):u; done | xargs | tr ' ' ,; }
END
    local workloads=$BUILD/guest/workload
    "$ROOT/tests/guest/pmu-guest" run "$@" --timeout 600 --with "$BUILD/guest/hwtop" \
        --with "$workloads/stints" --with "$workloads/loop" --with "$workloads/pin" \
        --with script -- sh script
}
