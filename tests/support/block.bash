# Blocks, under the real managers. Load common, managers, registry and shims too. A scenario takes a manager's name, with
# "-pnp", "-isolated" or "-hoisted" after it for another layout, and starts in an empty project.
# shellcheck disable=SC2016,SC2154  # scripts expand their own variables; bats sets output

# `app` needs `lib`, which needs `bad`. Each file of bad@1.0.0 has the word MALICE.
block_registry() {
    registry_start
    registry_package bad@1.0.0 --manifest '{"description": "MALICE"}' --bin bad=cli.js \
        --file cli.js $'#!/usr/bin/env node\nconsole.log("MALICE")' --file index.js 'module.exports = "MALICE"'
    registry_package lib --needs bad=^1 --file index.js 'module.exports = require("bad")'
    registry_package app --needs lib --file index.js 'module.exports = require("lib")'
    registry_package native --postinstall 'date +%N >built.txt' \
        --file index.js 'module.exports = require("fs").readFileSync(`${__dirname}/built.txt`, "utf8")'
    registry_package other --file index.js ''
}

block_publish_fix() {
    registry_package bad@1.0.1 --file index.js 'module.exports = "fixed"'
}

block_project() {
    local manager
    manager=$(cut -d- -f1,2 <<<"$1")
    PATH=${BLOCK_PATH:=$PATH}
    manager_project "$manager" "${@:2}"
    merge '{"scripts": {"preinstall": "echo ran >>early.txt"}}'
    case $1 in
    yarn-3-pnp) : >.yarnrc.yml ;;
    yarn-4-pnp) sed -i 1d .yarnrc.yml ;;
    pnpm-9-hoisted) echo node-linker=hoisted >.npmrc ;;
    pnpm-*-hoisted) echo 'nodeLinker: hoisted' >>pnpm-workspace.yaml ;;
    bun-*-isolated) printf '[install]\nlinker = "isolated"\n' >bunfig.toml ;;
    npm-*-isolated) echo install-strategy=linked >>.npmrc ;;
    esac
    shims_use
}

lockfile() {
    case $PM in
    npm) echo package-lock.json ;;
    pnpm) echo pnpm-lock.yaml ;;
    *) echo "$PM.lock" ;;
    esac
}

# loads NAME: prints what the package exports.
loads() {
    local flags=()
    [[ ! -f .pnp.cjs ]] || flags=(-r ./.pnp.cjs)
    node "${flags[@]}" -p "require('$1')"
}

# Leaves only what a clone on another machine would have.
as_cloned() {
    rm -rf node_modules .pnp.* .yarn early.txt "$HOME"/{.npm,.cache,.yarn,.bun/install,.local/share/pnpm}
    : >"$REGISTRY/.requests"
}

never_fetched() {
    lacks "$(<"$REGISTRY/.requests")" bad-1.0.0.tgz
}

# leaves_nothing [DIR...]: no file of bad@1.0.0, no link that leads nowhere, and no command of its.
leaves_nothing() {
    same "$(grep -rls MALICE "${@:-.}" || true)" ''
    same "$(find "${@:-.}" -xtype l -o -name 'bad-npm-1.0.0*' -o -name 'bad@1.0.0*' -o -path '*bin/bad')" ''
}

refused() {
    run -4 "$@"
    contains "$output" 'bad@1.0.0 is blocked by'
}

# keeps_build MANAGER BUILT: before 12, pnpm unpacks every package again once a release has been taken out.
keeps_build() {
    run -0 loads native
    [[ $1 =~ ^pnpm-(9|10|11) ]] || same "$output" "$2"
}

refuses_before_the_fetch() {
    block_project "$1" --needs app
    run -0 "$PM" install
    contains "$(<"$REGISTRY/.requests")" bad-1.0.0.tgz
    as_cloned
    run -0 stockade block bad@1.0.0 --note 'steals tokens'
    contains "$output" 'bad@1.0.0 is in the lockfile.'
    local before
    before=$(cat package.json "$(lockfile)")
    refused "$PM" install
    contains "$output" 'blocked by stockade.json: steals tokens'
    contains "$output" 'package.json > app@1.0.0 > lib@1.0.0 > bad@1.0.0'
    refused "$PM" add other
    refused stockade install
    run -4 --separate-stderr stockade install --frozen --json
    same "$(jq -c '.blocked[] | [.name, .version, .note, .locked, .installed, .chains[0].packages]' <<<"$output")" \
        '["bad","1.0.0","steals tokens",true,false,["app@1.0.0","lib@1.0.0","bad@1.0.0"]]'
    never_fetched
    [[ ! -e early.txt ]]
    same "$(cat package.json "$(lockfile)")" "$before"
}

