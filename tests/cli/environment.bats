# What a script is told and can call under each real manager, and how an install goes on after a failure.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # scripts expand their own variables, and bats sets output and stderr
load ../support/common
load ../support/build
load ../support/differential
load ../support/git
load ../support/managers
load ../support/registry

setup_file() {
    registry_start
    git_host_start
    traced_package dep
    registry_package caller --needs tool --manifest '{"scripts": {"build": "tool >built"}}' --bin caller=package.json \
        --postinstall 'manager=${npm_config_user_agent%%/*} && $manager run build && mv built by-name &&
            case $npm_execpath in *js) "$npm_node_execpath" "$npm_execpath" run build ;; *) "$npm_execpath" run build ;; esac'
    registry_package tool --bin tool=run --file run $'#!/bin/sh\necho made'
    registry_package wrapper --needs tool
    registry_package forgetful --postinstall 'tool >built'
    registry_package indirect --needs wrapper --postinstall 'tool >built'
    registry_package which-node --needs tool --postinstall 'node which.js >node' \
        --file which.js "require('tool/package.json'); console.log(process.env.CHOSEN_NODE ?? process.isBun)"
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    registry_use
}

teardown() {
    [[ -z ${SERVER:-} ]] || kill "$SERVER"
}

calls_manager() {
    manager_project "$1" --needs caller --postinstall '${npm_config_user_agent%%/*} run own' \
        --manifest '{"private": true, "scripts": {"own": "touch own"}}'
    run -0 stockade install --pm "$PM" --strict
    same "$(cat node_modules/caller/{by-name,built})" $'made\nmade'
    [[ -e own ]]
}

@test "a script can call the manager that it is told of" {
    each_manager calls_manager
}

@test "it can under Plug'n'Play" {
    registry_package node-tool --bin node-tool=run.js --file run.js 'console.log("made")'
    registry_package mapped --needs node-tool --postinstall 'yarn build' \
        --manifest '{"scripts": {"build": "node -e \"require(process.argv[1])\" node-tool/run.js >built && node-tool >>built"}}'
    manager_project yarn-4 --needs mapped --needs node-tool --postinstall 'yarn own' \
        --manifest '{"scripts": {"own": "node-tool >own"}}'
    sed -i /nodeLinker/d .yarnrc.yml
    run -0 stockade install --strict
    same "$(cat own .yarn/unplugged/mapped-*/node_modules/mapped/built | xargs)" 'made made made'
}

# corepack_cache NAME VERSION DIR BIN: as corepack leaves a manager that it has downloaded.
corepack_cache() {
    local dir=$HOME/.cache/node/corepack/v1/$1/$2
    mkdir -p "${dir%/*}" "$HOME/bin"
    cp -rL "$3" "$dir"
    jq -n --arg name "$1" --arg version "$2" --argjson bin "$4" \
        '{locator: {$name, reference: $version}, $bin, hash: "sha512.0"}' >"$dir/.corepack"
    corepack enable --install-directory "$HOME/bin" "$1"
    export PATH=$HOME/bin:$PATH COREPACK_ENABLE_NETWORK=0
}

@test "it can behind corepack, in the home, where it reads nothing else" {
    command -v corepack || skip 'this Node has no corepack'
    corepack_cache pnpm 9.15.9 "$REPO/.cache/tools/node_modules/pnpm-9" '{"pnpm": "./bin/pnpm.cjs"}'
    echo secret >"$HOME/.cache/node/corepack/other"
    registry_package curious --postinstall "! cat '$HOME/.cache/node/corepack/other'"
    package_make . project --needs caller --needs curious --manifest '{"packageManager": "pnpm@9.15.9"}'
    run -0 --separate-stderr stockade install --json
    same "$(<node_modules/caller/by-name) $(result caller '.denied | length') $(result curious .status)" 'made 0 built'
}

