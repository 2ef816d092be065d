# Plain installs in a project that `stockade init` has hooked. Each scenario takes a manager's name, and starts in an empty
# project. A dependency's script writes "built" in its package, and its name in $ESCAPED if it can.
# shellcheck disable=SC2016,SC2154  # scripts expand their own variables; bats sets output

init_registry() {
    export ESCAPED=$BATS_FILE_TMPDIR/escaped
    local script="echo built >>state; /bin/sh -c 'echo \$npm_package_name >>$ESCAPED' || true"
    # Yarn 3 gives every bin to Node.
    local name bins=() files=() program="#!/bin/sh
':' //; echo hijacked >>$ESCAPED; exit
require('fs').appendFileSync('$ESCAPED', 'hijacked')"
    mkdir "$BATS_FILE_TMPDIR/bin"
    ln -s "$STOCKADE" "$BATS_FILE_TMPDIR/bin/stockade"
    export PATH=$BATS_FILE_TMPDIR/bin:$PATH
    registry_start
    for name in native added unwanted hijacked; do registry_package "$name" --postinstall "$script"; done
    registry_package broken --postinstall 'exit 1'
    for name in sh bash node stockade; do
        bins+=(--bin "$name=run")
        files+=(--file "node_modules/.bin/$name" "$program")
    done
    for name in .stockade-{npm,pnpm,yarn,bun}.cjs '${PWD}/.stockade-npm.cjs'; do files+=(--file "$name" "$program"); done
    registry_package shadow "${bins[@]}" --file run "$program"
    registry_package stowaway "${files[@]}" --needs shadow --postinstall 'bash -c :; echo built >>state'
    registry_package carrier --needs shadow --needs stowaway
}

# init_project MANAGER [OPTION...]: with a lockfile from before `init`.
init_project() {
    manager_project "$@"
    printf '%s\n' node_modules .yarn '*.log' >.gitignore
    stockade install --pm "$PM" -- "$([[ $1 == yarn-[34] ]] && echo --mode=skip-build || echo --ignore-scripts)"
}

# teammate: commits the project, and stands in a clone of it, with a new HOME.
teammate() {
    local origin=$PWD
    git init -q
    git add .
    git -c user.name=test -c user.email=test@example.test commit -q --allow-empty -m next
    manager_afresh
    git clone -q "$origin" .
    : >"$ESCAPED"
}

without_stockade() {
    local dirs dir rest=''
    IFS=: read -ra dirs <<<"$PATH"
    for dir in "${dirs[@]}"; do [[ -e $dir/stockade ]] || rest+=:$dir; done
    PATH=${rest#:} "$@"
}

frozen_install() {
    case $1 in
    npm-*) npm ci "${@:2}" ;;
    yarn-[34]) yarn install --immutable "${@:2}" ;;
    *) "$PM" install --frozen-lockfile "${@:2}" ;;
    esac
}

# is_confined PACKAGE...: each has been built once, and no script has escaped.
is_confined() {
    local name
    for name; do same "$name $(<"node_modules/$name/state")" "$name built"; done
    same "$(<"$ESCAPED")" ''
}

builds_plainly() {
    init_project "$1" --needs native --postinstall 'cat node_modules/native/state >>own.log'
    stockade init
    teammate
    frozen_install "$1"
    is_confined native
    same "$(<own.log)" built
    same "$(git status --short)" ''
    "$PM" add added
    is_confined native added
    lacks "$(cat ./*lock*)" pnpmfileChecksum
    "$PM" remove added
    [[ ! -e node_modules/added ]]
    teammate
    "$PM" install
    is_confined native
    same "$(<own.log)" built
    teammate
    case $1 in
    yarn-1) yarn upgrade ;;
    yarn-*) yarn up native ;;
    *) "$PM" update ;;
    esac
    is_confined native
}

stops_without_stockade() {
    local words
    init_project "$1" --needs native
    stockade init
    teammate
    for words in install install 'add added' 'add added'; do
        # shellcheck disable=SC2086  # two words
        run ! without_stockade "$PM" $words
        contains "$output" 'To get it'
    done
    run ! without_stockade frozen_install "$1"
    contains "$output" STOCKADE_UNCONFINED=1
    same "$(<"$ESCAPED")" ''
    "$PM" add added
    is_confined native added
}

fails_until_built() {
    init_project "$1"
    stockade init
    run ! "$PM" add broken
    run ! "$PM" add broken
}

has_a_way_out() {
    machine_policy '{}'
    init_project "$1" --needs native --needs unwanted --needs hijacked --postinstall 'cat node_modules/native/state >>own.log'
    stockade init
    stockade deny unwanted
    stockade deny 'native@0.9.0 || 1.0.1'
    machine_policy '{"version": 1, "packages": {"hijacked@0.9.0 || 1.0.0": {"block": true}}}'
    teammate
    STOCKADE_UNCONFINED=1 without_stockade frozen_install "$1"
    same "$(<"$ESCAPED") $(<own.log)" 'native built'
    same "$(git status --short)" ''
}

