#!/bin/bash
# --against and -r on hardware events.
# shellcheck source=tests/guest-x86/lib.sh
. "$(dirname "$0")/lib.sh"

# mix runs for a set time, so the function that wastes less does more instructions in it.
against_names_the_cause() {
    in_guest --smp 1 <<'END'
compare() { hwtop --format json -o $1 --against "mix -s 0.1 $1" -- mix -s 0.1 crunch; }
compare guess_branches
compare chase_pointers
hwtop --format json -o turns -r 8 -e cycles:u,instructions:u,branches:u,branch-misses:u \
    -e cache-references:u,cache-misses:u,cycles:k,instructions:k,branches:k,branch-misses:k,cache-misses:k,cache-references:k \
    -- mix -s 0.2 guess_branches
END
    expect_json guess_branches '.[0].conclusion | test("instructions, [0-9.]+% fewer branch misses.*Bad spec")'
    expect_json chase_pointers '.[0].conclusion | test("instructions, [0-9.]+% fewer cache misses.*Backend")'
    expect_truth turns '.[0] | (.notes | any(test("took turns"))) and (.total |
        .coverage == null and .estimated == null and (.spread | has("cycles:u") and has("cache-misses:k")) and
        (.events | 100 * .["branch-misses:u"] / .["branches:u"] | within(truth("guess_branches").branch_miss_percent; 0.15)) and
        (.events["cycles:u"] | within(0.2 * 3e9; 0.25)))'
}
on_guests against_names_the_cause zen4:6.1

run_tests
