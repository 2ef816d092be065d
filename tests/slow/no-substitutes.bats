# The real managers and git in a jail with only the abilities of macOS's, beside the same with no jail.
# shellcheck disable=SC2016,SC2154  # the command's shell expands its variables; bats sets output
load ../support/common
load ../support/build
load ../support/managers
load ../support/project
load ../support/registry

setup_file() {
    registry_start
    registry_package plain --file index.js ''
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    jail_lacks substitutes || export STOCKADE_WITHHOLD=$LIKE_MACOS
}

add_tokens() {
    echo //other.test/:_authToken=FAKE-token | tee -a ~/.npmrc >>.npmrc
    [[ $1 != yarn-[34] ]] || printf '%s\n' 'npmRegistries:' '  //other.test:' '    npmAuthToken: FAKE-token' >>~/.yarnrc.yml
    git init -q .
    git config http.https://forge.test/.extraheader 'AUTHORIZATION: basic FAKE-token'
}

runs_and_installs() {
    manager_project "$1" --needs plain
    merge '{"scripts": {"show": "git status -s >/dev/null && node -p \"require(process.argv[1]) && 42\" plain"}}'
    add_tokens "$1"
    "$PM" install
    local plainly
    plainly=$("$PM" run show | grep -x 42)
    run -0 --separate-stderr stockade exec -- "$PM" run show
    contains "$output" "$plainly"
    find node_modules -mindepth 1 -delete
    run -0 stockade exec -- "$PM" install
    lacks "$output" FAKE
    same "$("$PM" run show | grep -x 42)" 42
    [[ $PM != pnpm ]] || same "$(stockade exec -- pnpm store path | tail -1)" "$(pnpm store path)"
}

@test "each manager runs a script and installs from the user's registry, with a token in every settings file" {
    each_manager runs_and_installs
}

# The usual work of a release script, which prints what it has come to.
WORK='git add -A && git commit -qm second && git tag v1 && git stash list && git pack-refs --all && git repack -qd &&
    git -C "$1" commit -q --allow-empty -m third && git log --all --format=%s%d | sort &&
    git rev-parse --git-common-dir --git-path hooks | xargs realpath --relative-to=. && git remote add more /nowhere && git remote &&
    git init -q "$1/inner" && git -C "$1/inner" rev-list --all --count'

@test "git does its usual work in a repository whose config holds a token" {
    git config --global user.name Tester
    git config --global user.email tester@forge.test
    git config --global github.token FAKE-token
    add_tokens none
    echo '{}' >package.json
    echo .npmrc >.gitignore
    git commit -q --allow-empty -m first
    cp -a . ../control
    git worktree add -q tree && git -C ../control worktree add -q tree
    echo tree | tee -a .gitignore >>../control/.gitignore
    run -128 stockade exec -- git worktree add another
    [[ ! -e another ]]
    run -0 stockade exec -- sh -c "$WORK" - tree
    same "$output" "$(cd ../control && sh -c "$WORK" - tree)"
    git fsck
    same "$(git config --local --list)" "$(git -C ../control config --local --list)"
    (cd tree && echo '{}' >package.json && same "$(stockade exec -- git log -1 --format=%s)" third)
}

@test "a token that the config includes, as a CI job's checkout has it, does not stop git" {
    export GITHUB_ACTIONS=true RUNNER_TEMP=$HOME/work/_temp
    mkdir -p "$RUNNER_TEMP"
    git init -q .
    echo '{}' >package.json
    git config --file "$RUNNER_TEMP/credentials.config" http.https://forge.test/.extraheader 'AUTHORIZATION: basic FAKE-token'
    git config "includeIf.gitdir:$PWD/.git.path" "$RUNNER_TEMP/credentials.config"
    run -0 stockade exec -- sh -c 'git config core.hooksPath .husky/_ && git config --list'
    lacks "$output" FAKE
    same "$(git config core.hooksPath)" .husky/_
    contains "$(git config --list)" FAKE
    stockade exec -- git config "includeIf.gitdir:$PWD/.git.path" "$RUNNER_TEMP/credentials.config"
    run ! stockade exec -- git config --remove-section "includeIf.gitdir:$PWD/.git"
    contains "$output" "a script changed includeif.gitdir:$PWD/.git.path"
}

around() {
    find libs node_modules -name .stockade -prune -o -type d -print -o -type f -exec md5sum {} + | grep -v /seen | sort
}

@test "gyp's real places can become no package, and end as they were, after a success or a failure" {
    local before status script='mkdir -p $0/sub && echo new >$0/api.target.mk && touch $0/sub/stray.js && echo wrote >seen
        for file in package.json index.js index.json index.node ../other ../.bin; do touch $0/$file && echo $file >>seen; done'
    project_package api --file api.gyp '{}'
    project_package outer --needs inner
    project_package @scope/addon --needs api --postinstall "sh -c '$script' ../api; exit \$STATUS"
    project_package inner --under outer --needs api --postinstall "sh -c '$script' ../../api; exit \$STATUS"
    project_package linked --link libs/linked --needs api --postinstall "sh -c '$script' ../node_modules/api; exit \$STATUS"
    project_write
    local name
    for name in @scope/addon inner linked; do stockade allow "$name" --env STATUS; done
    mkdir node_modules/outer/api && echo old >node_modules/outer/api/api.target.mk
    before=$(around)
    for status in 1 0; do
        STATUS=$status build "$status"
        same "$(around)" "$before"
        same "$(jq -r '.packages[].denied[].target' <<<"$output" | grep -c api/sub/stray.js)" 3
    done
    same "$(cat node_modules/{@scope/addon,outer/node_modules/inner}/seen libs/linked/seen | xargs)" 'wrote wrote wrote'
    unjailed @scope/addon
    [[ -e node_modules/@scope/api/index.js && -e node_modules/@scope/.bin ]]
}

