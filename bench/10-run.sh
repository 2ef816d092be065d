#!/usr/bin/env bash
# The cost of a launch, journal included, beside bubblewrap with the full tier's namespaces, and beside srt.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"

ours() {
    for _ in {1..50}; do "$STOCKADE" run --tier "$tier" -- true || return; done
}

theirs() {
    for _ in {1..50}; do
        bwrap --unshare-user --unshare-pid --unshare-ipc --unshare-net --ro-bind / / --proc /proc --dev /dev \
            --die-with-parent true || return
    done
}

once() {
    "$STOCKADE" run --tier "$tier" -- true
}

srt() {
    "$REPO/.cache/peers/node_modules/.bin/srt" true
}

for tier in $TIERS; do
    once
    ROUNDS=${ROUNDS:-11} race "run -- true ($tier)" once srt srt '<= 0.03'
    ROUNDS=${ROUNDS:-11} race "50 times run -- true ($tier)" ours bubblewrap theirs '<= 2'
done
