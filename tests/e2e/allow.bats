#!/usr/bin/env bats
# Grants of paths outside the project and the home, the user's own policy, and gyp's files outside a package.
# shellcheck disable=SC2016,SC2154  # the scripts expand later; bats sets stderr
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
    OPT=$BATS_TEST_TMPDIR/opt
    MINE=$HOME/.config/stockade/policy.json
    mkdir "$OPT"
}

# paste_once: runs each line that the last build printed.
paste_once() {
    local line
    while read -r line; do eval "$line"; done < <(grep -o 'stockade allow .*' <<<"$stderr" | sort -u)
}

# committed GRANT: the project's file gives `a` that, as someone else's commit might.
committed() {
    jq -n --argjson grant "$1" '{version: 1, packages: {a: {allow: [{anyVersion: true, grant: $grant}]}}}' >stockade.json
}

@test "a library that no variable leads to builds after the printed line is pasted once" {
    local sdk=$OPT/sdk
    mkdir -p "$sdk"/{include,lib}
    echo 'int answer(void);' >"$sdk/include/answer.h"
    cc -shared -fPIC -x c -o "$sdk/lib/libanswer.so" - <<<'int answer(void) { return 42; }'
    project_package a --postinstall "cc main.c -I$sdk/include -L$sdk/lib -Wl,-rpath,$sdk/lib -lanswer && ./a.out; echo \$? >out; test -e a.out" \
        --file main.c $'#include <answer.h>\nint main(void) { return answer(); }'
    project_write
    unjailed a
    same "$(<node_modules/a/out)" 42
    rm node_modules/a/{out,a.out}

    build 1
    contains "$stderr" "stockade allow a --read $sdk/"
    lacks "$stderr" 'cannot be allowed'
    paste_once
    [[ -s $MINE && ! -e stockade.json ]]
    build 0 --strict
    same "$(<node_modules/a/out) $(result a .source)" '42 user'
    build 0
    same "$(statuses)" a:up-to-date
    stockade allow a --remove --read "$sdk"
    build 1
}

@test "the line names a prefix or its parts, and never a directory that holds other things" {
    local file files=("$HOME/sdk/include/a.h" "$BATS_TEST_TMPDIR/srv/mixed/"{include/a.h,lib/liba.a,diary})
    for file in "${files[@]}"; do mkdir -p "${file%/*}" && touch "$file"; done
    project_package a --postinstall "cat ${files[0]} ${files[1]} ${files[3]}; true"
    project_write
    build 0
    same "$(result a '.denied[].allow' | sed "s|$BATS_TEST_TMPDIR||g")" "stockade allow a --read '~/sdk/'
stockade allow a --read /srv/mixed/include/ --read /srv/mixed/lib/
stockade allow a --read /srv/mixed/diary"
}

@test "the line for a random name in the system's temporary directory works" {
    project_package a --postinstall 'made=$(mktemp /var/tmp/a1.XXXXXX) && rm "$made"'
    project_write
    build 1
    same "$(result a .remedy.unchecked)" '["/var/tmp/"]'
    paste_once
    build 0 --strict
}

@test "a write outside is published on success, and taken back on failure" {
    mkdir "$OPT/out"
    project_package a --postinstall "echo new >$OPT/out/made && test ! -e $OPT/fail"
    project_write
    build 1
    paste_once
    touch "$OPT/fail"
    build 1
    same "$(result a '.denied | length') $(ls "$OPT/out")" '0 '
    rm "$OPT/fail"
    build 0 --strict
    same "$(<"$OPT/out/made")" new
}

@test "a result that came by the user's grant is not replayed without it, or after the file has changed" {
    echo 'int answer = 1;' >"$OPT/answer.c"
    project_package a --postinstall "cc -c $OPT/answer.c -o out.o"
    project_write
    cp -a node_modules "$TMPDIR/unbuilt"
    afresh() { rm -r node_modules && cp -a "$TMPDIR/unbuilt" node_modules && build "$1"; }
    stockade allow a --read "$OPT/answer.c"
    afresh 0
    afresh 0
    same "$(result a .cache.use)" replayed
    echo 'int answer = 22;' >"$OPT/answer.c"
    afresh 0
    lacks "$(result a .cache.use)" replayed
    stockade allow a --remove
    afresh 1
}

