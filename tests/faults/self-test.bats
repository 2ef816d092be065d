#!/usr/bin/env bats
# A fault at each write of a first run, which has the self-test.
load ../support/common
load ../support/project
load ../support/faults

setup() {
    common_setup
    stockade key >/dev/null
    rm "$HOME/.local/state/stockade/self-test"
    faults_keep
}

check_first_run() {
    local said
    said=$("$STOCKADE" run true 2>&1) || echo "the next run failed: $said"
    leftovers
}

@test "a self-test that breaks off leaves nothing, and the next run passes" {
    local fault
    for fault in kill-all EIO; do
        sweep check_first_run "$fault" 1 "$STOCKADE" run true
    done
}
