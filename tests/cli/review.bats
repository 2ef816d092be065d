#!/usr/bin/env bats
# `stockade review` and the Action's step for it, on written lockfiles. tests/unit/review/ has the rules, and
# tests/slow/review.bats the real managers.
# shellcheck disable=SC2016,SC2154  # the scripts' own shell expands these; `reviewed` sets GAINS and CALM

setup() {
    load ../support/common
    load ../support/review
    common_setup
}

@test "bad input gives 2, with the remedy" {
    locked a@1.0.0
    run -2 stockade review
    contains "$output" 'in no git repository'
    git init -q
    run -2 stockade review
    contains "$output" 'has no commit yet'
    commit
    commit
    run -2 stockade review -- --output=x
    contains "$output" 'is no commit, branch or tag'
    run -2 stockade review --json --markdown
    git clone -q --depth=1 "file://$PWD" ../shallow
    cd ../shallow
    run -2 stockade review HEAD~1
    contains "$output" 'git fetch --unshallow'
    rm package-lock.json
    run -2 stockade review
    contains "$output" 'has no lockfile'
}

@test "a calm change is counted, a gain is listed, and nothing of git's runs or changes" {
    locked a@1.0.0 b@1.0.0
    echo '* filter=x diff=x' >.gitattributes
    commit
    local key
    for key in filter.x.smudge filter.x.clean diff.x.textconv core.fsmonitor; do
        git config "$key" "touch $HOME/ran; cat"
    done
    locked a@1.0.1 c@1.0.0
    local before
    before=$(snapshot .)
    run -0 stockade review --offline
    same "${lines[1]}" 'Calm: 1 updated, 1 added, 1 removed.'
    same "$(snapshot .)$(ls -A "$TMPDIR")" "$before"
    [[ ! -e $HOME/ran ]]
    locked 'a@1.0.1 {"hasInstallScript": true}'
    run -1 stockade review --offline
    contains "$output" 'a@1.0.1 (was 1.0.0) gains a script'
    git cat-file --filters HEAD:package.json </dev/null
    [[ -e $HOME/ran ]]
}

@test "the user's grants and denials change nothing, and a block of the user's or the machine's shows" {
    locked a@1.0.0
    commit
    mkdir -p "$HOME/.config/stockade"
    echo '{"version": 1, "packages": {"a": {"deny": "scripts"}, "b": {"block": true},
        "d": {"allow": [{"anyVersion": true, "grant": {"network": true}}]}}}' >"$HOME/.config/stockade/policy.json"
    machine_policy '{"version": 1, "packages": {"c@<2": {"block": true}}}'
    locked 'a@1.0.1 {"hasInstallScript": true}' b@1.0.0 c@1.0.0 d@1.0.0
    reviewed 1 --offline
    same "$GAINS" 'blocked b@1.0.0, blocked c@1.0.0, script a@1.0.1'
}

@test "a revision's links and names lead nowhere outside its copy" {
    locked a@1.0.0
    mkdir shared
    (cd shared && policy '"strict": true')
    ln -s shared/stockade.json .
    ln -s "$HOME" home
    commit
    local blob inner
    blob=$(git rev-parse HEAD:package.json)
    inner=$(printf '100644 blob %s\tpackage.json\n' "$blob" | git mktree)
    git update-ref HEAD "$({ git ls-tree HEAD && printf '040000 tree %s\t%s\n' "$inner" .. "$inner" home; } | git mktree |
        xargs git -c user.name=a -c user.email=a@example.com commit-tree -m hostile)"
    rm stockade.json
    reviewed 1 --offline
    same "$GAINS" 'restriction .'
    [[ ! -e $HOME/package.json && ! -e $TMPDIR/package.json ]]
    git reset -q --soft 'HEAD@{1}'
    (cd "$HOME" && policy '"strict": true')
    ln -s "$HOME/stockade.json" .
    commit
    reviewed 0 --offline
    rm stockade.json
    run -2 stockade review --offline
    contains "$output" 'is a link out of the repository'
}

