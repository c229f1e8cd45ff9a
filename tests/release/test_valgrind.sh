#!/bin/bash
# The program's main uses, with no error and no leak under valgrind.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

VALGRIND=(valgrind -q --error-exitcode=99 --leak-check=full --errors-for-leak-kinds=definite
    --show-leak-kinds=definite)

test_the_real_kernel() {
    start_threads -n 20 -w 3 -c 50 -l 20
    "${VALGRIND[@]}" hwtop -n 3 -I 100 --by process --format json >machine.json
    expect_json machine.json 'length == 3'
    "${VALGRIND[@]}" hwtop -n 3 -I 100 -p "$WORKLOAD" --summary --format json >process.json
    expect_json process.json '.[0].rows | length >= 3'
    "${VALGRIND[@]}" hwtop --doctor >doctor
    expect_text doctor Paranoid
}

test_every_format_and_a_replay() {
    local format
    export HWTOP_SIM=alderlake HWTOP_SIM_SET=fast
    "${VALGRIND[@]}" hwtop-sim -n 2 -I 100 --by thread --record run.gz --format json >live.json
    for format in table csv markdown prometheus json; do
        "${VALGRIND[@]}" hwtop --replay run.gz --by thread --baseline run.gz --format $format >out
        expect_text out 'postgres'
    done
}

test_the_dashboard() {
    terminal() { tmux -S socket -f /dev/null "$@"; }
    shows() { terminal capture-pane -p | grep -q "$1"; }
    at_exit terminal kill-server
    terminal new-session -d -x 120 -y 40 \
        "${VALGRIND[*]} --log-file=log hwtop-sim -I 200; echo \$? >status"
    await shows postgres
    terminal send-keys Tab Tab Tab Tab ']' b T Down Enter p
    await shows multiplexing
    terminal send-keys C-c
    await test -s status
    expect_equal "$(cat log)" ''
    [[ $(<status) != 99 ]]
}

run_tests
