#!/usr/bin/env bats
# Each fault at every point of the other commands that write.
load ../support/common
load ../support/project
load ../support/faults
export BATS_TEST_TIMEOUT=3600

setup() {
    common_setup
    install_scene
}

# every CHECK COMMAND...
every() {
    local fault
    for fault in kill-all EIO ENOSPC; do
        sweep "$1" "$fault" 1 "$STOCKADE" "${@:2}"
    done
}

# edits COMMAND...: each file in the project's root is old or new, and the command can be given again.
edits() {
    faults_keep
    OLD=$(sha256sum ./*.json .npmrc)
    stockade "$@"
    NEW=$(sha256sum ./*.json .npmrc) COMMAND=("$@")
    every check_edit "$@"
}

check_edit() {
    local now
    now=$(sha256sum ./*.json .npmrc)
    grep -vxF "$OLD"$'\n'"$NEW" <<<"$now"
    (($1)) || [[ $now == "$NEW" ]] || echo 'it reported success, and the files are not new'
    now=$(stockade "${COMMAND[@]}" 2>&1) || echo "the next run failed: $now"
    [[ $(sha256sum ./*.json .npmrc) == "$NEW" ]] || echo 'the next run did not finish the edit'
    leftovers
}

@test "allow" {
    touch .npmrc
    edits allow own --host example.test
}

@test "deny" {
    touch .npmrc
    edits deny wide
}

@test "init" {
    echo fund=false >.npmrc
    edits init
}

@test "a second build, which starts from the original files" {
    stockade install
    # shellcheck disable=SC2034  # install_outcomes reads it
    INSTALL_PARTS=([own]=node_modules/own)
    install_outcomes stockade build --force own
    every check_install build --force own
}

@test "a build that is replayed from the cache" {
    for _ in 1 2; do
        stockade build own
        rm -r node_modules
        cp -a "$BATS_TEST_TMPDIR/tarballs" node_modules
    done
    # shellcheck disable=SC2034  # install_outcomes reads it
    INSTALL_PARTS=([own]=node_modules/own)
    install_outcomes stockade build
    contains "$(<"$BATS_TEST_TMPDIR/said")" cache
    every check_install build own
}

check_upgrade() {
    local said
    said=$(stockade build 2>&1)
    [[ $said == *'4 up-to-date'* ]] || echo "the tree is no longer built: $said"
    find node_modules -name '.stockade-*' -printf 'left: %p\n'
    said=$(stockade build --force edits 2>&1) || echo "the build cannot be taken back: $said"
    [[ $(xargs <node_modules/edits/log) == 'first once' ]] || echo 'the script was applied twice'
    leftovers
}

@test "the upgrade of a tree of version 1" {
    rm -r ./*
    tar -xzf "$REPO/tests/e2e/fixtures/built-by-version-1.tar.gz" --no-same-owner
    faults_keep
    every check_upgrade build
}

check_output() {
    [[ $(cat out 2>/dev/null) == $'a\nb' ]] || { [[ ! -e out ]] && (($1)); } || echo 'the output is wrong'
    stockade run -- true 2>&1
    leftovers
    check_journals
}

@test "a run with an output" {
    printf 'b\na\n' >in
    faults_keep
    every check_output run --id one --input in --output out -- sort -o out in
}
