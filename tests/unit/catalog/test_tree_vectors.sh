#!/bin/bash
# Every top-down node against the vendors' own results: $REFERENCE_DIR/facts/tree-vectors.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

test_every_node_is_within_a_tenth_of_a_point() {
    [[ ${REFERENCE_DIR:-} ]] || skip "REFERENCE_DIR is not set"
    local folder=$REFERENCE_DIR/facts/tree-vectors file cpu nodes
    # shellcheck disable=SC2016 # awk's and jq's variables
    {
        awk 'NR > 1 { nodes[$1 " " $2] = nodes[$1 " " $2] "tma_" $3 "," }
            END { for (file in nodes) print file, nodes[file] }' "$folder/expected.tsv" |
            while read -r file cpu nodes; do
                echo "[\"$file\","
                hwtop --replay "$folder/$file" --cpu-model "$cpu" -M "$nodes" --format json
                echo ']'
            done | jq -r '.[0] as $file | .[1].total.metrics | to_entries[] |
                "\($file) \(.key) \(.value)"' >actual
        awk 'NR == FNR { actual[$1 " " $2] = $3; next }
            FNR > 1 {
                want = $4 < 0 ? 0 : $4 > 100 ? 100 : $4
                got = actual[$1 " tma_" $3]
                if (got !~ /^[0-9]/ || (got - want) ^ 2 > 0.01) print $1, $3, "is", got, "not", want
                else agreed++
            }
            END { print agreed, "agree" }' actual "$folder/expected.tsv" >report
    }
    expect_equal "$(<report)" "$(($(wc -l <"$folder/expected.tsv") - 1)) agree"
}

run_tests
