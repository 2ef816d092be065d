# `stockade block`, and its refusals. tests/slow/block.bats has every command under every manager.
# shellcheck disable=SC2016,SC2154  # scripts have variables; bats sets stderr
load ../support/common
load ../support/block
load ../support/managers
load ../support/registry
load ../support/shims

setup() {
    common_setup
}

teardown() {
    registry_stop
    machine_policy '{"version": 1}'
}

# A tree as npm leaves it, with no npm: `app` needs `bad`.
laid_out() {
    package_make . project --needs app
    package_make node_modules/app app --needs bad
    package_make node_modules/bad bad --file cli.js MALICE --bin bad=cli.js
    mkdir node_modules/.bin && ln -s ../bad/cli.js node_modules/.bin/bad
    echo '{"lockfileVersion": 3, "packages": {"node_modules/app": {"version": "1.0.0", "dependencies": {"bad": "*"}},
        "node_modules/bad": {"version": "1.0.0"}}}' | tee package-lock.json >node_modules/.package-lock.json
}

@test "block writes each release, and says what holds it" {
    laid_out
    run -0 stockade block bad@1.0.0 '@s/x@<2' --note $'see\n::error::this'
    same "$(jq -c '.packages | map_values(.block)' stockade.json)" '{"@s/x@<2":true,"bad@1.0.0":true}'
    contains "$output" $'bad@1.0.0 is in the lockfile, and installed.\n  It comes in by: package.json > app@1.0.0 > bad@1.0.0'
    run -0 stockade allow bad --any-version --env X
    run -4 --separate-stderr stockade build --json
    contains "$stderr" 'blocked by stockade.json: see\x0a'
    same "$(jq -c '.blocked[] | [.block, .locked, .installed]' <<<"$output")" '["bad@1.0.0",true,true]'
    run -0 stockade block bad@2 --json
    same "$(jq -c '[.added, .held, .unknown]' <<<"$output")" '[["bad@2"],[],[]]'
}

@test "the ways out keep an alias, and each release that is held can be looked up" {
    laid_out
    package_make . project --needs app --needs nick=npm:real@1.0.0
    package_make node_modules/nick real
    jq '.packages["node_modules/nick"] = {name: "real", version: "1.0.0"}' package-lock.json >node_modules/.package-lock.json
    cp node_modules/.package-lock.json package-lock.json
    run -0 stockade block real@1 bad
    contains "$output" 'To take another version: npm install nick@npm:real@VERSION'
    contains "$output" 'stockade runs find real@1'
    contains "$output" 'stockade runs find bad'
}

@test "a version cannot add a line to a refusal" {
    laid_out
    sed -i 's/"1.0.0"}}}/"1\\nforged"}}}/' {,node_modules/.}package-lock.json
    run -0 stockade block bad
    run -4 stockade build
    contains "$output" 'bad@1\x0aforged'
    lacks "$output" ' forged'
}

@test "a file keeps its byte-order mark and its line ends" {
    laid_out
    stockade block a
    sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' stockade.json
    cp stockade.json before
    stockade block b
    stockade block b --remove
    cmp before stockade.json
}

@test "a word that would block nothing changes nothing" {
    laid_out
    for word in bad@latest 'bad@' '@s/*' ../x 'a,b' $'a\e[2J'; do run -2 stockade block good "$word"; done
    for word in '@s/*' 'a,b' 'bad==1.0.0'; do
        run -2 stockade runs find "$word"
        run -2 stockade deny "$word"
    done
    run -2 stockade block bad 1.0.0
    contains "$output" 'write bad@1.0.0'
    run -2 stockade block
    run -2 stockade block bad --remove
    run -2 stockade block bad --remove --note x
    [[ ! -e stockade.json ]]
}

@test "--remove names what still blocks the package, and outside a project the file is the user's" {
    run -0 stockade block bad
    laid_out
    machine_policy '{"version": 1, "packages": {"bad@1": {"block": true}}}'
    run -0 stockade block bad@1.0.0 'bad@<3' --note why
    run -0 stockade block bad@1.0.0 --remove
    contains "$output" 'bad@1 is still blocked by /etc/stockade/policy.json'
    contains "$output" 'stockade block bad --remove --user'
    contains "$output" "stockade block 'bad@<3' --remove"
    same "$(jq -c '.packages | keys' stockade.json)" '["bad@<3"]'
}

@test "an earlier copy is saved and removed, and no link is followed" {
    laid_out
    package_make "$HOME/mine" bad --file work.js mine
    ln -s "$HOME/mine" node_modules/bad/out && ln -s "$HOME/mine" node_modules/linked
    echo edited >node_modules/bad/edit.js
    run -0 stockade block bad
    refused stockade build
    contains "$output" "A copy of the blocked files is in $HOME/.local/state/stockade/rescued/"
    leaves_nothing
    same "$(cat node_modules/linked/work.js "$HOME"/.local/state/stockade/rescued/*"$PROJECT"/node_modules/bad/edit.js)" $'mine\nedited'
}

@test "a lockfile that lies, and a tree that cannot be read, hide nothing" {
    laid_out
    sed -i 's/"node_modules\/bad": {"version": "1.0.0"/"node_modules\/bad": {"version": "2.0.0"/' {,node_modules/.}package-lock.json
    run -0 stockade block bad@1.0.0
    refused stockade build
    leaves_nothing
    package_make node_modules/app/node_modules/disguised bad --file cli.js MALICE
    echo '{' | tee package-lock.json >node_modules/.package-lock.json
    run -0 stockade block bad@1.0.0
    contains "$output" 'Unknown whether this project holds more'
    refused stockade build
    leaves_nothing
}

@test "a lockfile that cannot be read lets nothing be fetched" {
    manager_project npm-11 --needs bad
    echo '{"lockfileVersion": 1, "dependencies": {"bad": {"version": "1.0.0"}}}' >package-lock.json
    run -0 stockade block bad
    run -4 stockade install --frozen
    contains "$output" 'cannot tell whether the lockfile holds a blocked release'
}

@test "under a real manager an add is taken back and recorded, and a lockfile is refused before the fetch" {
    block_registry
    registry_use
    block_project bun-1 --needs other
    run -0 stockade block bad@1.0.0
    local before
    before=$(<package.json)
    refused bun add app
    leaves_nothing
    same "$(<package.json)" "$before"
    run -0 stockade runs list --json
    contains "$(jq -c . <<<"$output")" '"exit":4'
    run -0 bun add app --lockfile-only
    as_cloned
    refused bun add other
    contains "$output" 'package.json > app@1.0.0 > lib@1.0.0 > bad@1.0.0'
    refused bun add absent
    contains "$output" 'could not show what this command would make of the lockfile'
    [[ ! -e early.txt ]]
    run -0 bun remove app
    never_fetched
}