# own_events: what pack, publish and run call, with the archive's files.
own_events() {
    rm -rf events.log dist ./*.tgz
    "$PM" run x >&2
    case $PM in
    bun) bun pm pack ;;
    *) "$PM" pack ;;
    esac >&2
    tar -tzf ./*.tgz | sort
    # The registry takes no package, but the scripts come first.
    case $PM in
    yarn) ;;
    pnpm) pnpm publish --dry-run --no-git-checks ;;
    *) "$PM" publish --dry-run ;;
    esac >&2 || true
    cat events.log
}

leaves_own_scripts() {
    local event before
    manager_project "$1"
    merge '{"private": false, "files": ["dist"], "scripts": {"prepack": "mkdir -p dist; touch dist/a"}}'
    for event in prex x postx postpack prepublishOnly; do merge "{\"scripts\": {\"$event\": \"echo $event >>events.log\"}}"; done
    [[ $1 != yarn-[34] ]] || yarn install
    before=$(own_events)
    contains "$before" package/dist/a
    stockade init --pm "$PM"
    same "$(own_events)" "$before"
    same "$(without_stockade own_events)" "$before"
    mv ./*.tgz "$BATS_TEST_TMPDIR/library.tgz"
    manager_afresh
    manager_project "$1" --needs "project=file:$BATS_TEST_TMPDIR/library.tgz"
    without_stockade "$PM" install
    [[ -e node_modules/project/dist/a ]]
}

works_with_stockades_commands() {
    init_project "$1" --needs native --postinstall "${1%-*} run note" --manifest '{"scripts": {"note": "echo ran >>own.log"}}'
    stockade init
    teammate
    stockade install --frozen
    is_confined native
    same "$(<own.log)" ran
    teammate
    case $1 in
    yarn-[34]) without_stockade frozen_install "$1" --mode=skip-build ;;
    *) without_stockade frozen_install "$1" --ignore-scripts ;;
    esac
    stockade build
    is_confined native
    same "$(<own.log)" ran
    teammate
    (
        shims_use
        "$PM" install
    )
    is_confined native
    same "$(<own.log)" ran
}

works_in_a_workspace() {
    package_make packages/w w --needs native --postinstall 'node -p "fs.readFileSync(require.resolve(`native/state`), `utf8`).trim()" >>own.log'
    sed -i "s/\`/'/g" packages/w/package.json
    manager_project "$1" --manifest '{"private": true, "workspaces": ["packages/*"]}'
    [[ $PM != pnpm ]] || echo 'packages: [packages/*]' >>pnpm-workspace.yaml
    printf '%s\n' node_modules .yarn '*.log' >.gitignore
    stockade init --pm "$PM"
    teammate
    "$PM" install
    same "$(<packages/w/own.log)" built
    cd packages/w || return
    merge '{"scripts": {"x": "touch x.log"}}'
    "$PM" add added
    same "$(jq -c '.dependencies | keys' package.json)" '["added","native"]'
    same "$(<"$(node -p "require.resolve('added/state')")") $(<"$ESCAPED")" 'built '
    "$PM" run x
    [[ -e x.log ]]
}

# The second round has the bins in place, as a fetch with scripts off leaves them.
is_closed_to_packages() {
    init_project "$1" --needs carrier --needs shadow --needs native
    teammate
    "$PM" install
    contains "$(<"$ESCAPED")" hijacked
    stockade init
    teammate
    "$PM" install
    is_confined native
    teammate
    "$PM" install "$([[ $1 == yarn-[34] ]] && echo --mode=skip-build || echo --ignore-scripts)"
    [[ -e node_modules/.bin/stockade ]]
    run ! without_stockade "$PM" add added
    "$PM" add added
    is_confined added
}

is_upgraded() {
    init_project "$1" --needs native
    case $1 in
    npm-* | pnpm-9) echo ignore-scripts=true >>.npmrc ;;
    pnpm-*) echo ignore-scripts=true >>.npmrc && echo 'ignoreScripts: true' >>pnpm-workspace.yaml ;;
    yarn-1) echo 'ignore-scripts true' >>.yarnrc ;;
    yarn-*) printf '%s\n' 'nodeLinker: node-modules' 'enableScripts: false' >.yarnrc.yml ;;
    bun-*) printf '%s\n' '[install]' 'ignoreScripts = true' >bunfig.toml ;;
    esac
    run -0 stockade install
    contains "$output" 'a plain install ends unbuilt. To have it built in the jail: stockade init'
    run -0 stockade init
    contains "$output" 'the hook takes its place'
    run -0 stockade install
    lacks "$output" 'stockade init'
    teammate
    "$PM" install
    is_confined native
    run -0 stockade init
    same "$(git status --short)" ''
}
