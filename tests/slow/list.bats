# `list` and `explain` under the real managers: before an install, after it, and with a tree that is out of date.
# shellcheck disable=SC2154,SC2030,SC2031  # bats sets stderr and output
load ../support/common
load ../support/build
load ../support/git
load ../support/list
load ../support/managers
load ../support/pnp
load ../support/registry

setup_file() {
    registry_start
    git_host_start
    registry_package addon --postinstall 'touch ran'
    registry_package addon@2.0.0 --postinstall 'touch ran-too'
    registry_package calm
    registry_package calm@1.0.1 --postinstall 'touch gained'
    registry_package plain
    registry_package real --install true
    registry_package foreign --postinstall true --manifest '{"os": ["aix"]}'
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    registry_use
}

# first MANAGER: a project with a workspace, installed. "pnp-N" is Yarn with Plug'n'Play.
first() {
    manager_project "${1/pnp-/yarn-}" --needs addon=1.0.0 --needs calm=1.0.0 --needs plain \
        --needs other=npm:real@1.0.0 --needs-optional foreign --postinstall 'true root'
    [[ $1 != pnp-* ]] || sed -i s/node-modules/pnp/ .yarnrc.yml
    merge '{"workspaces": ["packages/*"]}'
    [[ $PM != pnpm ]] || echo 'packages: ["packages/*"]' >>pnpm-workspace.yaml
    package_make packages/w w --postinstall 'true member' --needs plain
    list --pm "$PM"
    same "$(unknown)" 'addon@null calm@null foreign@null other@null plain@null'
    stockade install --pm "$PM"
    stockade allow addon --host example.com
}

tells() {
    first "$1"
    stockade list
    list
    local foreign='' unknown=foreign@1.0.0
    case $PM in npm | bun) foreign=' foreign@1.0.0:not-installed:some' unknown='' ;; esac
    same "$(states)" "addon@1.0.0:due:some$foreign real@1.0.0:built:some"
    same "$(unknown)" "$unknown"
    same "$(result real .alias) $(result addon '[.commands, .source, .stale]')" \
        'other [{"postinstall":"touch ran"},"project",false]'
    same "$(own)" ':built:postinstall packages/w:built:postinstall'
    local whole=$output
    cd packages/w || return
    list
    same "$output" "$whole"
    cd "$PROJECT" || return

    echo 'A pull brings another lockfile, and the tree stays.'
    cp -a "$PROJECT" "$PROJECT.next"
    (cd "$PROJECT.next" && merge '{"dependencies": {"addon": "2.0.0", "calm": "1.0.1"}}' && stockade install)
    cp "$PROJECT.next"/*lock* "$PROJECT.next/package.json" .
    stockade list
    list
    local all
    all="$(states) $(unknown)"
    same "$(jq -r '.packages[] | select(.stale) | "\(.name)@\(.version)"' <<<"$output")" addon@1.0.0
    same "$(result addon 'select(.installed | not) | [.version, .commands, .renew]')" '["2.0.0",null,"stockade allow addon"]'
    contains "$all" calm@1.0.1
    lacks "$all" plain
    run -0 stockade explain calm@1.0.1 --json
    [[ $(jq -r .scripts <<<"$output") != none ]]

    echo 'A fresh clone.'
    rm -rf node_modules packages/w/node_modules .yarn/unplugged .yarn/install-state.gz .pnp.*
    stockade list
    list
    case $PM in
    npm | bun) contains "$(states)" 'addon@2.0.0:not-installed:some calm@1.0.1:not-installed:some' ;;
    *) same "$(states) $(unknown)" \
        'addon@2.0.0:not-installed:unknown addon@2.0.0 calm@1.0.1 foreign@1.0.0 plain@1.0.0 real@1.0.0' ;;
    esac
    same "$(own)" ':not-built:postinstall packages/w:not-built:postinstall'
    run -0 stockade explain calm
    contains "$output" 'unknown until installed'
    lacks "$output" .locked
    [[ ! -e node_modules ]]
}

@test "each manager's packages are listed, and what is not installed is never said to have no script" {
    each_manager tells
}

@test "the same under Plug'n'Play" {
    MANAGERS='pnp-3 pnp-4' each_manager tells
}

matches_sources() {
    git_host_use
    package_make "$HOME/made/package" packed --postinstall true
    tar -czf packed.tgz -C "$HOME/made" package
    package_make local local --postinstall true
    manager_project "$1" --needs "from-git=$SPEC" --needs packed=file:packed.tgz --needs local=file:local
    stockade install --pm "$PM"
    stockade list
    list
    same "$(jq -c '[.unknown[], (.packages[] | select(.stale or (.installed | not)))]' <<<"$output")" '[]'
}

@test "a package from git, a tarball or a directory is found in the lockfile once it is installed" {
    repository from-git --postinstall true
    each_manager matches_sources
}

@test "a failure is known from the tree alone, until the grant changes" {
    registry_package broken --postinstall false
    manager_project npm-11 --needs broken
    run -1 stockade install
    rm -r "$HOME/.local/state/stockade/runs"
    list
    same "$(result broken '[.state, .failedIn]')" '["failed",null]'
    stockade allow broken --host example.com
    list
    same "$(result broken .state)" not-built
}

@test "pnpm's list is named, and pnpm is not started in the project" {
    manager_use pnpm-10
    package_make . project --needs addon=1.0.0 --needs real --manifest '{"pnpm": {"onlyBuiltDependencies": ["real"]}}'
    stockade install --pm pnpm
    list
    same "$(states) $stderr" 'addon@1.0.0:skipped:some real@1.0.0:built:some '
    contains "$(result addon .reason)" onlyBuiltDependencies
    printf '#!/bin/sh\npwd >>"%s"\n' "$HOME/started" >"$(command -v pnpm)"
    list
    contains "$stderr" 'pnpm tells no version here'
    same "$(sort -u "$HOME/started")" /
}
