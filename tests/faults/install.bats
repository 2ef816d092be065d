#!/usr/bin/env bats
# Each fault at every point of a user's first install. tests/e2e/faults.bats tries a sample.
load ../support/common
load ../support/project
load ../support/faults
export BATS_TEST_TIMEOUT=3600

setup() {
    common_setup
    install_scene
    install_outcomes stockade install
}

every() {
    sweep check_install "$1" 1 "$STOCKADE" install --jobs 1
}

@test "an install: all its processes are killed" { every kill-all; }
@test "an install: an I/O error" { every EIO; }
@test "an install: the disk fills" { every ENOSPC; }
@test "an install: its first process is killed" { every kill-first; }
@test "an install: the process that writes is killed" { every kill-caller; }