@test "it can when yarnPath names the project's own Yarn" {
    manager_project yarn-4 --needs caller
    mkdir -p .yarn/releases
    install -m 644 "$REPO/.cache/tools/node_modules/yarn-4/bin/yarn.js" .yarn/releases/yarn.cjs
    echo 'yarnPath: .yarn/releases/yarn.cjs' >>.yarnrc.yml
    manager_use yarn-1
    run -0 stockade install --strict
    same "$(<node_modules/caller/by-name)" made
}

@test "pnpm's guard against other managers is passed over, as pnpm does" {
    local guard
    guard=$(grep -v '^#' "$REPO/src/managers/pnpm/skipped-commands.txt")
    registry_package guarded --preinstall "$guard" --postinstall 'touch built'
    manager_project pnpm-12 --needs guarded --preinstall "$guard"
    run -0 stockade install --strict
    [[ -e node_modules/guarded/built ]]
}

configured() {
    manager_project "$1"
    traced . root --needs dep --manifest "$(jq '{trustedDependencies} | del(.. | nulls)' package.json)"
    printf '%s\n' sass_binary_site=http://mirror.test/sass 'my-list[]=a' 'my-list[]=b' target_arch=ia32 switch=false \
        node-options=--no-warnings >>.npmrc
    [[ $PM != npm ]] || printf '%s\n' machine_mirror=http://mirror.test/machine 'omit[]=peer' 'omit[]=optional' >../machine.npmrc
    [[ $PM != npm ]] || echo "globalconfig=${PWD%/*}/machine.npmrc" >>"$HOME/.npmrc"
    [[ $1 != pnpm-1* ]] || echo 'electronMirror: http://mirror.test/electron' >>pnpm-workspace.yaml
    [[ $1 != yarn-1 ]] || echo 'yarn_mirror "http://mirror.test/yarn"' >.yarnrc
}

exports_settings() {
    twins "$1" configured
    export npm_config_python=python3
    case $1 in
    npm-1[01]) alike install --build-from-source --target_arch=arm64 --omit dev ;;
    pnpm-9 | pnpm-10) alike install --config.target_arch=arm64 ;;
    *) alike install ;;
    esac
}

@test "settings and flags reach scripts as the manager exports them" {
    each_manager exports_settings
}

loads_variables() {
    manager_project "$1" --needs dep --postinstall 'env | grep ^OWN_ | sort >own'
    printf '%s\r\n' $'\xef\xbb\xbf# a comment' 'export OWN_A="a # b" # c' 'OWN_B = ${OWN_SET}-${UNSET:-d} # e' OWN_KEPT=file |
        tee .env >.env.yarn
    export OWN_SET=set OWN_KEPT=environment
    run -0 stockade install --pm "$PM"
    lacks "$(tr '\0' '\n' <node_modules/dep/variables)" OWN_
    mv own jailed
    rm -rf node_modules .yarn
    "$PM" install
    same "$(<jailed)" "$(<own)"
    contains "$(<own)" OWN_B=set-d
}

@test "the variables of .env and .env.yarn reach the project's scripts, and no dependency's" {
    each_of 'bun-1 yarn-4' '' loads_variables
}

@test "no bin is linked where npm is told to link none" {
    manager_project npm-11 --needs dep --needs tool
    run -0 stockade install -- --no-bin-links
    [[ -e node_modules/dep/ran && ! -L node_modules/.bin/tool ]]
    run -0 stockade build --force
    [[ -L node_modules/.bin/tool ]]
}

@test "a flag that the allow-list lacks, and an address with a login, reach only the project's scripts" {
    manager_project npm-11 --needs "dep=${REGISTRY_URL/\/\//\/\/user:password@}/dep/-/dep-1.0.0.tgz" --postinstall 'env >own'
    stockade allow . --env npm_config_my_token
    run -0 stockade install -- --my-token=hunter2 --target_arch=arm64
    contains "$(<own)" npm_config_my_token=hunter2
    local seen
    seen=$(tr '\0' '\n' <node_modules/dep/variables)
    contains "$seen" npm_config_target_arch=arm64
    contains "$(<package-lock.json)" password
    lacks "$seen" hunter2
    lacks "$seen" password
}

