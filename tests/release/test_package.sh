#!/bin/bash
# The last commit installs, from a clone, a tarball and a package, and then needs no source.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

unset MAKEFLAGS BUILD

expect_complete() { # PREFIX
    local file hwtop=$1/bin/hwtop
    "$hwtop" --list-presets >presets
    for file in "$ROOT"/src/catalog/presets/*.ini; do
        file=$(basename "$file" .ini)
        "$hwtop" -P "$file" -n 1 -I 10 --format json >frame.json
        expect_json frame.json ".[0].preset == \"$file\""
        "$hwtop" -P "$1/share/hwtop/presets/$file.ini" --explain >/dev/null
    done
    shows_dashboard() { tmux -S socket capture-pane -p -t "$1" | grep -qi quit; }
    at_exit tmux -S socket kill-server
    for file in "$ROOT"/themes/*.ini; do
        file=$(basename "$file" .ini)
        [[ -f $1/share/hwtop/themes/$file.ini ]]
        tmux -S socket -f /dev/null new-session -d -s "$file" -x 160 -y 40 "$hwtop" --theme "$file"
        await shows_dashboard "$file"
    done
    "$hwtop" -r 2 --format json -o runs.json -- true
    expect_json runs.json '.[0].runs == 2'
    tmux -S socket new-session -d -s code -x 160 -y 40 "$hwtop" -- sh -c 'while :; do :; done'
    await shows_dashboard code
    shows() { tmux -S socket capture-pane -p -t code | grep -q "$1"; }
    await shows COMMAND
    tmux -S socket send-keys -t code f
    await shows 'libc.so'
    tmux -S socket kill-session -t code
    for file in "$ROOT"/man/*.[157]; do compgen -G "$1/share/man/man?/${file##*/}*" >/dev/null; done
    [[ -f $1/share/bash-completion/completions/hwtop ]]
    compgen -G "$1/share/zsh/*/_hwtop" >/dev/null
    expect_text "$1/lib/systemd/system/hwtop.service" "^ExecStart=(/usr|$1)/bin/hwtop "
    [[ -f $1/share/hwtop/fleet/hwtop.rules.yml && -f $1/share/hwtop/fleet/grafana-dashboard.json ]]
}

test_a_clone_installs_packages_and_uninstalls() {
    git -c safe.directory='*' clone -q "file://$ROOT" clone
    make -C clone -s -j"$(nproc)" dist deb >log
    make -C clone -s install PREFIX="$PWD/prefix"
    make -C clone -s install uninstall DESTDIR="$PWD/staged"
    expect_equal "$(find staged -type f)" ''
    mv clone/build/*.deb clone/build/*.tar.gz .
    rm -rf clone

    expect_complete "$PWD/prefix"
    tmux -S socket kill-server
    readelf -W --dynamic --segments --dyn-syms prefix/bin/hwtop >elf
    for mark in BIND_NOW 'Flags:.* PIE' GNU_RELRO __stack_chk_fail printf_chk; do
        expect_text elf "$mark"
    done

    dpkg-deb --field hwtop_*.deb Depends >depends
    for library in libc6 libinih libjansson libncursesw libpfm4 libproc2 zlib1g; do
        expect_text depends $library
    done
    dpkg-deb -x hwtop_*.deb unpacked
    expect_complete "$PWD/unpacked/usr"

    mkdir source && tar -xf hwtop-*.tar.gz -C source --strip-components=1
    make -C source -s -j"$(nproc)" CFLAGS=-O0 >log
    expect_equal "$(source/build/hwtop --version)" "$(prefix/bin/hwtop --version)"

    echo '#include "../src/os/os.h"' >>source/ui/main.c
    if make -C source -s CFLAGS=-O0 &>log; then fail "ui/ reached into src/"; fi
    expect_text log 'only through include/'
}

run_tests
