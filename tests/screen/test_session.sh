#!/bin/bash
# What the session does around the dashboard: a command's output and signals, and saved settings.
# shellcheck source=tests/screen/lib.sh
. "$(dirname "$0")/lib.sh"

test_a_mistyped_preset_in_the_settings_is_reported() {
    mkdir -p config/hwtop
    printf '[settings]\npreset = cahce\n' >config/hwtop/settings.ini
    launch 120x40 hwtop-sim
    shows "settings.ini: unknown preset 'cahce'; did you mean 'cache'"
}

# The terminal ignores NUL, and so takes 16 MiB of it quickly.
test_held_output_is_cut_to_its_newest_part() {
    launch 120x40 "hwtop -- sh -c 'echo first; head -c 17M /dev/zero; echo last'"
    shows EXITED
    press q
    expect_shell_back 0
    terminal capture-pane -pJ -S - >all
    expect_text all '^last$'
    expect_no_text all '^first$'
    expect_text all 'cut to its last 16 MiB, dropping 1048587 bytes'
}

test_a_command_may_say_much_while_it_handles_a_signal() {
    cat >talker <<'END'
#!/bin/sh
trap 'seq 40000; exit 5' TERM
touch ready
while :; do sleep 0.05; done
END
    chmod +x talker
    launch 120x40 'hwtop -- ./talker'
    await test -e ready
    shows 'q +[Qq]uit'
    kill -TERM "$(launched_pid)"
    expect_shell_back 5
    terminal capture-pane -pJ -S - >all
    expect_text all '^40000$'
}

test_repeats_show_their_progress_and_then_clear_it() {
    launch 120x40 "hwtop -r 2 -- sh -c 'until [ -e finish ]; do sleep 0.05; done'"
    shows 'hwtop: run 1 of 2'
    touch finish
    expect_shell_back 0
    expect_text screen '^# .*mean of 2 runs'
    expect_no_text screen 'run . of 2|left$'
}

run_tests
