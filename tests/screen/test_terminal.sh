#!/bin/bash
# The simulated dashboard on a real terminal: keys, colours, resizing, and every way out.
# shellcheck source=tests/screen/lib.sh
. "$(dirname "$0")/lib.sh"

test_all_four_kinds_of_bar_show_the_true_values() {
    HWTOP_SIM=tigerlake launch 140x40 'hwtop-sim'
    shows 'CPU +BUSY +IPC +BRANCH MISS +L3 MISS +TOP-DOWN'
    # CPU 4 runs the solver of kernel/workload.c: 3.876, 0.2%, 5%, and 74, 1, 4, 21.
    local bar='[▆▁]+'
    shows " 4 +100% $bar +3\\.8[78] $bar +0\\.2% $bar +5\\.0% $bar +▆+ +74 +1 +4 +21 "
}

test_another_preset_is_picked_by_keys() {
    HWTOP_SIM_SET='' launch 120x40 'hwtop-sim -d 60'
    shows 'TOP-DOWN'
    press p
    shows 'tlb +Would huge pages help\?'
    press Down Down Down Down Down Enter
    shows ' cache · '
    shows 'CPU +BUSY +IPC +L1D MISS +L1D MPKI'
    hides 'TOP-DOWN'
}

test_function_keys_and_the_mouse_arrive() {
    launch 120x40 hwtop-sim
    shows ' 1 +root .* systemd'
    press F1
    shows 'this help'
    press Escape
    hides 'this help'
    shows ' PID '
    # A press and a release on that heading, then a turn of the wheel, in the terminal's own coding.
    local row
    row=$(grep -n ' PID ' screen | cut -d : -f 1)
    send_bytes $'\e'"[<0;6;${row}M"$'\e'"[<0;6;${row}m"
    shows 'PID▲'
    send_bytes $'\e'"[<65;6;$((row + 1))M"
    press Enter
    shows '─ rcu_preempt \(17\) ─' # the third, after 1 and 16
    press F10
    expect_shell_back 0
}

test_an_unknown_key_is_not_taken_for_letters() {
    launch 80x24 'TERM=vt100 hwtop-sim'
    shows 'Processes'
    send_bytes $'\e[1;5Z\e[99;3q'
    press BTab
    shows 'History'
    expect_no_text screen 'PAUSED'
}

test_a_tiny_terminal_gets_a_notice_and_recovers() {
    launch 80x24 hwtop-sim
    shows 'postgres'
    terminal resize-window -x 39 -y 10
    shows 'hwtop needs 40x10'
    terminal resize-window -x 1 -y 1
    terminal resize-window -x 40 -y 10
    shows '4121 .* postgres'
    terminal resize-window -x 130 -y 50
    shows '^╰─{128}╯$'
}

test_256_colours() {
    launch 120x40 hwtop-sim
    await uses_color '38;5;114m'
    press T T
    await uses_color '48;5;231m'
}

test_8_colours() {
    launch 120x40 'TERM=xterm hwtop-sim'
    await uses_color '\[32m'
    expect_no_text colors ';5;|\[(9|10)[0-7]m'
}

test_no_color_keeps_the_shares_apart() {
    launch 120x40 'NO_COLOR=1 hwtop-sim --theme light'
    shows ' all .* ▆+×+═+▬+ '
    expect_equal "$(colors_in_use)" ''
}

test_a_locale_without_utf8_gets_ascii() {
    launch 120x40 'LC_ALL=C hwtop-sim'
    shows ' all .* #+x+=+-+ '
    shows '8088 .* \?+e\?'
    LC_ALL=C expect_no_text screen '[^ -~]'
}

test_a_bad_theme_or_terminal_is_refused_before_curses_starts() {
    launch 120x40 'hwtop-sim --theme ligth'
    shows "^.*hwtop: unknown theme 'ligth'; did you mean 'light'\\?"
    expect_shell_back 2
    press 'clear; TERM=dumb hwtop-sim' Enter
    shows "cannot draw on a terminal of type 'dumb'"
    expect_shell_back 1
}

