#!/usr/bin/env bash
# The same counts under each combination of perf stat's options. None may be lost or misread.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# The count, unit, event, share of the time and perf's comment, which often ends in an event's name.
COUNTS='1234.50|msec|task-clock|100|0.998|CPUs utilized
4321||page-faults|100|3.500|K/sec
4000000||cycles|62.5|3.240|GHz
600000||stalled-cycles-frontend|62.5|15.00|frontend cycles idle
5000000||instructions|62.5|1.25|insn per cycle
1000000||branches|50|810.045|M/sec
25000||branch-misses|50|2.50|of all branches
7||cpu/event=0xc2,umask=0x1/|100||
12||r01c2|100||
345||uops_issued.any|100|21.0|%  tma_retiring
678||sched:sched_switch|100|5.000|/sec
9.25|Joules|power/energy-pkg/|100||
<not counted>||L1-dcache-loads|0||
<not supported>||LLC-loads|100||'

EVENTS='{"task-clock": 1234500000, "page-faults": 4321, "cycles": 4000000, "instructions": 5000000,
    "stalled-cycles-frontend": 600000, "branches": 1000000, "branch-misses": 25000,
    "cpu/event=0xc2,umask=0x1/": 7, "r01c2": 12, "uops_issued.any": 345, "sched:sched_switch": 678,
    "power/energy-pkg/": 9.25, "L1-dcache-loads": null, "LLC-loads": null}'

# Prints them as perf would. A label is JSON_KEY=TEXT[=CPUS].
perf_stat() { # text|json|SEPARATOR LABEL once|repeat|interval DECIMAL_MARK
    awk -F '|' -v layout="$1" -v labelled="$2" -v mode="$3" -v mark="$4" '
        function local(number) { sub(/\./, mark, number); return number }
        function grouped(number,    at) {
            for (at = index(number ".", ".") - 4; at > 0 && number !~ /^</; at -= 3)
                number = substr(number, 1, at) "_" substr(number, at + 1)
            number = local(number)
            gsub(/_/, mark == "." ? "," : ".", number)
            return number
        }
        function text() {
            printf "%s%s%s%18s %-4s %-32s", time ? time " " : "", label[2] ? label[2] "   " : "",
                label[3] ? label[3] " " : "", grouped($1), $2, $3
            printf "%-40s%s%s\n", $5 ? " # " local($5) " " $6 : "",
                variance ? "  ( +-  " variance "% )" : "", $4 < 100 ? "  (" share "%)" : ""
        }
        function json() {
            printf "{%s", time ? "\"interval\" : " time ", " : ""
            if (label[1])
                printf "\"%s\" : \"%s\", ", label[1], label[1] == "cpu" ? substr(label[2], 4) : label[2]
            printf "%s\"counter-value\" : \"%s\", \"unit\" : \"%s\", \"event\" : \"%s\", ",
                label[3] ? "\"aggregate-number\" : " label[3] ", " : "",
                $1 ~ /^</ ? $1 : local(sprintf("%f", $1)), $2, $3
            printf "%s\"event-runtime\" : 987654, \"pcnt-running\" : %s, ",
                variance ? "\"variance\" : " variance ", " : "", share
            printf "\"metric-value\" : %s, \"metric-unit\" : \"%s\"}\n", local(sprintf("%f", $5)), $6
        }
        function fields(s) {
            print (time ? time s : "") (label[2] ? label[2] s : "") (label[3] ? label[3] s : "") \
                local($1) s $2 s $3 s (variance ? variance "%" s : "") 987654 s share s local($5) s $6
        }
        BEGIN {
            split(labelled, label, "=")
            time = mode == "interval" ? "     1.000500000" : ""
            variance = mode == "repeat" ? local("1.27") : ""
            print "# started on Mon Jan  5 10:00:00 2026\n"
            if (layout == "text")
                print time ? "#           time             counts unit events" : \
                    " Performance counter stats for \047./app\047:\n"
        }
        {
            share = local(sprintf("%.2f", $4))
            if (layout == "text") text(); else if (layout == "json") json(); else fields(layout)
        }
        END {
            if (layout == "text" && !time)
                print "\n       " local("1.000500000") " seconds time elapsed"
        }' <<<"$COUNTS"
}

expect_all_read() { # LAYOUT...
    local layout label mode mark
    for layout; do
        for label in '' cpu=CPU3 core=S0-D0-C3=2 socket=S3=16 'thread=Web Content-3'; do
            for mode in once repeat interval; do
                for mark in . ','; do
                    perf_stat "$layout" "$label" "$mode" "$mark" >capture
                    printf '{"case": "%q", "frames": [' "$layout $label $mode $mark" | tr -d "\\\\"
                    hwtop --replay capture --cpu-model skl --format json | paste -sd , || :
                    echo ']}'
                done
            done
        done
    done >all.json
    jq -r --argjson events "$EVENTS" '(.frames[0].total.events // {}) as $read |
        select(.frames | length == 1 and (.[0] |
        (.rows[0] // .total | .events == $events and .metrics.branch_miss_pct == 2.5 and
            .metrics.ipc == 1.25 and .coverage.cycles == 0.625 and (.id | test("3$|total")))) | not) |
        "\(.case): \($events | to_entries - ($read | to_entries) | map(.key))"' all.json >wrong
    [[ ! -s wrong ]] || fail "$(wc -l <wrong) misread: $(head -n 40 wrong)"
}

test_text() { expect_all_read text; }
test_json() { expect_all_read json; }
test_usual_separators() { expect_all_read , ';' '\t' '|'; }
test_separators_that_fields_hold_too() { expect_all_read ' ' : - /; }
test_odd_separators() { expect_all_read '#' ', ' ' <=> ' '§' SEP; }

run_tests
