#!/usr/bin/env bash
# Scaffolds the Vite, Next.js and Angular starters in .cache/starters/, once, and fills an npm cache there.
# Downloads have scripts off. The generators run with no network and a throw-away HOME.
set -euo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)
cache=$repo/.cache/starters
export PATH=$repo/.cache/node-recent/bin:$PATH npm_config_cache=$cache/npm
export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false

# A name, the generator's package, then the command that makes a project in ./app without installing it.
starters=(
    'vite create-vite@9.4.1 create-vite app --template react-ts --no-interactive'
    'next create-next-app@16.4.3 create-next-app app --yes --empty --skip-install --disable-git'
    'angular @angular/cli@22.3.1 ng new app --defaults --skip-install --skip-git'
)
# For a starter that comes with no tests. tests/real/starters/NAME/ has one for it.
runner=(scripts.test=vitest devDependencies.vitest=5.1.2 'devDependencies.@types/node=^24')

mkdir -p "$cache"
work=$(mktemp -d "$cache/work.XXXXXX")
trap 'rm -rf "$work"' EXIT

offline() {
    unshare --map-root-user --net env -i "PATH=$PWD/node_modules/.bin:$PATH" "HOME=$work/home" CI=true "$@" </dev/null
}

for starter in "${starters[@]}"; do
    read -r name generator command <<<"$starter"
    recipe="$starter ${runner[*]}"
    [[ $(cat "$cache/$name.recipe" 2>/dev/null) != "$recipe" ]] || continue
    echo "Downloading the starter of $generator, with scripts off"
    mkdir -p "$work/home" "$work/generator"
    cd "$work/generator"
    npm install --silent --ignore-scripts --prefix . "$generator"
    # shellcheck disable=SC2086  # the command is words
    offline $command >/dev/null
    mv app ..
    cd ../app
    rm -rf ../generator
    [[ $(npm pkg get scripts.test) != '{}' ]] || npm pkg set "${runner[@]}"
    # With their addresses in the lockfile, npm needs only the tarballs.
    npm install --loglevel=error --ignore-scripts --omit-lockfile-registry-resolved=false
    rm -rf node_modules "${cache:?}/$name"
    cd "$cache"
    mv "$work/app" "$name"
    echo "$recipe" >"$name.recipe"
done
rm -rf "$cache/npm/_logs"
chmod -R a+rX "$cache"