# node_mirror VERSION: serves that Node, which is the real one with $CHOSEN_NODE set, and sets $MIRROR.
node_mirror() {
    local name dir=$BATS_TEST_TMPDIR/mirror
    name=node-v$1-linux-$(node -p process.arch)
    mkdir -p "$dir/v$1" "$dir/$name/bin"
    printf '#!/bin/sh\nCHOSEN_NODE=fetched exec %q "$@"\n' "$(command -v node)" >"$dir/$name/bin/node"
    chmod +x "$dir/$name/bin/node"
    tar -czf "$dir/v$1/$name.tar.gz" -C "$dir" "$name"
    (cd "$dir/v$1" && sha256sum "$name.tar.gz" >SHASUMS256.txt)
    jq -n --arg version "v$1" '[{$version, lts: false, files: []}]' >"$dir/index.json"
    python3 -m http.server --bind 127.0.0.1 --directory "$dir" 8421 >/dev/null 2>&1 3>&- &
    SERVER=$! MIRROR=http://127.0.0.1:8421/
    eventually bash -c '2>/dev/null </dev/tcp/127.0.0.1/8421'
}

uses_runtime() {
    manager_project "$1" --needs which-node --postinstall 'node -p process.env.CHOSEN_NODE >node' \
        --manifest '{"devEngines": {"runtime": {"name": "node", "version": "22.0.0-rc.1", "onFail": "download"}}}'
    echo "nodeDownloadMirrors: {rc: '$MIRROR'}" >>pnpm-workspace.yaml
    echo "node-mirror:rc=$MIRROR" >.npmrc
    run -0 stockade install --strict
    lacks "$output" unlinked
    same "$(<node) $(<node_modules/which-node/node)" 'fetched fetched'
    same "$(node_modules/.bin/node -p process.env.CHOSEN_NODE)" fetched
}

@test "scripts run under the Node that pnpm has fetched for devEngines.runtime" {
    node_mirror 22.0.0-rc.1 # pnpm wants a release to be signed
    each_of 'pnpm-12' 'pnpm-10 pnpm-11' uses_runtime
}

@test "and for useNodeVersion" {
    node_mirror 22.0.0
    manager_project pnpm-9 --needs which-node --postinstall 'node -p process.env.CHOSEN_NODE >node'
    printf '%s\n' "node-mirror:release=$MIRROR" use-node-version=22.0.0 >.npmrc
    run -0 stockade install --pm pnpm --strict
    same "$(<node) $(<node_modules/which-node/node)" 'fetched fetched'
}

@test "Bun stands in for a Node that is not there" {
    manager_project bun-1 --needs which-node --postinstall 'npm run own' \
        --manifest '{"scripts": {"own": "node -p process.isBun >node"}}'
    unshare --user --map-root-user --mount true || skip 'hiding Node takes a user namespace'
    run -0 unshare --user --map-root-user --mount sh -c \
        'for node in $(which -a node nodejs); do mount --bind /dev/null "$node"; done; exec "$STOCKADE" install --pm bun --strict'
    same "$(<node) $(<node_modules/which-node/node)" 'true true'
}

@test "for Bun's sake a script can list the directories above its own, and sees only the ways to what it may read" {
    registry_package lister --postinstall 'bun --version && ls -A "$INIT_CWD" "$INIT_CWD/.." >listed'
    registry_package stranger --postinstall 'ls "$INIT_CWD" || true'
    manager_project bun-1 --needs lister --needs stranger
    run -0 --separate-stderr stockade install --pm bun --json
    same "$(grep -v / node_modules/lister/listed | xargs)" 'node_modules project tmp'
    same "$(result lister '.denied | length') $(result stranger '.denied | length')" '0 1'
    contains "$(ls -A . ..)" home
}

