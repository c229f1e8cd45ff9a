#!/usr/bin/env bash
# Captures from real CPUs, against the figures that perf printed in them.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

CAPTURES=${REFERENCE_DIR:-}/captures

replay() { # FILE OPTION...
    [[ -n ${REFERENCE_DIR:-} ]] || skip "REFERENCE_DIR is not set"
    hwtop --replay "$CAPTURES/$1" --format json "${@:2}"
}

# Prints "ROW<tab>METRIC<tab>VALUE", with each row under every name that expected.tsv may use.
figures() { # FILE
    { replay "$1" && replay "$1" --by pmu; } | jq -r '
        (.time * 1e9 | round) as $time | (.total, .rows[]) |
        (if .kind == "cpu" then "CPU\(.id)" elif .kind == "thread" then "\(.name)-\(.id)"
         else .id end) as $row |
        .metrics | to_entries[] | select(.value) |
        ($row, "\($time)/\($row)") as $name | [$name, .key, .value] | @tsv'
}

# Prints the expected rows of one file that are not reproduced to their last digit.
mismatches() { # FILE
    figures "$1" >figures.tsv
    awk -F '\t' -v file="$1" '
        FILENAME == "figures.tsv" { got[$1, $2] = $3; next }
        $1 == file {
            row = $2
            if (split(row, part, "/") && part[1] ~ /^[0-9]+\.[0-9]+$/)
                row = sprintf("%.0f/%s", part[1] * 1e9, 2 in part ? part[2] : "total")
            sub(",", ".", $4)
            half = 0.5 / 10 ^ (length($4) - index($4, ".")) + 1e-9
            if (!((row, $3) in got) || got[row, $3] - $4 > half || $4 - got[row, $3] > half)
                print $1, $2, $3, "is", (row, $3) in got ? got[row, $3] : "missing", "not", $4
        }' figures.tsv "$CAPTURES/expected.tsv"
}

test_every_expected_figure() {
    [[ -n ${REFERENCE_DIR:-} ]] || skip "REFERENCE_DIR is not set"
    local file
    for file in $(tail -n +2 "$CAPTURES/expected.tsv" | cut -f 1 | uniq); do
        mismatches "$file"
    done >wrong
    [[ ! -s wrong ]] || fail "$(wc -l <wrong) wrong: $(head -n 40 wrong)"
}

test_zero_and_unsupported_counts_give_no_number() {
    replay vmware-all-zero.txt >zero.json
    expect_json zero.json '.[0].total | .metrics.ipc == null and .events.cycles == null and
        .missing.ipc == "implausible" and .events["page-faults"] == 97'
    replay wsl2-not-supported.txt >unsupported.json
    expect_json unsupported.json '.[0].total | .metrics.ipc == null and
        .metrics.branch_miss_pct == null and .missing.cycles == "unsupported"'
    replay neoverse-v2-no-branches.txt >partial.json
    expect_json partial.json '.[0].total.metrics.branch_miss_pct == null'
}

test_an_impossible_breakdown_gives_no_number() {
    replay skylake-topdown-slots-implausible.txt >out.json
    expect_json out.json '.[0].total.missing |
        [.retiring_pct, .bad_spec_pct, .frontend_pct, .backend_pct] | all(. == "implausible")'
}

run_tests
