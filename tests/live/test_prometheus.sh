#!/bin/bash
# The Prometheus writer, as Prometheus's own programs read it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

export HWTOP_SIM=alderlake HWTOP_SIM_SET=fast

test_promtool_accepts_every_kind_of_row() {
    local kind
    command -v promtool >/dev/null || skip 'promtool is not installed'
    hwtop-sim -n 3 --record before -o /dev/null
    for kind in cpu core l3 node socket pmu process thread cgroup; do
        hwtop-sim -n 2 --by $kind -P overview -e 'odd "label"\=r00c4' --baseline before \
            --format prometheus -o hwtop.prom
        expect_text hwtop.prom "^hwtop_${kind}_events_total"
        promtool check metrics <hwtop.prom
    done
    hwtop -n 1 -I 50 --format prometheus | promtool check metrics
}

test_a_hybrids_top_down_is_summed_by_cycles() {
    hwtop-sim -n 1 --by pmu --record run --format json >out.json
    hwtop --replay run --format prometheus >hwtop.prom
    counter() { sed -n "s/^hwtop_topdown_$1_total{name=\"retiring\"} //p" hwtop.prom; }
    expect_json out.json ".[0].rows | length == 2 and
        (map(.events.cycles) | add | near($(counter base_cycles); 2)) and
        (map(.events.cycles * .metrics.retiring_pct / 100) | add | near($(counter cycles); 1e4))"
}

# The kernel picks the port, and the exporter's log tells it.
start_exporter() {
    local listening='msg="Listening on" address=127.0.0.1:'
    prometheus-node-exporter --web.listen-address=127.0.0.1:0 --collector.disable-defaults \
        --collector.textfile --collector.textfile.directory="$PWD" 2>exporter.log &
    await grep -qs "$listening" exporter.log
    PORT=$(sed -n "s/.*$listening//p" exporter.log)
}

scrape() {
    exec 3<>"/dev/tcp/127.0.0.1/$PORT"
    printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3
    cat <&3 >scraped
    expect_text scraped '^node_textfile_scrape_error 0$'
}

test_node_exporter_serves_the_values_while_they_are_rewritten() {
    local round writer series='^hwtop_cpu_metric\{cpu="4",name="busy_pct"\} '
    command -v prometheus-node-exporter >/dev/null || skip 'node_exporter is not installed'
    start_exporter
    hwtop-sim --format prometheus -o hwtop.prom &
    writer=$!
    await test -s hwtop.prom
    for ((round = 0; round < 20; round++)); do
        scrape
        expect_text scraped '^hwtop_cpu_metric\{cpu="23",name="busy_pct"\}'
    done
    kill $writer
    wait $writer
    hwtop-sim -n 1 --format prometheus -o hwtop.prom
    scrape
    expect_text scraped "${series}[0-9]"
    expect_equal "$(grep -E "$series" scraped)" "$(grep -E "$series" hwtop.prom)"
    expect_equal "$(echo ./*.prom*)" ./hwtop.prom
}

test_a_task_named_other_keeps_a_series_of_its_own() {
    cp "$(command -v job)" other
    hwtop --format prometheus --by process --top 1 -e page-faults -o series -- sh -c './other 3000 20; job 100 0; true'
    expect_text series 'process="other_",event="page-faults"} 3[01][0-9][0-9]$'
    expect_text series 'process="other",event="page-faults"} [0-9]{3}$'
}

run_tests
