#!/usr/bin/env bats
# With each of the jail's abilities withheld, every command refuses or says what it leaves out.
# shellcheck disable=SC2016,SC2154 # a script's shell expands its own variables; bats sets stderr

load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
}

last_record() {
    local journals=("$HOME"/.local/state/stockade/runs/*.jsonl)
    jq -c --arg type "$1" ".record | select(.type == \$type) | $2" "${journals[@]}" | tail -1
}

@test "--strict does not pass because denials cannot be seen" {
    project_package a --postinstall 'touch made; touch ../../planted || true'
    project_write
    STOCKADE_WITHHOLD=denials run -4 stockade build --strict
    contains "$output" '--strict needs a jail that can see every denial'
    STOCKADE_WITHHOLD=denials run -4 stockade install --strict
    [[ ! -e node_modules/a/made ]]

    STOCKADE_WITHHOLD=denials build 0
    contains "$stderr" 'cannot see every denial'
    same "$(jq -c '.packages[0] | [.denied, .moreDenied, .cache.use]' <<<"$output")" '[[],true,"none"]'
    same "$(last_record result '[.denied, .moreDenied]') $(last_record call .prepared.lacks)" '[[],true] ["denials"]'
    [[ -e node_modules/a/made && ! -e planted ]]
    # Nor does that build count as clean later.
    build 4 --strict
    contains "$stderr" planted
}

@test "without sight of denials, a large package is copied first, and its writes still work" {
    project_package a --postinstall 'touch made'
    project_write
    touch node_modules/a/{1..400}
    STOCKADE_WITHHOLD=denials build 0
    [[ -e node_modules/a/made ]]
}

@test "run and doctor say that denials may go unreported" {
    STOCKADE_WITHHOLD=denials run -1 stockade run -- touch made
    contains "$output" 'cannot see every denial'
    lacks "$output" 'denied write'
    run -1 stockade run -- touch made
    contains "$output" 'denied write'
    lacks "$output" 'cannot see'
    STOCKADE_WITHHOLD=denials,tracing run -0 stockade doctor
    contains "$output" 'the jail lacks: denials, tracing'
    lacks "$(stockade doctor 2>&1)" lacks
}

@test "without tracing, the cache neither stores nor replays, and the report says so" {
    project_package a --postinstall 'sleep 0.3; echo built >made'
    project_write
    cp -a node_modules ../fresh
    again() { rm -rf node_modules && cp -a ../fresh node_modules && build 0 && jq -r '.packages[0].cache.use' <<<"$output"; }
    same "$(STOCKADE_WITHHOLD=tracing again) $(again) $(again) $(STOCKADE_WITHHOLD=tracing again) $(again)" 'none none stored none replayed'
    STOCKADE_WITHHOLD=tracing build 0 --force
    contains "$stderr" 'the build cache is not used'
    contains "$(jq -r '.notices[]' <<<"$output")" 'cannot trace'
}

@test "without substitutes, the real file is hidden, and the report says so" {
    git init -q .
    git config http.extraheader 'Authorization: hunter2'
    project_package a --postinstall 'cat ../../.git/config >seen && echo opened >>seen; true'
    project_write
    stockade allow a --write .git/hooks 2>/dev/null
    build 0
    same "$(<node_modules/a/seen)" opened
    STOCKADE_WITHHOLD=substitutes build 0 --force
    contains "$stderr" 'cannot serve a substitute'
    same "$(<node_modules/a/seen)" ''
}

@test "without substitutes, a small file that a cache already has is read, and is kept" {
    mkdir -p "$HOME/.cache/tool"
    echo first >"$HOME/.cache/tool/index"
    project_package a --postinstall 'cd ~/.cache/tool; cp index seen; echo second >index || touch refused'
    project_write
    stockade allow a --write "$HOME/.cache/tool/" 2>/dev/null
    STOCKADE_WITHHOLD=substitutes build 0
    same "$(cat "$HOME"/.cache/tool/{index,seen,refused})" $'first\nfirst'
}

@test "without carve-outs, a grant that needs one is refused" {
    mkdir out
    STOCKADE_WITHHOLD=carve-outs run -125 stockade run --read "$HOME" --write out -- touch out/ran
    contains "$output" "protecting $HOME/"
    contains "$output" 'withhold a part of a granted directory'
    [[ ! -e out/ran ]]
    STOCKADE_WITHHOLD=carve-outs stockade run --write out -- touch out/ran
    stockade run --read "$HOME" -- true

    project_package a --postinstall 'touch made'
    project_write
    stockade allow a --write . 2>/dev/null
    STOCKADE_WITHHOLD=carve-outs build 4
    [[ ! -e node_modules/a/made ]]
}

@test "without egress, a grant of a host is refused, and a call with none runs" {
    STOCKADE_WITHHOLD=transparent-egress,proxy-egress run -125 stockade run --host example.test -- true
    contains "$output" 'a grant of the network needs a jail that can'
    project_package a --postinstall 'touch made'
    project_package b --postinstall 'touch made'
    project_write
    stockade allow a --host example.test 2>/dev/null
    STOCKADE_WITHHOLD=transparent-egress,proxy-egress build 4
    same "$(statuses)" 'a:refused b:built'
}

@test "without binding, a package is staged in place, and is still rolled back" {
    project_package a --postinstall 'touch made; exit 1'
    project_package b --postinstall 'touch made'
    project_write
    before=$(snapshot node_modules/a)
    STOCKADE_WITHHOLD=bind build 1
    same "$(statuses) $(snapshot node_modules/a)" "a:failed b:built $before"
    [[ $STOCKADE_TIER != full ]] || same "$(last_record call .prepared.lacks)" '["bind"]'
}

@test "measuring refuses without an ability that it rests on" {
    local abilities
    for abilities in carve-outs transparent-egress,proxy-egress; do
        STOCKADE_WITHHOLD=$abilities run -4 stockade measure a@1.0.0
        contains "$output" 'measuring needs a jail that can'
    done
}

@test "an ability that does not exist is bad input" {
    STOCKADE_WITHHOLD=denial run -2 stockade doctor
    contains "$output" 'There are: bind, denials'
}
