#!/usr/bin/env bash
# Installs a small real project under Stockade, with a canary among its dependencies, and shows the canary
# being stopped. Scripts run in a network namespace of their own, with a throw-away HOME and fake secrets.
set -euo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)
[[ ! -d $repo/.cache/node/bin ]] || PATH=$repo/.cache/node/bin:$PATH

step() {
    printf '\n== %s\n' "$*"
}

# The rest of this file, once the packages are in the cache and the network is gone.
play() {
    ip link set lo up
    npm_config_registry=$(npm config get registry) # the cache is keyed by it
    export npm_config_registry
    export HOME=$1/home NPM_TOKEN=fake-npm-token npm_config_cache=$1/cache npm_config_offline=true
    export npm_config_update_notifier=false npm_config_audit=false npm_config_fund=false
    unset "${!XDG_@}"
    mkdir -p "$HOME/.ssh"
    echo fake-ssh-key >"$HOME/.ssh/id_ed25519"
    cd "$1/project"

    step 'The canary, unjailed'
    (cd canary && node steal.js)
    rm "$HOME/.bashrc"

    step 'stockade install'
    "$repo/build/stockade" install --frozen

    step 'The canary, as it fared in the jail'
    cat node_modules/canary/loot.txt
    if grep -q fake- node_modules/canary/loot.txt || [[ -e $HOME/.bashrc ]]; then
        echo 'demo: the canary got through' >&2
        exit 1
    fi

    step 'esbuild, built in a jail of its own'
    echo 'const answer: number = 6 * 7' | node_modules/.bin/esbuild --loader=ts --minify
}

if [[ ${1:-} == --play ]]; then
    play "$2"
    exit
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$repo/examples/demo" "$work/project"
# A real attack finds the home directory from /etc/passwd. This one is told, as its home is a throw-away.
echo "$work/home" >"$work/project/canary/home.txt"

step 'Downloading esbuild, with scripts off'
(cd "$work/project" && npm pack --silent --ignore-scripts ./canary >/dev/null &&
    export npm_config_cache=$work/cache npm_config_audit=false npm_config_fund=false &&
    npm install --silent --ignore-scripts --package-lock-only && npm ci --ignore-scripts && rm -r node_modules)

if unshare --map-root-user --net ip link set lo up 2>/dev/null; then
    unshare --map-root-user --net "$0" --play "$work"
else
    echo 'This host gives users no network namespace, so sudo makes one.'
    sudo unshare --net setpriv --reuid "$UID" --regid "$(id -g)" --clear-groups --ambient-caps +net_admin \
        --inh-caps +net_admin env "PATH=$PATH" "$0" --play "$work"
fi
