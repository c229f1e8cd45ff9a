#!/bin/bash
# The manual pages that describe the catalog.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_the_metrics_page_is_current() {
    generate-metrics >page
    diff "$ROOT/man/hwtop-metrics.7" page >&2 || fail "the catalog has changed; run: make man"
}

run_tests
