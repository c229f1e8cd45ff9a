# shellcheck shell=bash
# Shared by the tests that boot the x86 guest. See README.md beside this file.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

GUEST=$ROOT/tests/guest-x86
EVERY_GUEST=$(awk 'NR > 1 { print $1 ":6.1", $1 ":6.12" }' "$GUEST/machines.tsv")

# Makes a test of a function for each guest, which finds its own in MACHINE and KERNEL. The guests
# given are a covering subset. GUESTS names others; "all" is every one that SUITS matches.
on_guests() { # FUNCTION MACHINE:KERNEL...
    local guest guests=${GUESTS:-${*:2}}
    [[ $guests != all ]] || guests=$EVERY_GUEST
    for guest in $guests; do
        [[ $guest =~ ${SUITS:-.} ]] || continue
        eval "test_$1_on_${guest/:/_}() { MACHINE=${guest%:*} KERNEL=${guest#*:}; $1; }"
    done
}

# Boots once and runs a script, which has hwtop, mix, perf, tmux and the functions of guest.sh.
# The files that it leaves in its working folder come back to ours, and are copied to KEEP if set.
in_guest() { # X86_GUEST_OPTION... <SCRIPT
    cat "$GUEST/guest.sh" - >script
    [[ -z ${KEEP:-} ]] || at_exit cp -r . "$KEEP/${FUNCNAME[1]}-$MACHINE-$KERNEL"
    "$GUEST/x86-guest" run --machine "$MACHINE" --kernel "$KERNEL" --timeout 600 --out . \
        --with "$BUILD/hwtop" --with script "$@" -- sh -e /host/script
}

# As expect_json, with more for the filter:
#   truth(FUNCTION), truth(FUNCTION; TYPE)  its row of truth.tsv, on the first core type or that one
#   within(EXPECTED; SHARE)                 a number is that close, relatively
#   level_1_is(TRUTH; POINTS)               a row's top-down shares are that close to the truth's
expect_truth() { # FILE JQ_FILTER
    local table
    # shellcheck disable=SC2016 # jq's variables
    table=$(jq -Rcn --arg machine "$MACHINE" '[inputs | split("\t")] | .[0] as $keys |
        [.[1:][] | select(.[0] == $machine) | [$keys, .] | transpose |
         map({(.[0]): (.[1] | tonumber? // .)}) | add]' "$GUEST/truth.tsv")
    # shellcheck disable=SC2016
    JQ_PRELUDE="def truths: $table;"'
        def truth($name; $type): [truths[] | select(.function == $name)][$type];
        def truth($name): truth($name; 0);
        def within($x; $share): near($x; $x * $share);
        def level_1_is($truth; $by): .metrics |
            (.retiring_pct | near($truth.retiring; $by)) and
            (.bad_spec_pct | near($truth.bad_speculation; $by)) and
            (.frontend_pct | near($truth.frontend; $by)) and
            (.backend_pct | near($truth.backend; $by));' expect_json "$@"
}
