# A tree that a real package manager unpacked or built without Stockade. The right result is the manager's own.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; scripts expand their own variables
# shellcheck disable=SC2030,SC2031  # each test sets its own variables
load ../support/common
load ../support/build
load ../support/managers
load ../support/registry

setup_file() {
    registry_start
    registry_package inner@1.0.0 --file log first --postinstall 'echo once >>log'
    registry_package inner@2.0.0 --file index.js old
    registry_package appends --needs inner=1.0.0 --file log first --file index.js old --bin tool=cli --file cli '#!/bin/sh' \
        --postinstall 'echo once >>log && mkdir out && echo made >out/file'
    registry_package broken --file install.sh 'exit 1' --postinstall 'sh install.sh'
    registry_package slims --file large "$(seq 20000)" --postinstall 'rm large && echo once >>log'
    registry_package holder --needs part --manifest '{"bundleDependencies": ["part"]}' --file index.js old \
        --file node_modules/part/package.json '{"name": "part", "version": "1.0.0", "scripts": {"postinstall": "echo once >>log"}}'
    registry_package part --postinstall 'echo once >>log'
    registry_package added
    registry_package target --file log first --file moved text
    registry_package writer --needs target --postinstall 'echo once >>../target/log && mv ../target/moved .'
    registry_package picky --file log first --postinstall 'echo once >>log && [ -n "$CFLAGS" ]'
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    registry_use
}

# installs STATUS [ARGUMENT...]
installs() {
    run "-$1" --separate-stderr stockade install --json "${@:2}"
}

# The packages, less the records that a manager keeps of its own work, and the text of a bin, which pnpm 10 words anew.
packages() {
    snapshot node_modules | grep -v '/\.stockade\|  node_modules/\.bin/tool$' |
        grep -E 'node_modules/(appends|inner|\.bin|\.pnpm/[a-z]+@|\.bun/[a-z]+@)'
}

# built_by MANAGER: a project that it has built, with its result in $PLAIN.
built_by() {
    manager_project "$1" --needs appends --needs inner=2.0.0
    "$PM" install
    same "$(xargs <node_modules/appends/log)" 'first once'
    PLAIN=$(packages)
}

# The other package's edit shows that the manager has touched only what had to be unpacked again.
starts_again() {
    built_by "$1"
    rm -r "$HOME"/.npm "$HOME"/.cache/yarn 2>/dev/null || true
    installs 0
    same "$(jq -c '[.packages[] | .status, .saved, .notices] | unique' <<<"$output")" '[null,"built",[]]'
    lacks "$stderr" 'did not unpack'
    same "$(packages)" "$PLAIN"
    node_modules/.bin/tool

    rm -r node_modules/.stockade
    rm node_modules/{appends,inner}/index.js
    echo mine | tee node_modules/{appends,inner}/index.js node_modules/appends/.DS_Store >/dev/null
    installs 0
    same "$(cat node_modules/{appends/log,appends/index.js,inner/index.js} | xargs)" 'first once old mine'
    same "$(find "$(result appends .saved)" -type f -printf '%f\n' | sort | xargs) $(saved)" '.DS_Store index.js mine mine'
    contains "$stderr" "are saved in $(result appends .saved)"

    installs 0
    same "$(statuses)" 'appends:up-to-date inner:up-to-date'
    lacks "$stderr" 'Unpacking'
    [[ ! -e node_modules/.stockade/pristine ]]
}

@test "what npm built starts again from its tarball" { starts_again npm-11; }
@test "so it does under pnpm 9" { starts_again pnpm-9; }
@test "so it does under pnpm 12" { starts_again pnpm-12; }
@test "so it does under Yarn 1" { starts_again yarn-1; }
@test "so it does under Yarn 4" { starts_again yarn-4; }
@test "so it does under Bun" { starts_again bun-1; }

@test "so it does under each other version" {
    [[ ${MANAGERS:-} == all ]] || skip 'MANAGERS=all runs it'
    MANAGERS='npm-10 npm-12 pnpm-10 pnpm-11' each_manager starts_again
}

