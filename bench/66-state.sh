#!/usr/bin/env bash
# The state that an install adds when the lockfile is unchanged.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"
# shellcheck source=../tests/support/registry.bash
source "$REPO/tests/support/registry.bash"

own=$HOME/.local/state/stockade
tier=${TIERS%% *}

# Real installs of 2,000 packages from a registry on loopback. Three of them have a script.
registry_start
registry_use
node "$REPO/bench/made-up-registry.js" "$REGISTRY" 2000 3 >package.json
mkdir project
mv package.json project
cd project
blocks() { du -sB1 "$own" | cut -f1; }
# added COMMAND...: the KB of disk blocks by which that grows the state, as the mean of three.
added() {
    local before
    before=$(blocks)
    for _ in 1 2 3; do seconds "$STOCKADE" "$@" --tier "$tier" >/dev/null; done
    jq -n "($(blocks) - $before) / 3000"
}
seconds "$STOCKADE" install --pm npm --tier "$tier" >/dev/null
row 'state of an install with nothing due' "$(added install)" 'the bound' 20 KB '<= 1'
row 'state of an install with three scripts' "$(added install --force)" 'the bound' 20 KB ''
