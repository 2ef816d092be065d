#!/usr/bin/env bats
# A build that is suspended, or held up by another.
# shellcheck disable=SC2016,SC2154,SC2088  # scripts expand their own variables; stockade reads the tildes
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
    # The script goes on once node_modules/gate/open exists.
    project_package gate
    project_package a --postinstall 'touch started; until [ -e ../gate/open ]; do sleep 0.02; done'
    project_write
}

has_started() {
    [[ -n $(find "$1/node_modules" -name started 2>/dev/null) ]]
}

# start DIRECTORY LOG [FLAG...]: a build in the background, whose id is added to $BUILDS.
start() {
    set -m
    (cd "$1" && exec "$STOCKADE" build "${@:3}") >"$2" 2>&1 3>&- &
    BUILDS+=($!)
    set +m
}

finish() {
    local build dir
    for dir; do touch "$dir/node_modules/gate/open"; done
    for build in "${BUILDS[@]}"; do wait "$build" || fail "$(cat "$TMPDIR"/*.log)"; done
}

@test "time spent suspended does not count against the timeout" {
    start . "$TMPDIR/one.log" --timeout 3
    eventually has_started .
    kill -TSTP -- "-${BUILDS[0]}"
    sleep 3.5
    contains "$(ps -o stat= -p "${BUILDS[0]}")" T
    kill -CONT -- "-${BUILDS[0]}"
    sleep 0.1
    finish .
}

@test "a build says that it waits for another in the same project" {
    start . "$TMPDIR/one.log"
    eventually has_started .
    start . "$TMPDIR/two.log"
    eventually grep -q 'Waiting for another install in' "$TMPDIR/two.log"
    finish .
}

@test "so it does for another project's hold on a home cache" {
    stockade allow a --write '~/.cache/tool/'
    cp -a . "$PROJECT.second"
    start . "$TMPDIR/one.log"
    eventually has_started .
    start "$PROJECT.second" "$TMPDIR/two.log"
    eventually grep -q 'Waiting to build a@1.0.0, for another install .*/.cache/tool$' "$TMPDIR/two.log"
    finish . "$PROJECT.second"
    lacks "$(<"$TMPDIR/one.log")" Waiting
}

@test "and for a place in the pool" {
    mkdir -p "$HOME/.config/stockade"
    echo '{"pool": {"workers": 1}}' >"$HOME/.config/stockade/settings.json"
    cp -a . "$PROJECT.second"
    start . "$TMPDIR/one.log"
    eventually has_started .
    start "$PROJECT.second" "$TMPDIR/two.log"
    eventually grep -q 'Waiting to build a@1.0.0, for a place in the pool' "$TMPDIR/two.log"
    finish . "$PROJECT.second"
}
