# A project's commands through the shims. tests/slow/shims-commands.bats has every command under every manager.
# shellcheck disable=SC2016,SC2154  # scripts expand their own variables, and bats sets stderr
load ../support/common
load ../support/managers
load ../support/registry
load ../support/shims
load ../support/typed

setup_file() {
    typed_start
    registry_package failing --postinstall 'exit 7'
    registry_package counter --postinstall 'echo ran >>ran'
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
}

# shimmed MANAGER [OPTION...]: a project, with the shims in PATH.
shimmed() {
    manager_afresh
    manager_project "$@"
    shims_use 2>/dev/null
}

is_confined() {
    same "$(node -p 'require("newcomer")')" 42
    [[ ! -e $HOME/.bashrc ]]
}

adds() {
    covers "$1" bare add newcomer
}

@test "a package that is added plainly works, and its canary is stopped" {
    each_manager adds
}

@test "the manager's output stays on its own streams, and Stockade adds nothing when nothing is due" {
    shimmed npm-11 --needs counter --prepare 'echo own words'
    run -0 --separate-stderr npm isntall
    contains "$output" 'added 1 package'
    contains "$output" 'own words'
    contains "$stderr" 'built counter@1.0.0'
    run -0 --separate-stderr npm prune --json
    same "$(jq .added <<<"$output") $stderr" '0 '
}

@test "the exit code is the manager's, or the failed script's" {
    shimmed npm-11
    run -1 npm install absent
    lacks "$output" "stockade:"
    run -7 npm install failing
    shimmed bun-1 --postinstall 'exit 9'
    run -9 bun install
}

@test "no flag turns scripts back on, and --ignore-scripts leaves them off" {
    shimmed npm-11
    npm install --ignore-scripts newcomer
    [[ ! -e node_modules/newcomer/index.js ]]
    npm install --ignore-scripts=false --script-shell=/bin/sh --tag -- newcomer
    is_confined
    shimmed pnpm-12
    run -2 pnpm add newcomer --config.ignoreScripts=false
    [[ ! -e node_modules ]]
}

@test "the user's own ignore-scripts holds" {
    shimmed npm-11 --needs counter --prepare 'touch prepared'
    npm_config_ignore_scripts=true npm install
    [[ ! -e node_modules/counter/ran && ! -e prepared ]]
    npm rebuild
    [[ -e node_modules/counter/ran ]]
}

@test "npm finds the hook of init from any directory" {
    shimmed npm-11 --manifest '{"scripts": {"test": "echo tested"}}'
    stockade init
    PATH=$SHIMS:${PATH#*:*:} # the suite's npm is a shell script, which would set PWD again
    mkdir src
    cd src
    run -0 npm test
    contains "$output" tested
    run -0 env -u PWD npm --prefix .. test
    PATH=${PATH#*:} run ! npm test
}

@test "the project is the one that the manager works in" {
    shimmed npm-11
    rm package.json
    run -2 npm install
    npm install newcomer
    is_confined
    package_make ../client client --needs counter
    touch ../client/yarn.lock
    npm --prefix ../client install
    [[ -e ../client/node_modules/counter/ran ]]
}

@test "an install that a setting sends elsewhere is refused" {
    shimmed yarn-1 --needs newcomer
    run -2 yarn --modules-folder vendor
    echo '--cwd ..' >>~/.yarnrc
    run -2 yarn
    contains "$output" 'outside this project'
    [[ ! -e vendor ]]

    shimmed bun-1 --needs newcomer
    printf '#!/bin/sh\n[ "$1" != --version ] || echo 1.5.0\n' >"$BATS_TEST_TMPDIR/managers/bun-1/bun"
    run -2 bun install
    contains "$output" 'bun installed nothing'
}

@test "a denial at a terminal asks nothing" {
    shimmed bun-1 --needs newcomer
    run -0 script -qec 'bun install' /dev/null </dev/null
    contains "$output" 'stockade allow newcomer'
    lacks "$output" 'To approve'
}

@test "the tests that follow an install can be interrupted" {
    shimmed pnpm-12 --needs counter --manifest '{"scripts": {"test": "grep SigBlk /proc/$PPID/status >blocked"}}'
    pnpm install-test
    same "$(<node_modules/counter/ran) $(cut -f2 blocked)" 'ran 0000000000000000'
}

@test "what Bun adds and does not save is built too" {
    shimmed bun-1
    package_make . project
    bun add --no-save newcomer
    is_confined
}

@test "STOCKADE_FLAGS has the options of a build" {
    shimmed bun-1 --needs newcomer
    STOCKADE_FLAGS=--strict run -4 bun install
    STOCKADE_FLAGS=--strick run -2 bun install
    contains "$output" 'STOCKADE_FLAGS: unknown option --strick'
}

@test "approving a package edits the manager's list, and builds it in the jail" {
    shimmed pnpm-12 --needs newcomer --needs counter
    echo 'allowBuilds: {other: true}' >pnpm-workspace.yaml
    run -1 pnpm install
    run -2 setsid -w pnpm approve-builds
    pnpm approve-builds newcomer '!counter'
    is_confined
    [[ ! -e node_modules/counter/ran ]]
    pnpm install --frozen-lockfile

    shimmed bun-1 --needs counter
    merge '{"trustedDependencies": ["other"]}'
    bun add --trust newcomer
    is_confined
    [[ ! -e node_modules/counter/ran ]]
    bun pm trust --all
    same "$(jq -c .trustedDependencies package.json) $(<node_modules/counter/ran)" '["other","newcomer","counter"] ran'
    bun ci
}

@test "what Bun is told to trust after init is still not Bun's to run" {
    shimmed bun-1
    package_make . project
    stockade init --pm bun
    bun add --trust newcomer
    is_confined
    same "$(jq -c .trustedDependencies package.json)" '["stockade:*","stockade:newcomer"]'
}

@test "a script that only starts the project's postinstall is skipped, and that runs where it would have" {
    registry_package relay --postinstall 'cd "$INIT_CWD" && yarn run postinstall'
    shimmed yarn-1 --needs relay --needs counter --postinstall 'echo ran >>own'
    echo '{"packages": {"relay": {"default": {}, "startsPostinstall": true}}}' >"$HOME/catalog.json"
    export STOCKADE_FLAGS="--strict --catalog $HOME/catalog.json"
    run -0 yarn install
    contains "$output" "skipped relay@1.0.0: it only starts the project's postinstall"
    same "$(wc -l <own)" 1
    same "$(stockade explain relay --catalog "$HOME/catalog.json" --json | jq '.. | .skipped? | values')" true
    yarn remove counter
    same "$(wc -l <own)" 2
    stockade deny relay --catalog-grant
    run ! yarn install --force
    contains "$output" "It runs the project's own \"postinstall\" script"
}
