# A tree that plain npm has already built.
# shellcheck disable=SC2154  # bats sets stderr
load ../support/common
load ../support/project
load ../support/build

# pack NAME SCRIPT: a tarball that the project depends on.
pack() {
    mkdir -p "../$1/package"
    jq -n --arg name "$1" --arg script "$2" '{name: $name, version: "1.0.0", bin: "cli", scripts: {postinstall: $script}}' \
        >"../$1/package/package.json"
    printf '#!/bin/sh\r\n' >"../$1/package/cli"
    echo ignored >"../$1/package/.gitignore"
    tar -czf "$1.tgz" -C "../$1" package
}

install_with_npm() {
    echo '{}' >package.json
    npm install --no-audit --no-fund --offline --dangerously-allow-all-scripts "$@" ./*.tgz
}

setup() {
    common_setup
    pack appends 'echo once >>log'
    pack links 'ln cli linked'
}

@test "what npm built is adopted, and no script runs twice" {
    pack idle true
    install_with_npm
    build 0
    same "$(statuses) $(cat node_modules/appends/log)" 'appends:adopted idle:built links:adopted once'
    build 0
    same "$(statuses)" 'appends:up-to-date idle:up-to-date links:up-to-date'
    build 1 --force links
    contains "$stderr" 'first built outside Stockade'
    [[ -e node_modules/links/linked ]]
}

@test "what npm only unpacked is built, and an edit by hand does not pass for a build" {
    install_with_npm --ignore-scripts
    sleep 0.02
    echo edited >node_modules/appends/new
    touch node_modules/links/linked
    build 1
    same "$(statuses)" 'appends:built links:failed'
}

@test "with no tarball to compare, a script that fails on its own earlier work leaves that work in place" {
    install_with_npm
    rm -r "$HOME/.npm"
    build 0 links
    same "$(statuses)" links:adopted
    contains "$stderr" 'looks built already'
    [[ -e node_modules/links/linked ]]
}
