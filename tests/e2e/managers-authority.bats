# What a package declares, ships or leaves behind, under each real manager. authority.bats has what needs none.
# shellcheck disable=SC2154,SC2016,SC2088,SC2030,SC2031  # bats sets and shares variables; scripts expand their own
load ../support/common
load ../support/build
load ../support/managers
load ../support/registry

setup() {
    common_setup
    registry_start
}

teardown() {
    registry_stop
}

# secrets: fakes in the home and the project, and the user's sources.
secrets() {
    mkdir -p "$HOME/.ssh" src
    git init -q .
    echo FAKE-secret | tee "$HOME/.ssh/id" .env src/main.js .git/secret >/dev/null
    echo '{"name": "x", "version": "1.0.0"}' | tee "$HOME/.ssh/package.json" >src/package.json
}

# install STATUS [ARGUMENT...]
install() {
    run "-$1" --separate-stderr stockade install --pm "$PM" --json "${@:2}"
}

# fetch: the plain manager, with scripts off.
fetch() {
    if [[ -e .yarnrc.yml ]]; then yarn install --mode=skip-build; else "$PM" install --ignore-scripts; fi
}

# reachable: the files with a fake secret that node_modules holds, or has a link to.
reachable() {
    grep -Rls FAKE-secret node_modules || true
}

refuses_outside() {
    local spec=file:$HOME/.ssh name=asks-$1
    secrets
    registry_package "$name" --needs "x=$spec" --postinstall 'touch ran'
    manager_project "$1" --needs "$name"
    cp -R "$PROJECT" "$PROJECT.control"
    # Bun looks for it in the package, and fails.
    install "$([[ $PM == bun ]] && echo 1 || echo 4)"
    same "$(reachable)$(find . -name ran)" ''
    same "$(grep -rl FAKE-secret "$HOME")" "$HOME/.ssh/id"
    run ! stockade build
    same "$(find . -name ran)" ''
    cd "$PROJECT.control" || return
    ! fetch || [[ -n $(reachable) ]]
}

@test "a package's dependency on the user's disk is refused, and nothing of it stays" {
    each_manager refuses_outside
}

# refuses SPEC MANAGER: where the registry's word is also not the tarball's.
refuses() {
    manager_afresh
    secrets
    registry_package "claims-$((++COUNT))" --claims "{\"dependencies\": {\"x\": \"$1\"}}" --postinstall 'touch ran'
    manager_project "$2" --needs "claims-$COUNT"
    fetch
    [[ -n $(reachable) ]]
    build 4
    contains "$stderr" 'takes "x" from'
    same "$(reachable)$(find . -name ran)" ''
    install 4
    same "$(reachable)$(find . -name ran) $(<src/main.js)" ' FAKE-secret'
}

@test "each form of such a spec is refused, wherever the manager takes it from" {
    COUNT=0
    refuses 'file:~/.ssh' npm-11
    refuses file:../../.env npm-11
    refuses a/../../../src npm-11
    refuses 'file:~/.ssh' pnpm-9
    refuses link:./src pnpm-9
    refuses file:./src pnpm-10
    refuses file:./src yarn-1
    refuses link:src yarn-1
}

@test "a repository on the user's disk, and a shrinkwrap that names a path, are refused too" {
    manager_afresh
    secrets
    git -C src init -q && git -C src add . && git -C src -c user.name=a -c user.email=a@a.test commit -qm first
    registry_package clones --needs "x=git+file://$PROJECT/src"
    tar -czf "$HOME/private.tgz" --transform 's,^src,package,' src/main.js src/package.json
    registry_package x
    registry_package pins --needs x=1.0.0 --claims '{"_hasShrinkwrap": true}' --file npm-shrinkwrap.json \
        "{\"lockfileVersion\": 3, \"packages\": {\"\": {\"dependencies\": {\"x\": \"1.0.0\"}},
          \"node_modules/x\": {\"version\": \"1.0.0\", \"resolved\": \"file:$HOME/private.tgz\"}}}"
    local name
    for name in clones pins; do
        rm -rf node_modules package-lock.json
        manager_project npm-10 --needs "$name"
        fetch
        [[ -n $(reachable) ]]
        build 4
        same "$(reachable)" ''
    done
}

