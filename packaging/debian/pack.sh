#!/usr/bin/env bash
# pack.sh TREE VERSION DIR: makes a .deb in DIR from what `make install` left in TREE.
set -euo pipefail
umask 022
here=$(cd "$(dirname "$0")" && pwd) tree=$(realpath "$1") version=$2 out=$3
mapfile -t programs < <(find "$tree/usr" -type f -executable)

strip --remove-section=.comment "${programs[@]}"
gzip -9n "$tree"/usr/share/man/man*/*
install -m 644 LICENSE "$tree/usr/share/doc/stockade/copyright"
install -m 644 "$here/apparmor" "$tree/usr/share/stockade/apparmor"
install -D -m 755 -t "$tree/DEBIAN" "$here/postinst" "$here/prerm"

# dpkg-shlibdeps wants to stand in a source package.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/debian"
echo 'Source: stockade' >"$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O "${programs[@]}" 2>/dev/null)

sed "s/@VERSION@/$version/; s/@ARCHITECTURE@/$(dpkg --print-architecture)/; s#@DEPENDS@#${depends#*=}#
    s/@SIZE@/$(du -sk "$tree" | cut -f 1)/" "$here/control.in" >"$tree/DEBIAN/control"
mkdir -p "$out"
dpkg-deb --root-owner-group -Zgzip --build "$tree" "$out"
