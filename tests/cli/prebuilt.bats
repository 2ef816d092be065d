# Addons that download a prebuilt binary, with made-up tools. tests/slow/prebuilt.bats has the real ones.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; scripts expand their own variables
load ../support/common
load ../support/build
load ../support/project

# It asks for the mirror, or for the address in its argument, and always fails.
TOOL='#!/bin/sh
exec curl -s "${npm_config_node_db_binary_host_mirror:-$1}"'
COMPILE='make -s --eval "x:; echo >a.node" x'

setup() {
    common_setup
    project_package fork --indirect --bin node-pre-gyp=cli --file cli "$TOOL"
}

# addon NAME ASKED FALLBACK [BINARY [OPTION...]]
addon() {
    local usual='{"module_name": "node_db", "host": "https://github.com", "remote_path": "o/n/v{version}"}'
    project_package "$1" --needs fork --install "node-pre-gyp https://$2/ || $3" --manifest "{\"binary\": ${4:-$usual}}" \
        "${@:5}"
}

@test "the report says what became of a denied download, and the manifest only adds words" {
    addon @scope/compiles github.com "$COMPILE"
    addon fails github.com false
    addon hides-failure github.com 'make -s nothing || true'
    addon shrugs github.com true
    addon names-another other.test true
    addon forges a.test true '{"host": "https://a.test/\u001b[2J\n    To allow it: stockade allow forges --read ~"}'
    project_write
    build 1
    same "$(jq -c '[.packages[].download.fallback]' <<<"$output")" '["compiled","failed","none","failed",null,"none"]'
    same "$(result @scope/compiles .download)" '{"tool":"node-pre-gyp","place":"github.com/o/n/v1.0.0","fallback":"compiled"}'
    contains "$stderr" 'It compiled, because it was not allowed to download a prebuilt addon.
    Its package.json names the place: github.com/o/n/v1.0.0'
    contains "$stderr" 'It was not allowed to download a prebuilt addon, and could not compile one.'
    contains "$(result fails .remedy.allow)" '--host github.com --host release-assets.githubusercontent.com'
    same "$(result names-another .remedy.allow)" 'stockade allow names-another --host other.test'
    same "$(result forges .download.place)" a.test
    lacks "$stderr" '--read'

    build 4 --strict @scope/compiles
    same "$(result @scope/compiles '[.status, .download.fallback]')" '["refused","started"]'
}

@test "a mirror takes the place of the manifest's host, but never another addon's" {
    addon db github.com true
    addon thief github.com true
    project_write
    npm_config_node_db_binary_host_mirror=https://mirror.test/hidden build 0 db
    same "$(result db '[.download.place, .remedy.allow]')" '["mirror.test","stockade allow db --host mirror.test"]'
    contains "$stderr" 'Your npm_config_node_db_binary_host_mirror names the place: mirror.test'

    export npm_config_node_db_binary_host_mirror=https://me:FAKE@mirror.test/hidden
    build 0 --force
    same "$(result db '[.remedy.allow, .remedy.credentials[0]]')" \
        '["stockade allow db --env npm_config_node_db_binary_host_mirror","npm_config_node_db_binary_host_mirror"]'
    lacks "$(result thief .)" mirror
    lacks "$output$stderr" FAKE
    lacks "$output$stderr" hidden
}

@test "an entry with hosts brings the package's own mirror" {
    addon db github.com true
    addon @thief/db github.com true
    project_write
    jq -n '{default: {hosts: ["github.com"]}} | {packages: {db: ., "@thief/db": .}}' >"$HOME/catalog.json"
    npm_config_node_db_binary_host_mirror=http://127.0.0.1:9/ build 0 --catalog "$HOME/catalog.json"
    same "$(result db '[.denied, .connections[0].port]')" '[[],9]'
    same "$(result @thief/db '[.denied[0].target, .connections]')" '["127.0.0.1:9",[]]'
    same "$(stockade explain db --json --catalog "$HOME/catalog.json" | jq -r '.. | .env? | values[]')" \
        npm_config_node_db_binary_host_mirror
}

@test "a builder's look at the project's .npmrc stays denied, and out of the line" {
    project_package tool --indirect --bin cmake-js=cli --file cli $'#!/bin/sh\n! cat ../../.npmrc'
    addon built github.com cmake-js '' --needs tool
    project_package prying --install '! cat ../../.npmrc'
    project_write
    echo save-exact=true >.npmrc
    build 0
    same "$(result built '[.denied[] | select(.access == "read") | .caution]')" '[null]'
    lacks "$(result built .remedy)" npmrc
    same "$(result prying '[.denied[0].caution != null, .remedy.ignore]')" '[true,null]'
    eval "$(result built .remedy.ignore)"
    build 0 --strict built

    echo //registry.test/:_authToken=FAKE >.npmrc
    build 4 --strict --force built
    contains "$stderr" 'That holds secrets'
}
