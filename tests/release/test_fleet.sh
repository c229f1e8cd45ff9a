#!/bin/bash
# The service, the recording rules and the dashboard, with Prometheus's own programs on loopback.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

FLEET=$ROOT/src/tools/fleet
MACHINES=(skylake zen4-epyc neoverse-n2)
EXPORTERS=()

need() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

test_systemd_accepts_the_unit() {
    need systemd-analyze
    sed "s|/usr/bin/hwtop|$BUILD/hwtop|" "$FLEET/hwtop.service" >hwtop.service
    systemd-analyze verify --man=no "$PWD/hwtop.service" &>said
    expect_no_text said hwtop
    systemd-analyze security --offline=true --threshold=20 "$PWD/hwtop.service" >/dev/null
}

setting() { # KEY
    sed -n "s/^$1=//p" "$FLEET/hwtop.service"
}

system_calls() { # NAME_OR_SET...
    local name members
    for name; do
        [[ $name == @* ]] || { echo "$name" && continue; }
        mapfile -t members < <(systemd-analyze syscall-filter "$name" | sed -n 's/^ \+\([@a-z_]\)/\1/p')
        system_calls "${members[@]}"
    done
}

# Each line of the filter adds to the list or, after a ~, takes from it.
allowed_calls() {
    local -a names
    : >allowed
    while read -ra names; do
        system_calls "${names[@]#\~}" >listed
        if [[ ${names[0]} == '~'* ]]; then grep -vxFf listed allowed; else cat allowed listed; fi >next
        mv next allowed
    done < <(setting SystemCallFilter)
}

# No systemd runs here, so setpriv gives the unit's command the unit's user and capability.
test_the_units_command_needs_only_its_capability_and_system_calls() {
    ((EUID == 0)) || skip 'only root can give the capability'
    need systemd-analyze && need strace
    local capability command
    capability=$(setting AmbientCapabilities | sed 's/CAP_//; s/.*/\L&/')
    setpriv --ambient-caps "+$capability" --inh-caps "+$capability" true || skip "no $capability here"
    cp "$BUILD/hwtop" .
    command=$(setting ExecStart | sed 's|^/usr/bin|.|')
    OPTIONS="$(setting Environment | sed -n 's/"OPTIONS=\(.*\)"/\1/p') -d 0.2 -n 2" \
        RUNTIME_DIRECTORY=$PWD setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs \
        --bounding-set "-all,+$capability" --inh-caps "+$capability" --ambient-caps "+$capability" \
        strace -f -o trace sh -c "exec $command"
    expect_text hwtop.prom '^hwtop_info\{.*scope="all"'
    expect_text hwtop.prom '^hwtop_cgroup_events_total\{.*event="page-faults"'
    expect_no_text hwtop.prom forbidden
    expect_equal "$(stat -c %a hwtop.prom)" 644
    allowed_calls
    sed -nE 's/^[0-9]+ +([a-z0-9_]+)\(.*/\1/p' trace | sort -u >used
    expect_text used '^perf_event_open$'
    expect_equal "$(grep -vxFf allowed used)" ''
}

# The kernel picks the port, and the server's log tells it.
port_in() { # LOG
    local listening='msg="Listening on" address=127.0.0.1:'
    await grep -qs "$listening" "$1"
    sed -n "s/.*$listening//p" "$1"
}

# Asks as of the time AT, once that is set.
query() { # PROMQL
    curl -sSf --noproxy '*' --data-urlencode "query=$1" --data "time=${AT:-}" \
        "http://127.0.0.1:$PORT/api/v1/query" |
        jq -c '.data.result[] | {labels: (.metric | del(.job)), value: (.value[1] | tonumber)}'
}

all_machines() { # PROMQL
    [[ $(query "$1" 2>/dev/null | wc -l) = "${#MACHINES[@]}" ]]
}

# The rules of a group run in order and share one time, so the last rule's sample tells it.
rules_ran_after() { # TIME
    query "timestamp(fleet:hwtop_topdown:ratio_rate5m) > $1" | jq -es '.[0].value' >rules-time
}

# Leaves the exports after 4 and after 6 frames, and a summary of the last two frames' counts.
simulate() { # MACHINE
    export HWTOP_SIM=$1 HWTOP_SIM_SET='fast vary'
    mkdir "$1"
    hwtop-sim -n 6 -d 0.25 --by cgroup --record "$1.hwtop" -o /dev/null
    hwtop --replay "$1.hwtop" -n 4 --by cgroup --format prometheus -o "$1/hwtop.prom"
    hwtop --replay "$1.hwtop" --by cgroup --format prometheus -o "$1.later"
    zcat "$1.hwtop" | jq -c 'select(.type != "frame" or .time > 1.1e9)' |
        hwtop --replay - --summary --by cgroup --format json | jq -c ".host = \"$1\"" >>sums.json
}

