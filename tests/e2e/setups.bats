# Set-ups that are odd, and ordinary all the same.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # scripts are quoted for the jail; bats shares variables
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
}

# with_mount DIR TARGET COMMAND...: runs the command where DIR is seen at TARGET.
with_mount() {
    unshare --mount sh -c 'mount --bind "$1" "$2" && shift 2 && exec "$@"' sh "$@"
}

@test "without npm's record of the tree, the lockfile names what agrees with it" {
    project_package a --postinstall 'touch out' --lock '{"hasInstallScript": null}'
    project_write
    rm node_modules/.package-lock.json
    catalog a '{"network": true}'
    build 0 --catalog "$CATALOG"
    same "$(result a '[.status, .source]')" '["built","catalog"]'
    sed -i 's/1\.0\.0/1.0.1/' node_modules/a/package.json
    build 0 --catalog "$CATALOG"
    same "$(result a .source)" none
    rm -r node_modules/a
    build 2
    contains "$stderr" 'Run: stockade install'
}

@test "with HOME unset, the account's home is the home" {
    project_package a --postinstall true
    project_write
    local home state=$HOME
    home=$(getent passwd "$EUID" | cut -d: -f6)
    unset HOME
    export XDG_STATE_HOME=$state/state XDG_CACHE_HOME=$state/cache XDG_CONFIG_HOME=$state/config
    build 0
    stockade allow a --read "$home/notes"
    contains "$(cat stockade.json)" '$home/notes'
}

@test "a whole scope leaves out what a variable has moved, and the workflows of a repository above" {
    PROJECT=$HOME/repository/project
    mkdir -p "$PROJECT" "$HOME/settings/gh" "$HOME/repository/.github" && cd "$PROJECT"
    git init -q ..
    touch "$HOME/settings/gh/hosts.yml" "$HOME/npmrc" "$HOME/notes"
    project_package a --postinstall 'for f in settings/gh/hosts.yml npmrc notes; do cat ~/$f && echo $f; done >did
        for f in later repository/.github/w; do touch ~/$f && echo $f; done >>did; true'
    project_write
    catalog a '{"write": {"userHome": true}}'
    XDG_CONFIG_HOME=$HOME/settings NPM_CONFIG_USERCONFIG=$HOME/npmrc GITHUB_ENV=$HOME/later \
        build 0 --catalog "$CATALOG"
    same "$(xargs <node_modules/a/did)" notes
    build 0 --force --catalog "$CATALOG"
    same "$(xargs <node_modules/a/did)" 'settings/gh/hosts.yml npmrc notes later'
}

@test "a whole scope leaves out what secrets, start-up files and hooks link to" {
    git init -q
    mkdir -p "$HOME/dotfiles" "$HOME/cloud" "$HOME/.ssh" .git/hooks
    touch "$HOME/"{dotfiles/{rc,key,notes},cloud/key} hook secrets
    project_package a --postinstall "cd $HOME
        for f in dotfiles/key dotfiles/notes cloud/key ../project/secrets; do cat \$f && echo \$f; done >\$OLDPWD/did
        for f in dotfiles/rc ../project/hook; do touch \$f && echo \$f; done >>\$OLDPWD/did; true"
    project_write
    catalog a '{"write": {"userHome": true, "project": true}}'
    build 0 --catalog "$CATALOG"
    same "$(wc -l <node_modules/a/did)" 6
    ln -s dotfiles/rc "$HOME/.bashrc"
    ln -s ../dotfiles/key "$HOME/.ssh/id"
    ln -s cloud "$HOME/.aws"
    ln -s secrets .env
    ln -s ../../hook .git/hooks/pre-commit
    build 0 --force --catalog "$CATALOG"
    same "$(cat node_modules/a/did)" dotfiles/notes
    catalog a '{"read": {"userHome": true}}'
    build 0 --catalog "$CATALOG"
    same "$(cat node_modules/a/did)" dotfiles/notes
}

@test "a --read, or the program itself, takes nothing from a --write around it" {
    printf '#!/bin/sh\necho 2 >file && rm "$0"\n' >once
    chmod +x once
    echo 1 >file
    stockade run --read file --write . -- ./once
    same "$(ls) $(cat file)" 'file 2'
}

@test "a secret that is spelled as a host name is not recorded" {
    TOKEN=FakeTokenValue run stockade run --id lookup --env TOKEN -- sh -c 'getent hosts "$TOKEN.x.test"'
    run -0 stockade runs show lookup
    contains "$output" .x.test
    lacks "${output,,}" faketokenvalue
}

@test "an output that was never made is said to be so, and a run that is named twice is exported once" {
    run -125 stockade run --id empty --output result -- true
    contains "$output" 'output result: the command did not make it'
    stockade runs export empty empty --out bundle
    same "$(jq '.runs | length' bundle/manifest.json)" 1
}

@test "a compiler in a prefix of its own under /usr runs, and so does the Python that PYTHON names" {
    ((EUID == 0)) || skip "only root can mount"
    local prefix=$BATS_TEST_TMPDIR/prefix
    mkdir -p "$prefix/"{cc,python}/bin
    printf '#!/bin/sh\necho mine\n' | tee "$prefix/cc/bin/cc" >"$prefix/python/bin/snake"
    chmod +x "$prefix"/*/bin/*
    PATH=/usr/src/cc/bin:$PATH PYTHON=/usr/src/python/bin/snake \
        run -0 with_mount "$prefix" /usr/src "$STOCKADE" run -- sh -c 'cc; "$PYTHON"'
    same "$output" $'mine\nmine'
}

@test "a project among the system's files is as closed as any other" {
    ((EUID == 0)) || skip "only root can mount"
    project_package a --postinstall 'cat ../../.env ../../package.json >seen; true'
    project_write
    echo TOKEN=fake >.env
    with_mount "$PROJECT" /usr/share/doc env -C /usr/share/doc "$STOCKADE" build
    same "$(cat node_modules/a/seen)" "$(cat package.json)"
}

@test "root builds another user's tree with no capability in the script, and leaves it that user's" {
    ((EUID == 0)) || skip "only root can write another user's tree"
    git init -q
    project_package inner --under a --bundled
    project_package a --file index.js 1 --postinstall 'set -e; echo 2 >>index.js; chmod +x index.js
        grep CapEff /proc/self/status >out; touch ../../.git/hooks/made; ! touch ../../planted'
    project_package b --postinstall 'touch out'
    project_write
    stockade allow a --write .git/hooks
    chown -R 1234:1234 .
    chmod 750 .
    build 0
    contains "$(cat node_modules/a/out)" 0000000000000000
    [[ -e .git/hooks/made && -x node_modules/a/index.js && ! -e planted ]]
    same "$(find node_modules -user root)" ''
    stockade run --write . -- touch planted
    chmod 700 .
    build 4 --force b
    contains "$stderr" 'run this as the user who owns the directory'
}
