#!/bin/bash
# The dashboard on this machine's kernel, with or without a PMU.
# shellcheck source=tests/screen/lib.sh
. "$(dirname "$0")/lib.sh"

# A copy that any user can run, and a busy task of theirs to find.
launch_with_load() { # COMMAND_PREFIX
    cp "$BUILD/hwtop" hwtop
    cp "$(command -v yes)" busy-task
    # shellcheck disable=SC2086 # words
    $1 ./busy-task >/dev/null &
    BUSY=$!
    launch 120x40 "$1 ./hwtop -d 0.2"
}

expect_useful_dashboard() {
    shows ' all +[0-9]+% '
    shows " $BUSY +[a-z0-9]+ +[1-9][0-9]*% .* busy-task"
    shows 'self [0-9.]+%'
    if hwtop -n 1 -d 0.1 --format json | jq -e '.preset == "software"' >/dev/null; then
        shows '! .*[Hh]ardware counters.*: .+; '
        expect_no_text screen ' (CPU|PID) .* IPC '
        press ']' # to overview, which has an IPC
        shows ' PID .* IPC '
        shows " $BUSY .* n/a .* busy-task"
        expect_no_text screen ' all .* 0\.00 '
    fi
    press q
    expect_shell_back 0
}

test_root_gets_a_useful_dashboard() {
    ((EUID == 0)) || skip "not root"
    launch_with_load ''
    expect_useful_dashboard
}

test_an_ordinary_user_gets_a_useful_dashboard() {
    launch_with_load "$( ((EUID)) || echo setpriv --reuid=65534 --regid=65534 --clear-groups)"
    expect_useful_dashboard
}

test_a_process_shows_with_its_threads_and_stays_after_its_exit() {
    start_threads -n 3 -w 3
    launch 120x40 "hwtop -d 0.2 -p $WORKLOAD"
    shows "PID $WORKLOAD \\(threads\\)"
    shows 'Threads ─ [3-9] active'
    kill "$WORKLOAD"
    shows 'EXITED'
    shows ' all +[0-9]+% '
    press q
    expect_shell_back 0
}

test_n_counts_whole_intervals() {
    launch 120x40 'hwtop -d 0.5 -n 1 --record run; echo "over $?"'
    shows 'over 0'
    hwtop --replay run --format json >out.json
    expect_json out.json 'length == 1 and .[0].interval >= 0.5'
}

test_a_commands_output_is_neither_lost_nor_drawn_over_the_screen() {
    cat >speak <<'END'
#!/bin/sh
echo "said early"
echo "complained" >&2
ls /proc/self/fd >descriptors
touch spoke
until [ -e finish ]; do sleep 0.05; done
echo "said late"
exit 3
END
    chmod +x speak
    launch 120x40 'ls /proc/self/fd >shells; hwtop -d 0.2 -- ./speak'
    await test -e spoke
    diff shells descriptors
    shows 'Processes'
    press Z
    shows 'PAUSED'
    expect_no_text screen 'said|complained'
    press Z
    touch finish
    shows 'EXITED'
    expect_no_text screen 'said|complained'
    press q
    expect_shell_back 3
    terminal capture-pane -pJ -S - | tr '\n' '|' >all
    expect_text all 'said early\|complained\|said late\|.*total '
}

test_q_leaves_a_command_running_until_it_is_done() {
    launch 120x40 "hwtop -- sh -c 'until [ -e finish ]; do sleep 0.05; done; echo \$((40 + 3))'"
    shows 'Processes'
    press q
    shows 'waiting for the command'
    touch finish
    shows '^43$'
    expect_shell_back 0
}

run_tests