@test "a project may be new, in a worktree's subdirectory, with a submodule and ignored settings" {
    git init -q ../member
    (cd ../member && echo '{"name": "m", "scripts": {"postinstall": "true"}}' >package.json && commit)
    echo .npmrc >.gitignore
    commit
    git worktree add -q ../other
    mkdir '../other/sub dir'
    cd '../other/sub dir'
    locked a@1.0.0
    echo '{"dependencies": {"a": "1.0.0"}, "workspaces": ["m"]}' >package.json
    git -c protocol.file.allow=always submodule -q add "$PROJECT/../member" m
    echo 'registry=https://mirror.example.com/' >.npmrc
    reviewed 1 --offline
    same "$GAINS; $CALM" 'script ./m; added a@1.0.0'
    contains "$stderr" 'does not have this project'
    commit
    reviewed 0 --offline
}

@test "a linked directory that is outside the repository, or has no package.json, is calm once it is locked" {
    mkdir ../outside bare
    touch bare/file
    echo '{"name": "@s/o", "version": "1.0.0", "scripts": {"install": "true"}}' >../outside/package.json
    commit
    echo '{"dependencies": {"o": "file:../outside", "b": "file:bare"}}' >package.json
    echo '{"packages": {"../outside": {}, "bare": {}, "node_modules/o": {"link": true, "resolved": "../outside"},
        "node_modules/b": {"link": true, "resolved": "bare"}}}' >package-lock.json
    reviewed 1 --offline
    contains "$GAINS" 'origin b, origin o@1.0.0, script o@1.0.0'
    commit
    reviewed 0 --offline
    same "$CALM" ''
}

@test "a catalog of the repository's is compared with the revision's copy" {
    locked 'a@1.0.0 {"hasInstallScript": true}'
    echo '{"packages": {"a": {"default": {"env": ["A"]}}}}' >catalog.json
    commit
    reviewed 0 --offline --catalog catalog.json
    echo '{"env": [{"name": "B", "value": "1"}], "packages": {"a": {"default": {"network": true}}}}' >catalog.json
    reviewed 1 --offline --catalog catalog.json
    same "$GAINS" 'grant a@1.0.0, grant catalog.json, unknown a@1.0.0'
    echo '{"packages": {"a": {"default": {"env": ["A"]}, "ignore": {"hosts": ["a.example"]}}}}' >catalog.json
    reviewed 1 --offline --catalog catalog.json
    same "$GAINS" 'ignore a'
}

yarn_locked() {
    echo '{"packageManager": "yarn@4.9.0", "dependencies": {"a": "1.0.0"}}' >package.json
    printf '%s\n' '__metadata: {version: 8}' \
        "\"a@npm:1.0.0\": {version: 1.0.0, resolution: \"a@npm:1.0.0$1\", checksum: $2}" >yarn.lock
}

@test "under Yarn, an address in the key is an origin, a new format of checksum is none, and a portal has scripts" {
    yarn_locked '' 10c0/aa
    commit
    yarn_locked ::__archiveUrl=https%3A%2F%2Fexample.com%2Fa.tgz 10c0/aa
    reviewed 1 --offline
    same "$GAINS" 'origin a@1.0.0'
    yarn_locked '' 10c0/bb
    reviewed 1 --offline
    same "$GAINS" 'origin a@1.0.0, unknown a@1.0.0'
    yarn_locked '' 11/bb
    reviewed 1 --offline
    same "$GAINS" 'unknown a@1.0.0'
    yarn_locked '' 10c0/aa
    sed -i 's|}}|, "p": "portal:./p"}}|' package.json
    mkdir p
    echo '{"scripts": {"install": "true"}}' >p/package.json
    reviewed 1 --offline
    same "$GAINS" 'origin p, script ./p'
}

