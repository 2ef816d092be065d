#!/usr/bin/env bats
# A sample of the points that `make check-faults` tries.
load ../support/common
load ../support/project
load ../support/faults

setup() {
    common_setup
    install_scene
    install_outcomes stockade install
}

@test "an install survives each fault, at points spread over its length" {
    local fault first=0
    for fault in kill-first kill-caller kill-all EIO ENOSPC; do
        FIRST=$((first += 19)) sweep check_install "$fault" 97 "$STOCKADE" install --jobs 1
    done
}

# at FAULT PATTERN: only the first point that matches.
at() {
    POINTS=$2 sweep check_install "$1" 1000 "$STOCKADE" install --jobs 1
}

@test "a bin that a script made is linked by the next build, after a kill just before that" {
    at kill-all '^symlinkat tool'
}

@test "a failed optional package is removed whole or not at all" {
    at kill-all '^unlinkat package.json'
}

@test "a kill leaves no second signing key" {
    at kill-all '^rename .*/key$'
}

@test "a private directory that could not be removed goes with the next run" {
    at EIO '^unlinkat home'
}

@test "the check notices a package that is half new, and what is left behind" {
    faults_restore
    echo pre >>node_modules/own/log
    touch "$TMPDIR/stray"
    run check_install 0
    contains "$output" 'own is neither old nor new'
    contains "$output" "left: $TMPDIR/stray"
}

@test "the check notices an edit of the user's that is lost" {
    faults_restore
    SAID=/dev/null USER_AT_WORK=1 run check_edits ''
    contains "$output" "the user's own files are now"
    contains "$output" "the edit 'later' of a file that the script wrote is lost"
}