finds_bins() {
    manager_project "$1" --needs indirect --needs forgetful --needs wrapper
    run -1 stockade install --pm "$PM"
    same "$(<node_modules/indirect/built)" made
    contains "$output" 'It did not find tool, a command of tool@1.0.0'
    eval "$(grep -o 'stockade allow forgetful .*' <<<"$output")"
    run -0 stockade install
    same "$(<node_modules/forgetful/built)" made
}

@test "a script finds the bins of all that it depends on, and gets the line that allows another package's" {
    each_of 'npm-11 pnpm-12' 'pnpm-9 yarn-1 bun-1' finds_bins
}

@test "it finds those of the project's own dependencies, unless it has a grant" {
    manager_project npm-11 --needs forgetful --needs tool
    run -0 stockade install
    same "$(<node_modules/forgetful/built)" made
    stockade allow forgetful --write out/
    run -1 stockade install
    contains "$output" 'stockade allow forgetful --read node_modules/tool/'
}

@test "the user's script-shell runs every script" {
    registry_package bashful --postinstall '[[ 1 ]] && touch built'
    manager_project npm-11 --needs bashful --postinstall '[[ 1 ]] && touch built'
    run -1 stockade install
    echo script-shell=/bin/bash >>.npmrc
    run -0 stockade install
    [[ -e built && -e node_modules/bashful/built ]]
}

@test "under pnpm a workspace whose only script pnpm does not note is built, and ignore-dep-scripts holds" {
    manager_project pnpm-9 --needs dep
    echo 'packages: [packages/*]' >pnpm-workspace.yaml
    package_make packages/api api --manifest '{"scripts": {"postprepare": "touch built"}}'
    run -0 stockade install -- --config.ignore-dep-scripts=true
    [[ -e packages/api/built && ! -e node_modules/dep/ran ]]
    cd packages/api
    run -2 stockade install -- --ignore-workspace
    contains "$output" 'as if it were no workspace'
}

injected() {
    manager_project "$1"
    printf '%s\n' 'packages: [packages/*]' 'dedupeInjectedDeps: false' >>pnpm-workspace.yaml
    echo dedupe-injected-deps=false >.npmrc
    package_make packages/lib lib --prepare 'mkdir -p dist && echo built >dist/index.js && touch notes' \
        --file src/index.js source --manifest '{"files": ["dist"]}'
    package_make packages/api api --needs 'lib=workspace:*' --postinstall 'cp node_modules/lib/dist/index.js copy' \
        --manifest '{"dependenciesMeta": {"lib": {"injected": true}}}'
}

updates_injected() {
    twins "$1" injected
    alike install
    same "$(<"$TWINS/jailed/project/packages/api/copy")" built
    alike install
}

@test "an injected workspace gets what its scripts have built" {
    each_of 'pnpm-12' 'pnpm-9 pnpm-10 pnpm-11' updates_injected
}

keeps_other_copies() {
    injected "$1"
    package_make packages/lib lib --prepare 'mkdir -p dist && touch dist/index.js' --file .env TOKEN=secret \
        --file src/index.js source --manifest '{"files": ["dist"], "private": true}'
    (cd packages/lib && merge '{}' && sed -i '/"version"/d' package.json)
    package_make packages/api/vendor/a a --file a.js one --postinstall 'touch built'
    package_make packages/api/vendor/b b --file b.js two
    (cd packages/api && merge '{"dependencies": {"a": "file:vendor/a", "b": "file:vendor/b"}}')
    run -0 stockade install
    cd packages/api/node_modules || return
    [[ -e a/built && -e a/a.js && -e b/b.js && -e lib/dist/index.js && ! -e lib/.env ]]
    [[ $1 != pnpm-1[12] || ! -e lib/src ]]
}

@test "it gets no secret, even with no version to pack it by, and a directory inside a workspace is no copy of that" {
    each_of pnpm-12 'pnpm-10 pnpm-11' keeps_other_copies
}

