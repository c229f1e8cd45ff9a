# shellcheck shell=bash
# Shared by the tests that replay captures.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# Replays stdin, both as a file and as a stream, into out.json.
replay() { # OPTION...
    cat >capture
    hwtop --replay capture --format json "$@" >out.json
    # shellcheck disable=SC2002 # a pipe cannot be read twice, unlike a file
    cat capture | hwtop --replay - --format json "$@" >stream.json
    cmp out.json stream.json
}

expect_total() { # JQ_FILTER
    expect_json out.json "length == 1 and (.[0].total | $1)"
}
