#!/usr/bin/env bats
# The stage, on the built program: all of a script's writes, or none.
# shellcheck disable=SC2016,SC2154  # scripts expand their own variables; bats sets output and stderr
# shellcheck disable=SC2030,SC2031  # a test and its teardown share a shell
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
    MOUNTS=()
}

teardown() {
    cd /
    ((${#MOUNTS[@]} == 0)) || umount "${MOUNTS[@]}"
    chmod -R u+rwX "$BATS_TEST_TMPDIR"
}

# Changes every kind of staged path: the package, a directory, a file, an absent path and a home cache.
MESS='echo new >index.js && rm gone && mkdir out && ln -s ../index.js out/link && chmod 755 tool &&
    echo new >"$INIT_CWD/public/page" && echo new >"$INIT_CWD/public/added" && echo new >>"$INIT_CWD/notes" &&
    mkdir -p "$INIT_CWD/gen/code" "$HOME/.cache/tool" && echo new >"$HOME/.cache/tool/download" &&
    echo done >messed'

# messy ENDING: package `a` makes the mess in one event. In the next it ends so, unless node_modules/pass exists.
messy() {
    project_package a --preinstall "$MESS" --postinstall "test -e ../pass || { $1; }" \
        --file index.js old --file gone old --file tool old "${@:2}"
    project_write
    mkdir public
    echo old | tee public/page >notes
    catalog a '{"write": {"project": true}, "writePaths": [".cache/tool"],
        "paths": {"write": ["$project/public/", "$project/notes", "$project/gen/code/"]}}'
    BEFORE=$(staged)
}

staged() {
    snapshot "$PROJECT" "$HOME" |
        grep -vE "node_modules/(\.stockade|pass)|/\.local|/\.cache( |/stockade)"
}

no_stage_is_left() {
    same "$(find "$PROJECT" "$HOME" -path '*/stages/*' -o -name '.stockade-[0-9a-f]???????????????')" ''
}

as_before() {
    same "$(staged)" "$BEFORE"
    no_stage_is_left
}

# The control for every rollback: the same script, once it succeeds, does change all of those paths.
passes_and_publishes() {
    touch node_modules/pass
    build 0 --catalog "$CATALOG"
    same "$(cat node_modules/a/out/link public/page public/added "$HOME/.cache/tool/download" | uniq)" new
    same "$(cat notes)" $'old\nnew'
    [[ -x node_modules/a/tool && -L node_modules/a/out/link && ! -e node_modules/a/gone && -d gen/code ]]
    no_stage_is_left
}

has_messed() {
    [[ -n $(find node_modules -name messed 2>/dev/null) ]]
}

# Starts a build in a process group of its own, $BUILD, and waits until the mess is made.
start_build() {
    set -m
    "$STOCKADE" build --catalog "$CATALOG" >/dev/null 2>&1 3>&- &
    BUILD=$!
    set +m
    eventually has_messed
}

@test "a script that fails leaves every staged path as it was" {
    messy 'exit 1'
    build 1 --catalog "$CATALOG"
    as_before
    passes_and_publishes
}

@test "so does one that times out" {
    messy 'sleep 600'
    build 1 --catalog "$CATALOG" --timeout 1
    as_before
}

@test "so does one that is interrupted" {
    messy 'sleep 600'
    start_build
    kill -TERM "$BUILD"
    wait "$BUILD" || true
    as_before
}

@test "when Stockade is killed, the process that survives rolls back at once" {
    messy 'sleep 600'
    start_build
    kill -KILL "$BUILD"
    eventually as_before 2>/dev/null
}

@test "so it does when the script has ended, and its output is being checked" {
    messy 'truncate -s 7G slow-to-hash'
    start_build
    is_hashing() { [[ $(ls -l "/proc/$BUILD/fd") == *slow-to-hash* ]]; }
    eventually is_hashing
    kill -KILL "$BUILD"
    eventually no_stage_is_left 2>/dev/null
    as_before
}

@test "when all of Stockade is killed, the next run rolls back before it builds" {
    messy 'sleep 600'
    start_build
    kill -KILL -- "-$BUILD"
    wait "$BUILD" || true
    passes_and_publishes
}

@test "in the full tier nobody sees a directory's changes before they are published" {
    [[ $STOCKADE_TIER == full ]] || skip "the landlock tier writes at the real path"
    messy 'sleep 600'
    start_build
    local seen
    seen=$(cat node_modules/a/index.js public/page)
    kill -TERM "$BUILD"
    wait "$BUILD" || true
    same "$seen" $'old\nold'
}

@test "it holds for a package with others nested in it, which are not its own" {
    project_package b --under a --file index.js nested
    messy 'echo bad >node_modules/b/index.js; exit 1' --needs b
    build 1 --catalog "$CATALOG"
    contains "$(result a '.denied[] | select(.access == "write") | .target')" a/node_modules/b/index.js
    as_before
    passes_and_publishes
    same "$(cat node_modules/a/node_modules/b/index.js)" nested
}

# Makes the project the lower layer of an overlay.
into_lower_layer() {
    cd "$BATS_TEST_TMPDIR" || return
    mv "$PROJECT" lower
    mkdir "$PROJECT" layer
    # The upper layer may not be an overlay itself, as the tests' directory is in a container.
    mount -t tmpfs tmpfs layer
    mkdir layer/upper layer/work
    mount -t overlay overlay -o "lowerdir=$PWD/lower,upperdir=$PWD/layer/upper,workdir=$PWD/layer/work" "$PROJECT"
    umount --lazy layer
    MOUNTS=("$PROJECT")
    cd "$PROJECT" || return
}

@test "it holds in an overlay's lower layer" {
    ((EUID == 0)) || skip "mounting an overlay takes root"
    messy 'exit 1'
    into_lower_layer
    build 1 --catalog "$CATALOG"
    as_before
    passes_and_publishes
    build 0 --catalog "$CATALOG" --force
}

@test "it holds in a lower layer for a writable package that another user owns" {
    ((EUID == 0)) || skip "mounting an overlay takes root"
    project_package a --postinstall 'touch out && echo wrote && exit 1'
    project_write
    chown nobody node_modules/a
    chmod 777 node_modules/a
    into_lower_layer
    run -1 setpriv --bounding-set -fowner "$STOCKADE" build
    contains "$output" wrote
    [[ ! -e node_modules/a/out ]]
}

# own_disk DIR SIZE: gives an empty directory a file system of its own.
own_disk() {
    mkdir -p "$1"
    mount -t tmpfs -o "size=$2,mode=755" tmpfs "$1"
    MOUNTS+=("$1")
}

@test "it holds where node_modules and the home cache are volumes" {
    ((EUID == 0)) || skip "mounting takes root"
    own_disk "$PROJECT/node_modules" 8m
    own_disk "$HOME/.cache" 8m
    messy 'exit 1'
    build 1 --catalog "$CATALOG"
    as_before
    passes_and_publishes
}

@test "a script that fills the disk is rolled back" {
    ((EUID == 0)) || skip "mounting takes root"
    own_disk "$PROJECT" 1m
    cd "$PROJECT"
    messy 'cat /dev/zero >"$INIT_CWD/public/fill"; true'
    build 1 --catalog "$CATALOG"
    contains "$stderr" 'No space left on device'
    as_before
    passes_and_publishes
}

@test "a hard-linked store is never changed" {
    local script='echo more >>one && : >two && chmod 700 three' name store=$BATS_TEST_TMPDIR/store
    project_package a --postinstall "$script"
    project_package holder --postinstall "$script" --needs b
    project_package b --under holder
    project_write
    mkdir "$store"
    for name in one two three; do
        echo stored >"$store/$name"
        ln "$store/$name" node_modules/a
        ln "$store/$name" node_modules/holder
    done
    BEFORE=$(snapshot "$store")
    build 0
    same "$(snapshot "$store")" "$BEFORE"
    same "$(cat node_modules/{a,holder}/one | xargs)" 'stored more stored more'

    ln -f "$store"/* node_modules/a
    unjailed a
    [[ $(snapshot "$store") != "$BEFORE" ]]
}

@test "what a script may not leave fails its package, with the cause" {
    project_package link --postinstall 'ln -s /etc/passwd odd'
    project_package climb --postinstall 'ln -s ../../../home odd'
    project_package pipe --postinstall 'mkfifo odd'
    project_package deep --postinstall 'mkdir -p "$(printf "d/%.0s" $(seq 500))"'
    project_write
    BEFORE=$(staged)
    local name
    for name in link:'leads out of the project' climb:'leads out of the project' pipe:'' deep:'limit of 100'; do
        build 1 "${name%%:*}"
        contains "$stderr" "${name#*:}"
        as_before
    done
}

@test "no set-id bit is published" {
    project_package a --postinstall 'touch odd; chmod 6755 odd; true'
    project_write
    run stockade build
    same "$(find node_modules/a -perm /6000)" ''
    unjailed a
    [[ -u node_modules/a/odd ]]
}

@test "a large package is not copied unless its script writes in it, however it goes about that" {
    local name
    project_package quiet --postinstall 'test "$(stat -c %i many/1)" = "$(cat inode)"'
    project_package swallows --preinstall 'mkdir "$HOME/once"' --postinstall 'echo built >out || sleep 600'
    project_package asks --postinstall 'if [ -w . ]; then echo built >out; fi'
    project_package moves --postinstall 'mv many/1 "$TMPDIR/"'
    project_write
    for name in quiet swallows asks moves; do
        mkdir "node_modules/$name/many"
        touch "node_modules/$name/many/"{1..300}
    done
    stat -c %i node_modules/quiet/many/1 >node_modules/quiet/inode
    build 0 --strict --jobs 1 --timeout 60
    same "$(cat node_modules/{swallows,asks}/out | xargs)" 'built built'
    [[ ! -e node_modules/moves/many/1 ]]
    no_stage_is_left
}

@test "a script cannot hide a denial in a start that is repeated" {
    project_package a --postinstall 'test "$(stat -c %i 1)" != "$(cat inode)" || cat "$INIT_CWD/.env"; touch out'
    project_write
    echo secret >.env
    touch node_modules/a/{1..300}
    stat -c %i node_modules/a/1 >node_modules/a/inode
    build 0
    same "$(result a '[.denied[].target | sub(".*/"; "")]')" '[".env"]'
    [[ -e node_modules/a/out ]]
}

@test "a second build starts from the original bytes" {
    project_package a --postinstall 'mkdir out && mv input out/ && echo built >>log' --file input text --file log start
    project_write
    build 0
    build 0 --force --no-cache
    same "$(xargs <node_modules/a/log)" 'start built'
    run ! unjailed a
}

@test "a script cannot write the stage's records" {
    project_package a --postinstall 'mkdir -p ../.stockade/built && echo {} >../.stockade/built/forged'
    project_write
    build 1
    [[ ! -e node_modules/.stockade/built/forged ]]
    unjailed a
}

@test "two builds at once run each script once, and take turns at a shared path" {
    local name pids=()
    for name in a b; do
        project_package "$name" --postinstall \
            'n=$(cat "$INIT_CWD/public/count") && sleep 0.2 && echo $((n + 1)) >"$INIT_CWD/public/count"'
    done
    project_write
    mkdir public
    echo 0 >public/count
    for name in a b; do stockade allow "$name" --write public; done
    for name in a b; do
        stockade build --jobs 2 3>&- &
        pids+=($!)
    done
    wait "${pids[0]}"
    wait "${pids[1]}"
    same "$(<public/count)" 2
    no_stage_is_left
}