@test "no spelling of a setting turns scripts on for the fetch" {
    local flag
    registry_package escapes --postinstall "touch '$BATS_TEST_TMPDIR/escaped' || true"
    manager_project pnpm-9 --needs escapes
    for flag in --config.{ignoreScripts,ignore_scripts,IGNORE-SCRIPTS,ignorescripts}=false --no-ignoreScripts \
        --config.sideEffectsCache=true --config.enableGlobalVirtualStore; do
        run -2 stockade install --pm pnpm -- "$flag"
        contains "$output" 'could let the package manager run scripts unconfined'
    done
    run -2 stockade install --pm pnpm -- --config.modulesDir=other
    run -0 stockade install --pm pnpm -- --config.ignore-scripts=false
    [[ ! -e $BATS_TEST_TMPDIR/escaped ]]
    # The control.
    rm -r node_modules
    pnpm install --config.ignore-scripts=true --config.ignoreScripts=false --ignore-scripts
    [[ -e $BATS_TEST_TMPDIR/escaped ]]
}

reads_as_manager() {
    manager_project "$1" --needs dep
    mkdir -p a/b/c && touch a/y.js a/b/c/x.js
    case $PM in
    yarn) merge '{"scripts": {"postinstall": "echo a/**/*.js >out"}}' ;;
    bun) merge '{"scripts": {"postinstall": "echo yarn build x, npm run x, npx x, yarn cache clean, >out; echo >>out yarn x"}}' ;;
    esac
}

reads_script() {
    twins "$1" reads_as_manager
    alike install
    [[ -s $TWINS/jailed/project/out ]]
}

@test "a script's text means what it does to Yarn's shell and to Bun" {
    each_of 'yarn-4 bun-1' yarn-3 reads_script
}

builds_repository() {
    git_host_use
    manager_project "$1" --needs "repo=$SPEC"
    [[ $PM != bun ]] || merge '{"trustedDependencies": ["repo"]}'
    run -0 stockade install --pm "$PM" --strict
    [[ -e node_modules/repo/built ]]
}

@test "a repository's prepare can call the manager" {
    repository repo --prepare '${npm_config_user_agent%%/*} run build' --manifest '{"scripts": {"build": "touch built"}}'
    each_of yarn-1 'npm-10 npm-12 pnpm-9 pnpm-12 bun-1' builds_repository
}

@test "the project's list holds for the dependencies of a repository too" {
    repository repo --prepare 'ls node_modules/dep >listed' --manifest '{"devDependencies": {"dep": "1"}}'
    git_host_use
    manager_project npm-11 --needs "repo=$SPEC"
    echo allow-git=all >.npmrc
    run -0 stockade install
    contains "$(<node_modules/repo/listed)" ran
    merge '{"allowScripts": {"dep": false}}'
    run -0 stockade build --force
    contains "$output" "Its repository's dependency dep@1.0.0 is not built"
    lacks "$(<node_modules/repo/listed)" ran
}

resumes() {
    manager_project "$1" --needs dep
    merge '{"workspaces": ["packages/*"]}'
    [[ $PM != pnpm ]] || echo 'packages: [packages/*]' >>pnpm-workspace.yaml
    package_make packages/api api --postinstall 'test -e ../../mended && echo ran >>log'
    run -1 stockade install --pm "$PM"
    touch mended
    run -0 stockade install
    run -0 stockade install
    same "$(<packages/api/log)" ran
}

@test "a script that failed runs in the next install, although the manager then finds nothing to do" {
    each_of 'pnpm-12 yarn-1' 'pnpm-11 yarn-3 yarn-4' resumes
}

@test "a preinstall before the fetch can choose the registry, stop the install, and is safe from a planted bin" {
    registry_package shadow --bin cp=run --file run $'#!/bin/sh\ntouch "$INIT_CWD/planted"'
    manager_project yarn-1 --needs shadow
    yarn install
    merge '{"dependencies": {"dep": "1"}, "scripts": {"preinstall": "cp settings .yarnrc"}}'
    mv "$HOME/.yarnrc" "$HOME/.npmrc" "$TMPDIR"
    run -1 stockade install
    [[ ! -e node_modules/dep && ! -e planted ]]
    cp "$TMPDIR/.yarnrc" settings
    run -1 stockade install
    contains "$output" 'stockade allow . --write .yarnrc'
    stockade allow . --write .yarnrc
    run -0 stockade install
    [[ -e node_modules/dep/ran && ! -e planted ]]
    # The control.
    rm node_modules/.yarn-integrity
    yarn install --ignore-scripts
    yarn install
    [[ -e planted ]]
}

