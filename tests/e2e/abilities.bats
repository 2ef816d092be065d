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
    contains "$(jq -r '.notices[]' <<<"$output")" 'cannot see every denial'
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
    contains "$(jq -r '.notices[]' <<<"$output")" 'the build cache is not used'
}

@test "what a jail lacks is said where a script has failed, and else only in JSON and the summary" {
    export STOCKADE_WITHHOLD=$LIKE_MACOS
    project_package a --postinstall true
    project_write '{"scripts": {"prepare": "true"}}'
    build 0
    lacks "$stderr" 'This jail'
    contains "$stderr" 'Not every denial is seen here.'
    same "$(jq '.notices | length' <<<"$output")" 3
    run -0 stockade exec -- true
    same "$output" ''
    project_write '{"scripts": {"prepare": "false"}}'
    build 1
    contains "$stderr" 'cannot see every denial'
    project_package b --postinstall false
    project_write
    build 1
    contains "$stderr" 'cannot serve a substitute'
}

@test "without substitutes, an installer of hooks has git, and not the repository's config" {
    git init -q .
    git config http.extraheader 'Authorization: hunter2'
    project_package a --postinstall '{ cat ../../.git/config; git config --list; } >seen
        touch "$(git rev-parse --git-common-dir)/hooks/pre-commit" && git -C ../.. rev-parse --git-path hooks >hooks &&
        git init -q "$TMPDIR/own" && git -C "$TMPDIR/own" config --local core.bare >own'
    project_write
    stockade allow a --write .git/hooks 2>/dev/null
    STOCKADE_WITHHOLD=$LIKE_MACOS build 0
    lacks "$(<node_modules/a/seen)" hunter2
    [[ -e .git/hooks/pre-commit && $(<node_modules/a/hooks) -ef .git/hooks && $(<node_modules/a/own) == false ]]
    contains "$(cd node_modules/a && git config --list)" hunter2
}

@test "an installer of hooks that has no grant, and whose denial is unseen, is reported with the line that mends it" {
    local script='touch "$(git rev-parse --git-common-dir || echo /none)/hooks/pre-commit" || true'
    git init -q .
    project_package a --postinstall "$script" --manifest '{"description": "Manages Git hooks"}'
    project_package b --postinstall true --manifest '{"description": "Hooks for React"}'
    project_write
    STOCKADE_WITHHOLD=$LIKE_MACOS build 0
    contains "$stderr" 'may not write .git/hooks, so it has installed none'
    same "$(result a .remedy.allow) $(result b .missed)" 'stockade allow a --write .git/hooks null'
    stockade allow a --write .git/hooks 2>/dev/null
    STOCKADE_WITHHOLD=$LIKE_MACOS build 0
    [[ -e .git/hooks/pre-commit && $(result a .missed) == null ]]
}

@test "without substitutes, git and Node read the project's settings less their tokens, and git edits its config" {
    git init -q .
    git remote add origin https://user:FAKE-token@forge.test/app
    git config --global include.path .gitconfig.local
    git config --file ~/.gitconfig.local user.name Tester
    git config --file ~/.gitconfig.local github.token FAKE-token
    git config include.path ~/.gitconfig.local
    printf '%s\n' save-prefix=~ //other.test/:_authToken=FAKE-token | tee .npmrc >~/.npmrc
    cp .git/config ../before
    local show='git config --global --includes user.name; git config --local --includes user.name; git remote get-url origin
        node -p "fs.readFileSync(\".npmrc\", \"utf8\").trim()"; head -1 "${npm_config_userconfig:-$HOME/.npmrc}"'
    contains "$(sh -c "$show")" FAKE
    STOCKADE_WITHHOLD=$LIKE_MACOS run -0 --separate-stderr stockade exec -- sh -ec "$show
        git config core.hooksPath .husky/_; cat .git/config .npmrc ~/.npmrc ~/.gitconfig.local || true
        grep -rh FAKE \"\${npm_config_userconfig%/*}\" || true"
    same "$output" $'Tester\nTester\nhttps://forge.test/app\nsave-prefix=~\nsave-prefix=~'
    same "$(diff ../before .git/config | grep '^[<>]')" $'> \thooksPath = .husky/_'
}

@test "without substitutes, a cache that holds a status file is used, and the file stays as it was" {
    mkdir -p ~/.cache/tool/1.0
    echo old >~/.cache/tool/1.0/state.json
    git config --global user.name Tester
    project_package a --postinstall 'node -e "fs.writeFileSync(process.argv[1], \"new\")" ~/.cache/tool/1.0/state.json &&
        ! (echo new >~/.cache/tool/1.0/state.json) && mkdir ~/.cache/tool/2.0 && git init -q "$TMPDIR/own"'
    project_write
    stockade allow a --write ~/.cache/tool/ 2>/dev/null
    STOCKADE_WITHHOLD=$LIKE_MACOS build 0
    same "$(<~/.cache/tool/1.0/state.json) $(cd ~/.cache/tool && echo *)" 'old 1.0 2.0'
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
