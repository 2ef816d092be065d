#!/usr/bin/env bash
# Made-up trees: a build with nothing to do, and how time and memory grow with the tree.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"

fresh_tree() {
    cd "$(mktemp -d "$WORK/tree.XXXXXX")"
    node "$REPO/bench/made-up-tree.js" "$1" "$2"
    sync
}

build() { /usr/bin/time -o "$WORK/peak" -f %M "$STOCKADE" build --tier "$tier"; }
npm_rebuild() { npm rebuild --ignore-scripts --no-update-notifier; }

for tier in $TIERS; do
    fresh_tree 2000 100
    small=$(seconds build)
    race "nothing to do, 2,000 packages ($tier)" build 'npm rebuild, no scripts' npm_rebuild '<= 0.10'
    fresh_tree 20000 1000
    large=$(seconds build)
    # Ten times the work, with a fifth more for noise.
    row "20,000 packages, 1,000 with scripts ($tier)" "$large" 'a tenth of that' "$small" s '<= 12'
    row "its largest process ($tier)" $(($(<"$WORK/peak") / 1024)) 'the bound' 64 MiB '<= 1'
done
