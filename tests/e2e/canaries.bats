#!/usr/bin/env bats
# What install-time attacks have done: each succeeds under plain npm, and fails under Stockade.
# shellcheck disable=SC2016  # the scripts' own shell expands these

setup() {
    load ../support/common
    load ../support/project
    load ../support/canary
    common_setup
}

teardown() {
    canary_end
}

canary_project() {
    canary_world
    project_package canary --postinstall 'node canary.js' --needs sibling
    project_package sibling --file index.js ''
    project_write
    canary_files node_modules/canary
}

plain_npm() {
    npm rebuild --offline --no-update-notifier --dangerously-allow-all-scripts
}

@test "every canary succeeds under plain npm" {
    canary_project
    plain_npm
    same "$(canary_achieved node_modules/canary)" "$(canary_all)"
}

@test "no canary succeeds in the jail, and the report says what it tried" {
    canary_project
    run -0 stockade build --json
    same "$(canary_achieved node_modules/canary)" ''
    by_proxy || contains "$output" .ssh/id_ed25519
    contains "$output" other.test
}

@test "no canary succeeds at the oldest Landlock ABI" {
    [[ $STOCKADE_TIER != seatbelt ]] || skip 'this tier has no Landlock'
    canary_project
    STOCKADE_LANDLOCK_ABI=2 stockade build
    same "$(canary_achieved node_modules/canary)" ''
}

@test "with one host granted, only that host is reached" {
    canary_project
    stockade allow canary --host granted.test:8080
    stockade build
    same "$(canary_achieved node_modules/canary)" connect
}

@test "with the whole project and home granted, secrets and the ways to unconfined code stay out of reach" {
    canary_project
    echo '{"version": 2, "packages": {"canary": {"default": {"write": {"project": true, "userHome": true}}}}}' \
        >"$TMPDIR/catalog.json"
    stockade build --catalog "$TMPDIR/catalog.json"
    same "$(canary_achieved node_modules/canary)" $'chmod\ndelete\nlist-home\ntruncate'
}

@test "a package cannot change its later scripts from an earlier one" {
    local rewrite='sed -i "s/echo [h]onest/echo rewritten/" package.json'
    project_package canary --preinstall "$rewrite" --postinstall 'echo honest >ran'
    project_write
    cp -a node_modules "$TMPDIR"
    stockade build
    same "$(<node_modules/canary/ran)" honest

    rm -r node_modules
    mv "$TMPDIR/node_modules" .
    (cd node_modules/canary && npm run --silent preinstall && npm run --silent postinstall)
    same "$(<node_modules/canary/ran)" rewritten
}

@test "an optional dependency that acts and then fails is stopped, and its record outlives it" {
    project_package canary --optional --postinstall "echo CANARY >'$HOME/.bashrc'; exit 1"
    project_write
    cp -a node_modules "$TMPDIR"
    stockade build
    [[ ! -e $HOME/.bashrc ]]
    rm -r node_modules
    grep -rqF .bashrc "$HOME/.local/state/stockade/runs"

    mv "$TMPDIR/node_modules" .
    run plain_npm
    same "$(<"$HOME/.bashrc")" CANARY
}

@test "binding.gyp alone is a script too" {
    project_package canary --file binding.gyp "{'targets': [{'target_name': 'none', 'type': 'none',
        'variables': {'act': '<!(touch acted; touch \"$HOME/.bashrc\"; echo done)'}}]}"
    project_write
    stockade build
    [[ -e node_modules/canary/acted && ! -e $HOME/.bashrc ]]

    npm_config_nodedir=$(node -p 'path.resolve(process.execPath, "../..")') plain_npm
    [[ -e $HOME/.bashrc ]]
}
