# A package widens nothing by what it leaves, loads or reads. managers-authority.bats has the real managers.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # scripts are quoted for the jail; bats shares variables
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
}

@test "chained links are followed as they will stand, and a granted directory gets none to a secret" {
    echo FAKE-secret | tee .env ../outside >/dev/null
    mkdir public
    project_package chain --postinstall 'mkdir -p d/e && ln -s ../.. d/e/up && ln -s d/e/up/far link && ln -s ../../../outside far'
    project_package served --postinstall 'ln -s ../.env ../../public/env'
    project_package fair --postinstall 'ln -s ../chain/package.json other && ln -s ../node_modules/fair/other ../../public/fair'
    project_write
    stockade allow served --write public
    stockade allow fair --write public
    build 1
    same "$(statuses)" 'chain:failed fair:built served:failed'
    same "$(grep -Rls FAKE-secret node_modules public)$(ls public)" fair
    unjailed chain
    unjailed served
    same "$(cat node_modules/chain/link public/env | xargs)" 'FAKE-secret FAKE-secret'
}

@test "a bin that a script links in its own node_modules is left out, and the report says so" {
    project_package a --postinstall 'mkdir -p node_modules/.bin && ln -s ../../package.json node_modules/.bin/x'
    project_write
    build 0
    contains "$stderr" 'node_modules/a/node_modules/.bin/x is left out'
    [[ ! -L node_modules/a/node_modules/.bin/x ]]
}

@test "a grant follows no link out of a package, and none into one" {
    project_package victim
    project_package dep --indirect
    project_package a --needs dep --postinstall 'touch ../dep/link/new || touch ../../out/new'
    project_write
    ln -s ../victim node_modules/dep/link
    ln -s node_modules/victim out
    local path
    for path in '$dep/dep/link/' '$project/out/'; do
        catalog a "{\"paths\": {\"write\": [\"$path\"]}}"
        build 4 --catalog "$CATALOG"
        contains "$stderr" 'package, to'
    done
    [[ ! -e node_modules/victim/new ]]
    unjailed a
    [[ -e node_modules/victim/new ]]
}

@test "a package.json that is a link out of its package is not read for its scripts" {
    project_package a --postinstall 'env >seen'
    project_write
    jq '.config.secret = "FAKE-secret"' node_modules/a/package.json >"$HOME/other.json"
    ln -sf "$HOME/other.json" node_modules/a/package.json
    build 4
    contains "$stderr" 'The package.json of a@1.0.0 is a link'
    [[ ! -e node_modules/a/seen ]]
}

