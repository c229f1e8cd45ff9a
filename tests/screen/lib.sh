# shellcheck shell=bash
# A terminal for a test: tmux on a socket in the test's own folder, with an interactive shell in it.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

unset NO_COLOR TMUX LINES COLUMNS ESCDELAY
export HWTOP_SIM=skylake HWTOP_SIM_SET='fast stop@3.5'
ANSWERS=0

terminal() { # TMUX_COMMAND...
    tmux -u -S "$PWD/tmux" -f /dev/null "$@"
}

press() { # KEY...
    terminal send-keys -- "$@"
}

send_bytes() { # BYTES
    terminal send-keys -l -- "$1"
}

state() { # TMUX_FORMAT
    terminal display-message -p "$1"
}

# Leaves the text in the file "screen", with blanks for the marks of estimates, which come and go.
is_showing() { # EXTENDED_REGEX
    terminal capture-pane -p | sed "s/≈/ /g" >screen && grep -Eq -- "$1" screen
}

is_hiding() { # EXTENDED_REGEX
    ! is_showing "$1"
}

# A capture may catch the screen half drawn, so only the text that was awaited is sure to be new.
shows() { # EXTENDED_REGEX
    (await is_showing "$1") || fail "$(cat screen)"
}

hides() { # EXTENDED_REGEX
    (await is_hiding "$1") || fail "$(cat screen)"
}

# Types a command at a shell's prompt. The terminal's modes before it are in the file "modes".
launch() { # WIDTHxHEIGHT COMMAND
    terminal new-session -d -x "${1%x*}" -y "${1#*x}" env TERM=xterm-256color PATH="$PATH" \
        PS1='$ ' HISTFILE= bash --norc --noediting
    at_exit terminal kill-server
    at_exit kill_launched
    press "ulimit -c 0; stty -g >modes; $2" Enter
}

launched_pid() {
    pgrep -P "$(state '#{pane_pid}')" hwtop
}

kill_launched() {
    kill -9 "$(launched_pid)"
}

is_gone() { # PID
    [[ ! -e /proc/$1 || $(ps -o stat= -p "$1") = Z* ]]
}

is_in_state() { # TMUX_FORMAT EXPECTED
    [[ $(state "$1") = "$2" ]]
}

# The shell reports the status, and the modes, the screen, the cursor and the mouse are as before.
expect_shell_back() { # STATUS
    await is_in_state '#{pane_current_command}' bash
    # Numbered, because an earlier answer may still be on the screen.
    press "status=\$?; stty -g >modes-after; echo \"answer $((++ANSWERS)): \$status\"" Enter
    shows "answer $ANSWERS: [0-9]"
    expect_text screen "answer $ANSWERS: $1\$"
    cmp modes modes-after
    expect_equal "$(state '#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{keypad_cursor_flag}')" \
        '0 1 0 0'
}

# The escape sequences that set colours, one a line.
colors_in_use() {
    terminal capture-pane -pe | grep -Eo $'\e\\[([0-9]+;)*([349][0-8]|10[0-7])(;[0-9]+)*m' | sort -u || :
}

# Leaves them all in the file "colors".
uses_color() { # EXTENDED_REGEX
    colors_in_use >colors && grep -Eq -- "$1" colors
}