@test "an edit after a fetch with scripts off does not pass for a build" {
    manager_project npm-11 --needs appends
    npm install --ignore-scripts
    echo mine >node_modules/appends/index.js
    installs 0
    same "$(cat node_modules/appends/{log,index.js} | xargs) $(saved)" 'first once old mine'
}

@test "build runs the scripts on the files that are there, as npm rebuild does, and points to install" {
    built_by npm-11
    run ! npm rebuild appends
    build 1 appends
    contains "$stderr" 'To start from its tarball: stockade install'
    npm ci --ignore-scripts
    echo mine >node_modules/appends/index.js
    build 0
    same "$(cat node_modules/appends/{log,index.js} | xargs)" 'first once mine'
}

@test "a script that failed under Stockade runs as it has been mended" {
    manager_project npm-11 --needs broken
    installs 1
    installs 1
    lacks "$stderr" Unpacking
    echo 'touch mended' >node_modules/broken/install.sh
    installs 0
    [[ -e node_modules/broken/mended ]]
}

@test "so does one whose command has been mended" {
    manager_project npm-11 --needs broken
    installs 1
    sed -i 's/sh install.sh/touch mended/' node_modules/broken/package.json
    installs 0
    [[ -e node_modules/broken/mended ]]
}

@test "one that failed under Stockade, and that npm then built, is not built twice" {
    manager_project npm-11 --needs picky
    CFLAGS='' installs 1
    export CFLAGS=-O2
    npm rebuild
    installs 0
    same "$(xargs <node_modules/picky/log)" 'first once'
}

@test "what a script may write in a dependency starts from its tarball too" {
    local grant
    manager_project npm-11 --needs writer
    for grant in node_modules/target/ 'node_modules/target/log --write node_modules/target/moved'; do
        rm -rf node_modules stockade.json
        npm install
        # shellcheck disable=SC2086  # the second grant is three words
        stockade allow writer --write $grant
        installs 0
        same "$(cat node_modules/{target/log,writer/moved} | xargs)$(saved)" 'first once text'
    done
}

@test "with no lockfile, a newer release is not taken for the package" {
    registry_package drifts@1.0.0 --postinstall true
    manager_project npm-11 --needs drifts
    echo package-lock=false >>.npmrc
    npm install
    registry_package drifts@1.1.0 --postinstall true
    rm -r "$HOME/.npm"
    installs 1
    contains "$stderr" 'another version of node_modules/drifts, 1.1.0'
    same "$(jq -r .version node_modules/drifts/package.json)" 1.0.0
}

@test "pnpm does not bring back from its store what a script made" {
    manager_project pnpm-9 --needs inner=1.0.0 --manifest '{"pnpm": {"patchedDependencies": {"inner@1.0.0": "inner.patch"}}}'
    echo node-linker=hoisted >>.npmrc
    printf 'diff --git a/log b/log\n--- a/log\n+++ b/log\n@@ -1 +1,2 @@\n+patched\n first\n' >inner.patch
    pnpm install
    local plain
    plain=$(<node_modules/inner/log)
    rm -r node_modules
    installs 0
    same "$(<node_modules/inner/log)" "$plain"
}

@test "one that was mended elsewhere fails from its tarball, keeps the mend, and points to build" {
    manager_project npm-11 --needs broken
    npm install --ignore-scripts
    echo 'touch mended' >node_modules/broken/install.sh
    installs 1
    contains "$stderr" 'To run its scripts on that: stockade build broken'
    build 0 broken
    [[ -e node_modules/broken/mended ]]
}

@test "a package that Stockade left unbuilt, and npm then built, is not built twice" {
    manager_project npm-11 --needs inner=1.0.0
    npm install --package-lock-only
    stockade deny inner
    installs 0
    npm rebuild
    rm stockade.json
    installs 0
    same "$(statuses) $(xargs <node_modules/inner/log)" 'inner:built first once'
}