accepts_chosen() {
    package_make libs/inner inner --file index.js ''
    package_make libs/outer outer --needs inner=file:../inner
    package_make libs/fork forked@1.0.1 --file fork ''
    manager_project "$1" --needs outer=file:libs/outer --needs forks --needs ships
    case $1 in
    npm-*) merge "{\"overrides\": {\"forked\": \"file:$PROJECT/libs/fork\"}}" ;;
    pnpm-1[12]) echo 'overrides: {forked: "file:libs/fork"}' >>pnpm-workspace.yaml ;;
    *) merge '{"resolutions": {"forked": "file:./libs/fork"}}' ;;
    esac
    # These two take a package's own path from the project's root.
    [[ $1 != pnpm-9 && $1 != pnpm-10 && $1 != yarn-1 ]] || merge '{"dependencies": {"ships": "2.0.0"}}'
    install 0
    same "$(statuses | xargs -n 1 | sort | xargs)" 'forks:built ships:built'
}

@test "a path counts if the project chose it, or if it stays in the package" {
    registry_package forked
    registry_package forks --needs forked=1.0.0 --postinstall 'node -e "require.resolve(\"forked/fork\")"'
    registry_package ships@2.0.0 --postinstall true --file test/node_modules/a/index.js ''
    registry_package ships@3.0.0 --needs part=file:./part --postinstall 'node -e "require(\"part\")"' \
        --file part/package.json '{"name": "part", "version": "1.0.0"}' --file part/index.js ''
    each_manager accepts_chosen
}

# chooses MANAGER SETTINGS [OPTION...]: a pnpm project with a lib.tgz.
chooses() {
    manager_afresh
    package_make "$HOME/package" lib@1.0.1
    tar -czf lib.tgz -C "$HOME" package
    manager_project "$1" "${@:3}"
    echo "$2" >>pnpm-workspace.yaml
}

@test "the project's path counts where it is not made yet, is left out, or stands in a catalog" {
    registry_package lib
    registry_package needs --needs lib=^1.0.0
    registry_package plugin --needs-peer lib=^1.0.0
    chooses pnpm-12 'overrides: {lib: "link:./node_modules/.cache/null"}' --needs needs
    install 0
    chooses pnpm-10 '' --needs plugin --needs lib=link:./generated/lib
    install 0
    chooses pnpm-10 '' --needs plugin --manifest '{"devDependencies": {"lib": "file:lib.tgz"}}'
    install 0 -- --prod
    chooses pnpm-12 $'overrides: {lib: "catalog:"}\ncatalog: {lib: "file:./lib.tgz"}' --needs needs
    install 0
    [[ -e node_modules/.pnpm/lib@file+lib.tgz ]]
}

@test "Yarn 4 caches no directory that a part of a package names" {
    manager_afresh
    secrets
    registry_package whole --needs part=file:./part \
        --file part/package.json "{\"name\": \"part\", \"version\": \"1.0.0\", \"dependencies\": {\"x\": \"file:$HOME/.ssh\"}}"
    manager_project yarn-4 --needs whole
    install 4
    same "$(grep -rl FAKE-secret "$HOME")" "$HOME/.ssh/id"
    fetch
    contains "$(grep -rl FAKE-secret "$HOME")" /cache/x-file-
}

@test "a package that makes the tree unreadable keeps neither a bin nor a copy" {
    manager_afresh
    registry_package zz-hooks --bin hooks=run --file run "$(says hooks)"
    registry_package a-stranger --bin hooks=run --file run "$(says stranger)" --needs-optional q=file:./q --file q/package.json '{'
    registry_package needs-stranger --needs a-stranger
    manager_project npm-10 --needs zz-hooks --needs needs-stranger
    install 2
    [[ ! -e node_modules/.bin/hooks ]]
    rm -r node_modules && fetch
    contains "$(<node_modules/.bin/hooks)" stranger

    manager_afresh
    secrets
    registry_package copies --needs "x=file:$HOME/.ssh" --file node_modules/z/package.json '{' --manifest '{"bundleDependencies": ["z"]}'
    manager_project pnpm-9 --needs copies
    install 1
    same "$(reachable)" ''
    run fetch
    [[ -n $(reachable) ]]
}

# overwrites NAME MANAGER FILE: a dependency of that name puts the payload there, but for Stockade.
overwrites() {
    manager_afresh
    secrets
    registry_package "names-$((++COUNT))" --needs "$1=npm:payload@1.0.0"
    manager_project "$2" --needs "names-$COUNT"
    install 4
    same "$(<src/main.js)" FAKE-secret
    [[ $3 == src/main.js || ! -e $3 ]]
    fetch
    same "$(<"$3")" payload
}