@test "a denial in the user's settings holds against the project's grant" {
    project_package a --postinstall 'touch ran'
    project_write
    stockade deny a --user
    stockade allow a --env A
    build 0
    same "$(statuses)" a:skipped
    contains "$(result a .reason)" '/.config/stockade/policy.json denies'
    stockade allow a --user
    build 0
    [[ -e node_modules/a/ran ]]
}

@test "no absolute path in the project's file is a quiet way to a secret" {
    local top=$BATS_TEST_TMPDIR path
    local secrets=("$HOME/.ssh/id" "$HOME/diary" "$PROJECT/.env" "$OPT/.npmrc" "$OPT/cluster" "$MINE")
    export KUBECONFIG=$OPT/cluster
    mkdir -p "$HOME/.ssh" "${MINE%/*}"
    for path in "${secrets[@]}"; do echo FAKE >"$path"; done
    echo '{"version": 1, "$schema": "FAKE"}' >"$MINE"
    echo open >"$OPT/plain"
    ln -s "$HOME" "$OPT/link"
    project_package a --postinstall "cat $OPT/plain ${secrets[*]} $OPT/link/diary >seen; true"
    project_write
    unjailed a
    same "$(grep -c FAKE node_modules/a/seen)" 7

    committed "$(jq -n '{paths: {read: $ARGS.positional}}' --args "$top/")"
    build 0
    same "$(<node_modules/a/seen)" open
    contains "$stderr" "stockade.json lets a@1.0.0 read $top/, outside the project and the home"

    committed "$(jq -n '{paths: {read: $ARGS.positional}}' --args "$HOME/.ssh/" "$OPT/link/" "$MINE")"
    build 0
    same "$(<node_modules/a/seen)" ''
    contains "$stderr" "$HOME/.ssh/ gives a@1.0.0 nothing"

    committed "$(jq -n '{paths: {read: ["$home/.ssh/", env.KUBECONFIG]}, env: ["NPM_TOKEN"]}')"
    build 0
    same "$(grep -c FAKE node_modules/a/seen)" 2
    contains "$stderr" 'stockade.json lets a@1.0.0 read ~/.ssh/, which may hold your secrets'
    contains "$stderr" "$KUBECONFIG holds secrets"
    contains "$stderr" 'stockade.json lets a@1.0.0 see your $NPM_TOKEN'
}

@test "a grant to write around the home reaches neither it nor the user's policy" {
    project_package a --postinstall "for file in $OPT/made $HOME/.bashrc $MINE; do echo ' ' >>\$file; done; true"
    project_write
    stockade allow a --write "$BATS_TEST_TMPDIR"
    cp "$MINE" "$TMPDIR/before"
    build 0
    [[ -e $OPT/made && ! -e $HOME/.bashrc ]]
    cmp "$MINE" "$TMPDIR/before"
    unjailed a
    [[ -e $HOME/.bashrc ]]
    run ! cmp "$MINE" "$TMPDIR/before"
}

@test "what no grant can reach gets a reason, and no line to paste" {
    mkfifo "$OPT/pipe"
    project_package a --postinstall "cat /proc/$$/environ $HOME/.config/stockade/policy.json; : <>$OPT/pipe; true"
    project_write
    stockade allow a --user --env A
    run --separate-stderr stockade build --json
    same "$(result a '[.denied[].allow | values]')" '[]'
    contains "$stderr" "no grant reaches the kernel's files"
    contains "$stderr" "no grant reaches Stockade's own files"
    contains "$stderr" 'no grant reaches a device or a pipe'
}

@test "each variable that a script is given is either refused by allow, or becomes the user's" {
    local name given=() flags=()
    project_package a --postinstall 'env >seen'
    project_write
    build 0
    while read -r name; do
        run stockade allow a --env "$name"
        ((status == 0)) || { contains "$output" "cannot pass $name: " && continue; }
        # Stockade itself needs these two.
        [[ $name == HOME || $name == TMPDIR ]] && given+=("$name=${!name}") || given+=("$name=$OPT")
        flags+=("$name")
    done < <(cut -d = -f 1 node_modules/a/seen)
    lacks " ${flags[*]} " ' PATH '
    env "${given[@]}" "$STOCKADE" build
    same "$(printf '%s\n' "${given[@]}" | grep -vxFf node_modules/a/seen)" ''
}