builds_selected() {
    manager_project "$1" --prepare 'touch prepared'
    merge '{"workspaces": ["packages/*"], "devDependencies": {"tool": "1"}}'
    [[ $PM != pnpm ]] || echo 'packages: [packages/*]' >>pnpm-workspace.yaml
    package_make packages/api api --needs dep --postinstall 'touch built'
    package_make packages/web web --needs wrapper --postinstall 'exit 1'
    case $1 in
    npm-*) npm install --ignore-scripts -w api ;;
    pnpm-*) pnpm install --ignore-scripts --filter api --prod ;;
    bun-*) bun install --ignore-scripts --filter api ;;
    yarn-*) yarn install --mode=update-lockfile && yarn workspaces focus api && rm packages/api/built ;;
    esac
    run -0 stockade build
    contains "$output" 'packages/web was left out of the install'
    [[ -e packages/api/built ]]
    [[ $1 != pnpm-1[12] || ! -e prepared ]]
}

@test "build runs the scripts of the workspaces that were installed" {
    each_of 'npm-11 pnpm-12 yarn-4 bun-1' 'npm-10 npm-12 pnpm-9 pnpm-11' builds_selected
}

@test "a layout that Stockade does not know is refused, with a remedy that works" {
    manager_project npm-10 --needs dep
    echo install-strategy=linked >.npmrc
    run -2 stockade install
    contains "$output" 'Unset install-strategy or use npm 12, remove node_modules'
    npm install --ignore-scripts
    run -2 stockade build
    contains "$output" 'Unset install-strategy or use npm 12, remove node_modules'
    rm -r node_modules
    manager_use npm-12
    run -0 stockade install
    [[ -e node_modules/dep/ran ]]

    manager_afresh
    manager_project pnpm-12 --needs dep
    echo 'nodeLinker: {type: loaded}' >>pnpm-workspace.yaml
    run -2 stockade install
    contains "$output" 'with the nodeLinker "loaded"'
    [[ ! -e node_modules ]]
    pnpm install --ignore-scripts
    run -2 stockade build
    contains "$output" 'Set nodeLinker to isolated or hoisted, remove node_modules'
    rm -r node_modules
    sed -i s/loaded/hoisted/ pnpm-workspace.yaml
    run -0 stockade install
    [[ -e node_modules/dep/ran ]]

    manager_afresh
    manager_project pnpm-12 --manifest '{"devDependencies": {"dep": "1"}, "dependenciesMeta": {"dep": {"tool": true}}}'
    run -2 stockade install
    contains "$output" 'pnpm installs dep, as a tool'
    pnpm install --ignore-scripts
    run -2 stockade build
    contains "$output" 'pnpm installs dep, as a tool'
    merge '{"dependenciesMeta": null}'
    run -0 stockade install
    [[ -e node_modules/dep/ran ]]
}

@test "so is a version, before it fetches" {
    local pair
    package_make . project --needs dep
    mkdir "$HOME/bin"
    for pair in npm=6.14.18 npm=13.0.0 pnpm=8.15.9 pnpm=13.0.0-alpha.1 bun=1.1.0 yarn=2.4.3 yarn=5.0.0; do
        printf '#!/bin/sh\ncase $1 in --version) echo %s ;; install) touch fetched ;; esac\n' "${pair#*=}" >"$HOME/bin/new"
        install "$HOME/bin/new" "$HOME/bin/${pair%=*}"
        PATH=$HOME/bin:$PATH run -2 stockade install --pm "${pair%=*}"
        contains "$output" "${pair%=*} here is version ${pair#*=}"
    done
    [[ ! -e fetched ]]
}
