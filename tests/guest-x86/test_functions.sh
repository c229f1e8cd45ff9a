#!/bin/bash
# Each function's own metrics, from samples that the kernel's x86 drivers take.
# shellcheck source=tests/guest-x86/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2016 # jq's variables
IPCS_ARE_TRUE='.[0].rows as $rows | all("chase_pointers", "guess_branches", "crunch"; . as $name |
    [$rows[] | select(.name == $name)][0].metrics.ipc | within(truth($name).ipc; 0.15))'

# The guest's clock is slowed, because an overflow that QEMU delivers late swallows the next ones.
functions_have_their_own_metrics() {
    in_guest --smp 1 --slow 4 <<'END'
hwtop --by function -o /dev/null -M ipc -- mix -s 0.1 crunch # The emulator translates the code on its first run.
hwtop --by function --format json -o command.json -M ipc -- mix -s 4 chase_pointers guess_branches crunch
start_mix chase_pointers guess_branches crunch
hwtop --by function --format json -o branch.json -n 1 -d 0.5 -P branch -p $MIX
hwtop --by function --format json -o machine.json -n 1 -d 1.5 -M retiring_pct
END
    expect_truth command.json "$IPCS_ARE_TRUE"
    expect_truth branch.json '.[0].rows[0].name == "guess_branches"'
    expect_truth machine.json '[.[0].rows[] | select(.name == "guess_branches")][0].metrics.retiring_pct |
        near(truth("guess_branches").retiring; 5)'
}
SUITS='sapphirerapids|tigerlake|zen' # the others cannot boot with one CPU
on_guests functions_have_their_own_metrics sapphirerapids:6.12 zen4:6.1

run_tests
