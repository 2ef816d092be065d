#!/usr/bin/env bats
# The user's own work, beside a script's: a rollback, a publication and a second build lose none of it.
# shellcheck disable=SC2016,SC2154  # scripts expand their own variables; bats sets output and stderr
# shellcheck disable=SC2030,SC2031  # each test sets its own variables
load ../support/common
load ../support/project
load ../support/build
load ../support/faults

setup() {
    common_setup
    mkdir -p src/lib src/unused
    for name in both edited deleted theirs removed lib/moved unused/file; do echo "old-$name" >"src/$name"; done
}

# The script changes src/ in each way, waits for the user, and ends with the status that is in node_modules/gate.
start_build() {
    project_package gate
    project_package a --file index.js old --postinstall 'echo script >made && cd "$INIT_CWD/src" &&
        echo script | tee both theirs >added && rm removed && mv lib moved && mkdir gen && echo script >gen/code &&
        touch "$OLDPWD/started" && until [ -s ../node_modules/gate/open ]; do sleep 0.02; done && exit $(cat ../node_modules/gate/open)'
    project_write
    stockade allow a --write src
    set -m
    "$STOCKADE" build >"$TMPDIR/said" 2>&1 3>&- &
    BUILD=$!
    set +m
    eventually eval '[[ -n $(find node_modules -name started 2>/dev/null) ]]'
}

work_meanwhile() {
    echo user-both >src/both
    echo user-edited >src/edited.swap && mv src/edited.swap src/edited
    mkdir -p src/new src/gen && echo user-new >src/new/file && echo user-inside >src/gen/notes
    ln -s /etc/hostname src/link
    rm -r src/deleted src/unused
}

end_with() {
    local status=0
    echo "$1" >node_modules/gate/open
    wait "$BUILD" || status=$?
    same "$status" "$1"
}

files() {
    (cd src && find . -mindepth 1 \( -type f -printf '%P=' -exec cat {} \; -o -printf '%P\n' \) | sort | xargs)
}

# The user's edit to the file that the script wrote too is in its place, or saved where the report says.
both_is_kept() {
    [[ $(<src/both) == user-both ]] && return
    same "$(cat "$(sed -n 's/.* are saved in //p' "$TMPDIR/said")$PROJECT/src/both")" user-both
}

is_rolled_back() {
    both_is_kept
    rm src/both
    same "$(files)" "edited=user-edited gen gen/notes=user-inside lib lib/moved=old-lib/moved link new new/file=user-new \
removed=old-removed theirs=old-theirs"
}

@test "a rollback takes back only the script's writes" {
    start_build
    work_meanwhile
    end_with 1
    is_rolled_back
}

@test "so does the one after Ctrl-C" {
    start_build
    work_meanwhile
    kill -TERM "$BUILD"
    wait "$BUILD" || true
    is_rolled_back
}

@test "so does the watchdog's, and the next run says where it saved files" {
    start_build
    work_meanwhile
    kill -KILL "$BUILD"
    eventually eval '[[ -z $(ls node_modules/.stockade/stages) ]]'
    stockade build gate 2>"$TMPDIR/said"
    is_rolled_back
    lacks "$(stockade build gate 2>&1)" 'saved in'
}

# The watchdog is a child of the build's, in a session of its own.
crash() {
    kill -KILL "$(pgrep -P "$BUILD" -f stockade-watch)" "$BUILD"
    wait "$BUILD" || true
    eventually flock -n "$HOME"/.local/state/stockade/stages/* true
}

@test "so does a recovery, long after a crash" {
    start_build
    crash
    work_meanwhile
    stockade build gate 2>"$TMPDIR/said"
    is_rolled_back
}

@test "even once node_modules has been deleted" {
    start_build
    crash
    work_meanwhile
    rm -rf node_modules
    run stockade build
    echo "$output" >"$TMPDIR/said"
    is_rolled_back
    same "$(ls "$HOME/.local/state/stockade/stages")" ''
}

@test "after a restart of the machine the log may lack a write, so all that differs is saved and taken back" {
    [[ $STOCKADE_TIER == landlock ]] || skip "in the full tier the script writes to a copy"
    local before
    before=$(files)
    start_build
    crash
    work_meanwhile
    sed -i "s/$(</proc/sys/kernel/random/boot_id)/earlier/" "$HOME"/.local/state/stockade/stages/*/written
    stockade build gate
    same "$(files)" "$before"
    contains "$(saved)" 'user-both user-edited user-inside user-new'
}

@test "publishing keeps what the user did meanwhile, and the record has only the script's changes" {
    start_build
    work_meanwhile
    end_with 0
    both_is_kept
    rm src/both
    same "$(files)" "added=script edited=user-edited gen gen/code=script gen/notes=user-inside link moved \
moved/moved=old-lib/moved new new/file=user-new theirs=script"
    lacks "$(cat "$HOME"/.local/state/stockade/runs/*.jsonl)" src/new
}

@test "an edit in the package while its script runs stays, or is saved" {
    start_build
    echo user-index >node_modules/a/index.js
    echo user-new >node_modules/a/new
    end_with 1
    same "$(cat node_modules/a/{index.js,new} 2>/dev/null | xargs -n 1 | cat - <(saved | xargs -n 1) | grep user | sort | xargs)" \
        'user-index user-new'
    [[ ! -e node_modules/a/made ]]
}

@test "and it stays if the script succeeds" {
    start_build
    echo user-index >node_modules/a/index.js
    echo user-new >node_modules/a/new
    end_with 0
    same "$(cat node_modules/a/{index.js,made,new} | xargs)" 'user-index script user-new'
}

