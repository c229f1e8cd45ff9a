#!/bin/bash
# Each function's own metrics, from samples that the kernel's x86 drivers take.
# shellcheck source=tests/guest-x86/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2016 # jq's variables
IPCS_ARE_TRUE='.[0] | . as $frame | all("chase_pointers", "guess_branches", "crunch"; . as $name |
    $frame.rows[] | select(.name == $name) | .metrics.ipc | within(truth($name).ipc; 0.15)) and
    ([.rows[].name] | contains(["chase_pointers", "guess_branches", "crunch"]))'

functions_have_their_own_metrics() {
    in_guest --smp 1 --slow 4 <<'END'
hwtop --by function --format json -o command.json -- mix -s 3 chase_pointers guess_branches crunch
start_mix chase_pointers guess_branches crunch
hwtop --by function --format json -o branch.json --summary -n 1 -P branch -p $MIX
hwtop --by function --format json -o machine.json --summary -n 2 -M ipc
END
    expect_truth command.json "$IPCS_ARE_TRUE"
    expect_truth command.json '.[0].rows[] | select(.name == "chase_pointers") |
        level_1_is(truth("chase_pointers"); 10)'
    expect_truth branch.json '.[0].rows[0].name == "guess_branches"'
    expect_truth machine.json "$IPCS_ARE_TRUE"
}
on_guests functions_have_their_own_metrics sapphirerapids:6.12 zen4:6.1

run_tests
