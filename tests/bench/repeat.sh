# shellcheck shell=bash
# Repeated runs: their cost beside perf stat, their time beside hyperfine, and how often the words
# of a comparison are right.

bench_repeat_cost() {
    local round ours=() theirs=() our_walls=() their_walls=()
    for ((round = 0; round < 3 * ROUNDS; round++)); do
        hyperfine -N -r 1 --export-json cost --style none \
            "hwtop -r 200 -e $EVENTS -o out -- true" "perf stat -r 200 -e $EVENTS -o out -- true"
        ours+=("$(jq '.results[0] | 5 * (.user + .system)' cost)") our_walls+=("$(jq '5 * .results[0].mean' cost)")
        theirs+=("$(jq '.results[1] | 5 * (.user + .system)' cost)") their_walls+=("$(jq '5 * .results[1].mean' cost)")
    done
    report 'ms of CPU for a run of true under -r 200' "$(calculate "$(median "${ours[@]}")")" \
        "$(calculate "$(median "${theirs[@]}")")" 'perf stat' at-most 1
    report 'ms on the clock for the same' "$(calculate "$(median "${our_walls[@]}")")" \
        "$(calculate "$(median "${their_walls[@]}")")" 'perf stat' at-most 1
}

# The machine's speed drifts, so the two take turns.
bench_repeat_elapsed() {
    local command round our_means their_means ours theirs
    for command in 'sleep 0.1' 'job 1000 50'; do
        our_means=() their_means=()
        for ((round = 0; round < 3 * ROUNDS; round++)); do
            # shellcheck disable=SC2086 # words
            hwtop -r 5 --warmup 1 --format json -o out -- $command
            hyperfine -N -r 5 -w 1 --export-json times --style none "$command" 2>/dev/null
            our_means+=("$(jq .total.metrics.elapsed_seconds out)")
            their_means+=("$(jq '.results[0].mean' times)")
        done
        ours=$(calculate "1000 * $(median "${our_means[@]}")")
        theirs=$(calculate "1000 * $(median "${their_means[@]}")")
        report "% between $ours and hyperfine's $theirs ms, $command" \
            "$(calculate "100 * sqrt(($ours / $theirs - 1) ^ 2)")" 3 limit at-most 1
    done
}

# Prints how many of 20 comparisons with "job 2000 10" the filter is true of.
trials() { # --against|--baseline NEW JQ_FILTER
    local trial old='job 2000 10' reference
    for ((trial = 0; trial < 20; trial++)); do
        reference=$old
        # shellcheck disable=SC2086 # words
        [[ $1 = --against ]] || { reference=old.hwtop && hwtop -r 10 --record $reference --force -o out -- $old; }
        # shellcheck disable=SC2086
        hwtop -r 10 --format json -o - "$1" "$reference" -- $2
    done | jq -s "map(select(.total.baseline | $3)) | length"
}

bench_repeat_verdicts() {
    local how
    for how in --against --baseline; do
        report "$how: of 20 unchanged, called better or worse" \
            "$(trials $how 'job 2000 10' 'any(.trend == "better" or .trend == "worse")')" 20 trials at-most 0.1
        report "$how: of 20 with 5% more faults, not called worse" \
            "$(trials $how 'job 2103 10' '.["page-faults"].trend != "worse"')" 20 trials at-most 0
        report "$how: of 20 twice as fast, not called better" \
            "$(trials $how 'job 1000 5' '.elapsed_seconds.trend != "better"')" 20 trials at-most 0
    done
}
