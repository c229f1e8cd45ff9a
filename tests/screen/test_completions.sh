#!/bin/bash
# The completions, typed into the shells that they are for.
# shellcheck source=tests/screen/lib.sh
. "$(dirname "$0")/lib.sh"

# The @ is typed after the Tab, so it shows once the shell has finished completing.
expect_completion() { # TYPED EXTENDED_REGEX
    press C-u
    hides '^ready> .*@'
    send_bytes "hwtop-sim $1"$'\t@'
    shows '^ready> .*@'
    expect_text screen "^ready> hwtop-sim $2[ ,]?@"
}

expect_completions() { # SHELL_COMMAND
    HWTOP_SIM=sapphirerapids launch 120x40 "$1"
    shows '^ready>'
    expect_completion '--veri' '--verify'
    expect_completion '-P dr' '-P drill'
    expect_completion '--by=fu' '--by=function'
    expect_completion '--format fo' '--format folded'
    expect_completion '-M ipc,tma_mem_lat' '-M ipc,tma_mem_latency'
    expect_completion '-e cycles:u,page-f' '-e cycles:u,page-faults'
    expect_completion '--fail-if page-f' '--fail-if page-faults'
    expect_completion '--theme co' '--theme colorblind'
    expect_completion '-b -- hwtop-si' '-b -- hwtop-sim'
}

test_bash() {
    local library=/usr/share/bash-completion/bash_completion
    [[ -f $library ]] || skip 'bash-completion is not installed'
    printf '%s\n' ". $library" ". '$ROOT/ui/completions/hwtop.bash'" 'complete -F _hwtop hwtop-sim' \
        "PS1='ready> '" >bashrc
    expect_completions 'INPUTRC=/dev/null bash --rcfile bashrc'
}

test_zsh() {
    command -v zsh >/dev/null || skip 'zsh is not installed'
    printf '%s\n' "fpath=('$ROOT/ui/completions' \$fpath)" 'autoload -U compinit' 'compinit -u -D' \
        'compdef _hwtop hwtop-sim' 'bindkey -e' "PS1='ready> '" >.zshrc
    expect_completions 'ZDOTDIR=. zsh -d'
}

run_tests
