#!/usr/bin/env bats
# `stockade review` with each real package manager, before and after the install.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # the scripts' own shell expands these; `reviewed` sets GAINS and CALM

setup_file() {
    load ../support/registry
    load ../support/git
    registry_start
    git_host_start
    registry_package quiet@1.0.0 --needs inner=1.0.0
    registry_package quiet@1.0.1 --needs inner=1.0.1
    registry_package quiet@1.0.2 --needs inner=1.0.2
    registry_package quiet@1.0.3 --file binding.gyp '{}'
    registry_package inner@1.0.0
    registry_package inner@1.0.1
    registry_package inner@1.0.2 --postinstall 'touch "$HOME/ran"'
    registry_package addon@1.0.0 --install 'echo one'
    registry_package addon@1.0.1 --install 'echo one'
    registry_package addon@1.0.2 --install 'echo two'
    registry_package other@2.0.0
}

teardown_file() {
    registry_stop
}

setup() {
    load ../support/common
    load ../support/registry
    load ../support/managers
    load ../support/git
    load ../support/review
    common_setup
}

# lock NAME=SPEC...: updates package.json and the lockfile, and leaves nothing installed.
lock() {
    local pair
    for pair; do
        merge "{\"dependencies\": {\"${pair%%=*}\": \"${pair#*=}\"}}"
    done
    case $MANAGER in
    npm-*) npm install --package-lock-only --ignore-scripts ;;
    pnpm-*) pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts ;;
    yarn-1) yarn install --ignore-scripts ;;
    yarn-*) YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install --mode=update-lockfile ;;
    bun-*) bun install --lockfile-only --ignore-scripts ;;
    esac >"$TMPDIR/lock.log" 2>&1 || fail "$(<"$TMPDIR/lock.log")"
    rm -rf node_modules
}

begin() {
    MANAGER=$1
    manager_project "$1"
    [[ $1 != yarn-* ]] || touch yarn.lock
    printf '%s\n' node_modules .yarn '.pnp.*' >.gitignore
    lock quiet=1.0.0 addon=1.0.0
    commit
}

bumps() {
    begin "$1"
    reviewed 0
    same "$CALM" ''
    lock quiet=1.0.1 addon=1.0.1
    local before
    before=$(snapshot .)
    reviewed 0
    same "$CALM" 'updated addon@1.0.1, updated inner@1.0.1, updated quiet@1.0.1'
    same "$(snapshot .)" "$before"
    stockade install --frozen
    rm -rf "$XDG_CACHE_HOME/stockade"
    reviewed 0

    lock quiet=1.0.2 addon=1.0.2
    reviewed 1
    same "$GAINS" 'script inner@1.0.2, commands addon@1.0.2'
    contains "$output" 'touch \"$HOME/ran\"'
    [[ ! -e $HOME/ran ]]
    lock quiet=1.0.3 addon=1.0.0
    reviewed 1
    same "$GAINS" 'script quiet@1.0.3'
    contains "$output" 'node-gyp rebuild'
}

@test "a calm bump gives 0 before and after the install, and a new script, command or binding.gyp gives 1" {
    each_manager bumps
}

renews() {
    begin "$1"
    stockade allow addon --host cdn.example.com
    commit
    lock addon=1.0.1
    reviewed 1
    same "$GAINS" 'lapse addon@1.0.1'
    same "$(jq -r '.gains[0].allow' <<<"$output")" 'stockade allow addon'
    commit
    stockade allow addon
    reviewed 0 HEAD~1
    same "$CALM" 'renewed addon@1.0.1, updated addon@1.0.1'
    reviewed 0
    same "$CALM" 'renewed addon@1.0.1'
}

@test "a grant lapses with an upgrade, and the printed line renews it" {
    each_manager renews
}

origins() {
    begin "$1"
    lock quiet=npm:other@2.0.0
    reviewed 1
    same "$GAINS" 'origin other@2.0.0'
    git checkout -q .
    package_make local other --postinstall 'echo first'
    lock other=file:./local
    reviewed 1
    contains "$GAINS" 'origin other'
    commit
    reviewed 0
    package_make local other --postinstall 'echo second'
    reviewed 1
    contains "$GAINS" 'commands other'
    git checkout -q .
    merge '{"dependencies": {"addon": "1.0.2", "inner": "9.0.0"}}'
    reviewed 1
    same "$GAINS" 'unknown addon, unknown inner'
}

@test "an alias, a local package and a lockfile that is out of date are told" {
    each_manager origins
}

overrides() {
    begin "$1"
    case $1 in
    npm-*) merge '{"overrides": {"inner": "npm:other@2.0.0"}}' && rm package-lock.json ;;
    pnpm-9) merge '{"pnpm": {"overrides": {"inner": "npm:other@2.0.0"}}}' ;;
    pnpm-*) echo 'overrides: {inner: "npm:other@2.0.0"}' >>pnpm-workspace.yaml ;;
    *) merge '{"resolutions": {"inner": "npm:other@2.0.0"}}' ;;
    esac
    lock
    reviewed 1
    same "$GAINS" 'origin other@2.0.0'
    commit
    reviewed 0
}

@test "an override that puts another package in an indirect dependency's place is an origin" {
    each_manager overrides
}

# npm keeps the commit that it has locked.
lock_commit() {
    rm -f package-lock.json
    lock "quiet=$SPEC#$(git -C "$REPOSITORY" rev-parse HEAD)"
}

