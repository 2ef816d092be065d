# Addons that depend on the real node-addon-api's .gyp file, from places where gyp's output climbs out of them.
# shellcheck disable=SC2154  # bats sets output
load ../support/common
load ../support/build
load ../support/managers
load ../support/project
load ../support/real
load ../support/registry

ADDON=(--needs node-addon-api --file binding.gyp '{"targets": [{"target_name": "addon", "sources": ["addon.c"],
    "dependencies": ["<!(node -p \"require(process.argv[1]).gyp\" node-addon-api)"]}]}'
    --file addon.c 'void *napi_register_module_v1(void *env, void *exports) { return exports; }')

setup_file() {
    registry_start
    API=$REGISTRY/node-addon-api@7.1.1
    export API
    mkdir "$API"
    tar -xzf "$(real_tarball compiled node-addon-api)" -C "$API" --strip-components=1
    registry_package @scope/addon "${ADDON[@]}"
    registry_package addon "${ADDON[@]}"
    registry_package node-gyp
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
}

loads() {
    node -e "require('./$1/build/Release/addon.node')"
}

# The manager is spared the download of Node's headers.
plainly() {
    npm_config_nodedir=$(node -p 'path.resolve(process.execPath, "../..")') "$@"
}

@test "a scoped addon builds by default" {
    registry_use
    manager_project npm-11 --needs @scope/addon
    plainly npm install
    loads node_modules/@scope/addon
    [[ -e node_modules/@scope/node-addon-api/nothing.target.mk ]]

    run -0 --separate-stderr stockade install --frozen "${STRICT[@]}" --json
    loads node_modules/@scope/addon
    same "$(ls node_modules/@scope)" addon
}

@test "a third checkout has a scoped addon from the cache" {
    local checkout
    needs_cache
    real_slow
    registry_use
    for checkout in first second third; do
        mkdir "$PROJECT/$checkout" && cd "$PROJECT/$checkout"
        manager_project npm-11 --needs @scope/addon
        run -0 --separate-stderr stockade install "${STRICT[@]}" --json
    done
    loads node_modules/@scope/addon
    same "$(result @scope/addon .cache.use)" replayed
}

scoped_builds() {
    manager_project "$1" --needs @scope/addon
    stockade install "${STRICT[@]}" --pm "$PM"
    loads node_modules/@scope/addon
}

@test "a scoped addon builds in the other managers' layouts" {
    each_of pnpm-12 'pnpm-9 yarn-1 yarn-4 bun-1' scoped_builds
}

# linked_builds MANAGER FILE LINE: the line chooses the layout.
linked_builds() {
    manager_afresh
    manager_project "$1" --needs addon --needs @scope/addon
    echo "$3" >"$2"
    stockade install "${STRICT[@]}" --pm "$PM"
    [[ -L node_modules/addon || -e .pnp.cjs ]]
    same "$(find . -path '*/addon/build/Release/addon.node' -not -path '*/.stockade/*' | wc -l)" 2
}

@test "addons build in each layout that gives a package a directory of its own" {
    real_slow
    linked_builds pnpm-11 pnpm-workspace.yaml 'nodeLinker: isolated'
    linked_builds bun-1 bunfig.toml 'install.linker = "isolated"'
    linked_builds yarn-4 .yarnrc.yml 'nodeLinker: pnp'
}

@test "a nested addon and a linked one build, also over what an unconfined gyp has left" {
    local nested=node_modules/outer/node_modules/@scope/inner
    project_package node-addon-api --indirect
    project_package outer --needs @scope/inner
    project_package @scope/inner --under outer "${ADDON[@]}"
    project_package linked --link libs/linked "${ADDON[@]}"
    project_write
    cp "$API"/*.{js,gyp,gypi,c} node_modules/node-addon-api
    around() { find libs node_modules/outer \( -name inner -o -name linked \) -prune -o -print | sort; }
    local before
    before=$(around)
    build 0 "${STRICT[@]}"
    loads "$nested"
    loads libs/linked
    same "$(around)" "$before"

    plainly npm rebuild --dangerously-allow-all-scripts @scope/inner
    [[ -e node_modules/outer/node-addon-api/nothing.target.mk ]]
    build 0 "${STRICT[@]}" --force @scope/inner
    loads "$nested"
}
