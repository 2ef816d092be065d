#!/usr/bin/env bats
# Installs that start at the same moment, for a user who has no key or state yet.
load ../support/common
load ../support/project
load ../support/faults

setup() {
    common_setup
    install_scene
    install_outcomes stockade install
    faults_restore
}

# at_once DIRECTORY...: an install in each. All must succeed, and end as a lone install does.
at_once() {
    local dir pids=() pid
    for dir; do
        (cd "$dir" && exec "$STOCKADE" install) >>"$BATS_TEST_TMPDIR/log" 2>&1 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid" || fail "an install exited with $?" "$(<"$BATS_TEST_TMPDIR/log")"
    done
    for dir; do
        same "$(cd "$dir" && install_listing)" "$INSTALL_WHOLE"
    done
    same "$(leftovers)$(check_journals)" ''
    lacks "$(stockade runs list)" unresolved
}

@test "two installs in one project run each script once" {
    at_once . .
}

@test "twenty installs in different projects share a pool of three" {
    local n
    mkdir -p "$HOME/.config/stockade"
    echo '{"version": 1, "pool": {"workers": 3}}' >"$HOME/.config/stockade/settings.json"
    for n in {1..20}; do
        cp -a "$PROJECT" "$HOME/$n"
    done
    at_once "$HOME"/{1..20}
}