@test "a second build takes back only the script's writes, and saves an edit that it cannot keep" {
    project_package a --file log first --file other old --postinstall \
        'echo once >>log && mkdir out && echo made >out/file && if [ "$AGAIN" ]; then echo made >out/clash; else mkdir gone; fi'
    project_write
    build 0
    lacks "$output" saved
    cd node_modules/a
    echo user-log >>log
    echo user-other >other
    mkdir out/dir && echo user-deep >out/dir/notes && echo user-clash >out/clash && echo user-gone >gone/notes
    cd "$PROJECT"
    stockade allow a --env AGAIN
    AGAIN=1 build 0
    same "$(cat node_modules/a/{log,other,out/dir/notes,gone/notes,out/clash} | xargs)" 'first once user-other user-deep user-gone made'
    same "$(cat "$(result a .saved)$PROJECT"/node_modules/a/{log,out/clash} | xargs)" 'first once user-log user-clash'
    same "$(saved)" 'first once user-clash user-log'
    contains "$stderr" "are saved in $(result a .saved)"
    AGAIN=1 build 0 --force
    same "$(cat node_modules/a/{out/dir/notes,gone/notes} | xargs) $(result a .saved)" 'user-deep user-gone null'
}

@test "a second build that fails leaves those edits in their places" {
    project_package a --postinstall 'mkdir out && echo made >out/file && [ -z "$CI" ]'
    project_write
    CI='' build 0
    echo mine | tee node_modules/a/out/{file,notes} >/dev/null
    CI=1 build 1 --force
    same "$(cat node_modules/a/out/{file,notes} | xargs)$(saved)" 'mine mine'
}

@test "a node_modules that the script made is taken back too" {
    project_package a --postinstall 'mkdir node_modules node_modules/x && echo once >>node_modules/x/log'
    project_write
    build 0
    build 0 --force --strict
    same "$(<node_modules/a/node_modules/x/log)" once
}

# patcher GRANT: `a` appends to a file of `dep`, which has a script of its own.
patcher() {
    project_package dep --indirect --file lib/log first --postinstall 'echo dep >>lib/log'
    project_package a --needs dep --postinstall 'echo a >>../dep/lib/log || true'
    project_write
    stockade allow a --write "$1"
    build 0
}

logs() {
    same "$(xargs <node_modules/dep/lib/log)" "$1"
}

@test "writes to a granted dependency are taken back, under any grant that reaches them" {
    patcher node_modules/dep/
    build 0 --force a
    logs 'first dep a'
    rm stockade.json
    stockade allow a --write node_modules/dep/lib/log
    build 0
    build 0 --force a
    logs 'first dep a'
    same "$(saved)" ''
}

@test "so they are when the grant is withdrawn" {
    patcher node_modules/dep/
    rm stockade.json
    build 0
    logs 'first dep'
    contains "$stderr" 'was denied write'
}

@test "they are made again when the dependency is built again" {
    patcher node_modules/dep/
    stockade allow dep --env OTHER
    build 0
    same "$(statuses)" 'a:built dep:built'
    logs 'first dep a'
}

@test "another release of the dependency does not get the old one's files" {
    patcher node_modules/dep/
    echo second >node_modules/dep/lib/log
    sed -i 's/"version":"1.0.0"/"version":"1.0.0+second"/' node_modules/dep/package.json
    build 0 --force a
    logs 'second a'
}

@test "an optional package that fails is saved before it is removed, if Stockade did not unpack it" {
    project_package a --optional --file notes mine --postinstall false
    project_write
    build 0
    [[ ! -e node_modules/a ]]
    same "$(cat "$(jq -r '.notices[] | sub(".* saved in "; "")' <<<"$output")$PROJECT/node_modules/a/notes")" mine
}

@test "a write to a dependency is made again, on top of the dependency's new build" {
    project_package dep --indirect --file log first --postinstall 'echo dep$CFLAGS >>log'
    project_package a --needs dep --postinstall 'echo a >>../dep/log'
    project_write
    stockade allow a --write node_modules/dep/
    CFLAGS=1 build 0
    stockade allow dep --env OTHER
    CFLAGS=2 build 0
    same "$(xargs <node_modules/dep/log)" 'first dep2 a'
    CFLAGS=3 build 0 --force dep
    build 0
    same "$(xargs <node_modules/dep/log)" 'first dep3 a'
}

@test "a write that is no longer granted does not come back with another package's rebuild" {
    project_package dep --indirect --file log first
    project_package a --needs dep --postinstall 'echo a >>../dep/log || true'
    project_package b --needs dep --needs a --postinstall 'echo b >>../dep/log'
    project_write
    stockade allow b --write node_modules/dep/
    cp stockade.json only-b
    stockade allow a --write node_modules/dep/
    build 0
    same "$(xargs <node_modules/dep/log)" 'first a b'
    cp only-b stockade.json
    build 0
    same "$(xargs <node_modules/dep/log)" 'first b'
}

@test "no build is taken back through a link that the user has put for a directory" {
    project_package a --file lib/log first --postinstall 'echo once >>lib/log'
    project_write
    build 0
    mv node_modules/a/{lib,mine} && ln -s mine node_modules/a/lib
    run ! stockade build --force
    contains "$output" 'a directory above it has been replaced. To start from its tarball: stockade install'
    same "$(xargs <node_modules/a/mine/log)" 'first once'
}

@test "a script that passes over a write which could not be logged is not built" {
    project_package a --postinstall 'touch ../../made; true'
    project_write
    stockade allow a --write made
    faults_keep
    # shellcheck disable=SC2317  # sweep calls it
    is_whole() { (($1)) || [[ -e made ]] || echo 'it is built without its file'; }
    POINTS='^write .*/written$' sweep is_whole EIO 1 "$STOCKADE" build
}
