#!/usr/bin/env bash
# assemble.sh DIR: to the four static binaries and two .debs in DIR, adds the npm package and SHA256SUMS.
set -euo pipefail
here=$(dirname "$0") dir=$1
version=$(<"$here/../../VERSION")
targets=(linux-{x86_64,aarch64} darwin-{x86_64,arm64})
files=("${targets[@]/#/stockade-$version-}" "stockade_${version}_"{amd64,arm64}.deb)

for file in "${files[@]}"; do
    [[ -s $dir/$file ]] || { echo "$dir/$file is missing" >&2 && exit 1; }
done
"$here/../npm/pack.sh" "$version" "$dir" "${targets[@]}"
files+=("stockade-$version.tgz")

# All of the directory is published, and only what SHA256SUMS lists gets provenance.
cd "$dir"
for file in *; do
    [[ " ${files[*]} SHA256SUMS " == *" $file "* ]] || { echo "$dir/$file is no part of a release" >&2 && exit 1; }
done
sha256sum "${files[@]}" >SHA256SUMS
