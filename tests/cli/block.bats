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

# fake_npm COMMANDS: what its every install does.
fake_npm() {
    mkdir "$BATS_TEST_TMPDIR/bin"
    printf '#!/bin/sh\n[ "$1" != --version ] || exec echo 11.0.0\n%s\n' "$1" >"$BATS_TEST_TMPDIR/bin/npm"
    chmod +x "$BATS_TEST_TMPDIR/bin/npm"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
}

# found NAME[@RANGE]: whether the record is complete; and for each run, its outcome, the version and the claimed one.
found() {
    stockade runs find "$1" --json | jq -c '[.complete, (.runs[] | [.outcome, (.packages[] | .version, .claims.version)])]'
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
    run -2 stockade block bad --note $'\xff'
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
    same "$(found bad@1.0.0)" '[true,["refused","2.0.0","1.0.0"]]'
    package_make node_modules/app/node_modules/disguised bad --file cli.js MALICE
    echo '{' | tee package-lock.json >node_modules/.package-lock.json
    run -0 stockade block bad@1.0.0
    contains "$output" 'Unknown whether this project holds more'
    refused stockade build
    leaves_nothing
    same "$(found bad@1.0.0)" '[false,["refused","2.0.0","1.0.0"],["refused","1.0.0",null]]'
    same "$(found other)" '[false]'
}

@test "a copy that no lockfile lists is on record, and so is one that goes before the fetch" {
    laid_out
    fake_npm true
    package_make node_modules/app/node_modules/disguised hidden
    run -0 stockade block bad hidden
    refused stockade install --frozen
    same "$(found bad) $(found hidden) $(found other)" '[true,["refused","1.0.0",null]] [true,["refused","1.0.0",null]] [true]'
}

@test "a signal during the fetch leaves no blocked release, and an edit made meanwhile is saved" {
    package_make . project
    package_make "$HOME/bad" bad --file cli.js MALICE
    fake_npm 'mkdir node_modules && cp -r ~/bad node_modules
        echo "{\"dependencies\": {\"bad\": \"*\"}, \"description\": \"mine\"}" >package.json
        kill -TERM $PPID && exec sleep 60'
    run -0 stockade block bad
    local before
    before=$(<package.json)
    run -143 stockade install bad
    contains "$output" 'bad@1.0.0 is blocked by'
    contains "$output" 'may be your work, are saved in'
    leaves_nothing
    same "$(<package.json)" "$before"
    same "$(jq -r .description "$HOME"/.local/state/stockade/rescued/*"$PROJECT"/package.json)" mine
}

@test "pnpm's settings are saved before they are put back, if they changed during a refused fetch" {
    package_make . project
    package_make "$HOME/bad" bad --file cli.js MALICE
    echo 'packages: []' >pnpm-workspace.yaml
    fake_npm '[ "$1" = add ] || exec echo 11.0.0
        mkdir node_modules && cp -r ~/bad node_modules && echo "# mine" >>pnpm-workspace.yaml'
    mv "$BATS_TEST_TMPDIR"/bin/{npm,pnpm}
    stockade block bad
    run -4 stockade install --pm pnpm bad
    leaves_nothing
    same "$(<pnpm-workspace.yaml)" 'packages: []'
    contains "$(cat "$HOME"/.local/state/stockade/rescued/*"$PROJECT"/pnpm-workspace.yaml)" '# mine'
}

@test "a tree that cannot be searched to its end is not built, and what was found is still refused" {
    laid_out
    mkdir -p "node_modules/abyss/$(printf 'node_modules/a/%.0s' {1..260})"
    run -0 stockade block absent
    run -2 stockade build
    contains "$output" 'look for blocked releases'
    run -0 stockade block bad
    refused stockade build
    contains "$output" 'look for blocked releases'
    [[ ! -e node_modules/bad ]]
}

@test "a trial that cannot be taken back says so" {
    laid_out
    fake_npm 'rm package.json && mkdir package.json'
    run -0 stockade block bad
    refused stockade install
    contains "$output" "write $PROJECT/package.json"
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