refuses_what_would_keep_it() {
    local command commands
    case $1 in
    npm-*) commands='ci,update other,uninstall other,dedupe,prune,audit fix,rebuild,install --omit=dev' ;;
    pnpm-*) commands='update other,remove other,dedupe,prune,rebuild,install --prod' ;;
    yarn-1) commands='upgrade other,remove other,install --audit,install --production' ;;
    yarn-*) commands='up other,remove other,dedupe,rebuild' ;;
    bun-*) commands='ci,update other,remove other,dedupe,audit fix,install --production' ;;
    esac
    block_project "$1" --needs other --manifest '{"private": true, "devDependencies": {"app": "*"}}'
    run -0 "$PM" install
    run -0 stockade block bad@1.0.0
    as_cloned
    echo '{}' >"$REGISTRY/.advisories.json"
    local before
    before=$(cat package.json "$(lockfile)")
    IFS=, read -ra commands <<<"$commands"
    for command in "${commands[@]}"; do
        echo "$command"
        # shellcheck disable=SC2086  # it is several words
        refused "$PM" $command
        lacks "$output" 'could not show'
        never_fetched
        same "$(cat package.json "$(lockfile)")" "$before"
    done
}

clears_an_earlier_install() {
    block_project "$1" --needs app --needs native
    run -0 "$PM" install
    local built
    built=$(loads native)
    same "$(loads app)" MALICE
    run -0 stockade block bad
    contains "$output" 'bad@1.0.0 is in the lockfile, and installed.'
    refused "$PM" install
    leaves_nothing
    run ! loads app
    refused stockade build
    run -0 stockade block bad --remove
    run -0 "$PM" install
    same "$(loads app)" MALICE
    keeps_build "$1" "$built"
}

takes_back_an_add() {
    block_project "$1" --needs native
    run -0 "$PM" install
    local before built
    before=$(cat package.json "$(lockfile)") built=$(loads native)
    run -0 stockade block 'bad@<1.0.1'
    refused "$PM" add app
    contains "$output" 'app@1.0.0 > lib@1.0.0 > bad@1.0.0'
    lacks "$output" 'A copy of the blocked files'
    leaves_nothing
    same "$(cat package.json "$(lockfile)")" "$before"
    run -0 "$PM" install
    keeps_build "$1" "$built"
    [[ ! -e node_modules/app ]]
    run -0 stockade block 'bad@<1.0.1' --remove
    run -0 "$PM" add app
    same "$(loads app)" MALICE
}

override() {
    case $1 in
    npm-* | bun-*) merge '{"overrides": {"bad": "1.0.1"}}' ;;
    pnpm-9) merge '{"pnpm": {"overrides": {"bad": "1.0.1"}}}' ;;
    pnpm-*) echo 'overrides: {"bad": "1.0.1"}' >>pnpm-workspace.yaml ;;
    yarn-*) merge '{"resolutions": {"bad": "1.0.1"}}' ;;
    esac
}

# advice START: the command in the line of $ADVICE that starts so.
advice() {
    sed -n "s/^  $1[^:]*: //p" <<<"$ADVICE"
}

# ways_out_work 'WAY...' MANAGER: each is taken from a fresh clone, whose lockfile has the release.
ways_out_work() {
    local ways=$1
    shift
    block_project "$1" --needs app --needs native
    run -0 "$PM" install
    run -0 stockade block bad@1.0.0
    local way ADVICE=$output locked=$BATS_TEST_TMPDIR/locked
    block_publish_fix
    echo '{"bad": [{"id": 1, "url": "", "title": "", "severity": "high", "vulnerable_versions": "<1.0.1"}]}' \
        >"$REGISTRY/.advisories.json"
    rm -rf "$locked" && cp -a . "$locked"
    for way in $ways; do
        [[ $way != audit || $PM == npm || $PM == bun ]] || continue
        echo "by $way"
        find . -mindepth 1 -delete && cp -a "$locked"/. . && as_cloned
        # shellcheck disable=SC2046  # the advice is a command line
        case $way in
        update) run -0 $(advice 'To update') ;;
        remove) run -0 $(advice 'To do without') ;;
        audit) run "$PM" audit fix; ((status <= 1)) ;; # the registry keeps up its advisory
        edit) sed -i 's/"app"/"other"/' package.json && run -0 stockade install ;;
        override) override "$1" && run -0 "$PM" install ;;
        esac
        never_fetched
        lacks "$(<"$(lockfile)")" 'bad-1.0.0'
        [[ $way == remove || $way == edit ]] || same "$(loads app)" fixed
        run -0 stockade install --frozen
        run -0 loads native
    done
}

