#!/usr/bin/env bash
# Fills .cache/real-packages/ for tests/real/: an npm cache with each project's tarballs, fetched with scripts
# off, and each project's lockfile with tarball addresses, so that npm installs offline from tarballs alone.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $1 == check ]] || exit 0
[[ ! -d .cache/node/bin ]] || PATH=$PWD/.cache/node/bin:$PATH

cache=$PWD/.cache/real-packages
mkdir -p "$cache"
work=$(mktemp -d "$cache/work.XXXXXX")
trap 'rm -rf "$work"' EXIT

# npm reads its default registry's address in a lockfile as "whichever registry is configured".
add_addresses() {
    jq '.packages |= with_entries(if .value.integrity then
        (.value.name // (.key | sub(".*node_modules/"; ""))) as $name |
        .value.resolved = "https://registry.npmjs.org/\($name)/-/\($name | sub(".*/"; ""))-\(.value.version).tgz"
        else . end)' "$1"
}

for project in tests/real/projects/*; do
    name=${project##*/}
    mkdir "$work/$name"
    add_addresses "$project/package-lock.json" >"$work/$name/package-lock.json"
    cmp -s "$work/$name/package-lock.json" "$cache/$name.json" && continue
    echo "Downloading the packages of $project, with scripts off"
    (cd "$project" && find . -name package.json -exec tar -cf - {} +) | tar -xf - -C "$work/$name"
    (cd "$work/$name" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error --cache "$cache/npm")
    mv "$work/$name/package-lock.json" "$cache/$name.json"
done
rm -rf "$cache/npm/_logs"
chmod -R a+rX "$cache"
