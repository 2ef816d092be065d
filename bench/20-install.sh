#!/usr/bin/env bash
# The script phase, and the whole install, of 15 real packages, beside npm's. All tarballs are in npm's cache.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"
# shellcheck source=../tests/support/real.bash
source "$REPO/tests/support/real.bash"

mkdir project
cd project
real_project benchmark offline=true
npm ci --ignore-scripts --silent
cp -a node_modules ../unpacked

empty() {
    rm -rf node_modules
    sync
}

unpacked() {
    rm -rf node_modules
    cp -a ../unpacked node_modules
    sync
}

build() { "$STOCKADE" build --no-cache --tier "$tier"; }
install() { "$STOCKADE" install --frozen --no-cache --tier "$tier"; }
npm_rebuild() { npm rebuild; }
npm_ci() { npm ci; }

# The floor: the same scripts side by side, with no jail, no package manager and no order.
jq -r '.packages | to_entries[] | select(.value.hasInstallScript) | .key' package-lock.json | while read -r dir; do
    [[ ! -d $dir ]] || jq -j --arg dir "$dir" \
        '["cd \($dir)", "(\(.scripts | .preinstall, .install, .postinstall | values))"] | join(" && ") + "\u0000"' \
        "$dir/package.json"
done >../commands
bare() { PATH=$PWD/node_modules/.bin:$PATH xargs -0 -n 1 -P "$(nproc)" sh -c <../commands; }

race 'their scripts alone, side by side' bare 'npm rebuild' npm_rebuild '' unpacked
for tier in $TIERS; do
    race "build --no-cache, 15 packages ($tier)" build 'npm rebuild' npm_rebuild '<= 0.50' unpacked
    race "install --frozen, 15 packages ($tier)" install 'npm ci' npm_ci '<= 0.95' empty
done
