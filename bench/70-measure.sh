#!/usr/bin/env bash
# Measuring a package that needs nothing, beside npm's own install of it, both from a warm cache.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"

lockfile=$REPO/.cache/real-packages/plain.json
mkdir -p "$HOME/.npm/_cacache"
ln -s "$REPO/.cache/real-packages/npm/_cacache/content-v2" "$HOME/.npm/_cacache/content-v2"
printf '%s\n' offline=true audit=false fund=false update-notifier=false >"$HOME/.npmrc"

# Both start from a lockfile that pins this package's tree and no more.
reset() {
    rm -rf "$WORK/project/node_modules"
}

ours() {
    "$STOCKADE" measure "$name@$version" --lockfile "$WORK/project/package-lock.json" --tier "$tier" --json >record.json
}

theirs() {
    npm install --prefix "$WORK/project"
}

for name in esbuild core-js protobufjs; do
    version=$(jq -r --arg path "node_modules/$name" '.packages[$path].version' "$lockfile")
    mkdir -p project
    jq -n --arg name "$name" --arg version "$version" '{dependencies: {($name): $version}}' >project/package.json
    cp "$lockfile" project/package-lock.json
    npm install --prefix "$WORK/project" --package-lock-only --silent
    for tier in $TIERS; do
        race "measure $name, $tier" ours 'npm install' theirs '<= 2' reset
        row "measure $name, $tier" "$(jq '.cells | length' record.json)" 'npm install' 1 runs '<= 3'
    done
done
