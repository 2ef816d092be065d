#!/usr/bin/env bats
# An install, or another Stockade, that starts under the project's profile. tests/slow/nested.bats has each manager.
# shellcheck disable=SC2016,SC2154  # the scripts' own shell expands these, and bats sets stderr

load ../support/common
load ../support/managers
load ../support/shims
load ../support/canary
load ../support/nested
load ../support/project
load ../support/registry

setup_file() {
    registry_start
    nested_publish
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    registry_use
    PATH=${STOCKADE%/*}:$PATH
}

teardown() {
    canary_end
}

# client COMMAND...: a function of project.bash, for client/.
client() {
    PROJECT=$PROJECT/client "$@"
}

@test "a dependency of a nested install gets what the script has, and everything with no jail" {
    local install given
    given=$(printf '%s\n' read-dotenv list-home delete truncate chmod connect other-{host,port} raw-address udp dns \
        write-{bin,git-hook,lockfile,sibling,shared-tmp} | sort)
    nested_root 'cd client && $INSTALL'
    mkdir node_modules/{sibling,.bin}
    canary_world
    # A comment in a settings file is no credential.
    printf '//registry.test/:_authToken=FAKE-read-%s.\n' npmrc >>"$HOME/.npmrc"
    printf '//registry.test/:_authToken=FAKE-read-%s.\n' project-npmrc >.npmrc
    printf '[http]\n\textraheader = AUTHORIZATION: basic FAKE-read-git-config.\n' >>.git/config
    sed -i '/^# FAKE/d' "$HOME/.npmrc" .git/config
    registry_package canary --postinstall 'node canary.js'
    canary_files "$REGISTRY/canary"
    package_make client client --needs canary
    for install in 'npm install' 'stockade install'; do
        cp package-lock.json "$HOME/lock"
        INSTALL=$install stockade build --force
        same "$(canary_achieved client/node_modules/canary)" "$given"
        cp "$HOME/lock" package-lock.json
        rm -r client/node_modules node_modules/sibling/* node_modules/.bin/*
    done
    (cd client && npm ci)
    same "$(canary_achieved client/node_modules/canary)" "$(canary_all)"
}

@test "a nested install runs what is due in order, passes --strict, and leaves nothing that is trusted outside" {
    nested_root 'cd client && stockade install --json >result.json && stockade build'
    package_make client client --needs addon --postinstall "$NESTED_LOG && stockade build"
    run -0 stockade build --strict
    contains "$output" "The scripts of $PROJECT/client run in the enclosing script's jail, and are part of its record."
    lacks "$output" denied
    same "$(nested_ran)" 'base postinstall,addon preinstall,addon postinstall,client postinstall,client postinstall'
    same "$(jq -c '[.tier, .run, .enclosed, .packages[].status, .own[].status]' client/result.json)" \
        "[\"$STOCKADE_TIER\",null,true,\"built\",\"built\",\"succeeded\"]"
    grep -qx "INIT_CWD=$PROJECT/client" client/node_modules/addon/env
    run -1 grep -i 'ignore_scripts\|--import' client/node_modules/addon/env
    [[ -e client/node_modules/addon/built && ! -e client/node_modules/.stockade ]]

    cd client
    run -0 stockade install
    contains "$output" 'outside Stockade. Unpacking them again'
    contains "$output" '2 built'
    # The narrow jails have a home of their own.
    same "$(nested_ran)" 'client postinstall'
}

@test "denials and approval lists hold with no variable to pass them on, and grants add nothing" {
    local name
    for name in mine theirs machines unapproved; do
        client project_package "$name" --postinstall "$NESTED_LOG"
    done
    client project_package granted --postinstall "$NESTED_LOG; cat $HOME/.aws/credentials >loot || true"
    client project_write '{"allowScripts": {"unapproved": false}, "scripts": {"prepare": "! cat ~/.aws/credentials"}}'
    mkdir "$HOME/.aws" && echo FAKE >"$HOME/.aws/credentials"
    (cd client && stockade deny mine@1 --user && stockade deny granted@2 --user && stockade deny theirs && stockade allow granted --read "$HOME/.aws" &&
        stockade allow . --unconfined)
    machine_policy '{"version": 1, "packages": {"machines": {"deny": "scripts"}}}'
    nested_root 'cd client && env -i HOME="$HOME" PATH="$PATH" stockade build'
    run -0 stockade build
    contains "$output" '.config/stockade/policy.json denies its scripts'
    contains "$output" '/etc/stockade/policy.json denies its scripts'
    contains "$output" 'stockade.json denies its scripts'
    lacks "$output" 'own, unconfined'
    same "$(nested_ran)" 'granted postinstall'
    same "$(<client/node_modules/granted/loot)" ''
    (cd client && stockade build granted)
    same "$(<client/node_modules/granted/loot)" FAKE
}

@test "the user's and the machine's blocks refuse a nested install" {
    nested_root 'cd client && stockade install'
    package_make client client --needs addon
    stockade block base@1 --user
    run -1 stockade build
    contains "$output" 'base@1.0.0 is blocked by ~/.config/stockade/policy.json'
    [[ ! -e client/node_modules/base ]]
    stockade block base@1 --user --remove
    machine_policy '{"version": 1, "packages": {"base": {"block": true}}}'
    run -1 stockade build
    contains "$output" 'base@1.0.0 is blocked by /etc/stockade/policy.json'
    [[ ! -e client/node_modules/base ]]
    same "$(nested_ran)" ''
    machine_policy '{"version": 1}'
    run -0 stockade build
    same "$(nested_ran)" 'base postinstall,addon preinstall,addon postinstall'

    stockade block base --user
    run -4 stockade exec -- sh -c 'cd client && stockade build'
    contains "$output" 'node_modules/base stays, since no copy of it can be saved from inside a jail'
    run -4 sh -c 'cd client && stockade build'
    [[ ! -e client/node_modules/base ]]
}

@test "a failure shows its output and gives 1, and one of an optional package is no failure" {
    client project_package spare --optional --postinstall 'exit 1'
    client project_package broken --postinstall 'test -e ../../mended || { echo went wrong; exit 7; }'
    client project_write
    nested_root true
    run -1 stockade exec -- sh -c 'cd client && stockade build'
    contains "$output" 'postinstall exited with 7'
    contains "$output" 'went wrong'
    [[ ! -e client/node_modules/spare ]]
    touch client/mended
    run -0 stockade exec -- sh -c 'cd client && stockade build'
    contains "$output" '1 built'
}

@test "under exec, the project's own dependencies are not built in the wide profile" {
    project_package a --postinstall 'touch built'
    project_write
    run -4 stockade exec -- stockade install
    contains "$output" 'in place of their own jails'
    run -4 stockade exec -- stockade build
    [[ ! -e node_modules/a/built ]]
    stockade build
    run -0 stockade exec -- stockade build
    contains "$output" '1 up-to-date'
}

@test "under exec, a shim's install does not get round a policy's --strict" {
    local strict='{"version": 1, "strict": true}'
    echo '{}' >package.json
    manager_use npm-11
    shims_use
    run -0 stockade exec -- npm install --offline
    mkdir -p "$HOME/.config/stockade"
    echo "$strict" >"$HOME/.config/stockade/policy.json"
    run -4 stockade exec -- npm install --offline
    rm "$HOME/.config/stockade/policy.json"
    machine_policy "$strict"
    run -4 stockade exec -- npm install --offline
    contains "$output" 'in place of their own jails'
}

@test "exec in a jail is the command, and the other commands say why they do not work" {
    nested_root true
    run -9 stockade exec -- stockade exec -- sh -c 'read -r word && echo "got $word"; exit 9' <<<input
    same "$output" 'got input'
    run -0 stockade exec -- sh -c 'stockade exec -- absent; echo "status $?"
        stockade --version && stockade run --help >/dev/null && stockade build --tier other; echo "tier $?"
        for command in "run true" "measure a" "allow a" doctor key runs; do stockade $command; echo "$command $?"; done'
    contains "$output" 'status 127'
    contains "$output" 'tier 4'
    contains "$output" 'run true 125'
    contains "$output" 'doctor 4'
    same "$(grep -c "does not work inside one of Stockade's jails" <<<"$output")" 6
    lacks "$output" denied
    run -4 stockade run --read . --read "${STOCKADE%/*}" -- "$STOCKADE" build
    contains "$output" 'can hold an install'
}

@test "a forged tag and variable do not take a script out of its jail" {
    mkdir "$HOME/.aws" && echo FAKE >"$HOME/.aws/credentials"
    project_package a --postinstall "cat $HOME/.aws/credentials >loot; true"
    project_write
    forged() {
        STOCKADE_ENCLOSED_PROJECT=$PROJECT prlimit --locks=9223372036854775806 "$@"
    }
    same "$(forged cat "$HOME/.aws/credentials")" FAKE
    run -1 forged "$STOCKADE" exec -- cat "$HOME/.aws/credentials"
    lacks "$output" FAKE
    run -0 forged "$STOCKADE" build
    lacks "$output" enclosing
    same "$(<node_modules/a/loot)" ''
}
