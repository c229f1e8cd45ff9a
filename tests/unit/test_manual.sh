#!/bin/bash
# The manual and the completions agree with the program.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_the_metrics_page_is_current() {
    generate-metrics >page
    diff "$ROOT/man/hwtop-metrics.7" page >&2 || fail "the catalog has changed; run: make man"
}

test_every_option_is_described_and_completed() {
    local option
    hwtop --help | sed -nE 's/^ {2,6}(-[[:alpha:]],? )?(--[a-z-]+)?.*/\1 \2/p' | tr -d , >options
    (($(wc -w <options) > 30))
    for option in $(<options); do
        expect_text "$ROOT/man/hwtop.1" "^\.It Fl (. , )?${option#-}( |\$)"
        expect_text "$ROOT/ui/completions/_hwtop" "[ {,')*]$option\b"
    done
}

run_tests
