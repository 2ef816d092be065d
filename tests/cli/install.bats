# `stockade install` up to the fetch, with a stand-in for the package manager. managers.bats has the real ones.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; the stand-in expands its own variables
load ../support/common
load ../support/project

setup() {
    common_setup
    CALLS=$BATS_TEST_TMPDIR/calls
    mkdir "$BATS_TEST_TMPDIR/bin"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
    stand_in npm
    project_package a --postinstall 'touch built'
    project_write
}

# stand_in COMMAND [SHELL CODE]: its version is $VERSION.
stand_in() {
    printf '#!/bin/sh\n[ "$1" != --version ] || exec echo "$VERSION"\necho "$*" >>"%s"\n%s\n' "$CALLS" "${2:-}" >"$BATS_TEST_TMPDIR/bin/$1"
    chmod +x "$BATS_TEST_TMPDIR/bin/$1"
}

# rejects PART [ARGUMENT...]: exit 2 with that in the message, no fetch and no change.
rejects() {
    local before
    before=$(snapshot .)
    run -2 --separate-stderr stockade install "${@:2}"
    contains "$stderr" "$1"
    same "$output" ''
    same "$(snapshot .)" "$before"
    [[ ! -e $CALLS ]]
}

@test "the manager gets the specs and the flags, and scripts are off last" {
    mv node_modules "$TMPDIR"
    stand_in npm 'sleep 0.02; cp -r "$TMPDIR/node_modules" .'
    run -0 --separate-stderr stockade install --json b@2 -- --save-dev
    same "$(<"$CALLS")" 'install b@2 --ignore-scripts --save-dev --ignore-scripts --script-shell=/bin/true'
    same "$(jq -r '.packages[].status' <<<"$output")" built
}

@test "a broken file stops the install before the fetch" {
    echo '{"packages": {' >package-lock.json
    rejects 'package-lock.json:2:0: '
    rm package-lock.json
    rejects 'has no lockfile' --frozen
    printf 'a:\n  - b\n c\n' >pnpm-lock.yaml
    rejects 'pnpm-lock.yaml:3:2: '
    mv pnpm-lock.yaml bun.lock
    rejects 'bun.lock:1:1: '
    mv bun.lock bun.lockb
    rejects --save-text-lockfile
    rm bun.lockb
    echo '{"allowScripts": []}' >package.json
    rejects '"allowScripts" must be an object'
    mkdir w
    echo '{"workspaces": ["w"]}' >package.json
    echo '{,}' >w/package.json
    rejects 'w/package.json:1:2: '
    printf '\xff\xfe{\0}\0' >package.json
    rejects 'Save it as UTF-8'
    rm package.json
    rejects 'there is no package.json'
}

@test "a merge conflict is left for the manager to mend, unless the install is frozen" {
    cp package-lock.json good.json
    printf '{\n<<<<<<< ours\n=======\n>>>>>>> theirs\n}\n' >package-lock.json
    rejects 'package-lock.json:2:1: ' --frozen
    stand_in npm 'cp good.json package-lock.json'
    run -0 stockade install
}

@test "flags that turn scripts on or install elsewhere are refused" {
    rejects 'could let the package manager run scripts' -- --ignore-scripts=false
    rejects 'could let the package manager run scripts' -- --ignore-scripts false
    rejects 'would install outside this project' -- --prefix=/tmp
    rejects '--frozen cannot add b' --frozen b
}

@test "the Plug'n'Play of Yarn 1 and pnpm is refused with the setting to change" {
    rm package-lock.json
    echo '# yarn lockfile v1' >yarn.lock
    echo '{"installConfig": {"pnp": true}}' >package.json
    rejects 'Remove installConfig.pnp'
    rm yarn.lock
    echo 'nodeLinker: pnp' >pnpm-workspace.yaml
    rejects 'Set nodeLinker to isolated or hoisted'
}

@test "a manager that is missing, or is the other Yarn, is not run" {
    rejects 'there is no bun in PATH' --pm bun
    stand_in yarn
    echo 'nodeLinker: node-modules' >.yarnrc.yml
    VERSION=1.22.0 rejects 'this project uses Yarn 4, but yarn here is version 1' --pm yarn
    stand_in yarn
    rejects '"yarn --version" fails' --pm yarn
}

@test "the manager is never taken from a node_modules/.bin" {
    project_package b --bin npm=run --file run $'#!/bin/sh\ntouch "$HOME/hijacked"'
    project_write
    PATH=$PROJECT/node_modules/.bin:$PATH run -0 stockade install
    [[ -e $CALLS && ! -e $HOME/hijacked ]]
}

@test "a failed fetch builds nothing, and no failure leaves a bin that shadows a tool" {
    project_package b --bin sh=run --file run '#!/bin/sh'
    project_write
    stand_in npm 'exit 7'
    run -1 stockade install
    contains "$output" 'npm install failed with status 7'
    [[ ! -e node_modules/a/built && ! -L node_modules/.bin/sh ]]

    stand_in npm 'ln -s ../b/run node_modules/.bin/sh; echo broken >node_modules/a/package.json'
    run -2 stockade install
    [[ ! -L node_modules/.bin/sh ]]
}

@test "where the fetch writes no lockfile, packages are built with no grant" {
    rm package-lock.json
    stand_in bun
    run -0 --separate-stderr stockade install --pm bun --json
    same "$(jq -r '.packages[].status' <<<"$output")" built
}

@test "build checks a lockfile that was edited since the install" {
    echo '[' >package-lock.json
    touch -d '1 hour ago' node_modules/.package-lock.json
    run -2 stockade build
    contains "$output" "$PROJECT/package-lock.json:2:0: "
}

@test "a setting that moves the packages out of sight is named before the fetch" {
    printf 'packages: [p/*]\nsharedWorkspaceLockfile: false\n' >pnpm-workspace.yaml
    rejects 'Unset sharedWorkspaceLockfile' --pm pnpm
    echo 'packages: [p/*]' >pnpm-workspace.yaml
    echo shared-workspace-lockfile=false >.npmrc
    rejects 'Unset sharedWorkspaceLockfile' --pm pnpm
    echo modules-dir=elsewhere >.npmrc
    rejects 'Unset modulesDir' --pm pnpm
    echo '--install.modules-folder elsewhere' >.yarnrc
    echo '# yarn lockfile v1' >yarn.lock
    rejects 'Remove --modules-folder' --pm yarn
}