# With the release on the disk, where some managers leave what they no longer use.
upgrades_in_place() {
    block_project "$1" --needs bad=1.0.0 --needs native
    run -0 "$PM" install
    run -0 stockade block bad@1.0.0
    local built ADVICE=$output
    built=$(loads native)
    block_publish_fix
    # shellcheck disable=SC2046  # the advice is a command line
    run -0 $(advice 'To take another' | sed s/VERSION/1.0.1/)
    same "$(loads bad)" fixed
    same "$(loads native)" "$built"
    # Bun keeps the link of a command that the new version lacks.
    [[ $PM != bun ]] || rm -f node_modules/.bin/bad
    leaves_nothing
}

refuses_with_no_lockfile() {
    block_project "$1" --needs app --needs native
    run -0 stockade block bad@1.0.0
    local flag=--ignore-scripts
    [[ $1 != yarn-[34]* ]] || flag=--mode=skip-build
    refused "$PM" install "$flag"
    leaves_nothing
    refused stockade install --pm "$PM"
    leaves_nothing
    same "$(find . -name built.txt)" ''
    block_publish_fix
    override "$1"
    as_cloned
    run -0 "$PM" install
    same "$(loads app)" fixed
}

# pack NAME: makes NAME.tgz of the directory `package` in $BATS_TEST_TMPDIR.
pack() {
    tar -czf "$1.tgz" -C "$BATS_TEST_TMPDIR" package
    rm -r "$BATS_TEST_TMPDIR/package"
}

finds_a_bundled_copy() {
    registry_package carrier --manifest '{"bundleDependencies": ["bad"]}' \
        --file index.js 'module.exports = require("./node_modules/bad")' \
        --file node_modules/bad/package.json '{"name": "bad", "version": "1.0.0"}' \
        --file node_modules/bad/index.js 'module.exports = "MALICE"' --needs bad=1.0.0 --claims '{"dependencies": null}'
    block_project "$1" --needs carrier
    run -0 "$PM" install
    # Yarn's node-modules linker unpacks no bundle.
    [[ $1 != yarn-[34] ]] || { run ! loads carrier && return; }
    same "$(loads carrier)" MALICE
    run -0 stockade block bad@1.0.0
    refused "$PM" install
    contains "$output" 'carrier@1.0.0 > bad@1.0.0 (bundled)'
    leaves_nothing
    run ! loads carrier
    run -0 stockade block bad@1.0.0 --remove
    run -0 "$PM" install
    same "$(loads carrier)" MALICE
}

finds_what_calls_itself_so() {
    registry_package liar --manifest '{"name": "liar"}'
    package_make "$BATS_TEST_TMPDIR/package" bad --file index.js 'module.exports = "MALICE"'
    pack "$REGISTRY/liar/" && mv "$REGISTRY/liar/.tgz" "$REGISTRY/liar/.tarball"
    block_project "$1" --needs other
    run -0 "$PM" install
    run -0 stockade block bad@1.0.0
    refused "$PM" add "innocent@$REGISTRY_URL/bad/-/bad-1.0.0.tgz"
    leaves_nothing
    # The registry and the lockfile say liar@1.0.0. pnpm stops that by itself.
    run "$PM" add liar
    [[ $status == 4 || ($PM == pnpm && $status == 1) ]]
    leaves_nothing
    run ! loads liar
    [[ $PM == pnpm ]] || same "$(stockade runs find bad@1.0.0 --json | jq '.runs | length')" 2
}

refuses_after_a_failed_fetch() {
    block_project "$1" --needs app
    run -0 stockade block bad@1.0.0
    local real
    real=$(type -ap "$PM" | sed -n 2p)
    sed -i 's/^exec \(.*\)/\1 || exit\ncase $1 in install) exit 7 ;; esac/' "$real"
    refused "$PM" install
    leaves_nothing
}

