#!/usr/bin/env bash
# Two addons in a new checkout, with an empty build cache and a full one, beside compiling them under npm.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"
# shellcheck source=../tests/support/real.bash
source "$REPO/tests/support/real.bash"

addons=(cpu-features node-pty)
echo '{"packages": {}}' >catalog.json
mkdir unbuilt
(cd unbuilt && real_project compiled offline=true && npm ci --ignore-scripts --silent)

ours() {
    "$STOCKADE" build --tier "$tier" --catalog "$WORK/catalog.json" "${addons[@]}"
}

# npm is spared the download of Node's headers.
theirs() {
    npm_config_nodedir=$node_dir npm rebuild "${addons[@]}"
}

new_checkout() {
    rm -rf "$WORK"/checkout.*
    cd "$(mktemp -d "$WORK/checkout.XXXXXX")" || return
    cp -a "$WORK/unbuilt/." .
    sync --file-system .
}

empty_cache() {
    rm -rf "$HOME/.cache/stockade/builds"
    new_checkout
}

node_dir=$(node -p 'path.resolve(process.execPath, "../..")')
for tier in $TIERS; do
    ROUNDS=${ROUNDS:-3} race "two addons, not cached ($tier)" ours 'npm rebuild' theirs '<= 1.05' empty_cache
    # One of the two is replayed only once two runs have agreed.
    for _ in 1 2; do
        new_checkout
        seconds ours >/dev/null
    done
    ROUNDS=${ROUNDS:-3} race "two addons, from the cache ($tier)" ours 'npm rebuild' theirs '<= 0.05' new_checkout
done
