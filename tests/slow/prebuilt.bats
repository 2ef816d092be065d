# The real downloaders of prebuilt addons, with no catalog, under every manager. Stand-ins serve the addons.
# shellcheck disable=SC2154,SC2030,SC2031  # bats sets output and stderr, for the test and what it calls
load ../support/common
load ../support/build
load ../support/managers
load ../support/origin
load ../support/real
load ../support/registry

ASSETS=release-assets.githubusercontent.com
SOURCE=(--file addon.c 'void *napi_register_module_v1(void *env, void *exports) { return exports; }'
    --manifest '{"repository": {"type": "git", "url": "https://github.com/o/n.git"}, "scripts": {"test": "true"}}')
GYP=("${SOURCE[@]}" --needs node-addon-api --file binding.gyp '{"targets": [{"target_name": "addon", "sources": ["addon.c"],
    "dependencies": ["<!(node -p \"require(process.argv[1]).gyp\" node-addon-api)"]}]}')
NAMES=(@scope/pre-gyp old-pre-gyp @scope/prebuild artifact cmake)

# pre_gyp NAME FORK
pre_gyp() {
    registry_package "$1" --install 'node-pre-gyp install --fallback-to-build' --needs "$2" "${GYP[@]}" \
        --manifest '{"main": "x.js", "binary": {"module_name": "pre_gyp", "module_path": "build/Release",
            "host": "https://github.com/pre/gyp/releases/download/", "remote_path": "v{version}"}}'
}

setup_file() {
    registry_start
    real_publish_all addons
    registry_package node-gyp
    pre_gyp @scope/pre-gyp @mapbox/node-pre-gyp
    pre_gyp old-pre-gyp node-pre-gyp
    registry_package @scope/prebuild --install 'prebuild-install || node-gyp rebuild' --needs prebuild-install "${GYP[@]}"
    registry_package artifact --needs install-artifact-from-github "${GYP[@]}" \
        --install 'install-from-cache --artifact build/Release/addon.node || node-gyp rebuild'
    registry_package cmake --install 'prebuild-install || cmake-js compile' --needs prebuild-install --needs cmake-js \
        "${SOURCE[@]}" --file CMakeLists.txt 'cmake_minimum_required(VERSION 3.10)
        project(addon C)
        add_library(addon SHARED addon.c)
        set_target_properties(addon PROPERTIES PREFIX "" SUFFIX .node)'

    origin_start github.com "$ASSETS" mirror.test=127.0.0.1
    origin_redirect github.com/ "$ASSETS/"
    mkdir -p "$BATS_FILE_TMPDIR/build/Release" && cd "$BATS_FILE_TMPDIR" || return
    cc -shared -fPIC -o build/Release/addon.node -x c - <<<"${SOURCE[2]}"
    cp build/Release/{addon,pre_gyp}.node
    tar -cz build | origin_file mirror.test/prebuild/.any
    tar -cz build | origin_file "$ASSETS/o/n/.any.tar.gz"
    gzip <build/Release/addon.node | origin_file "$ASSETS/o/n/.any.gz"
    tar -cz -C build Release | origin_file mirror.test/pre-gyp/.any
    tar -cz -C build Release | origin_file "$ASSETS/pre/.any"
}

teardown_file() {
    origin_stop
    registry_stop
}

setup() {
    common_setup
}

# install_addons MANAGER NAME...
install_addons() {
    local name needs=()
    for name in "${@:2}"; do needs+=(--needs "$name"); done
    manager_project "$1" "${needs[@]}"
    origin_trust
    export npm_config_cafile=$SSL_CERT_FILE # node-pre-gyp prefers any that npm has to NODE_EXTRA_CA_CERTS
    mkdir -p "$HOME/.npm/_prebuilds"
    echo force=false >"$HOME/.prebuild-installrc"
    echo '{"packages": {}}' >"$HOME/catalog.json"
    run -0 --separate-stderr stockade install --json --pm "$PM" --catalog "$HOME/catalog.json"
}

# paste_lines NAME...: after that, each downloads its addon and compiles nothing.
paste_lines() {
    local name
    eval "$(sed -n 's/^ *To allow it: //p' <<<"$stderr")"
    build_clean --catalog "$HOME/catalog.json"
    for name; do
        same "$(result "$name" '[.status, .download, .connections[-1].received > 0]')" '["built",null,true]'
        node -e "require('./node_modules/$name/build/Release/addon.node')"
        # That one's HTTP client often takes the end of a connection for an error, with no jail too, and then compiles.
        [[ $name == old-pre-gyp || ! -e node_modules/$name/build/Makefile ]]
    done
}

compiles_then_downloads() {
    local name
    install_addons "$1" "${NAMES[@]}"
    for name in "${NAMES[@]}"; do
        same "$(result "$name" .download.fallback)" compiled
        same "$(result "$name" .remedy.allow)" "stockade allow $name --host github.com --host $ASSETS $(
            )--host objects.githubusercontent.com --host codeload.github.com"
        [[ $name == cmake ]] || same "$(result "$name" '[.denied[].target]')" '["github.com"]'
        node -e "require('./node_modules/$name/build/Release/addon.node')"
    done
    contains "$stderr" 'names the place: github.com/pre/gyp/releases/download/v1.0.0'
    contains "$stderr" 'names the place: github.com/o/n/releases'
    lacks "$stderr" secret
    paste_lines "${NAMES[@]}"
}

@test "each tool falls back to compiling, and downloads once its line is pasted" {
    each_manager compiles_then_downloads
}

uses_mirrors() {
    printf '%s\n' scope_prebuild_binary_host=https://mirror.test:8443/prebuild \
        pre_gyp_binary_host_mirror=https://mirror.test/pre-gyp >>"$HOME/.npmrc"
    install_addons "$1" @scope/pre-gyp @scope/prebuild
    same "$(jq -c '[.packages[].download.place]' <<<"$output")" '["mirror.test","mirror.test:8443"]'
    lacks "$(jq -c '[.packages[].remedy]' <<<"$output")" github
    paste_lines @scope/pre-gyp @scope/prebuild
    same "$(jq -c '[.packages[].connections[].host] | unique' <<<"$output")" '["mirror.test"]'
}

@test "the line is for the mirror in .npmrc, whether or not the manager exports that" {
    each_manager uses_mirrors
}

published_compile() {
    CFLAGS=-O0 CXXFLAGS=-O0 install_addons "$1" argon2 farmhash
    same "$(jq -c '[.packages[] | .download.place, .download.fallback, .denied[].target]' <<<"$output")" \
        '["github.com/ranisalt/node-argon2/releases/download/v0.31.2","compiled","github.com",'$(
        )'"github.com/lovell/farmhash/releases","compiled","github.com"]'
    node -e 'require("argon2").hash("a"); require("farmhash").hash32("a")'
}

@test "published addons compile, and work" {
    each_manager published_compile
}

@test "with no compiler, the line has nothing but the download's hosts" {
    manager_afresh
    manager_project npm-11 --needs argon2 --needs farmhash
    echo force=false >"$HOME/.prebuild-installrc"
    echo '{"packages": {}}' >"$HOME/catalog.json"
    CC=false CXX=false run -1 --separate-stderr stockade install --json --catalog "$HOME/catalog.json"
    same "$(jq -c '[.packages[].download.fallback]' <<<"$output")" '["failed","failed"]'
    same "$(jq -r '.packages[].remedy.allow' <<<"$output" | grep -o -- ' --[a-z]*' | sort -u)" ' --host'
}