@test "where gyp writes outside a scoped package, a script plants nothing and changes no sibling" {
    local script='cd .. && mkdir -p lib && echo rule >lib/lib.target.mk && cat lib/*.mk >a/seen
        echo {} >lib/package.json; echo planted >kin/index.js; mkdir other; true'
    project_package @s/a --needs lib --needs kin --postinstall "$script"
    project_package lib --file lib.gyp '{}'
    project_package kin --file kin.gyp '{}'
    project_package @s/kin --file index.js genuine
    project_write
    build 0
    same "$(echo node_modules/@s/*) $(cat node_modules/@s/{a/seen,kin/index.js} | xargs)" \
        'node_modules/@s/a node_modules/@s/kin rule genuine'
    same "$(result @s/a '[.denied[].target | sub(".*/@s/"; "")] | sort | join(" ")')" 'kin/index.js lib/package.json other/'
    unjailed @s/a
    [[ -e node_modules/@s/lib/package.json && -d node_modules/@s/other && $(<node_modules/@s/kin/index.js) == planted ]]
}

# link FILE TARGET: moves the file there, and leaves a link.
link() {
    mkdir -p "${2%/*}"
    mv "$1" "$2"
    ln -s "$2" "$1"
}

@test "Stockade's own files are out of reach where a link leads to them, and so is each link on the way" {
    local dots=$HOME/dots file
    local files=("$dots/real/policy.json" "$dots/settings.json" "$dots/key" "$dots/project.json")
    project_package a --postinstall "cat ${files[*]} >seen; for file in ${files[*]}; do echo >>\$file; done
        rm $dots/way ~/.config/stockade; touch new; mv -T new $dots/way; touch $dots/made"
    project_write
    stockade allow a --user --env A
    stockade allow a --env B
    stockade key
    echo '{"version": 1}' >"${MINE%/*}/settings.json"
    link "${MINE%/*}/settings.json" "${files[1]}"
    link "$HOME/.local/state/stockade/key" "${files[2]}"
    link "$MINE" "$dots/way/policy.json"
    link "$dots/way" "$dots/real"
    link "${MINE%/*}" "$HOME/moved/config"
    for grant in "$dots/" "$HOME"; do
        stockade allow a --write "$grant"
        [[ -L stockade.json ]] || link "$PROJECT/stockade.json" "${files[3]}"
        cat "${files[@]}" >"$TMPDIR/before"
        build 0
        cat "${files[@]}" | cmp - "$TMPDIR/before"
        [[ ! -s node_modules/a/seen && -L $dots/way && -L ${MINE%/*} ]]
        rm "$dots/made"
        same "$(result a '[.denied[].allow | values]')" '[]'
    done
    for file in "${files[@]}"; do
        run -2 stockade allow a --write "$file"
        contains "$output" "Stockade's own files"
    done
    run -125 stockade run --write "${files[3]}" -- true
    run -2 stockade run --write "$dots" -- sh -c "echo >>${files[3]}"
    unjailed a
    [[ -s node_modules/a/seen && ! -L $dots/way && ! -L ${MINE%/*} ]]
}

@test "a directory that cannot be moved for what it holds gets no line" {
    export XDG_STATE_HOME=$OPT/state
    mkdir "$OPT/sub"
    touch "$OPT/sub/.npmrc"
    project_package a --postinstall "mv $OPT/state $OPT/one; mv $OPT/sub $OPT/two; true"
    project_write
    stockade allow a --write "$OPT"
    build 0
    same "$(result a '[.denied[] | .allow // .unallowable] | unique[]')" \
        'it holds files that the grant leaves out, so no script may move or remove it'
    unjailed a
    [[ -d $OPT/one && -d $OPT/two ]]
}

@test "a grant to write a directory outside leaves out what runs later" {
    export BASH_ENV=$OPT/start
    touch "$BASH_ENV"
    project_package a --postinstall "echo : >>$BASH_ENV; touch $OPT/made"
    project_write
    stockade allow a --write "$OPT"
    build 0
    [[ -e $OPT/made && ! -s $BASH_ENV ]]
    unjailed a
    [[ -s $BASH_ENV ]]
}
