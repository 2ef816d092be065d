# The real patch-package and `npm prune`, on packages that Stockade has built.
# shellcheck disable=SC2016  # scripts expand their own variables
load ../support/common
load ../support/managers
load ../support/real
load ../support/registry

setup_file() {
    registry_start
    registry_package patched --file index.js old --file log first --postinstall 'echo once >>log'
    registry_package slims --file large "$(seq 20000)" --postinstall 'rm large'
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
}

@test "a patch that is made from a built package holds only the edit, and applies in a new install" {
    local tool=$BATS_TEST_TMPDIR/tool
    mkdir "$tool"
    (cd "$tool" && real_project patcher && npm ci --ignore-scripts)
    rm -r "$HOME/.npm" "$HOME/.npmrc"
    PATH=$tool/node_modules/.bin:$PATH
    registry_use
    manager_project npm-11 --needs patched
    stockade install
    echo new >node_modules/patched/index.js
    patch-package patched
    same "$(sed -n 's|^+++ b/||p' patches/*)" node_modules/patched/index.js

    npm pkg set scripts.postinstall=patch-package
    rm -r node_modules
    for _ in unpacked built; do
        stockade install
        same "$(cat node_modules/patched/{index.js,log} | xargs)" 'new first once'
    done
}

@test "npm prune leaves no large original of a development package" {
    registry_use
    manager_project npm-11 --manifest '{"devDependencies": {"slims": "1.0.0"}}'
    stockade install
    [[ -d node_modules/slims && ! -e node_modules/slims/large ]]
    npm prune --omit=dev
    same "$(find node_modules -type f -size +8k)" ''
    [[ -n $(find "$HOME/.cache/stockade/originals" -name large) ]]
    stockade build
    same "$(ls "$HOME/.cache/stockade/originals")" ''
}
