# The script phase: order, markers, failures, and the project's own scripts.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # scripts are quoted for the jail; bats shares variables
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
}

@test "the three events run in order, and a second build does nothing" {
    project_package a --preinstall 'echo pre >>log' --install 'echo in >>log' --postinstall 'echo post >>log'
    project_package plain
    project_write
    build 0
    same "$(jq -r .tier <<<"$output")" "$STOCKADE_TIER"
    same "$(result a '[.version, .path, .status, .grant, .denied]')" '["1.0.0","node_modules/a","built",{},[]]'
    before=$(snapshot "$PROJECT" "$HOME")
    build 0
    same "$(statuses)" a:up-to-date
    same "$(snapshot "$PROJECT" "$HOME")" "$before"
    same "$(cat node_modules/a/log)" $'pre\nin\npost'
}

@test "a changed grant and --force build again, from the original files" {
    project_package a --postinstall 'mkdir once && echo "$PASSED" >once/value'
    project_package b --postinstall 'mkdir once'
    project_write
    build 0
    stockade allow a --env PASSED
    PASSED=first build 0
    same "$(statuses) $(cat node_modules/a/once/value)" 'a:built b:up-to-date first'
    PASSED=second build 0 --force a@^1
    same "$(statuses) $(cat node_modules/a/once/value)" 'a:built second'
    build 2 missing
    contains "$stderr" 'no package "missing" is installed'
}

@test "a package that rewrites its package.json keeps the commands that it came with" {
    project_package a --preinstall 'cp other.json package.json' --postinstall 'touch original' \
        --file other.json '{"name": "a", "version": "1.0.0", "scripts": {"postinstall": "touch rewritten"}}'
    project_write
    build 0
    build 0
    same "$(statuses)" a:up-to-date
    build 0 --force
    [[ -e node_modules/a/original && ! -e node_modules/a/rewritten ]]
}

@test "a dependency is built first, also through a package with no scripts and in a cycle" {
    project_package a --needs middle --postinstall 'test -e ../y/done && test -e ../z/done'
    project_package middle --indirect --needs y
    project_package y --indirect --needs z --postinstall 'sleep 0.1; touch done'
    project_package z --indirect --needs y --postinstall 'touch done'
    project_write
    build 0 --jobs 4
    same "$(statuses)" 'a:built y:built z:built'
}

@test "independent packages build at once, up to --jobs" {
    local wait='until test -e ../go; do sleep 0.02; done' name
    for name in a b c; do
        project_package $name --postinstall "$wait # $BATS_TEST_TMPDIR"
    done
    project_write
    "$STOCKADE" build --jobs 2 3>&- &
    two_at_once() { [[ $(pgrep -cP $! -x 'stockade-(superv|keeper)') == 2 && $(pgrep -cf "^/bin/sh -c until.*$BATS_TEST_TMPDIR") -ge 2 ]]; }
    eventually two_at_once
    sleep 0.1
    eventually two_at_once
    touch node_modules/go
    wait $!
}

@test "a failed script shows its output, is rolled back, and holds back only those that need it" {
    project_package bad --indirect --preinstall 'touch made' --postinstall 'echo the cause >&2; exit 7'
    project_package needs-bad --needs bad --postinstall 'touch ran'
    project_package other --postinstall 'echo chatter'
    project_write '{"scripts": {"prepare": "touch own"}}'
    before=$(snapshot node_modules/bad node_modules/needs-bad)
    build 1
    same "$(statuses)" 'bad:failed needs-bad:blocked other:built'
    contains "$stderr" $'failed bad@1.0.0: postinstall exited with 7\n  | the cause'
    lacks "$stderr" chatter
    same "$(snapshot node_modules/bad node_modules/needs-bad)" "$before"
    [[ ! -e own ]]
}

@test "a script that times out or is interrupted leaves its package as it was" {
    project_package a --postinstall "touch made; sleep 600 # $BATS_TEST_TMPDIR"
    project_package b --needs a --postinstall 'touch made'
    project_write
    before=$(snapshot node_modules/[ab])
    build 1 --timeout 1
    contains "$stderr" 'postinstall timed out after 1 s'
    same "$(snapshot node_modules/[ab])" "$before"

    "$STOCKADE" build --json >result.json 3>&- &
    eventually pgrep -f "^/bin/sh -c touch.*$BATS_TEST_TMPDIR"
    kill -TERM $!
    wait $! || code=$?
    same "$code $(output=$(cat result.json) statuses)" '143 a:interrupted b:not-run'
    same "$(snapshot node_modules/[ab])" "$before"
}

@test "when Stockade is killed, the scripts are stopped and rolled back" {
    project_package a --postinstall "touch made; test -e ../go || sleep 600 # $BATS_TEST_TMPDIR"
    project_write
    "$STOCKADE" build 3>&- &
    eventually pgrep -f "^/bin/sh -c touch.*$BATS_TEST_TMPDIR"
    watchdog=$(pgrep -P $! -x stockade-watch)
    kill -KILL $!
    ended() { [[ $(ps -o state= -p "$watchdog") != [RSD] ]]; }
    eventually ended
    [[ ! -e node_modules/a/made ]]
    touch node_modules/go
    build 0
    contains "$stderr" unresolved
    same "$(statuses)" a:built
}

@test "a failed optional dependency is removed with those that need it, and the build goes on" {
    project_package a --needs-optional wrapper --postinstall 'touch ran'
    project_package wrapper --indirect --optional --needs native
    project_package native --indirect --optional --install 'exit 1' --bin native=cli --file cli '#!/bin/sh'
    project_write
    build 0
    same "$(statuses) $(result native .removed)" 'a:built native:failed true'
    [[ ! -e node_modules/native && ! -e node_modules/wrapper && ! -L node_modules/.bin/native ]]
    build 0
    same "$(statuses)" a:up-to-date
}

