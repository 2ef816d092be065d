#!/usr/bin/env bash
# assemble.sh DIR: to the static binaries and two .debs in DIR, adds the npm package and SHA256SUMS.
set -euo pipefail
here=$(dirname "$0") dir=$1
version=$(<"$here/../../VERSION")
targets=(linux-{x86_64,aarch64})
# A build that fails on a Mac does not hold Linux's release back.
for target in darwin-{x86_64,arm64}; do
    if [[ -e $dir/stockade-$version-$target ]]; then
        targets+=("$target")
    else
        echo "::warning::This release has no program for $target."
    fi
done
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