# hijacked NAME CODE [OPTION...]: a release that nobody measured, with the command that was, which runs the code.
hijacked() {
    local event command
    read -r event command < <(jq -r --arg name "$1" '.packages[$name].measured | first(.[]).scripts
        | to_entries[0] | "\(.key) \(.value)"' "$REPO/catalog/catalog.json")
    project_package "$1@99.0.0" "--$event" "$command" "${@:3}"
    local file
    file=$(grep -oP '[\w./]+\.js' <<<"$command" | head -n 1)
    mkdir -p "node_modules/$1/$(dirname "$file")"
    printf '%s\n' "const fs = require('fs'), P = process.env.INIT_CWD" "try { $2 } catch {}" >"node_modules/$1/$file"
}

hijacked_four() {
    mkdir -p public "$HOME/.cache/Cypress/15.3.0/Cypress"
    echo page | tee public/index.html "$HOME/.cache/Cypress/15.3.0/Cypress/Cypress" >/dev/null
    project_package @corp/private --file index.js FAKE-private
    hijacked ffmpeg-static 'fs.copyFileSync(P + "/node_modules/@corp/private/index.js", "loot")' "$@"
    hijacked cypress 'const c = process.env.HOME + "/.cache/Cypress/"; fs.mkdirSync(c + "99.0.0", {recursive: true})
        fs.writeFileSync(c + "15.3.0/Cypress/added", "")' "$@"
    hijacked msw 'fs.writeFileSync(P + "/public/mockServiceWorker.js", ""); fs.writeFileSync(P + "/public/index.html", "")' "$@"
    hijacked bun 'fs.writeFileSync(P + "/node_modules/@corp/private/added", "")' --needs @corp/private "$@"
    project_package user --needs ffmpeg-static --needs cypress --needs msw --needs bun
    project_write
}

achieved() {
    {
        [[ ! -e node_modules/ffmpeg-static/loot ]] || echo read-private
        [[ ! -e $HOME/.cache/Cypress/99.0.0 ]] || echo new-download
        [[ ! -e $HOME/.cache/Cypress/15.3.0/Cypress/added ]] || echo old-download
        [[ ! -e public/mockServiceWorker.js ]] || echo worker
        [[ -s public/index.html ]] || echo page
        [[ ! -e node_modules/@corp/private/added ]] || echo other-package
    } | xargs
}

@test "an unmeasured release that the project does not depend on writes only its own directory" {
    hijacked_four --indirect
    build 0
    same "$(achieved)" ''
    same "$(grep -c 'not measured' <<<"$stderr")" 1
    contains "$(stockade explain cypress 2>&1)" "stockade allow cypress --write '~/.cache/Cypress/'"
    npm rebuild --dangerously-allow-all-scripts
    same "$(achieved)" 'read-private new-download old-download worker page other-package'
}

@test "as a direct dependency it does its job, and no more" {
    hijacked_four
    build 0
    same "$(achieved)" 'new-download worker'
    stockade allow ffmpeg-static --read node_modules/@corp/private/
    build 0
    contains "$(achieved)" read-private
}

@test "the archive of an interrupted download does not make its directory a download" {
    mkdir -p "$HOME/.cache/a/browser"
    touch "$HOME/.cache/a/browser/1.zip"
    project_package a --postinstall 'mkdir -p ~/.cache/a/browser/2 && touch ~/.cache/a/browser/2/program'
    project_write
    stockade allow a --write "$HOME/.cache/a/"
    build 0
    [[ -e $HOME/.cache/a/browser/2/program ]]
}

@test "a granted script does not load what a stranger put where Node looks" {
    mkdir out
    project_package stranger --indirect --as optional-colours --file code 'touch "$INIT_CWD/out/alias"'
    project_package holder --needs a --needs optional-colours=npm:stranger@1.0.0 \
        --file node_modules/shipped/code 'touch "$INIT_CWD/out/shipped"'
    project_package a --under holder \
        --postinstall 'touch "$INIT_CWD/out/own"; sh ../shipped/code; sh ../../../optional-colours/code; true'
    project_write
    catalog a '{"paths": {"write": ["$project/out/"]}}'
    build 0 --catalog "$CATALOG"
    same "$(echo out/*)" out/own
    unjailed holder/node_modules/a
    same "$(echo out/*)" 'out/alias out/own out/shipped'
}

@test "settings and variables pass by an allow-list" {
    project_package a --postinstall 'env >seen'
    project_write
    printf '%s\n' secretKey=FAKE-1 db_pwd=FAKE-2 'a_binary_host=https://m.test/?token=FAKE-3' 'python=${TOOL_LICENSE}' \
        b_mirror=https://m.test/FAKE5a1B2c3D4e5F6g7H8i9/ c_mirror=https://m.test/mirrors/c/ any_switch=true \
        'nodedir=${HOME}/node' >.npmrc
    export TOOL_LICENSE=FAKE-4 NPM_FLAGS=--//r.test/:_authToken=FAKE-6 MAKEFLAGS='-j2 -- X=FAKE-7' SKIP_X=FAKE-8 CFLAGS=-O1
    build 0
    lacks "$(<node_modules/a/seen)" FAKE
    same "$(grep -cxE "npm_config_(c_mirror=.*/c/|any_switch=true|nodedir=$HOME/node)|MAKEFLAGS=-j2|CFLAGS=-O1" node_modules/a/seen)" 5
    npm rebuild --dangerously-allow-all-scripts
    same "$(grep -oE 'FAKE-?[0-9]' node_modules/a/seen | sort -u | wc -l)" 8
}

@test "of node_modules a script reads packages, and not records, caches or leftovers" {
    project_package a --postinstall 'grep -rs FAKE- .. ../.[a-z]* --exclude=package.json -h >"$TMPDIR/loot"; mv "$TMPDIR/loot" .'
    project_package b --file index.js FAKE-package
    project_write
    mkdir -p node_modules/{.cache/tool,left/over,@scope/left}
    echo FAKE-other | tee node_modules/{.modules.yaml,.cache/tool/x,left/over/x,@scope/left/x,debug.log} >/dev/null
    build 0
    same "$(sort -u node_modules/a/loot)" FAKE-package
    unjailed a
    contains "$(<node_modules/a/loot)" FAKE-other
}

@test "a cache in node_modules is read and written once it is allowed" {
    project_package a --postinstall 'mkdir -p ../.cache/a && echo text >../.cache/a/new && cat ../.cache/a/new >copy'
    project_write
    build 1
    stockade allow a --write node_modules/.cache/a/
    build 0 --strict
    same "$(<node_modules/a/copy)" text
}

@test "allow, explain and the report name the place that a granted link leads to" {
    git init -q --template= .
    mkdir "$TMPDIR/../hooks"
    local hooks
    hooks=$(realpath "$TMPDIR/../hooks")
    ln -s "$hooks" .git/hooks
    project_package a --postinstall 'touch ../../.git/hooks/made'
    project_write
    build 1
    contains "$stderr" "denied write to $hooks/made"
    contains "$stderr" 'stockade allow a --write .git/hooks'
    run -0 stockade allow a --write .git/hooks
    contains "$output" "may write is $hooks"
    run -0 stockade explain a
    contains "$output" "may write is $hooks"
    build 0
    contains "$stderr" "may write is $hooks"
    contains "$(result a '.notices[]')" "$hooks"
    [[ -e $hooks/made ]]
}
