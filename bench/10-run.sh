#!/usr/bin/env bash
# The cost of a launch, journal included, beside bubblewrap with the full tier's namespaces.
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

for tier in $TIERS; do
    "$STOCKADE" run --tier "$tier" -- true
    ROUNDS=${ROUNDS:-11} race "50 times run -- true ($tier)" ours bubblewrap theirs '<= 2'
done
