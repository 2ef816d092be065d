#!/usr/bin/env bats
# What the machine's policy and the user's impose on every project.
# shellcheck disable=SC2016,SC2154  # scripts are quoted for the jail; bats sets output

load ../support/common
load ../support/project

setup() {
    common_setup
    MACHINE=/etc/stockade/policy.json
}

user_policy() {
    mkdir -p "$HOME/.config/stockade"
    echo "$1" >"$HOME/.config/stockade/policy.json"
}

@test "no entry of a project's, and no command, lifts the machine's denial or block" {
    project_package a --postinstall 'touch ran'
    project_package b --postinstall 'touch ran'
    project_write
    machine_policy '{"version": 1, "packages": {"a@1": {"deny": "scripts"}, "b@2": {"deny": "scripts"}}}'
    run -0 stockade allow a --any-host
    contains "$output" "$MACHINE skips the scripts of a@1.0.0"
    stockade allow a
    run -0 stockade build
    contains "$output" "$MACHINE denies its scripts"
    same "$(echo node_modules/*/ran)" node_modules/b/ran
    machine_policy '{"version": 1, "packages": {"a": {"block": true}}}'
    run -0 stockade allow a
    contains "$output" "$MACHINE blocks a@1.0.0"
    run -0 stockade explain a
    contains "$output" "$MACHINE"
}

@test "each of the three files can require --strict, and the report says which" {
    project_package a --postinstall 'cat ../../notes.txt; true'
    project_write
    touch notes.txt
    stockade build
    local strict='{"version": 1, "strict": true}'
    echo "$strict" >stockade.json
    stockade deny other
    run -4 stockade build
    contains "$output" 'under --strict (required by stockade.json)'
    rm stockade.json
    user_policy "$strict"
    run -4 stockade build
    contains "$output" 'required by ~/.config/stockade/policy.json'
    machine_policy "$strict"
    XDG_CONFIG_HOME=$PWD run -4 stockade build
    contains "$output" "required by $MACHINE"
    stockade allow a --read notes.txt
    stockade build
}

@test "a machine's policy that is broken, unreadable or grants anything stops the build" {
    project_package a --postinstall 'touch ran'
    project_write
    local row
    for row in ':1:16: |{"version": 1, ]' ': the machine|{"version": 1, "project": {"unconfined": true}}' \
        ': the machine|{"version": 1, "packages": {"a": {"allow": [{"anyVersion": true, "grant": {"network": true}}]}}}'; do
        machine_policy "${row#*|}"
        run -2 stockade build
        contains "$output" "$MACHINE${row%%|*}"
    done
    ln -sf gone "$MACHINE"
    run -2 stockade build
    contains "$output" "$MACHINE"
    [[ ! -e node_modules/a/ran ]]
}

@test "no grant lets a script change the machine's policy, or what it links to" {
    local script="echo {} >$MACHINE; rm -f $MACHINE; true" policy='{"version": 1, "packages": {"x": {"block": true}}}'
    project_package a --postinstall "$script"
    project_write "$(jq -n --arg script "$script" '{scripts: {postinstall: $script}}')"
    machine_policy "$policy"
    mkdir "$BATS_TEST_TMPDIR/managed"
    mv "$MACHINE" "$BATS_TEST_TMPDIR/managed"
    ln -s "$BATS_TEST_TMPDIR/managed/policy.json" "$MACHINE"
    run -2 stockade allow a --write /etc/stockade
    contains "$output" "Stockade's own"
    jq -n --arg dir "$BATS_TEST_TMPDIR/managed/" '{paths: {write: ["/etc/stockade/", $dir]}} as $grant |
        {version: 1, project: {$grant}, packages: {a: {allow: [{anyVersion: true, $grant}]}}}' >stockade.json
    run stockade build
    contains "$output" 'a@1.0.0'
    stockade exec sh -c "$script"
    same "$(<"$MACHINE")" "$policy"
    sh -c "$script"
    [[ ! -L $MACHINE ]]
    same "$(<"$BATS_TEST_TMPDIR/managed/policy.json")" '{}'
}
