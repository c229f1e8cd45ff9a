#!/bin/bash
# The functions view on a real terminal, with this kernel's samples.
# shellcheck source=tests/screen/lib.sh
. "$(dirname "$0")/lib.sh"

compile() { # OPTION...
    hwtop --by function --format json -o out -- true
    ! grep -q 'may not sample' out || skip "this user may not sample"
    cc -O1 -g -fno-omit-frame-pointer "$ROOT/tests/workload/functions.c" -o program -ldl "$@"
}

test_f_leads_to_functions_callers_lines_and_instructions() {
    compile
    ./program 600 &
    launch 100x30 "hwtop -d 0.1 -e cpu-clock:u,page-faults -p $!"
    shows 'f functions'
    expect_no_text "/proc/$(launched_pid)/maps" 'libelf|libdw'
    press f
    shows '[56][0-9]\.[0-9]% .* take_sixty'
    shows ' make_faults .* (9[5-9]|100)\.[0-9]% '
    expect_no_text "/proc/$(launched_pid)/maps" libdw
    press '>' '>'
    shows 'shares of page-faults'
    press '<' '<' c
    shows '100\.0% .* run_round'
    shows '[56][0-9]\.[0-9]% .* take_sixty'
    shows take_ten
    press / take_ten Enter
    shows '100\.0% .* pass_on'
    press Home Enter
    shows 'functions\.c:[0-9]+ +SPIN\(6\)'
    press a
    shows '(call|bl) +0x[0-9a-f]+ <clock@plt>'
    press Escape
    shows 'Functions of'
    press Escape
    hides 'Functions of'
}

test_a_commands_functions_outlast_it_and_say_what_they_lack() {
    compile -g0
    launch 100x30 'hwtop --by function --record run.hwtop -- ./program 0.1'
    shows EXITED
    shows take_sixty
    press Enter
    shows 'program has no source lines; compile it with -g'
    press a
    shows 'Instructions of take_sixty'
    press q
    expect_shell_back 0
    rm program
    press 'hwtop --replay run.hwtop --by function' Enter
    shows ENDED
    press a
    shows 'a recording has no instructions'
}

run_tests