start_prometheus() {
    local machine
    printf '%s\n' 'global: {scrape_interval: 1s, scrape_timeout: 1s, evaluation_interval: 1s}' \
        "rule_files: [$FLEET/hwtop.rules.yml]" 'scrape_configs:' '- job_name: node' \
        '  static_configs:' >prometheus.yml
    for machine in "${MACHINES[@]}"; do
        prometheus-node-exporter --web.listen-address=127.0.0.1:0 --collector.disable-defaults \
            --collector.textfile --collector.textfile.directory="$machine" 2>"$machine.log" &
        EXPORTERS+=($!)
        echo "  - {targets: ['127.0.0.1:$(port_in "$machine.log")'], labels: {instance: $machine}}"
    done >>prometheus.yml
    prometheus --config.file=prometheus.yml --storage.tsdb.path=tsdb \
        --web.listen-address=127.0.0.1:0 2>prometheus.log &
    PORT=$(port_in prometheus.log)
}

# Every series that the rules should make, from the summaries. rate() stretches a host's counts by
# how its scrapes fell, and $scale, from the rate of the time counted, undoes that.
# shellcheck disable=SC2016 # jq's variables
EXPECTED='
    def series($name; $labels): {labels: ($labels + {__name__: $name}), value: .};
    def shares: "retiring", "bad_spec", "frontend", "backend", "smt";
    def ratios: ["ipc", "instructions", "cycles"], ["branch_miss", "branch-misses", "branches"],
        ["cache_miss", "cache-misses", "cache-references"];
    def of_rows($level; $labels):
        (map(.events |= {branches: .BR_RETIRED, "branch-misses": .BR_MIS_PRED_RETIRED} + .) |
            ratios as [$name, $part, $whole] | select(map(.events[$whole]) | add > 0) |
            (map(.events[$part]) | add) / (map(.events[$whole]) | add) |
            series("\($level):hwtop_\($name):ratio_rate5m"; $labels)),
        (shares as $name | select(any(.metrics["\($name)_pct"])) |
            (map((.metrics["\($name)_pct"] // 0) / 100 * .events.cycles) | add) / (map(.events.cycles) | add) |
            series("\($level):hwtop_topdown:ratio_rate5m"; $labels + {$name})),
        (select($level != "fleet") | .[0].events | to_entries[] | select(.value) | .key as $event |
            .value | series("\($level):hwtop_events:rate5m"; $labels + {$event}));
    map(($scale[.host] / .interval) as $by | (.total, .rows[]).events[] |= (if . then . * $by else . end)) |
    (map(.total) | of_rows("fleet"; {})),
    (.[] | .host as $instance | ([.total] | of_rows("instance"; {$instance})),
        (.rows[] | .id as $cgroup | [.] | of_rows("instance_cgroup"; {$instance, $cgroup})))'

# rate() treats a count that starts near 0 differently, so the rare events need only be there.
# A top-down share is each frame's, weighted by its cycles, which multiplexing sets a little apart.
expect_figures() { # PROMQL
    query "$1" >got.json
    [[ -s got.json ]] || fail "no answer to $1"
    jq -c --slurpfile expected expected.json '.labels as $labels |
        ($expected | map(select(.labels == $labels))[0].value) as $want |
        ($labels.event // "" | test("fault|migration|switch|time")) as $rare |
        (if $labels.__name__ // "" | test("topdown") then 0.002 else 0.002 * ($want // 0) + 1e-9 end) as $by |
        select($want == null or ((.value - $want | fabs) > $by and ($rare | not))) |
        .want = $want' got.json >wrong
    [[ ! -s wrong ]] || fail "$1 is wrong: $(head -n 10 wrong)"
}

test_each_rule_and_panel_gives_the_figure_of_the_summed_counts() {
    need prometheus && need prometheus-node-exporter && need curl
    local machine rule expr scale
    promtool check rules "$FLEET/hwtop.rules.yml" >/dev/null
    for machine in "${MACHINES[@]}"; do simulate "$machine"; done
    start_prometheus
    await all_machines 'count_over_time(hwtop_info[5m]) > 1'
    for machine in "${MACHINES[@]}"; do mv "$machine.later" "$machine/hwtop.prom"; done
    await all_machines 'hwtop_counted_seconds_total > 1.2'
    # With no scrape under way, queries at the time of one run of the rules see what that run saw.
    kill "${EXPORTERS[@]}"
    await all_machines "up == 0 and timestamp(up) > $(date +%s.%N)"
    await rules_ran_after "$(date +%s.%N)"
    AT=$(<rules-time)
    scale=$(query 'rate(hwtop_counted_seconds_total[5m])' | jq -cs 'map({(.labels.instance): .value}) | add')
    jq -cs --argjson scale "$scale" "$EXPECTED" sums.json >expected.json

    sed -n 's/.*- record: //p' "$FLEET/hwtop.rules.yml" >rules
    while read -r rule; do
        expect_figures "$rule"
        cat got.json >>all.json
    done <rules
    expect_equal "$(wc -l <all.json)" "$(wc -l <expected.json)"
    query 'sum(fleet:hwtop_topdown:ratio_rate5m)' >stack.json
    expect_json stack.json '.[0].value | near(1; 0.01)'
    # shellcheck disable=SC2016 # Grafana's variable
    jq -r '.panels[].targets[].expr' "$FLEET/grafana-dashboard.json" | sed 's/$instance/.*/g' >panels
    while read -r expr; do expect_figures "$expr"; done <panels
}

run_tests
