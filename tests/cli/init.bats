# `stockade init`. tests/slow/init.bats has every scenario under every manager.
# shellcheck disable=SC2016,SC2030,SC2031  # .npmrc expands its own variables; each test sets its own output
load ../support/common
load ../support/managers
load ../support/registry
load ../support/init

setup_file() {
    init_registry
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    registry_use
    echo '{}' >package.json
}

@test "init keeps comments, line ends, modes, links and the user's values, and a second one changes nothing" {
    printf '\xef\xbb\xbf# ours\r\nscript-shell = /bin/bash ; for now\r\nfund=false' >shared
    printf '{\n\t"scripts": {\n\t\t"dependencies": "ours"\n\t}\n}' >package.json
    chmod 600 shared
    ln -s shared .npmrc
    run -0 stockade init
    contains "$output" 'changed .npmrc'
    contains "$output" 'as on Windows'
    same "$(<shared)" $'\xef\xbb\xbf# ours\r\nscript-shell = /bin/bash ; for now\r\nfund=false\r
script-shell=/${PWD}/.stockade-npm.cjs\r\nforeground-scripts=true\r'
    same "$(<package.json)" $'{\n\t"scripts": {\n\t\t"dependencies": "ours",\n\t\t"preprepare": "node .stockade-npm.cjs"\n\t}\n}'
    [[ -L .npmrc && $(stat -c %a shared) == 600 && -x .stockade-npm.cjs ]]
    local before
    before=$(snapshot .)
    run -0 stockade init
    lacks "$output" 'Commit the change'
    same "$(snapshot .)" "$before"
    manager_use npm-11
    merge '{"scripts": {"x": "echo ${BASH_VERSION:+bash} $NODE_OPTIONS"}}'
    same "$(NODE_OPTIONS=--no-warnings npm run -s x)" 'bash --no-warnings'
}

@test "init from a workspace member writes at the root, and tells what the allow-lists mean" {
    manager_use pnpm-12
    mkdir -p p/a
    echo '{}' >p/a/package.json
    printf 'packages: [p/*]\nallowBuilds:\n  good: true\n  bad: false\n' >pnpm-workspace.yaml
    cd p/a
    run -0 stockade init
    contains "$output" 'These stay unbuilt: bad'
    contains "$output" 'with no extra capability: good'
    same "$(tail -n 1 "$PROJECT/pnpm-workspace.yaml")" 'globalPnpmfile: .stockade-pnpm.cjs'
    same "$(ls -A)" package.json
}

# refuses FILE TEXT MESSAGE: and no file changes.
refuses() {
    printf '%b' "$2" >"$1"
    local before
    before=$(snapshot .)
    run -2 stockade init
    contains "$output" "$3"
    same "$(snapshot .)" "$before"
    rm "$1"
}

@test "a file that cannot be edited safely is named, and no file changes" {
    refuses pnpm-workspace.yaml '{packages: []}' 'Set this in it by hand: globalPnpmfile'
    refuses pnpm-workspace.yaml 'globalPnpmfile: ours.cjs' 'has a globalPnpmfile of its own'
    refuses .npmrc '\xff\xfea\0' 'Save it as UTF-8'
    refuses .stockade-npm.cjs ours "is not Stockade's"
    refuses bunfig.toml '[install]\nsecurity.scanner = "ours"' 'in another form'
    refuses package.json '{"scripts": {"dependencies": ""}}' 'needs this in "scripts"'
}

@test "the project's lists keep their meaning" {
    echo '{"dependenciesMeta": {"a": {"built": true}}}' >package.json
    printf 'nodeLinker: node-modules\renableScripts: false\r' >.yarnrc.yml
    run -0 stockade init
    contains "$output" 'All others stay unbuilt'
    same "$(<.yarnrc.yml)" $'nodeLinker: node-modules\renableScripts: false\rplugins:\r  - ./.stockade-yarn.cjs\r'
    rm .yarnrc.yml
    echo '{"trustedDependencies": ["a"]}' >package.json
    run -0 stockade init --pm bun
    contains "$output" $'with no extra capability: a\n  All others stay unbuilt'
    echo '{"trustedDependencies": []}' >package.json
    run -0 stockade init --pm bun
    contains "$output" 'All others stay unbuilt'
    echo '{}' >package.json
    run -0 stockade init --pm bun
    lacks "$output" unbuilt
}

@test "the project's profile keeps a hook read-only" {
    stockade init
    run ! stockade exec -- sh -c 'echo >>other; echo spoilt >>.stockade-npm.cjs'
    [[ -e other ]]
    lacks "$(<.stockade-npm.cjs)" spoilt
}

# stops_or_builds MANAGER
stops_or_builds() {
    manager_project "$1" --needs native
    stockade init --pm "$PM"
    : >"$ESCAPED"
    run ! without_stockade "$PM" install
    contains "$output" 'To get it'
    "$PM" install
    is_confined native
}

@test "a plain install stops without Stockade, and ends built and confined with it" {
    each_manager stops_or_builds
}
