#!/bin/bash
# A copy of hwtop with a file capability, or setuid, in the hands of an ordinary user.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

copy_program() {
    ((EUID == 0)) || skip 'it takes root to grant a privilege'
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip 'the folder is mounted nosuid'
    cp "$BUILD/hwtop" .
    # In a privileged process, neither LeakSanitizer nor gcov takes options from the environment.
    ! grep -q '__asan_init\|__gcov_init' hwtop || skip 'an instrumented build cannot run with a privilege'
}

grant() { # CAPABILITIES
    copy_program
    { setcap "$1=ep" hwtop && as_user ./hwtop -V; } >/dev/null || skip "cannot grant $1 here"
}

test_cap_perfmon_counts_whole_cpus() {
    grant cap_perfmon
    (($(</proc/sys/kernel/perf_event_paranoid) <= 2)) || skip 'this level needs CAP_SYS_ADMIN'
    as_user ./hwtop -n 1 -I 50 -e cpu-migrations --format json >frame.json
    expect_json frame.json '.[0] | .scope == "all" and .rows[0].events["cpu-migrations"] >= 0'
}

test_a_command_gains_no_capability_and_no_descriptor() {
    local report='grep -E "^(Cap(Inh|Prm|Eff|Amb)|Sig(Blk|Ign))" /proc/self/status; ls /proc/self/fd'
    grant cap_perfmon
    as_user sh -c "$report" >alone
    as_user ./hwtop --record run -o report -- sh -c "$report" >launched
    expect_text launched 'CapEff:\s0+$'
    diff alone launched
}

test_files_are_opened_with_the_users_own_rights() {
    grant cap_perfmon,cap_dac_override
    mkdir -m 700 private
    echo '1000 cycles' >private/capture
    expect_refusal 1 'Permission denied' as_user ./hwtop --replay private/capture
    expect_refusal 1 'Permission denied' as_user ./hwtop -n 1 -o private/report
    expect_refusal 1 'Permission denied' as_user ./hwtop -n 1 --record private/run
    expect_equal "$(ls private)" capture
}

test_it_refuses_to_run_setuid_or_setgid() {
    copy_program
    chmod u+s hwtop
    expect_refusal 1 'refusing to run setuid' as_user ./hwtop -- touch made
    chmod u-s,g+s hwtop
    expect_refusal 1 'refusing to run setuid' as_user ./hwtop -- touch made
    [[ ! -e made ]]
}

run_tests
