#!/usr/bin/env bash
# pack.sh BINARY VERSION DIR: makes DIR/stockade-VERSION.tgz, whose bin is the static binary. It has no scripts.
set -euo pipefail
binary=$1 version=$2 out=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

install -D -m 755 "$binary" "$work/package/bin/stockade"
install -m 644 -t "$work/package" README.md LICENSE
install -D -m 644 -t "$work/package/schemas" schemas/*.json
for library in libc6 libjansson-dev libsodium-dev libyaml-dev; do
    install -D -m 644 "/usr/share/doc/$library/copyright" "$work/package/licenses/${library%-dev}"
done
cpu=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
sed "s/@VERSION@/$version/; s/@CPU@/$cpu/" packaging/npm/package.json.in >"$work/package/package.json"
tar -C "$work" --sort=name --owner=0 --group=0 --mtime=@0 -czf "$out/stockade-$version.tgz" package
echo "$out/stockade-$version.tgz"