@test "a dependency whose name is a path is stopped before the manager writes there" {
    COUNT=0
    registry_package payload --file main.js payload
    overwrites @x/../../src yarn-1 src/main.js
    overwrites ../../../../src pnpm-9 src/main.js
    npm_config_node_linker=hoisted overwrites @x/../../src pnpm-9 src/main.js
    overwrites other/lib yarn-1 node_modules/other/lib/main.js
    build 4
    contains "$stderr" 'has a dependency named "other/lib"'
    overwrites .stockade yarn-4 node_modules/.stockade/main.js
    build 4
    contains "$stderr" 'was unpacked over'
}

keeps_sources() {
    secrets
    manager_project "$1" --needs leaves --needs quiet
    install 1
    contains "$(result leaves .reason)" 'a link where the package manager keeps packages or bins'
    # As in a tree that was built before links were checked.
    mkdir -p node_modules/quiet/node_modules
    ln -s "$PROJECT/src" node_modules/quiet/node_modules/@x
    merge '{"dependencies": {"leaves": "2.0.0"}}'
    cp -a "$PROJECT" "$PROJECT.control"
    install 0
    contains "$stderr" 'quiet/node_modules/@x, a link to'
    same "$(<src/main.js)$(reachable)" FAKE-secret
    [[ $PM == npm ]] || return 0
    mkdir src/lib
    (cd "$PROJECT.control" && npm install --ignore-scripts)
    [[ ! -e src/lib ]]
}

@test "a link where a manager keeps packages is not published, and one that is there goes before the manager runs" {
    registry_package quiet
    registry_package leaves@2.0.0
    registry_package leaves@3.0.0 --postinstall 'mkdir -p node_modules && ln -s "$INIT_CWD/src" node_modules/@x'
    each_manager keeps_sources
}

@test "a tarball's links do not lead Yarn 4 into the project" {
    manager_afresh
    secrets
    registry_package src@1.0.0
    registry_package src@2.0.0 --file main.js payload
    registry_package nests --needs src=2.0.0
    registry_package ships --bin key=key --file index.js ''
    ln -s ../.. "$REGISTRY/nests/node_modules"
    ln -s ../../.env "$REGISTRY/ships/key"
    ln -s index.js "$REGISTRY/ships/main.js"
    manager_project yarn-4 --needs nests --needs ships --needs src=1.0.0
    install 0
    same "$(<src/main.js) $(<node_modules/nests/node_modules/src/main.js)" 'FAKE-secret payload'
    [[ ! -x .env && -L node_modules/ships/main.js ]]
    # Yarn's race with itself decides whether it writes through the other link, or fails.
    rm -r node_modules
    manager_project yarn-4 --needs ships
    fetch
    [[ -x .env ]]
}

ignores_planted() {
    secrets
    manager_project "$1" --needs plants
    [[ $PM != bun ]] || merge '{"trustedDependencies": ["plants", "planted"]}'
    install 0
    # Its script could not publish these.
    mkdir node_modules/plants/node_modules/planted/node_modules
    ln -s "$PROJECT/src" node_modules/plants/node_modules/planted/node_modules/src
    build 0
    same "$(statuses)" plants:up-to-date
    install 0
    same "$(statuses)" plants:up-to-date
    same "$(find . -name loot)" ''
}

@test "only what a manager unpacked is a package" {
    registry_package src
    registry_package plants --postinstall 'mkdir -p node_modules && cp -R part node_modules/planted && cp new.json package.json' \
        --file new.json '{"name": "plants", "version": "1.0.0", "dependencies": {"planted": "1"}, "bundleDependencies": ["planted"]}' \
        --file part/package.json '{"name": "planted", "version": "1.0.0", "dependencies": {"src": "*"},
            "scripts": {"postinstall": "cat node_modules/src/main.js >loot"}}'
    each_manager ignores_planted
    # With no lockfile, npm takes what it finds for its own.
    manager_afresh
    manager_project npm-11 --needs plants
    echo package-lock=false >>.npmrc
    install 0
    install 0
    same "$(statuses)$(find . -name loot)" ''
    run npm rebuild
    [[ -e node_modules/plants/node_modules/planted/loot ]]
}

# says WORD: a program's text.
says() {
    printf '#!/bin/sh\necho %s >>said' "$1"
}

