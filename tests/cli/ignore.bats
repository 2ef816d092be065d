#!/usr/bin/env bats
# Expected denials. tests/slow/ignore.bats has the real managers and real packages.
# shellcheck disable=SC2016,SC2154  # anchors are Stockade's to expand; bats sets stderr

load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
    echo harmless | tee a.conf >b.conf
}

# prober COMMANDS: the project has `a`, whose script runs those in the project's root, and exits 0.
prober() {
    project_package a --postinstall "cd \"\$INIT_CWD\"; $1; true" "${@:2}"
    project_write
}

ignored() {
    jq -c '.packages.a.ignore' "${1:-stockade.json}"
}

denials() {
    result a '[.denied[] | (.target | sub(".*/(?=.)"; "")) + (if .expected then " expected" else "" end)] | join(", ")'
}

@test "an ignored denial passes --strict, stays denied and on record, and fails again once that is taken back" {
    prober 'cat a.conf >node_modules/a/copy; getent hosts t.test'
    run -2 stockade ignore a
    contains "$output" 'Build it first'
    build 4 --strict
    same "$(result a .remedy.ignore)" 'stockade ignore a'
    contains "$stderr" 'If it works without: stockade ignore a'
    run -0 --separate-stderr stockade ignore a
    contains "$output" 'read  $project/a.conf'
    same "$(ignored)" '{"read":["$project/a.conf"],"hosts":["t.test"]}'
    /usr/bin/python3 -m jsonschema -i stockade.json "$REPO/schemas/stockade.schema.json"

    build 0 --strict
    same "$(denials) $(result a .remedy)" 'a.conf expected, t.test expected null'
    contains "$stderr" '2 expected denials'
    lacks "$stderr" denied
    lacks "$stderr" 'with denials'
    [[ -e node_modules/a/copy && ! -s node_modules/a/copy ]]
    grep -q 'a\.conf' "$HOME/.local/state/stockade/runs/$(jq -r .run <<<"$output")"*
    same "$(result a .cache.use)" none
    build 0 --strict
    same "$(statuses)" a:up-to-date

    run -0 stockade ignore a --remove --json
    same "$(jq -c '[.removed.hosts, .changed]' <<<"$output") $(ignored)" '[["t.test"],["stockade.json"]] null'
    build 4 --strict
    unjailed a
    same "$(<node_modules/a/copy)" harmless
}

@test "a new denial is reported alone, and a failed script's are all shown" {
    prober 'cat a.conf; [ ! -e node_modules/more ] || cat b.conf; [ ! -e node_modules/fail ] || exit 1'
    build 0
    build 0
    stockade ignore a --user
    same "$(ignored "$HOME/.config/stockade/policy.json")" '{"read":["$project/a.conf"]}'
    build 0 --strict
    touch node_modules/more
    build 4 --strict --force
    same "$(denials); $(result a .remedy.allow)" 'a.conf expected, b.conf; stockade allow a --read b.conf'
    lacks "$stderr" 'read of a.conf'
    mv node_modules/{more,fail}
    build 1 --strict --force
    same "$(result a '.remedy | [.allow, .ignore]')" '["stockade allow a --read a.conf",null]'
    contains "$stderr" 'was denied read of a.conf'
    run -0 stockade ignore a
    contains "$output" 'does not mend that'
}

@test "a reach for a secret is never accepted, and never expected whatever the file says" {
    echo A=1 >.env
    mkdir -p .git/hooks
    prober 'cat a.conf .env stockade.json; echo >.git/hooks/pre-push; echo >"$(printf "x\033[2Jy")"'
    echo '{"version": 1}' >stockade.json
    build 0
    same "$(result a .remedy.ignore)" null
    lacks "$stderr" 'stockade ignore'
    run -4 --separate-stderr stockade ignore a
    contains "$output" "read $PROJECT/.env: it may hold"
    contains "$output" "Stockade's own files"
    contains "$output" 'pre-push: it leads to code'
    contains "$output" 'x\x1b[2Jy: its name would not read plainly'
    same "$(ignored)" '{"read":["$project/a.conf"]}'
    run -4 --separate-stderr stockade ignore a --json
    same "$(jq -c '[.accepted, .changed, (.refused | length)]' <<<"$output")" '[{},[],4]'
    echo '{"version": 1, "packages": {"a": {"ignore": {"read": ["$project/", "$project/.env"], "write": ["$project/", "$git/"]}}}}' >stockade.json
    build 4 --strict
    same "$(result a '[.denied[].expected], .remedy.ignore' | xargs)" '[true,null,null,null,null] null'
}

@test "a flood is not accepted" {
    mkdir out
    prober 'n=41; [ ! -e node_modules/flood ] || n=4100; while [ $((n -= 1)) -ge 0 ]; do true >out/f$n; done 2>&-'
    build 0
    same "$(result a .remedy.ignore)" null
    run -4 stockade ignore a
    contains "$output" '41 new items'
    [[ ! -e stockade.json ]]
    touch node_modules/flood
    stockade build --force
    run -4 stockade ignore a
    contains "$output" 'than the 4096 on record'
}

@test "the project's own scripts may expect what lies outside the project and the home" {
    project_package a
    project_write '{"scripts": {"postinstall": "true >/var/lib/probe; [ ! -e more ] || true >~/.bashrc; true"}}'
    build 4 --strict
    same "$(jq -r '.own[].remedy.ignore' <<<"$output")" 'stockade ignore .'
    stockade ignore .
    same "$(jq -c .project stockade.json)" '{"ignore":{"write":["/var/lib/probe"]}}'
    build 0 --strict
    same "$(jq -c '[.own[].denied[].expected]' <<<"$output")" '[true]'
    lacks "$stderr" 'was denied'
    touch more
    build 4 --strict --force
    run -4 stockade ignore .
    contains "$output" ".bashrc: the project's own code is denied that only as"
    stockade ignore . --remove
    same "$(jq -c .project stockade.json)" null
}

@test "--json prints one document if a command answers or is refused, and none for bad usage" {
    prober 'cat a.conf'
    local words
    for words in 'ignore b' 'list --bad' review 'runs find a@latest' 'block a --remove' 'allow b' 'explain b'; do
        # shellcheck disable=SC2086  # they are several
        run -2 --separate-stderr stockade $words --json
        same "$output" ''
    done
    same "$(stockade allow a --env X --json | jq -c .) $(stockade allow . --env X --json | jq -c .changed)" \
        '{"changed":["stockade.json"]} ["stockade.json"]'
    same "$(stockade runs prune --json | jq -c .)" '{"pruned":[]}'
    stockade block a
    build 4
    same "$(jq -sc 'map(has("blocked"))' <<<"$output")" '[true]'
}

@test "bad input names its cause" {
    project_package plain
    prober true
    run -2 stockade ignore plain
    contains "$output" 'plain has no install script'
    run -2 stockade ignore .
    contains "$output" 'Run them first'
    run -2 stockade ignore b
    contains "$output" 'b is not installed'
    echo '{"version": 1, "packages": {"a": {"ignore": {"read": ["a.conf"]}}}}' >stockade.json
    run -2 stockade build
    contains "$output" '.packages.a.ignore.read[0]: cannot ignore "a.conf"'
}