@test "a patch that may change the scripts of an unchanged release makes them unknown" {
    echo '{"dependencies": {"a": "1.0.0"}, "patchedDependencies": {"a@1.0.0": "a.patch"}}' >package.json
    echo '{"lockfileVersion": 1, "packages": {"a": ["a@1.0.0", "", {}, "sha512-a"]}}' >bun.lock
    printf '%s\n' '+++ b/index.js' '+one' >a.patch
    commit
    echo '+two' >>a.patch
    reviewed 0 --offline
    printf '%s\n' '+++ b/package.json' '+"postinstall": "x",' >>a.patch
    reviewed 1 --offline
    same "$GAINS" 'unknown a@1.0.0'
    commit
    reviewed 0 --offline
    echo '+"install": "y",' >>a.patch
    touch decoy.patch
    sed -i 's|}}$|}, "pnpm": {"patchedDependencies": {"a@1.0.0": "decoy.patch"}}}|' package.json
    reviewed 1 --offline
    same "$GAINS" 'unknown a@1.0.0'
}

@test "the code that settings name is compared, in the root and above it, unless git ignores it" {
    mkdir app
    echo 'plugins: [{path: my plugin.js}, ignored.js]' >.yarnrc.yml
    printf '%s\n' ignored.js /.npmrc >.gitignore
    echo 'registry=https://mirror.example.com/' >.npmrc
    echo 'script-shell=/${PWD}/.stockade-npm.cjs' >app/.npmrc
    touch 'my plugin.js' ignored.js app/.stockade-npm.cjs
    (cd app && locked a@1.0.0)
    commit
    cd app
    reviewed 0 --offline
    echo changed >'../my plugin.js'
    echo 'npmRegistryServer: https://example.com' >>../.yarnrc.yml
    rm .stockade-npm.cjs
    reviewed 1 --offline
    same "$GAINS" 'code app/.stockade-npm.cjs, code my plugin.js, origin .'
}

# The checkout of a pull request: its merge into a base that has moved on, and no history.
pull_request() {
    export RUNNER_TEMP=$TMPDIR GITHUB_OUTPUT=$TMPDIR/outputs GITHUB_STEP_SUMMARY=$TMPDIR/summary BASE_SHA HEAD_SHA
    PATH=${STOCKADE%/*}:$PATH
    echo '{}' >package.json
    commit
    BASE_SHA=$(git rev-parse HEAD)
    git checkout -q -b change
    echo "$1" >package.json
    commit
    HEAD_SHA=$(git rev-parse HEAD)
    git checkout -q -
    policy '"project": {"unconfined": true}'
    commit
    git -c user.name=a -c user.email=a@example.com merge -q --no-edit change
    git clone -q --depth=1 "file://$PWD" ../checkout
    cd ../checkout || return
}

@test "the Action fetches the base, reports a gain as text, and fails for it only if asked" {
    pull_request '{"scripts": {"prepare": "a\n::error::forged ##[error] `<img>` https://me:secret@example.com"}}'
    run -0 "$REPO/packaging/action/review.sh"
    lacks "$output" $'\n::error'
    lacks "$output" '##['
    contains "$(<"$GITHUB_OUTPUT")" gained=true
    contains "$(<"$GITHUB_STEP_SUMMARY")" 'Stockade review: 1 gain over'
    contains "$(<"$GITHUB_STEP_SUMMARY")" '`` a\x0a::error::forged ##\x5berror] `<img>` https://example.com ``'
    INPUT_REVIEW=fail run -1 "$REPO/packaging/action/review.sh"
    INPUT_REVIEW=true run -1 "$REPO/packaging/action/review.sh"
    contains "$output" 'must be report, fail or off'
}

@test "the Action passes a calm change, and never takes a failed review for one" {
    pull_request '{"scripts": {"test": "true"}}'
    INPUT_REVIEW=fail run -0 "$REPO/packaging/action/review.sh"
    contains "$(<"$GITHUB_OUTPUT")" gained=false
    INPUT_ARGUMENTS='--jobs 1 --catalog missing' run -0 "$REPO/packaging/action/review.sh"
    contains "$(<"$GITHUB_OUTPUT")" gained=unknown
    contains "$(<"$GITHUB_STEP_SUMMARY")" 'could not be reviewed'
    HEAD_SHA='' BASE_SHA=${BASE_SHA//?/1} INPUT_REVIEW=fail run -1 "$REPO/packaging/action/review.sh"
}