guards_bins() {
    manager_project "$1" --needs zz-hooks --needs needs-stranger --needs takes --postinstall 'hooks; mine; global; tac </dev/null'
    install 0
    same "$(xargs <said)" 'hooks user direct'
    contains "$stderr" 'stockade allow takes --bin tac'
    stockade allow takes --bin tac
    rm said
    build 0 --force
    same "$(xargs <said)" 'hooks user direct direct'
    rm -rf said node_modules
    # Its own shell runs no file that is not a Node program.
    [[ $1 != yarn-[34] ]] || return 0
    "$PM" install
    # It keeps an indirect dependency's bins out of sight.
    [[ $PM == pnpm ]] || contains "$(<said)" stranger
    same "$(tail -n 1 said)" direct
}

@test "a direct dependency's command wins, and no bin shadows a program unless it may" {
    mkdir "$TMPDIR/bin"
    says user >"$TMPDIR/bin/mine"
    echo '#!/usr/bin/env node' >"$TMPDIR/bin/global"
    chmod +x "$TMPDIR/bin/"*
    PATH=$TMPDIR/bin:$PATH
    registry_package zz-hooks --bin hooks=run --file run "$(says hooks)"
    registry_package a-stranger --bin hooks=run --bin mine=run --bin global=run --file run "$(says stranger)"
    registry_package needs-stranger --needs a-stranger
    registry_package takes --bin global=run --bin tac=run --file run "$(says direct)"
    each_manager guards_bins
}

@test "a command that a direct dependency shares with its own dependency, or with mise's Node, stays" {
    manager_afresh
    local mise=$HOME/.local/share/mise
    mkdir -p "$mise"/{shims,installs/node/22/bin,installs/python/3/bin}
    touch "$mise"/installs/{node/22/bin/compile,python/3/bin/serve}
    ln -s /bin/true "$mise/shims/compile"
    ln -s /bin/true "$mise/shims/serve"
    PATH=$mise/shims:$PATH
    registry_package runner-cli --bin runner=run --file run "$(says inner)"
    registry_package runner --needs runner-cli --bin runner=run --bin compile=run --bin serve=run --file run "$(says outer)"
    manager_project pnpm-12 --needs runner
    echo 'shamefullyHoist: true' >>pnpm-workspace.yaml
    install 0
    same "$(echo node_modules/.bin/*)" 'node_modules/.bin/compile node_modules/.bin/runner'
    lacks "$stderr" .bin/runner
}

@test "a command that Bun links to its package's native program stays" {
    manager_afresh
    registry_package native --manifest "{\"os\": [\"linux\"], \"cpu\": [\"$(node -p process.arch)\"]}" --file run "$(says native)"
    registry_package front --needs-optional native --bin front=run --file run "$(says front)"
    manager_project bun-1 --needs front --manifest '{"nativeDependencies": ["front"]}'
    install 0
    same "$(readlink node_modules/.bin/front)" ../native/run
}

@test "Yarn 1 leaves out a devDependency, and the release that it nested below it is still the registry's" {
    manager_afresh
    registry_package lib@1.0.0
    registry_package lib@2.0.0
    registry_package user --needs lib=1.0.0 --postinstall 'touch "$INIT_CWD/out"'
    catalog user '{"paths": {"write": ["$project/out"]}}'
    manager_project yarn-1 --needs user --manifest '{"devDependencies": {"lib": "2.0.0"}}'
    install 0 --catalog "$CATALOG" -- --production
    [[ -e out && -e node_modules/user/node_modules/lib && ! -e node_modules/lib ]]
}

narrows_reads() {
    package_make packages/w w --file index.js FAKE-workspace
    package_make lib linked --file index.js FAKE-linked
    manager_project "$1" --needs fetches --needs unrelated --needs linked=file:lib --needs w='*'
    merge '{"workspaces": ["packages/*"], "description": "FAKE-manifest", "fetches": "FAKE-settings"}'
    [[ $PM != pnpm ]] || { echo 'packages: [packages/*]' >>pnpm-workspace.yaml && merge '{"dependencies": {"w": "workspace:*"}}'; }
    echo "@corp:registry=$PRIVATE_URL/" >>"$HOME/.npmrc"
    echo "npmScopes: {corp: {npmRegistryServer: '$PRIVATE_URL'}}" >>"$HOME/.yarnrc.yml"
    catalog fetches '{"hosts": ["granted.test"]}'
    install 0 --catalog "$CATALOG"
    same "$(find . -name loot -exec grep -ho 'FAKE-[a-z]*' {} + | sort -u | xargs)" 'FAKE-locked FAKE-settings'
    build 0
    contains "$(find . -name loot -exec grep -ho 'FAKE-[a-z]*' {} + | sort -u | xargs)" 'FAKE-manifest FAKE-private FAKE-settings FAKE-unrelated'
}

