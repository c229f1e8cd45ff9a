#!/bin/bash
# What is said, and what is summed, when some CPUs or threads cannot be counted.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

on() { # MACHINE SETTINGS OPTION...
    HWTOP_SIM=$1 HWTOP_SIM_SET="fast $2" hwtop-sim --format json "${@:3}" >out.json
}

test_a_total_is_not_scaled_up_from_idle_cpus() {
    on zen1 rewind_counts@1.5 -n 2 -e instructions -M ipc,busy_pct
    expect_json out.json '.[0].total.metrics.ipc > 0.1 and (.[1].total | .metrics.busy_pct > 30 and
        .missing.ipc == "implausible" and .missing.instructions == "implausible")'
    on zen1 rewind_counts@1.5 -n 2 -e instructions --by socket
    expect_json out.json '.[1] | [.total, .rows[]] | all(.missing.instructions == "implausible")'
}

# CPUs 0 and 1 are busy and do 1000 instructions each, and CPUs 2 and 3 are idle.
replay_without() { # JQ_CONDITION_ON_A_CPU
    HWTOP_SIM=skylake HWTOP_SIM_SET=fast hwtop-sim -n 1 -C 0-3 -e instructions -M busy_pct \
        --record run --force -o /dev/null
    zcat run | jq -cs "(.[0].plan.counters | map(.name)) as \$names | .[0], (.[1] | .interval = 1e9 |
        .rows.cpu[] |= ((.id < \"2\") as \$busy | ($1) as \$lacks |
            .times = (\$names | map(if . == \"instructions\" and \$lacks then [1, 1, 0, 1] else [1, 1] end)) |
            .counts = (\$names | map(if . == \"instructions\" and \$lacks then \"unscheduled\"
                elif \$busy | not then 0 elif . == \"instructions\" then 1000 else 1e9 end))))" |
        hwtop --replay - --format json >out.json
}

test_a_missing_cpu_weighs_as_much_as_it_was_busy() {
    replay_without '.id == "0"'
    expect_json out.json '.[0].total | (.events.instructions | near(2000; 5)) and
        (.coverage.instructions | near(0.5; 0.01))'
    replay_without '.id == "3"'
    expect_json out.json '.[0].total.events.instructions | near(2000; 5)'
    replay_without '.id < "2"'
    expect_json out.json '.[0].total.missing.instructions == "unscheduled"'
}

expect_advice_to_work() { # MACHINE LIMIT OPTION...
    local needed
    on "$1" "descriptors=$2" -n 1 -d 0.05 "${@:3}"
    expect_text out.json "a limit of $2 and about [0-9]+ needed"
    needed=$(grep -Eo 'about [0-9]+ needed' out.json | tr -dc '0-9\n' | sort -n | tail -n 1)
    on "$1" "descriptors=$needed" -n 1 -d 0.05 "${@:3}"
    expect_no_text out.json descriptors
}

test_a_lack_of_descriptors_gives_the_limit_and_one_that_will_do() {
    expect_advice_to_work zen4-epyc 1024 --by socket -P memory
    expect_advice_to_work zen4-epyc 200 -p 4121
    on zen4-epyc descriptors=1024 --doctor
    expect_text out.json 'descriptors is 1024; 12288 would do'
}

run_tests
