#!/bin/bash
# The generated layers are what the script makes of the vendors' tables.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

test_the_generated_layers_are_current() {
    "$ROOT/src/tools/vendor_layers.py" fresh
    diff -r fresh "$ROOT/src/catalog/generated" || fail "run src/tools/vendor_layers.py"
}

run_tests
