# shellcheck shell=bash
# The rows of bench.sh for functions. hwtop samples a lone clock at a fixed rate, so perf gets that.
# shellcheck disable=SC2154 # measure sets its results

RATE=2000
NODE_WORK='for (;;) JSON.parse(JSON.stringify(Array.from({length: 20000}, (_, i) => ({i, s: "x" + i}))))'
PYTHON_WORK='import json
while True: json.loads(json.dumps([{"i": i, "s": "x%d" % i} for i in range(20000)]))'

start_busy() { # COMMAND...
    "$@" &
    WORKLOAD=$!
    sleep 1
}

write_large_source() {
    printf '#include <%s>\n' regex map random >large.cc
    echo 'bool f(std::string s) { return std::regex_match(s, std::regex(s)); }
          bool g(std::wstring s) { return std::regex_search(s, std::wregex(s)); }' >>large.cc
}

# Prints the medians of all CPU time, children's too, of the peak size, and of the time to a text.
view_cost() { # TEXT COMMAND...
    local round times=() sizes=() firsts=()
    for ((round = 0; round < ROUNDS; round++)); do
        measure -u "$1" -t 5000 -- "${@:2}"
        times+=("$total") sizes+=("$peak") firsts+=("$first")
    done
    echo "$(median "${times[@]}") $(median "${sizes[@]}") $(median "${firsts[@]}")"
}

bench_functions_view() {
    local event ours peer
    start_busy node -e "$NODE_WORK"
    for event in cpu-clock:u cpu-clock; do
        read -ra ours < <(view_cost v8:: hwtop --by function -e "$event" -p "$WORKLOAD")
        read -ra peer < <(view_cost v8:: perf top -d 1 -e "$event" -F "$RATE" -p "$WORKLOAD")
        report "ms of CPU, 5 s of node's functions, $event" "${ours[0]}" "${peer[0]}" 'perf top' at-least 10
        report 'KiB at the peak, the same' "${ours[1]}" "${peer[1]}" 'perf top' at-least 4
        report 'ms to the first name, the same' "${ours[2]}" "${peer[2]}" 'perf top' at-least 6
    done
}

# Debian's programs have no lines, so this profiles hwtop itself, on a large simulated machine.
# Ours is all the CPU time of sampling and reporting; perf's is that of the report alone.
bench_functions_lines() {
    local ours
    HWTOP_SIM=zen4-epyc HWTOP_SIM_SET=fast start_busy hwtop-sim -b -o /dev/null
    measure -x -- hwtop --by line -e cpu-clock:u -p "$WORKLOAD" -n 3 --summary -o lines
    ours=$total
    expect_text lines '\.c:[0-9]+'
    perf record -o perf.data -q -N -e cpu-clock:u -F "$RATE" -p "$WORKLOAD" -- sleep 3
    kill "$WORKLOAD"
    DEBUGINFOD_URLS='' measure -x -- perf --no-pager report -i perf.data --stdio --sort sym,srcline
    report 'ms of CPU for the source lines of a 3 s profile' "$ours" "$total" 'perf report' at-least 30
}

# Both sample the same run. perf has no names for stripped or compiled code, so those are left out.
# It also drops the suffix of a compiler's clone, such as .isra.0, from C++ names.
report_agreement() { # WHAT COMMAND...
    local worst
    perf record -o perf.data -q -N -e cpu-clock:u -F "$RATE" -- \
        hwtop --by function -e cpu-clock:u --format json -o ours -- "${@:2}" || :
    perf report -i perf.data --stdio -q -n --sort comm,sym -t $'\t' 2>/dev/null >theirs
    worst=$(jq -Rrn --slurpfile ours ours '
        def by_name: map(.[0] |= sub("([.](isra|part|constprop|cold)([.][0-9]+)?)+$"; "")) |
            group_by(.[0]) | map({key: .[0][0], value: (map(.[1]) | add)}) | from_entries;
        def named: with_entries(select(.key | test("0x[0-9a-f]+|^\\[") | not));
        def top_ten: to_entries | sort_by(-.value) | .[0:10][].key;
        [inputs | split("\t") | map(gsub("^ +| +$"; "")) | select(length == 4 and .[2] != "hwtop") |
            [.[3][4:], (.[1] | tonumber)]] as $samples | ([$samples[][1]] | add) as $all |
        ($samples | by_name | named | map_values(100 * . / $all)) as $perf |
        ([$ours[0].rows[] | [.name, .share[]]] | by_name | named) as $hwtop |
        [($perf, $hwtop) | top_ten | ($perf[.] // 0) - ($hwtop[.] // 0) | fabs] | max' theirs)
    report "points from perf, top ten functions of $1" "$(calculate "$worst")" 1.5 limit at-most 1
}

bench_functions_agreement() {
    write_large_source
    report_agreement Python timeout 5 python3 -c "$PYTHON_WORK"
    report_agreement node timeout 5 node -e "$NODE_WORK"
    report_agreement cc1plus g++ -O2 -S large.cc -o /dev/null
}
