#!/usr/bin/env bats
# The GitHub Action's script, with the files and variables that a runner gives it.
# shellcheck disable=SC2016  # the scripts' own shell expands these

setup() {
    load ../support/common
    load ../support/registry
    common_setup
    registry_start
    registry_use
    export RUNNER_TEMP=$TMPDIR GITHUB_OUTPUT=$TMPDIR/outputs GITHUB_STEP_SUMMARY=$TMPDIR/summary
    PATH=${STOCKADE%/*}:$PATH
}

teardown() {
    registry_stop
}

locked() {
    registry_package a --postinstall "$1"
    echo '{"dependencies": {"a": "1.0.0"}}' >package.json
    npm install --silent --package-lock-only --ignore-scripts
}

step_output() {
    sed -n "s/^$1=//p" "$GITHUB_OUTPUT"
}

verify_bundle() {
    step_output public-key >"$TMPDIR/key.pub"
    stockade verify "$(step_output bundle)" --key "$TMPDIR/key.pub" --manifest "$(step_output manifest)"
}

@test "a clean install leaves a summary, and a bundle that the given key signed" {
    locked 'touch built'
    ssh-keygen -q -t ed25519 -N '' -C '' -f "$TMPDIR/key"
    INPUT_SIGNING_KEY=$(<"$TMPDIR/key") run -0 "$REPO/packaging/action/install.sh"
    lacks "$output" ::error
    contains "$(<"$GITHUB_STEP_SUMMARY")" '<td>a@1.0.0</td><td>built</td>'
    contains "$(step_output public-key)" "$(cut -d ' ' -f 2 "$TMPDIR/key.pub")"
    verify_bundle
    run -1 grep -rl 'PRIVATE KEY' "$TMPDIR"/stockade.*
}

@test "a denial fails the step, is annotated and kept, and its path stays text" {
    locked 'touch "$INIT_CWD/$(printf "<img>%%0A\n::error::forged")" || true'
    run -4 "$REPO/packaging/action/install.sh"
    contains "$output" '::error title=Stockade denial::a@1.0.0 was denied write: '
    contains "$output" '<img>%250A?::error::forged'
    lacks "$output" $'\n::error::forged'
    lacks "$(<"$GITHUB_STEP_SUMMARY")" '<img>'
    contains "$(<"$GITHUB_STEP_SUMMARY")" '&lt;img&gt;'
    verify_bundle
}

@test "on a Mac the install is not strict, and the step says so" {
    locked 'touch built "$INIT_CWD/planted" || true'
    mkdir "$TMPDIR/mac"
    printf '%s\n' '#!/bin/sh' 'echo Darwin' >"$TMPDIR/mac/uname"
    chmod +x "$TMPDIR/mac/uname"
    STOCKADE_WITHHOLD=denials PATH=$TMPDIR/mac:$PATH run -0 "$REPO/packaging/action/install.sh"
    contains "$output" '::warning title=Stockade::Scripts are confined, but on macOS'
    [[ -e node_modules/a/built && ! -e planted ]]
}

@test "an expected denial is no error, and a block is named" {
    locked 'cat "$INIT_CWD/a.conf" || true'
    touch a.conf
    echo '{"version": 1, "packages": {"a": {"ignore": {"read": ["$project/a.conf"]}}}}' >stockade.json
    run -0 "$REPO/packaging/action/install.sh"
    lacks "$output" ::error
    contains "$(<"$GITHUB_STEP_SUMMARY")" 'a.conf</code> (expected)'
    stockade block a --note '<img>'
    run -4 "$REPO/packaging/action/install.sh"
    contains "$output" "::error title=Stockade block::a@1.0.0 is blocked by $PROJECT/stockade.json: <img>"
    contains "$(<"$GITHUB_STEP_SUMMARY")" 'stockade.json: &lt;img&gt;</p>'
}

@test "with the shims in PATH the install works, and a later step's plain npm ci is confined" {
    locked 'touch built "$INIT_CWD/escaped" || true'
    npm ci
    rm -r escaped node_modules
    PATH=$(stockade shims install --json | jq -r .directory):$PATH
    run -4 "$REPO/packaging/action/install.sh"
    verify_bundle
    npm ci
    [[ -e node_modules/a/built && ! -e escaped ]]
    STOCKADE_FLAGS='--strict --no-cache' run -4 npm ci
}

@test "a lockfile that is out of date fails the step, and says so" {
    locked true
    echo '{"dependencies": {"a": "2.0.0"}}' >package.json
    run -1 "$REPO/packaging/action/install.sh"
    contains "$output" 'stopped before any script ran'
    contains "$(<"$GITHUB_STEP_SUMMARY")" 'stopped before any script ran'
    verify_bundle
}

@test "every line of the arguments counts, and a failure that is no dependency's is shown too" {
    locked true
    echo '{"dependencies": {"a": "1.0.0"}, "scripts": {"postinstall": "false"}}' >package.json
    INPUT_ARGUMENTS=$'--jobs 1\n--tier full\n' run -1 "$REPO/packaging/action/install.sh"
    contains "$output" '::error title=Stockade::The install failed'
    contains "$(<"$GITHUB_STEP_SUMMARY")" 'The install failed'
    contains "$(<"$GITHUB_STEP_SUMMARY")" 'in the full tier'
}

@test "a package that was refused with no denial is annotated with the reason" {
    run -0 jq -r -L "$REPO/packaging/action" 'include "report"; annotations' \
        <<<'{"packages": [{"name": "a", "version": "1.0.0", "status": "refused", "denied": [], "reason": "why"}]}'
    same "$output" '::error title=Stockade::a@1.0.0 refused: why'
}
