#!/usr/bin/env bash
# The script phase, and the whole install, of 15 real packages, beside npm's. All tarballs are in npm's cache.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"
# shellcheck source=../tests/support/real.bash
source "$REPO/tests/support/real.bash"

mkdir project
cd project
real_project benchmark

empty() {
    rm -rf node_modules
    sync
}

unpacked() {
    npm ci --ignore-scripts --silent
    sync
}

build() { "$STOCKADE" build --no-cache --tier "$tier"; }
install() { "$STOCKADE" install --frozen --no-cache --tier "$tier"; }
npm_rebuild() { npm rebuild; }
npm_ci() { npm ci; }

for tier in $TIERS; do
    race "build --no-cache, 15 packages ($tier)" build 'npm rebuild' npm_rebuild '<= 0.50' unpacked
    race "install --frozen, 15 packages ($tier)" install 'npm ci' npm_ci '<= 0.95' empty
done
