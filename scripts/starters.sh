#!/usr/bin/env bash
# Tries real project starters as a new user would: scaffold, `stockade install`, then the project's own build.
# Downloads have scripts off. All third-party code runs with no network and a throw-away HOME.
set -euo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)
export PATH=$repo/.cache/node-recent/bin:$PATH npm_config_cache=$repo/.cache/starters
export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false

# The generator's package, then the command that makes a project in ./app without installing it.
starters=(
    'create-vite@9.4.1 create-vite app --template react-ts --no-interactive'
    'create-next-app@16.4.3 create-next-app app --yes --empty --skip-install --disable-git'
    '@angular/cli@22.3.1 ng new app --defaults --skip-install --skip-git'
)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
registry=$(npm config get registry)

offline() {
    # shellcheck disable=SC2016  # the inner shell expands it
    unshare --map-root-user --net env -i "PATH=$PWD/node_modules/.bin:$PATH" "HOME=$work/home" CI=true \
        "npm_config_cache=$npm_config_cache" "npm_config_registry=$registry" npm_config_offline=true \
        sh -c 'ip link set lo up && exec "$@"' - "$@" </dev/null
}

for starter in "${starters[@]}"; do
    read -ra words <<<"$starter"
    printf '\n== %s\n' "${words[0]}"
    mkdir -p "$work/home" "$work/starter"
    cd "$work/starter"
    npm install --silent --ignore-scripts --prefix . "${words[0]}"
    offline "${words[@]:1}" >/dev/null
    mv app ..
    cd ../app
    npm install --silent --ignore-scripts --package-lock-only
    npm ci --silent --ignore-scripts
    rm -rf node_modules ../starter
    offline "$repo/build/stockade" install --strict
    offline npm run build
    cd /
    rm -rf "$work/app"
done
echo 'Every starter was installed and built.'
