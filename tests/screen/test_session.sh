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

run_tests
