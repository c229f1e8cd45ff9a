#!/bin/bash
# What users stored with hwtop 1.0, and the scripts and programs that they wrote against it.
# That release wrote or accepted every fixture here. Never regenerate one.
# shellcheck source=tests/screen/lib.sh
. "$(dirname "$0")/../../screen/lib.sh"

RELEASE=$ROOT/tests/sim/fixtures/release-1.0

use_stored_config() {
    cp -r "$RELEASE/config" config
}

# Rows go by their id, as their order is no promise.
# shellcheck disable=SC2016 # jq's variables
LOST='
    def by_id: map(.rows |= (map({(.id): .}) | add));
    ($new | by_id) as $now | $old | by_id | paths(type != "object" and type != "array") as $path |
    [getpath($path), ($now | getpath($path))] as [$was, $is] |
    select(if $path[-2] == "estimated" then $now | getpath($path[:-1]) | index($was) | not
           elif ($was | type) == "number" then ($is | type) != "number" or ($was - $is | fabs) > 1e-8 * ($was | fabs)
           else $was != $is end) | "\($path | join(".")): \($was) is now \($is)"'

test_recordings_open_whole() {
    local file kind
    for file in "$RELEASE"/recordings/*.hwtop; do
        kind=${file##*-}
        hwtop --replay "$file" --by "${kind%.*}" --format json >new.json
        zcat "${file%.*}.json.gz" >old.json
        jq -nr --slurpfile old old.json --slurpfile new new.json "$LOST" >lost
        [[ ! -s lost ]] || fail "${file##*/}: $(head lost)"
        hwtop --replay "$file" --baseline "$file" -P overview >/dev/null
    done
}

# The names that a script may look for in a call's output: keys, headings or families.
fields_of() { # FILE CALL
    case $2 in
    *json*)
        # The events that a preset's formulas need are the planner's choice.
        jq -r --arg call "$2" 'paths | map(strings) |
            select(any(. == "missing" or . == "coverage" or . == "estimated") | not) |
            select(($call | test(" -e ")) or (.[:-1] | any(. == "events" or . == "baseline") | not) or
                   any(. == "ipc") or ($call | test("doctor"))) | join(".")' "$1"
        [[ $2 != --list-* ]] || jq -r '.. | .name? // empty' "$1"
        ;;
    *csv*) head -n 1 "$1" | tr , '\n' | grep -E '^[a-z][a-z0-9_]*$' | grep -v '^slots' ;;
    *prometheus*) sed -nE '/^hwtop/{s/="[^"]*"//g; s/ .*//p}' "$1" ;;
    esac | sort -u
}

test_its_flags_work_and_give_its_fields() {
    local call
    use_stored_config
    while read -r call; do
        # shellcheck disable=SC2086 # one word for each argument
        HWTOP_SIM_SET=fast hwtop-sim $call >out 2>said || fail "hwtop $call: $(<said)"
        [[ -s out ]] || fail "hwtop $call printed nothing"
        expect_no_text said '\.ini'
        fields_of out "$call" | sed "s|^|$call\t|"
    done <"$RELEASE/calls.txt" >fields
    zcat "$RELEASE/fields.txt.gz" | grep -vxFf fields >lost || :
    [[ ! -s lost ]] || fail "$(wc -l <lost) are gone: $(head -n 20 lost)"
}

# The vendor's formula for this preset's L2 share spells the event in lower case.
test_an_event_keeps_its_heading() {
    HWTOP_SIM_SET=fast hwtop-sim -n 1 -P memory --format csv >out.csv
    expect_text out.csv ',CYCLE_ACTIVITY\.STALLS_L2_MISS,'
}

test_a_stored_preset_computes_its_metric() {
    use_stored_config
    HWTOP_SIM_SET=fast hwtop-sim -n 1 -P mine --format json >out.json
    # shellcheck disable=SC2016 # jq's variable
    expect_json out.json '.[0].total | (1000 * .events.mispredicted / .events.instructions) as $pki |
        $pki > 1 and (.metrics.wrong_pki | near($pki; 0.05 * $pki))'
}

test_stored_themes_open() {
    local file
    use_stored_config
    for file in config/hwtop/themes/*.ini; do
        launch 120x40 "hwtop-sim --theme $file"
        shows 'Wrong/KI|WRONG/KI'
        expect_no_text screen 'Using the default'
        terminal kill-server
        await test ! -S tmux -o -z "$(terminal list-sessions 2>/dev/null)"
    done
}

test_stored_settings_come_back_whole() {
    use_stored_config
    launch 120x40 hwtop-sim
    shows 'Wrong/KI|WRONG/KI'
    expect_no_text screen 'Using the default'
    rm config/hwtop/settings.ini
    press W
    await test -s config/hwtop/settings.ini
    expect_equal "$(grep '=' "$RELEASE/config/hwtop/settings.ini" | grep -vxFf config/hwtop/settings.ini)" ''
}

# api.txt has what each of that release's headers declared or included, and the headers that it
# included. A program may have included any one header alone.
test_its_headers_still_declare_what_they_did() {
    local header
    for header in $(cut -f 1 "$RELEASE/api.txt" | uniq); do
        {
            echo "#include \"hwtop/$header\""
            echo '#define SAME(a, b) _Static_assert(__builtin_types_compatible_p(__typeof__(a), b), #a)'
            echo '#define MEMBER(record, name, type) SAME(((record *)0)->name, __typeof__(type));'
            echo '#define FUNCTION(name, type) SAME(name, __typeof__(type)); __typeof__(name) *use_##name = name;'
            echo '#define TYPE(name, type) SAME(*(name *)0, __typeof__(type));'
            echo '#define CONSTANT(name) _Static_assert(sizeof(name), #name);'
            awk -F '\t' -v header="$header" '
                $1 == header && $2 ~ /^includes / { for (i = split($2, word, " "); i > 1; i--) wanted[word[i]] }
                { line[NR] = $2; from[NR] = $1 }
                END { for (i = 1; i <= NR; i++) if (from[i] in wanted && line[i] !~ /^includes /)
                          print line[i] ~ /^MACRO / ? "#ifndef " substr(line[i], 7) "\n#error\n#endif" : line[i] }
            ' "$RELEASE/api.txt"
        } >"${header%.h}.c"
    done
    cc -std=gnu11 -D_GNU_SOURCE -Werror -I"$ROOT/include" -c ./*.c "$RELEASE/program.c"
    nm -j --defined-only "$BUILD/libhwtop.a" >defined
    expect_equal "$(nm -ju ./*.o | grep -vxFf defined | grep -E '^[a-z]+_[a-z_]+$')" ''
}

run_tests