@test "nor one whose script wrote only in its own node_modules" {
    registry_package caches --postinstall 'mkdir -p node_modules/.cache && echo once >>node_modules/.cache/log'
    manager_project npm-11 --needs caches
    npm install --package-lock-only
    stockade deny caches
    installs 0
    npm rebuild
    rm stockade.json
    installs 0
    same "$(<node_modules/caches/node_modules/.cache/log)" once
}

@test "the commands are the tarball's" {
    manager_project npm-11 --needs inner=1.0.0
    npm install --ignore-scripts
    sed -i s/once/edited/ node_modules/inner/package.json
    installs 0
    same "$(xargs <node_modules/inner/log)" 'first once'
}

@test "a bundled package starts again, and its holder is left alone" {
    manager_project npm-11 --needs holder
    npm install
    echo mine >node_modules/holder/index.js
    installs 0
    same "$(statuses) $(cat node_modules/holder/{index.js,node_modules/part/log} | xargs)" 'part:built mine once'
    lacks "$stderr" 'did not unpack'
}

@test "a package whose originals are gone starts again too" {
    manager_project npm-11 --needs slims
    installs 0
    rm -r "$HOME/.cache/stockade"
    installs 0 --force
    same "$(statuses) $(<node_modules/slims/log)$(saved)" 'slims:built once'
}

@test "what version 1 took for built starts again at the next install" {
    manager_project npm-11 --needs inner=1.0.0
    npm install --ignore-scripts
    build 0
    rm -r node_modules/.stockade/originals
    echo first >node_modules/inner/log
    printf token >node_modules/inner/.stockade-built
    local record=(node_modules/.stockade/built/*) old
    old=$(jq -c '{version: 1, package, token: "token", fingerprint, note: {adopted: true}}' "${record[0]}")
    echo "$old" >"${record[0]}"
    build 0
    same "$(statuses)" inner:up-to-date
    installs 0
    same "$(statuses) $(xargs <node_modules/inner/log)" 'inner:built first once'
}

@test "Yarn 1 keeps a build when it adds a package" {
    manager_project yarn-1 --needs inner=1.0.0
    installs 0 --pm yarn
    installs 0 added
    same "$(statuses) $(xargs <node_modules/inner/log)" 'inner:up-to-date first once'
    lacks "$stderr" Unpacking
}

@test "but it resets one that removed a file, and that takes no second fetch" {
    registry_package remover --file spare one --install 'rm spare && echo once >>log'
    manager_project yarn-1 --needs remover
    installs 0 --pm yarn
    installs 0 added
    same "$(statuses) $(xargs <node_modules/remover/log)" 'remover:built once'
    lacks "$stderr" Unpacking
}

@test "where the tarball cannot be had, the tree stays as it was" {
    built_by npm-11
    rm -r "$HOME/.npm"
    installs 1 -- --offline
    contains "$stderr" '`stockade build` goes without'
    same "$(packages)" "$PLAIN"
}

@test "so it does after a kill while the packages are set aside" {
    built_by npm-11
    echo mine >node_modules/appends/index.js
    PLAIN=$(packages)
    mkdir "$TMPDIR/bin"
    printf '#!/bin/sh\n[ -e node_modules/appends ] || { mkdir node_modules/appends; kill -KILL $PPID; }\n' >"$TMPDIR/bin/npm"
    chmod +x "$TMPDIR/bin/npm"
    PATH=$TMPDIR/bin:$PATH installs 137
    build 2 absent
    same "$(packages)" "$PLAIN"
}

@test "an interrupt at that moment puts them back at once" {
    built_by npm-11
    mkdir "$TMPDIR/bin"
    printf '#!/bin/sh\n[ -e node_modules/appends ] || { kill -TERM $PPID; exec sleep 60; }\n' >"$TMPDIR/bin/npm"
    chmod +x "$TMPDIR/bin/npm"
    PATH=$TMPDIR/bin:$PATH installs 143
    same "$(packages)" "$PLAIN"
}
