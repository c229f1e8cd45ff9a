#!/bin/sh
# usage: deb.sh ROOT VERSION OUTPUT_FOLDER
# Turns a tree that `make install` filled into a Debian package. DEB_MAINTAINER names the packager.
set -eu
umask 022
root=$1 version=$2 output=$3
maintainer=${DEB_MAINTAINER:-"$(id -un) <$(id -un)@localhost>"}
architecture=$(dpkg --print-architecture)

strip --remove-section=.comment "$root/usr/bin/hwtop"
find "$root/usr/share/man" -type f -exec gzip -9n {} +
# Debian's zsh does not look in site-functions.
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"

# dpkg-shlibdeps insists on a source package's control file, and misses what is loaded on demand.
mkdir "$root/debian"
: >"$root/debian/control"
depends=$(cd "$root" && dpkg-shlibdeps -O usr/bin/hwtop 2>/dev/null)
rm -r "$root/debian"

size=$(du -sk "$root" | cut -f1)
mkdir "$root/DEBIAN"
cat >"$root/DEBIAN/control" <<END
Package: hwtop
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $size
Depends: ${depends#*=}, libpfm4, libelf1
Recommends: libdw1, liblzma5, binutils
Section: devel
Priority: optional
Description: live hardware-counter dashboard for the terminal
 hwtop shows why a core is slow: IPC, branch misses, cache misses and the
 top-down breakdown for each core, process, thread and container.
END
(cd "$root" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" "$output/hwtop_${version}_$architecture.deb"
