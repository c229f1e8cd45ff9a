#!/bin/sh
# usage: deps.sh GROUP...
# Installs what the groups need on Debian and Ubuntu, saying so first. Elsewhere it prints the
# command to run. Does nothing when nothing is missing.
set -eu
PATH=$PATH:/usr/sbin:/sbin

# A need is a program, lib:PKG_CONFIG_NAME or header:FILE. A dash stands for no such package.
needs() {
    cat <<'END'
group   need                     debian                  fedora            arch
build   cc                       gcc                     gcc               gcc
build   header:stdio.h           libc6-dev               glibc-devel       glibc
build   pkg-config               pkgconf                 pkgconf           pkgconf
build   header:perfmon/pfmlib.h  libpfm4-dev             libpfm-devel      libpfm
build   lib:ncursesw             libncurses-dev          ncurses-devel     ncurses
build   lib:libproc2             libproc2-dev            procps-ng-devel   procps-ng
build   lib:inih                 libinih-dev             inih-devel        libinih
build   lib:jansson              libjansson-dev          jansson-devel     jansson
build   lib:zlib                 zlib1g-dev              zlib-devel        zlib
build   header:gelf.h            libelf-dev              elfutils-libelf-devel libelf
build   header:elfutils/libdw.h  libdw-dev               elfutils-devel    libelf
build   header:lzma.h            liblzma-dev             xz-devel          xz
test    objcopy                  binutils                binutils          binutils
test    xz                       xz-utils                xz                xz
test    lib:cmocka               libcmocka-dev           libcmocka-devel   cmocka
test    tmux                     tmux                    tmux              tmux
test    jq                       jq                      jq                jq
test    ps                       procps                  procps-ng         procps-ng
test    setpriv                  util-linux              util-linux        util-linux
test    setcap                   libcap2-bin             libcap            libcap
peers   perf                     linux-perf              perf              perf
peers   go                       golang-go               golang            go
test    python3                  python3                 python3           python
peers   zsh                      zsh                     zsh               zsh
peers   lib:bash-completion      bash-completion         bash-completion   bash-completion
peers   node                     nodejs                  nodejs            nodejs
peers   g++                      g++                     gcc-c++           gcc
bench   htop                     htop                    htop              htop
bench   btop                     btop                    btop              btop
bench   hyperfine                hyperfine               hyperfine         hyperfine
guest   qemu-system-aarch64      qemu-system-arm         -                 -
guest   aarch64-linux-gnu-gcc    gcc-aarch64-linux-gnu   -                 -
guest   cpio                     cpio                    -                 -
guest   fdtput                   device-tree-compiler    -                 -
x86     /usr/bin/meson           meson                   -                 -
x86     /usr/bin/ninja           ninja-build             -                 -
x86     lib:glib-2.0             libglib2.0-dev          -                 -
x86     lib:pixman-1             libpixman-1-dev         -                 -
x86     /usr/bin/python3         python3                 -                 -
x86     dpkg-source              dpkg-dev                -                 -
x86     cpio                     cpio                    -                 -
x86     /usr/bin/xz              xz-utils                -                 -
x86     /usr/bin/zstd            zstd                    -                 -
clang   clang                    clang                   clang             clang
clang   fuzzer                   libclang-rt-dev         compiler-rt       compiler-rt
lint    clang-format             clang-format            clang-tools-extra clang
lint    clang-tidy               clang-tidy              clang-tools-extra clang
lint    shellcheck               shellcheck              ShellCheck        shellcheck
lint    mandoc                   mandoc                  mandoc            mandoc
memory  valgrind                 valgrind                valgrind          valgrind
fleet   strace                   strace                  strace            strace
fleet   curl                     curl                    curl              curl
fleet   systemd-analyze          systemd                 systemd           systemd
deb     dpkg-shlibdeps           dpkg-dev                -                 -
END
}

have() {
    case $1 in
    lib:libproc2) pkg-config --exists libproc2 || pkg-config --exists libprocps ;;
    lib:*) pkg-config --exists "${1#*:}" ;;
    header:*) echo "#include <${1#*:}>" | cc -E - ;;
    fuzzer) find "$(clang -print-resource-dir)/lib/" -name 'libclang_rt.fuzzer*' | grep . ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

missing() { # COLUMN GROUP...
    column=$1
    shift
    needs | awk -v c="$column" -v groups=" $* " 'index(groups, " " $1 " ") { print $2, $c }' |
        while read -r need package; do
            have "$need" || [ "$package" = - ] || echo "$package"
        done | sort -u | tr '\n' ' '
}

sudo=
[ "$(id -u)" = 0 ] || sudo='sudo '

if have apt-get; then
    packages=$(missing 3 "$@")
    [ -n "$packages" ] || exit 0
    echo "hwtop needs these packages, and installs them now with ${sudo}apt-get: $packages"
    $sudo apt-get -qq update
    # Up to Debian 11 and Ubuntu 22.04, libproc2 was libprocps.
    apt-cache show libproc2-dev >/dev/null 2>&1 || packages=$(echo "$packages" | sed s/libproc2/libprocps/)
    # shellcheck disable=SC2086 # one word per package
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install $packages
    exit
fi

[ -n "$(missing 4 "$@")" ] || exit 0
echo "hwtop needs more packages. Install them, then try again:" >&2
have pacman || echo "  ${sudo}dnf install $(missing 4 "$@")" >&2
have dnf || echo "  ${sudo}pacman -S --needed $(missing 5 "$@")" >&2
exit 1
