#!/usr/bin/env bats
# An install that the project's own script starts, under each manager: typed plainly, and through Stockade.

load ../support/common
load ../support/managers
load ../support/nested
load ../support/registry

setup_file() {
    registry_start
    nested_publish
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    PATH=${STOCKADE%/*}:$PATH
}

# installs COMMAND...: it has the scripts run that the manager did by itself, with no denial.
installs() {
    rm -rf client/node_modules client/.yarn/install-state.gz
    run "$@"
    [[ $status == 0 ]] || fail "$output"
    lacks "$output" denied
    lacks "$output" 'not allowed'
    same "$(nested_ran | tr , '\n' | sort)" "$expected"
    [[ -e client/node_modules/addon/built ]]
    [[ $PM != pnpm ]] || grep -qF "$HOME/.local/share/pnpm/store" client/node_modules/.modules.yaml
}

under() {
    nested_client "$2"
    nested_root "cd client && ${1:-$(nested_frozen "$2")}"
    expected=$(HOME=$HOME.used nested_ran | tr , '\n' | sort)
    contains "$expected" 'addon postinstall'
    installs stockade install --strict --pm npm
    run -1 grep -iE 'ignore_scripts=true|--import=data|YARN_PLUGINS|YARN_ENABLE_SCRIPTS' client/node_modules/addon/env
    installs stockade install --strict --pm npm
    # The home is now one that the manager has used with no jail.
    (cd client && rm -rf node_modules .yarn/install-state.gz && $PM install >/dev/null && nested_ran >/dev/null)
    installs stockade exec -- sh -c "$(jq -r .scripts.postinstall package.json)"
}

@test "a plain manager installs, from a fresh home and from a used one" {
    each_manager under ''
}

@test "so does a nested Stockade" {
    each_manager under 'stockade install --frozen'
}

own_store() {
    nested_client "$1"
    nested_root 'cd client && pnpm install --frozen-lockfile'
    mkdir -p "$HOME/.config/pnpm"
    echo "store-dir=$HOME/chosen" >"$HOME/.config/pnpm/rc"
    echo "storeDir: $HOME/chosen" >"$HOME/.config/pnpm/config.yaml"
    stockade build --strict
    grep -qF "$HOME/chosen" client/node_modules/.modules.yaml
}

@test "a store that the user has chosen stays pnpm's" {
    each_of 'pnpm-9 pnpm-12' 'pnpm-10 pnpm-11' own_store
}

from_git() {
    nested_client "$1"
    package_make "$HOME/repository" made --manifest '{"scripts": {"prepare": "touch dist", "prepack": "touch dist"}}'
    git -C "$HOME/repository" init -q
    git -C "$HOME/repository" add .
    git -C "$HOME/repository" -c user.name=test -c user.email=test@example.test commit -qm first
    git config --global "url.file://$HOME/repository.insteadOf" https://git.test/made.git
    (cd client && merge '{"dependencies": {"made": "git+https://git.test/made.git"}}')
    nested_root 'cd client && stockade install'
    stockade build --strict
    [[ -e client/node_modules/made/dist ]]
}

@test "a nested Stockade prepares a git dependency" {
    each_of 'npm-11 yarn-4' '' from_git
}

@test "it builds under Plug'n'Play, and not again at the next install" {
    manager_afresh
    nested_client yarn-4
    sed -i /nodeLinker/d client/.yarnrc.yml
    nested_root 'cd client && stockade install && stockade install'
    run -0 stockade build --strict
    contains "$output" '2 built'
    contains "$output" '2 up-to-date'
    [[ -e $(echo client/.yarn/unplugged/addon-*/node_modules/addon/built) ]]
}