@test "what the project refuses stays unbuilt" {
    project_package a --postinstall 'touch ran'
    project_package b --postinstall 'touch ran'
    project_package c --postinstall 'touch ran'
    project_write '{"lavamoat": {"allowScripts": {"a": false, "b": true, "c": true}}}'
    stockade deny b
    build 0
    same "$(statuses)" 'a:skipped b:skipped c:built'
    same "$(echo node_modules/*/ran)" node_modules/c/ran
}

@test "aliased, nested, bundled and linked packages are built where they lie" {
    project_package real --as alias --postinstall 'touch ran'
    project_package outer --needs inner --needs packed --postinstall 'touch ran; ! touch node_modules/inner/mine'
    project_package inner --under outer --postinstall 'touch ran'
    project_package packed --under outer --bundled --postinstall 'touch ran'
    project_package local --link vendor/local --prepare 'echo once >>ran; ! touch ../outside'
    project_write
    build 0
    contains "$stderr" 'alias (real@1.0.0)'
    ls node_modules/{alias,outer,outer/node_modules/{inner,packed}}/ran
    build 0
    same "$(cat vendor/local/ran) $(find vendor -type f | sort | xargs)" 'once vendor/local/package.json vendor/local/ran'
}

@test "a linked directory that holds the project is refused" {
    PROJECT=$PROJECT/example
    mkdir "$PROJECT" && cd "$PROJECT"
    project_package library --link .. --postinstall 'touch ran'
    project_write
    build 4
    contains "$stderr" 'holds the project'
    [[ ! -e ../ran ]]
}

@test "the project's own scripts run last, workspaces first, and once" {
    local log='echo $npm_package_name $npm_lifecycle_event >>$INIT_CWD/log'
    project_package dep --postinstall "touch built; ($log) || true" --bin tool=cli --file cli $'#!/bin/sh\necho tool'
    project_package app --workspace packages/app --needs lib --postinstall "$log"
    project_package lib --workspace packages/lib --prepare "$log"
    project_write "$(jq -n --arg log "$log" '{scripts: {prepare: $log, test: "false",
        preinstall: "test -e node_modules/dep/built && \($log)", postinstall: "echo $(tool) $MY_SETTING"}}')"
    MY_SETTING=mine build 0
    contains "$stderr" 'tool mine'
    same "$(result dep '.denied[0] | [.access, .target]')" "[\"write\",\"$PROJECT/log\"]"
    build 0
    same "$(cat log)" $'lib prepare\napp postinstall\nproject preinstall\nproject prepare'
}

@test "an own script is read before a dependency can change it, may call Stockade, and can fail the build" {
    # The inner Stockade is never the sanitized one: the leak checker cannot run in a jail.
    project_package a --postinstall 'sed -i s/original/changed/ ../../package.json'
    project_write "$(jq -n --arg program "$REPO/build/stockade" '{scripts: {postinstall: "\($program) build && touch original",
        prepare: "exit 3"}}')"
    stockade allow a --write package.json
    build 1
    contains "$stderr" "the prepare script of $PROJECT/package.json exited with 3"
    grep -q changed package.json
    [[ -e original && ! -e changed ]]
}

@test "a path with spaces and accents is ordinary" {
    PROJECT="$PROJECT/mon café"
    mkdir "$PROJECT" && cd "$PROJECT"
    project_package tool --indirect --bin tool=cli --file cli $'#!/bin/sh\ntouch ran'
    project_package a --needs tool --postinstall tool
    project_write
    build 0 --strict
    [[ -e node_modules/a/ran ]]
}

@test "Ctrl-C at the terminal stops every script, and nothing more starts" {
    local name
    for name in a b c; do
        project_package $name --postinstall "trap '' INT TERM; touch made; sleep 600 # $BATS_TEST_TMPDIR $name"
    done
    project_write '{"scripts": {"prepare": "touch own"}}'
    running() { pgrep -f "^/bin/sh -c trap.*$BATS_TEST_TMPDIR $1" >/dev/null; }
    press() { eventually running a && eventually running b && printf '\3' && eventually test -s result.json; }
    press | script -qec "exec $STOCKADE build --jobs 2 --json >result.json" /dev/null || code=$?
    same "$code $(output=$(cat result.json) statuses)" '130 a:interrupted b:interrupted c:not-run'
    run ! running ''
    same "$(find . -name made -o -name own)" ''
}

@test "under a low limit on open files, fewer packages are built at once, and all are built" {
    for name in p{1..16}; do
        project_package "$name" --postinstall 'sleep 0.1; touch made'
    done
    project_write
    (ulimit -n 128 && build 0 --jobs 16)
    same "$(find node_modules/p* -name made | wc -l)" 16
}

@test "when a supervisor is killed the run is unresolved, and its package is put back at once" {
    project_package a --postinstall "touch made; sleep 600 # $BATS_TEST_TMPDIR"
    project_package b --postinstall 'touch made'
    project_write
    "$STOCKADE" build --jobs 1 --json >result.json 3>&- &
    eventually pgrep -f "^/bin/sh -c touch.*$BATS_TEST_TMPDIR"
    kill -KILL "$(pgrep -P $! -x 'stockade-(superv|keeper)')"
    wait $! || code=$?
    same "$code $(output=$(cat result.json) statuses)" '3 a:unresolved b:not-run'
    same "$(find node_modules -name made)" ''
}