repositories() {
    git_host_use
    begin "$1"
    repository quiet
    lock_commit
    reviewed 1
    contains "$GAINS" 'origin quiet'
    commit
    touch "$REPOSITORY/more"
    repository_commit "$REPOSITORY"
    lock_commit
    reviewed 0
    contains "$CALM" 'updated quiet'
    package_make "$REPOSITORY" quiet --postinstall true
    repository_commit "$REPOSITORY"
    lock_commit
    reviewed 1
    same "${GAINS%@*}" 'script quiet'
}

@test "a move to git is an origin, and a new commit is calm until it has a script" {
    each_manager repositories
}

workspaces() {
    git init -q ..
    echo home >../.gitignore
    begin "$1"
    package_make packages/one one --needs addon=1.0.0
    package_make packages/two two --postinstall 'echo two' \
        --needs "one=$([[ $1 == npm-* || $1 == yarn-1 ]] && echo 1.0.0 || echo 'workspace:*')"
    if [[ $1 == pnpm-* ]]; then
        echo 'packages: [packages/*]' >>pnpm-workspace.yaml
    else
        merge '{"workspaces": ["packages/*"]}'
    fi
    lock
    reviewed 1
    same "$GAINS" 'script ./packages/two'
    commit
    package_make packages/one one --needs addon=1.0.1
    lock
    cd packages/one || return
    reviewed 0
    same "$CALM$stderr" 'updated addon@1.0.1'
}

@test "workspaces are reviewed from any of them, in a subdirectory of the repository" {
    each_manager workspaces
}

approve() {
    local list
    list=$(jq -nc '$ARGS.positional' --args "$@")
    case $MANAGER in
    npm-*) rm -f .npmrc && merge "{\"allowScripts\": $(jq -c 'map({(.): true}) | add' <<<"$list")}" ;;
    pnpm-9 | pnpm-10) rm -f pnpm-workspace.yaml && merge "{\"pnpm\": {\"onlyBuiltDependencies\": $list}}" ;;
    pnpm-*) echo "allowBuilds: $(jq -c 'map({(.): true}) | add' <<<"$list")" >pnpm-workspace.yaml ;;
    yarn-*) sed -i /enableScripts/d .yarnrc.yml && echo 'enableScripts: false' >>.yarnrc.yml &&
        merge "{\"dependenciesMeta\": $(jq -c 'map({(.): {built: true}}) | add' <<<"$list")}" ;;
    bun-*) merge "{\"trustedDependencies\": $list}" ;;
    esac
}

approvals() {
    begin "$1"
    lock quiet=1.0.2
    approve addon
    reviewed 0
    commit
    approve addon inner
    reviewed 1
    same "$GAINS" 'script inner@1.0.2'
    contains "$output" 'were not approved, and now run'
}

@test "a script that the manager's list leaves out is calm, until the list approves it" {
    each_of 'npm-12 pnpm-10 pnpm-12 yarn-4 bun-1' 'pnpm-9 pnpm-11 yarn-3' approvals
}

moves() {
    begin npm-11
    rm package-lock.json .npmrc
    MANAGER=$1
    manager_project "$1"
    [[ $1 != yarn-* ]] || touch yarn.lock
    lock quiet=1.0.0 addon=1.0.0
    reviewed 0
    lock addon=1.0.2
    reviewed 1
    same "$GAINS" 'commands addon@1.0.2'
}

@test "a move to another manager is calm, and hides nothing" {
    each_of 'pnpm-12 yarn-1 yarn-4 bun-1' 'pnpm-9 pnpm-10 pnpm-11 yarn-3' moves
}

hooks() {
    begin "$1"
    lock quiet=1.0.2
    echo "require('fs').writeFileSync('$HOME/ran', '')" | tee .pnpmfile.cjs >code.cjs
    echo 'yarn-path "./code.cjs"' >.yarnrc
    [[ ! -e .yarnrc.yml ]] || printf '%s\n' 'yarnPath: code.cjs' 'plugins: [code.cjs]' >>.yarnrc.yml
    reviewed 1
    contains "$GAINS" 'script inner@1.0.2'
    contains "$GAINS" 'code .pnpmfile.cjs, code .yarnrc'
    [[ ! -e $HOME/ran ]]
    lock 2>/dev/null || true
    [[ -e $HOME/ran ]]
}

hooked() {
    begin "$1"
    stockade init
    commit
    STOCKADE_UNCONFINED=1 lock quiet=1.0.1
    reviewed 0
    sed -i /stockade-/d .npmrc .yarnrc .yarnrc.yml pnpm-workspace.yaml bunfig.toml 2>/dev/null || true
    reviewed 1
    contains "$GAINS" 'code '
}

@test "with init's hook a bump is calm, and a setting that loses the hook is a gain" {
    each_manager hooked
}

installed_program() {
    begin "$1"
    echo 'yarnPath: node_modules/yarn.cjs' >>.yarnrc.yml
    commit
    YARN_IGNORE_PATH=1 lock quiet=1.0.1
    mkdir node_modules
    echo "require('fs').writeFileSync('$HOME/ran', '')" >node_modules/yarn.cjs
    run stockade review
    [[ ! -e $HOME/ran ]]
    contains "$output" 'could not fetch it'
    yarn install
    [[ -e $HOME/ran ]]
}

@test "a yarnPath in node_modules is never taken from the working tree" {
    each_of yarn-4 yarn-3 installed_program
}

@test "no hook, plugin or yarnPath of the change runs, though the plain manager runs it" {
    each_of 'pnpm-10 yarn-1 yarn-4' 'pnpm-9 pnpm-11 yarn-3' hooks
}