test_saved_settings_are_defaults_that_options_outweigh() {
    mkdir -p config/hwtop
    printf '[settings]\npreset = tlb\ninterval = 0.5\n' >config/hwtop/settings.ini
    launch 120x40 'hwtop-sim; hwtop-sim -P branch -d 0.2'
    shows ' tlb · .* 0\.5 s'
    press q
    shows ' branch · .* 0\.2 s'
    HWTOP_SIM_SET=fast hwtop-sim -n 1 --format json >out
    expect_json out '.[0] | .preset == "overview" and (.interval | near(1; 0.01))'
}

test_every_exit_restores_the_terminal() {
    local way
    launch 80x24 :
    for way in q:0 C-c:0 TERM:0 HUP:0 'C-\:131' SEGV:139 ABRT:134; do
        press 'clear; ASAN_OPTIONS=handle_segv=0 hwtop-sim' Enter
        shows 'Processes'
        expect_equal "$(state '#{alternate_on} #{cursor_flag} #{mouse_any_flag}')" '1 0 1'
        case $way in
        [A-Z][A-Z]*) kill "-${way%:*}" "$(launched_pid)" ;;
        *) press "${way%:*}" ;;
        esac
        expect_shell_back "${way#*:}"
    done
    press 'clear; hwtop-sim -n 2; echo "over $?"' Enter
    shows 'over 0'
    expect_shell_back 0
}

test_ctrl_z_and_fg() {
    launch 80x24 hwtop-sim
    shows 'Processes'
    press C-z
    expect_shell_back 148
    press fg Enter
    shows 'Processes'
    press BTab
    shows 'History'
    expect_equal "$(state '#{alternate_on} #{cursor_flag} #{mouse_any_flag}')" '1 0 1'
    press q
    expect_shell_back 0
}

# With a free-running clock and a huge screen, hwtop is nearly always drawing.
test_ctrl_z_is_not_lost_while_drawing() {
    HWTOP_SIM_SET=fast launch 400x150 'hwtop-sim -I 10'
    for _ in 1 2 3 4 5; do
        shows 'Processes'
        press C-z
        expect_shell_back 148
        press fg Enter
    done
}

test_sigstop_and_fg() {
    launch 80x24 hwtop-sim
    shows 'Processes'
    kill -STOP "$(launched_pid)"
    shows 'Stopped'
    press fg Enter
    hides 'Stopped'
    press BTab
    shows 'History'
}

# With SIGHUP ignored, as under nohup, only the terminal itself can tell.
test_it_exits_when_its_terminal_goes_away() {
    local pid start
    # The SIGCONT of a hang-up can cancel the stop that LeakSanitizer then waits for forever.
    export ASAN_OPTIONS=detect_leaks=0
    for start in 'hwtop-sim -d 3600' "trap '' HUP; hwtop-sim -d 3600" "trap '' HUP; hwtop -d 3600"; do
        HWTOP_SIM_SET='' launch 80x24 "$start"
        shows 'CPUs ─'
        pid=$(launched_pid)
        at_exit kill -9 "$pid"
        terminal kill-server
        await is_gone "$pid"
        rm -f tmux
    done
}

test_a_stream_plays_with_keys_from_the_terminal() {
    launch 120x40 'HWTOP_SIM_SET= hwtop-sim -d 0.1 --record - | hwtop --replay -'
    shows 'REPLAY .* overview'
    shows '4121 +postgres'
    press Z
    shows 'PAUSED'
    shows ' [1-9][0-9]*\.[0-9] s ago'
    press Down Enter
    shows 'postgres \(4121\)'
    press q
    expect_shell_back 0
}

test_a_stream_that_ends_leaves_its_last_figures() {
    HWTOP_SIM_SET=fast hwtop-sim -b -n 30 --record run.gz >/dev/null
    launch 120x40 'cat run.gz | hwtop --replay -'
    shows 'ENDED'
    press Left Left
    shows ' 28\.0 s .* 2\.0 s ago'
}

run_tests