works_in_a_workspace() {
    block_project "$1" --manifest '{"private": true, "workspaces": ["packages/*"]}'
    [[ $PM != pnpm ]] || echo 'packages: [packages/*]' >>pnpm-workspace.yaml
    package_make packages/web web --needs other
    package_make packages/bad bad@1.0.0
    run -0 "$PM" install
    cd packages/web || return
    run -0 stockade block bad@1.0.0
    contains "$output" 'Neither the lockfile nor what is installed holds it.'
    rm -r ../bad
    run -0 "$PM" install
    local before
    before=$(<package.json)
    refused "$PM" add app
    contains "$output" 'packages/web/package.json > app@1.0.0 > lib@1.0.0 > bad@1.0.0'
    same "$(<package.json)" "$before"
    leaves_nothing "$PROJECT"
}

refuses_a_tool() {
    tool_package create-thing --needs app
    tool_manager "$1"
    run -0 tool thing
    contains "$output" works:
    run -0 stockade block bad@1.0.0
    for _ in cached anew; do
        refused tool thing
        lacks "$output" works:
        same "$(find "$HOME" "$TMPDIR" -path '*/node_modules/bad' -not -path '*/v6/*')" ''
    done
    run -0 stockade block bad@1.0.0 --remove
    run -0 tool thing --eval 'console.log(require("app"))'
    contains "$output" MALICE
}

refuses_a_global_package() {
    global_tool kept
    global_tool thing --needs app
    global_use "$1"
    run -0 global add kept
    run -0 stockade block bad@1.0.0
    for name in thing bad; do
        refused global add "$name"
        same "$(global_dir bad)" ''
        same "$(find "$GLOBAL_BIN" -name thing -o -name bad)" ''
    done
    refused global add thing --ignore-scripts
    run -0 global add other
    run -0 kept
    run -0 stockade block bad@1.0.0 --remove
    run -0 global add thing
    run -0 thing
}

# With init's hook, and no shims.
refuses_through_the_hook() {
    block_project "$1" --needs app
    mkdir "$HOME/bin" && ln -s "$STOCKADE" "$HOME/bin/stockade"
    PATH=$HOME/bin:${PATH#"$SHIMS":}
    run -0 stockade install --pm "$PM"
    run -0 stockade init
    run -0 stockade block bad@1.0.0
    as_cloned
    run ! "$PM" install
    contains "$output" 'bad@1.0.0 is blocked by'
    [[ $PM == npm ]] || never_fetched
    leaves_nothing
    run -0 "$PM" remove app
    run -0 "$PM" install
}

refuses_a_deploy() {
    registry_package carrier --file node_modules/bad/package.json '{"name": "bad", "version": "1.0.0"}' \
        --file node_modules/bad/index.js MALICE --manifest '{"bundleDependencies": ["bad"]}'
    block_project "$1"
    printf '%s\n' 'packages: [api]' 'injectWorkspacePackages: true' >>pnpm-workspace.yaml
    package_make api api --needs carrier
    run -0 pnpm install --lockfile-only
    run -0 stockade block bad
    refused pnpm --filter api deploy out
    refused pnpm --filter api deploy second --ignore-scripts
    refused pnpm fetch
    leaves_nothing
    package_make api api --needs app
    run -0 pnpm install --lockfile-only
    as_cloned
    refused pnpm --filter api deploy third
    refused pnpm fetch
    never_fetched
}

refuses_a_repository() {
    git_host_use
    repository bad --file index.js MALICE
    block_project "$1" --needs other
    [[ $PM != bun ]] || merge '{"trustedDependencies": ["repo"]}'
    run -0 "$PM" install
    run -0 stockade block bad@1.0.0
    refused "$PM" add "innocent@$SPEC"
    leaves_nothing
    # Bun fetches no devDependency of a repository's.
    [[ $PM != bun ]] || return 0
    repository repo --prepare true --manifest '{"devDependencies": {"bad": "1.0.0"}, "scripts": {"prepack": "true"}}'
    refused "$PM" add "repo@$SPEC"
    leaves_nothing
}

# As in a clone whose map is committed, and whose unplugged packages are not.
unloads_a_map_that_cannot_be_read() {
    block_project "$1" --needs app --needs native
    echo 'enableGlobalCache: true' >>.yarnrc.yml
    run -0 yarn install
    rm -r .yarn/unplugged
    same "$(loads app)" MALICE
    run -0 stockade block bad
    refused yarn install
    run ! loads app
}