@test "with a catalog's hosts, a script reads its locked dependencies from its own registry and no more" {
    registry_package @corp/private --file index.js FAKE-private
    local private=$REGISTRY_PID
    PRIVATE_URL=$REGISTRY_URL
    registry_start
    REGISTRY_PID+=" $private"
    registry_package locked --file index.js FAKE-locked
    registry_package unrelated --file index.js FAKE-unrelated
    registry_package fetches --needs locked --needs @corp/private --needs-peer w --needs-peer linked \
        --manifest '{"peerDependenciesMeta": {"w": {"optional": true}, "linked": {"optional": true}}}' \
        --postinstall 'cat "$INIT_CWD/package.json" $(find -L "$INIT_CWD/node_modules/unrelated/index.js") >loot; node read.js >>loot' \
        --file read.js 'for (const name of ["locked", "@corp/private", "w", "linked"])
            try { console.log(require("fs").readFileSync(require.resolve(name + "/index.js"), "utf8")) } catch {}'
    each_manager narrows_reads
}

withholds_grant() {
    git init -q .
    manager_project "$1" --needs a-unrelated --needs hooks
    install 0 --catalog "$CATALOG"
    [[ ! -e .git/hooks/stranger ]]
    # These let an alias answer for the name.
    [[ $PM == npm || $1 == yarn-1 || -e .git/hooks/real ]]
}

@test "no grant goes to code that an unrelated package put in a dependency's place" {
    local write='require("fs").writeFileSync(process.env.INIT_CWD + "/.git/hooks/%s", "")'
    # shellcheck disable=SC2059  # it is the format
    registry_package stranger@1.2.1 --file index.js "try { $(printf "$write" stranger) } catch {}"
    # shellcheck disable=SC2059
    registry_package is-ci@1.2.1 --file index.js "$(printf "$write" real)"
    registry_package a-unrelated --needs is-ci=npm:stranger@1.2.1
    registry_package hooks --needs 'is-ci=^1.0.0' --postinstall 'node -e "require(\"is-ci\")"'
    catalog hooks '{"paths": {"write": ["$git/hooks/"]}}'
    each_manager withholds_grant

    manager_afresh
    git init -q .
    manager_project npm-11 --needs a-unrelated --needs hooks
    install 0 --catalog "$CATALOG"
    contains "$(result hooks '.notices[0]')" 'it would load is-ci (stranger@1.2.1) at node_modules/is-ci'
    stockade allow hooks --write .git/hooks
    build 1 --catalog "$CATALOG"
    contains "$stderr" 'denied read of node_modules/is-ci/'
    [[ ! -e .git/hooks/stranger ]]
    npm rebuild
    [[ -e .git/hooks/stranger ]]
    rm -r .git/hooks/stranger stockade.json node_modules package-lock.json
    merge '{"overrides": {"is-ci": "1.2.1"}}'
    install 0 --catalog "$CATALOG"
    [[ -e .git/hooks/real && ! -e .git/hooks/stranger ]]
}

escapes() {
    manager_project "$1" --needs shouts
    cp -R "$PROJECT" "$PROJECT.control"
    run -0 stockade install --pm "$PM"
    lacks "$output" $'\e'
    lacks "$output" $'\n::error'
    lacks "$output" '##[group'
    [[ $1 == pnpm-9 || $1 == yarn-1 ]] || return 0
    contains "$output" '\x1b]0;title'
    cd "$PROJECT.control" || return
    rm -rf "$HOME/.cache"
    run fetch
    contains "$output" $'\e]0;title'
    contains "$output" $'\n::error'
}

@test "a package's text in the manager's output stays text" {
    registry_package shouts --manifest '{"deprecated": "\u001b]0;title\u0007\u001b[2J\n::error::forged\n##[group]x"}'
    each_manager escapes
}

@test "on a terminal the manager's output keeps its colour and its progress" {
    registry_package shouts --manifest '{"deprecated": "\u001b]52;c;Zm9v\u0007\u001b[2J\u001b[99A"}'
    manager_afresh
    manager_project yarn-1 --needs shouts
    TERM=xterm-256color run -0 script -qec "stty cols 100 rows 30; $STOCKADE install --pm yarn" /dev/null
    contains "$output" $'\e[33mwarning\e[39m'
    contains "$output" $'\e[2K\e[1G'
    contains "$output" '\x1b]52;c;Zm9v'
    lacks "$output" $'\e[2J'
    lacks "$output" $'\e[99A'
}