@test "a place of gyp's that holds anything else stays closed" {
    project_package api --file api.gyp '{}'
    project_package outer --needs inner --file api/own.js genuine
    project_package inner --under outer --needs api --postinstall 'echo planted >../../api/own.js || touch ../../api/api.target.mk'
    project_write
    build 1
    same "$(cat node_modules/outer/api/*)" genuine
}

@test "no other script runs while one has a place of gyp's outside its own scope, and a kill leaves nothing there" {
    project_package api --file api.gyp '{}'
    project_package outer --needs inner
    project_package inner --under outer --needs api --postinstall 'mkdir -p ../../api && touch ../../api/stray.js && sleep 100'
    project_package other --postinstall 'ls ../outer >seen'
    project_write
    "$STOCKADE" build inner 2>/dev/null 3>&- &
    local first=$! second
    eventually test -e node_modules/outer/api/stray.js
    "$STOCKADE" build other 2>../errors 3>&- &
    second=$!
    eventually grep -q 'another install' ../errors
    kill -9 "$first"
    wait "$second"
    same "$(xargs <node_modules/other/seen)" 'node_modules package.json'
    [[ ! -e node_modules/outer/api ]]
}

@test "an install inside a script still heeds the user's denials" {
    project_write '{"scripts": {"postinstall": "cd client && env -i HOME=$HOME PATH=$PATH $STOCKADE build"}}'
    mkdir client
    PROJECT=$PWD/client project_package a --postinstall 'touch ran'
    PROJECT=$PWD/client project_package b --postinstall 'touch ran'
    PROJECT=$PWD/client project_write
    (cd client && stockade deny a --user 2>/dev/null)
    build 0
    same "$(find client -name ran)" client/node_modules/b/ran
}

@test "the remedy for a temporary name beside a granted file names the directory, and mends it" {
    local name
    [[ $STOCKADE_TIER == seatbelt ]] || skip "Linux's broker lends such a name"
    mkdir a b
    echo old | tee a/file >b/file
    project_package a --postinstall 'sed -i s/old/new/ ../../a/file'
    project_package b --postinstall 'cd ../../b && echo new >file.$$$$$$ && mv file.$$$$$$ file'
    project_write
    for name in a b; do stockade allow $name --write $name/file; done
    build 1
    for name in a b; do
        same "$(result $name .remedy.allow)" "stockade allow $name --write $name/"
        stockade allow $name --write $name/
    done
    build 0
    same "$(cat a/file b/file | xargs)" 'new new'
}

@test "a build copies a file of settings less its token, and does so again over the copy" {
    local how
    echo '{}' >package.json
    printf '%s\n' save-prefix=~ //other.test/:_authToken=FAKE-token >.npmrc
    for how in 'copyFileSync(".npmrc", "out")' 'promises.cp(".npmrc", "out")' 'cpSync(".npmrc", "out")' \
        'createReadStream(".npmrc").pipe(fs.createWriteStream("out"))'; do
        rm -f out
        stockade exec -- node -e "fs.$how"
        same "$(xargs <out)" save-prefix=~
        stockade exec -- node -e "fs.$how"
    done
    run -1 stockade exec -- node -e 'fs.appendFileSync(".npmrc", "more")'
    contains "$output" EACCES
}

@test "git's wrapper leaves the variables of a hook or an alias as they were" {
    local show=(env git=1 common=2 command=3 value=4 git -c 'alias.say=!echo $git $common $command $value' say)
    echo '{}' >package.json
    add_tokens none
    same "$(stockade exec -- "${show[@]}")" '1 2 3 4'
}

@test "Node moves or links a file that it may only read by copying it, and really moves its own" {
    project_package near --under a --file program $'#!near'
    project_package far --file program $'#!far'
    project_package a --needs near --needs far --postinstall 'node move.js' --file own own --file old old --file move.js '
        const fs = require("fs"), far = "../far/program", assert = require("assert")
        fs.renameSync(far, "old")
        fs.renameSync("own", process.env.TMPDIR + "/own")
        fs.renameSync(process.env.TMPDIR + "/own", "moved")
        assert(!fs.existsSync(process.env.TMPDIR + "/own"))
        assert.throws(() => fs.linkSync(far, "old"), {code: "EEXIST"})
        fs.link(far, "linked", (error) => assert.ifError(error) || fs.promises.rename("node_modules/near/program", "nested"))'
    project_write
    build_clean
    cd node_modules
    same "$(cat a/{old,linked,nested,moved} far/program a/node_modules/near/program | xargs)" '#!far #!far #!near own #!far #!near'
    [[ -x a/old && ! -e a/own && ! a/linked -ef far/program ]]
}
