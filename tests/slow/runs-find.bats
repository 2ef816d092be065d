# Every kind of install is on record, under each manager.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # bats sets output; the quoted text is for jq
load ../support/common
load ../support/global
load ../support/managers
load ../support/registry
load ../support/shims
load ../support/tools

setup() {
    common_setup
    registry_start
    registry_use
    FIRST_PATH=$PATH
    registry_package plain@2.0.0
    registry_package real@1.0.0
    registry_package native --postinstall 'echo built >out' --needs plain --needs inside=npm:real@1
    exec </dev/null
}

teardown() {
    registry_stop
}

# found FILTER NAME: a jq filter's value on each run that held it.
found() {
    stockade runs find "$2" --json | jq -r ".runs[] | $1" | paste -sd ' '
}

inventories() {
    find "$HOME/.local/state/stockade/inventories" -type f | wc -l
}

in_a_project() {
    PATH=$FIRST_PATH
    registry_package_once carrier --needs carried --manifest '{"bundleDependencies": ["carried"]}' \
        --file node_modules/carried/package.json '{"name": "carried", "version": "3.0.0"}'
    registry_package_once carried@3.0.0
    manager_project "$1" --needs carrier --needs outside=npm:real@1 --manifest '{"private": true, "workspaces": ["member"]}'
    package_make member member --needs native
    [[ $PM != pnpm ]] || echo 'packages: [member]' >>pnpm-workspace.yaml
    [[ -z ${LINKER:-} ]] || sed -i "s/node-modules/$LINKER/" .yarnrc.yml
    stockade install --pm "$PM"
    (cd member && stockade install)
    shims_use
    "$PM" install
    stockade build
    same "$(found '.packages[].scripts' native)" 'ran up-to-date up-to-date'
    same "$(found '"\(.project) \(.outcome)"' plain@2)" "$PROJECT succeeded $PROJECT succeeded $PROJECT succeeded"
    same "$(found '.packages[].name' inside) $(found '.packages[].name' outside)" 'real real real real real real'
    same "$(found '.packages[0].version' carried)" '3.0.0 3.0.0 3.0.0'
    same "$(inventories)" 1
    run -1 stockade runs find member
    contains "$output" 'was not in the 3 installs'
}

registry_package_once() {
    [[ -e $REGISTRY/$1 ]] || registry_package "$@"
}

@test "a first, a repeated and a typed install are found, with aliases and bundled packages, and share one inventory" {
    each_manager in_a_project
}

@test "so they are under Plug'n'Play" {
    LINKER=pnp each_of yarn-4 yarn-3 in_a_project
}

without_scripts() {
    PATH=$FIRST_PATH
    manager_project "$1" --needs native
    shims_use
    if [[ $1 == yarn-[34] ]]; then yarn install --mode=skip-build; else "$PM" install --ignore-scripts; fi
    same "$(found '.packages[].scripts' native) $(found .outcome plain)" 'skipped succeeded'
    merge '{"dependencies": {"broken": "1.0.0"}}'
    [[ $PM != bun ]] || merge '{"trustedDependencies": ["native", "broken"]}'
    run ! "$PM" install
    same "$(found '.outcome, .packages[].scripts' broken)" 'failed ran'
}

@test "an install with scripts off, and one that fails, are found" {
    registry_package broken --postinstall false
    each_manager without_scripts
}

by_a_hook() {
    PATH=$FIRST_PATH
    manager_project "$1" --needs plain
    stockade install --pm "$PM"
    stockade init
    merge '{"dependencies": {"real": "1.0.0"}}'
    PATH=${STOCKADE%/*}:$PATH "$PM" install
    same "$(found .outcome real)" succeeded
}

@test "a plain install in a project that init has set up is found" {
    each_manager by_a_hook
}

globally() {
    PATH=$FIRST_PATH
    global_use "$1"
    global add tool
    same "$(found '.packages[].scripts' tool) $(found .outcome plain)" 'ran succeeded'
    global add real
    contains "$(found .outcome real)" succeeded
}

@test "a global install is found" {
    global_tool tool --needs plain
    each_of 'npm-11 pnpm-12 yarn-1 bun-1' 'npm-10 npm-12 pnpm-9 pnpm-10 pnpm-11' globally
}

as_a_tool() {
    tool_manager "$1"
    tool thing
    same "$(found .outcome plain)" succeeded
    # Yarn fetches it anew each time.
    [[ $1 != yarn-* ]] || return 0
    tool thing
    same "$(found .outcome plain)" succeeded
}

@test "the fetch of a tool with no scripts is found, and a later use of that copy adds no run" {
    registry_package create-thing --needs plain --bin create-thing=cli.js --file cli.js '#!/usr/bin/env node'
    each_manager as_a_tool
}

blocked() {
    PATH=$FIRST_PATH
    manager_project "$1" --needs native
    echo '{"version": 1, "packages": {"plain@2": {"block": true}}}' >stockade.json
    run -4 stockade install --pm "$PM"
    same "$(found .outcome plain) $(found '.packages[].scripts' native)" 'refused not-run'
    run -0 stockade runs find plain
    contains "$output" '1 install, refused: '
}

@test "an install that a block refuses after its fetch is found" {
    each_manager blocked
}

@test "the Action leaves a bundle of an install that has no scripts" {
    manager_project npm-11 --needs plain
    npm install --package-lock-only
    RUNNER_TEMP=$TMPDIR GITHUB_OUTPUT=$TMPDIR/outputs GITHUB_STEP_SUMMARY=$TMPDIR/summary PATH=${STOCKADE%/*}:$PATH \
        "$REPO/packaging/action/install.sh"
    run -0 stockade runs find plain --in "$(sed -n 's/^bundle=//p' "$TMPDIR/outputs")"
    contains "$output" 'plain was in 1 of the 1 install'
}
