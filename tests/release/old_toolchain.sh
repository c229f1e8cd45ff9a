#!/bin/bash
# Builds and tests hwtop as RHEL 8 would: with GCC 8, glibc 2.28 and the headers of Linux 4.18, all
# from conda-forge, and with libprocps 3.3 from Debian 11. The other libraries are this machine's.
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=${BUILD:-$PWD/build}/old-toolchain
export BUILD=$tools/build

skip() {
    echo "skip  the old toolchain: $*"
    exit
}

fetch_libprocps() (
    # shellcheck disable=SC2016 # apt's placeholder
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | awk 'NR == 1')
    [[ $mirror ]] || exit
    mkdir -p "$tools/apt/lists/partial" && cd "$tools/apt"
    echo "deb $mirror bullseye main" >sources.list
    apt=(apt-get -qq -o "Dir::State=$PWD" -o "Dir::Cache=$PWD" -o Dir::State::status=/dev/null
        -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
    "${apt[@]}" update && "${apt[@]}" download libprocps-dev libprocps8 || exit
    for package in *.deb; do dpkg-deb -x "$package" unpacked || exit; done
    mkdir -p ../procps && cp -r unpacked/usr/include/proc unpacked/lib/*/libprocps.so.8 ../procps -L
)

command -v micromamba >/dev/null || skip "micromamba is not installed"
[[ $(uname -m) = x86_64 ]] || skip "conda-forge has this compiler for x86-64"
gcc=$tools/gcc/bin/x86_64-conda-linux-gnu-gcc
[[ -x $gcc ]] ||
    micromamba create -q -y -p "$tools/gcc" -c conda-forge gcc_impl_linux-64=8 sysroot_linux-64=2.28
[[ -d $tools/procps ]] || fetch_libprocps || skip "apt has no Debian archive that holds Debian 11"

# pkg-config sees this machine's packages, but libprocps in place of libproc2.
export PKG_CONFIG_LIBDIR=$tools/pkgconfig
rm -rf "$PKG_CONFIG_LIBDIR" && mkdir "$PKG_CONFIG_LIBDIR"
find /usr/lib/x86_64-linux-gnu/pkgconfig /usr/share/pkgconfig -name '*.pc' ! -name libproc2.pc \
    -exec cp -t "$PKG_CONFIG_LIBDIR" {} +
cat >"$PKG_CONFIG_LIBDIR/libprocps.pc" <<END
Name: libprocps
Description: procps of Debian 11
Version: 3.3.17
Cflags: -I$tools/procps
Libs: $tools/procps/libprocps.so.8 -Wl,-rpath,$tools/procps
END

# This machine's headers and libraries come last, so the old C library wins wherever it has one.
# GCC 8 wrongly finds fields missing from a designated initializer that holds a compound literal.
programs=("$BUILD"/tests/{live/test_task_names,sim/source/test_replay,unit/export/test_writers})
make -k -j"$(nproc)" BUILD="$BUILD" CC="$gcc" \
    CFLAGS='-O2 -Werror -Wno-missing-field-initializers -D_FORTIFY_SOURCE=2' \
    CPPFLAGS='-idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu' \
    LDFLAGS="-L$tools/gcc/x86_64-conda-linux-gnu/sysroot/usr/lib64 -L/usr/lib/x86_64-linux-gnu \
             -Wl,--allow-shlib-undefined" \
    "$BUILD/hwtop" "$BUILD/workload/threads" "${programs[@]}"

readelf -d "$BUILD/hwtop" | grep 'NEEDED.*libprocps' >/dev/null ||
    { echo "hwtop was not linked with libprocps" >&2 && exit 1; }
ONLY='late_thread|late_child|another_users|table_of_all' \
    tests/run "${programs[@]}" tests/live/test_attach.sh
