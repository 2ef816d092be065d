#!/usr/bin/env bats
# Expected denials under the real managers, outside a project, on a terminal and with the cache.
# shellcheck disable=SC2016,SC2154  # anchors are Stockade's to expand; bats sets output
# shellcheck disable=SC2030,SC2031,SC2034  # each test has its own variables, which the helpers read

setup() {
    load ../support/common
    load ../support/project
    load ../support/build
    load ../support/cache
    load ../support/registry
    load ../support/managers
    load ../support/shims
    load ../support/lifecycle
    load ../support/outside
    load ../support/real
    lifecycle_setup
    registry_start
    registry_use
    CATALOG=$BATS_TEST_TMPDIR/empty.json
    echo '{"packages": {}}' >"$CATALOG"
}

teardown() {
    lifecycle_teardown
    registry_stop
}

# workspace_with NAME VERSION MANAGER: the root and a workspace depend on it. $PNP is set for Plug'n'Play.
workspace_with() {
    manager_project "$3"
    # A script that reads the project's .npmrc reaches for a secret.
    [[ ! -e .npmrc ]] || { cat .npmrc >>"$HOME/.npmrc" && rm .npmrc; }
    package_make packages/w w --needs "$1=$2"
    merge "{\"workspaces\": [\"packages/*\"], \"dependencies\": {\"$1\": \"$2\"}}"
    [[ $3 != pnpm-* ]] || echo 'packages: ["packages/*"]' >>pnpm-workspace.yaml
    [[ -z ${PNP:-} ]] || sed -i /nodeLinker/d .yarnrc.yml
    echo harmless >tool.conf
}

install() {
    run "-$1" --separate-stderr stockade install --pm "$PM" --strict --json --catalog "$CATALOG"
}

# Each manager writes the same file, for either version, and the first one's holds for all.
writes_the_same() {
    workspace_with prober "$((RELEASES++ % 2 + 1)).0.0" "$1"
    install 4
    (cd packages/w && stockade ignore prober)
    same "$(jq -c .packages.prober.ignore stockade.json)" \
        '{"read":["$project/tool.conf"],"write":["$home/.prober-<version>","$project/prober.<random>.log"],"hosts":["t.test"]}'
    install 0
    same "$(result prober '[.status, (.denied | map(.expected) | unique)]')" '["built",[true]]'
    install 0
    same "$(result prober .status)" up-to-date
    run -0 stockade ignore prober
    contains "$output" 'has all already'
    stockade ignore prober --remove
    install 4
}

@test "what is written is the same under every manager, in another home and for another version" {
    local version
    for version in 1.0.0 2.0.0; do
        registry_package "prober@$version" --postinstall 'sh probe.sh' --file probe.sh 'cat "$INIT_CWD/tool.conf"; getent hosts t.test
            true >"$INIT_CWD/prober.$$.log"; echo >"$HOME/.prober-$npm_package_version"'
    done
    each_manager writes_the_same
    PNP=1 MANAGERS='yarn-3 yarn-4' each_manager writes_the_same
}

lists_packages() {
    workspace_with @scarf/scarf 1.4.0 "$1"
    echo '{"version": 1, "packages": {"@scarf/scarf": {"ignore": {"read": ["$packages"]}}}}' >stockade.json
    install 0
    result @scarf/scarf '.denied[].expected' >>"$BATS_TEST_TMPDIR/expected"
}

@test "one item covers what scarf's npm ls is denied in a workspace, under every manager" {
    real_publish plain @scarf/scarf
    each_manager lists_packages
    PNP=1 MANAGERS='yarn-3 yarn-4' each_manager lists_packages
    same "$(sort -u "$BATS_TEST_TMPDIR/expected")" true
}

line_quiets_tool() {
    local name=tool-$1 command
    manager_use "$1"
    shims_use
    needy "$name"
    case $1 in
    npm-*) command=(npx -y "$name") && export npm_config_dangerously_allow_all_scripts=true ;;
    pnpm-9) command=(pnpm dlx "$name") ;;
    pnpm-*) command=(pnpm dlx "--allow-build=$name" "$name") ;;
    yarn-*) command=(env YARN_ENABLE_SCRIPTS=true yarn dlx "$name") ;;
    bun-*) command=(bunx --trust "$name") ;;
    esac
    STOCKADE_FLAGS=--strict run -4 "${command[@]}"
    (cd / && eval "$(offered ignore)")
    same "$(mine ".packages[\"$name\"].ignore")" '{"read":["$home/data/word"]}'
    STOCKADE_FLAGS=--strict run -0 "${command[@]}"
    contains "$output" 'word=.'
}

@test "the report's line holds for a fetched tool" {
    each_of 'npm-11 pnpm-12 yarn-4 bun-1' 'npm-10 npm-12 pnpm-9 pnpm-10 pnpm-11 yarn-3' line_quiets_tool
}

@test "a global package is named with no project around, and another project's run does not count" {
    manager_use npm-11
    shims_use
    needy tool
    npm_config_prefix=$HOME/prefix npm install -g tool
    stockade ignore tool
    same "$(mine .packages.tool.ignore)" '{"read":["$home/data/word"]}'
    project_package tool --postinstall true
    project_write
    run -2 stockade ignore tool
    contains "$output" 'Build it first'
}

@test "the latest run counts, though an older journal was written to since" {
    echo harmless | tee old.conf >new.conf
    project_package a --postinstall 'cd "$INIT_CWD"; if [ -e later ]; then cat new.conf; else cat old.conf; fi; true'
    project_write
    build 0
    local first
    first=$(jq -r .run <<<"$output")
    touch later
    build 0 --force
    touch -d tomorrow "$STATE/runs/$first.jsonl"
    run -0 stockade ignore a --json
    contains "$output" '"$project/new.conf"'
    lacks "$output" old.conf
}

expects_a_conf() {
    echo harmless | tee a.conf >b.conf
    echo '{"version": 1, "packages": {"a": {"ignore": {"read": ["$project/a.conf"]}}}}' >stockade.json
}

@test "only a new denial is printed while the script runs" {
    expects_a_conf
    project_package a --postinstall 'cat "$INIT_CWD/a.conf" "$INIT_CWD/b.conf"; sleep 600'
    project_write
    "$STOCKADE" build 2>"$TMPDIR/words" 3>&- &
    eventually grep -q 'Still building a@1.0.0, which was denied read of b.conf' "$TMPDIR/words"
    kill $!
    wait $! || true
    same "$(grep -c 'Still building' "$TMPDIR/words")" 1
}

@test "only a new denial is offered for consent" {
    expects_a_conf
    project_package a --postinstall 'cat "$INIT_CWD/a.conf" "$INIT_CWD/b.conf"; true'
    project_write
    start_on_terminal asking build
    type_in asking "$APPROVAL"
    finished 0 asking
    same "$(jq -c '.packages.a.allow[].grant.paths' stockade.json)" '{"read":["$project/b.conf"]}'
}

@test "a build with an expected denial is never replayed, so it cannot pass where nothing is ignored" {
    expects_a_conf
    TEMPLATE=$PROJECT
    package 'cat ../../a.conf; true'
    checkout && uses none --strict
    checkout && uses none --strict
    contains "$output" 'it was denied something'
    checkout && rm stockade.json && build 4 --strict
}

@test "the catalog's expected denials hold for a measured version only with its own commands" {
    echo harmless >a.conf
    project_package a --postinstall 'cat ../../a.conf; true'
    project_write
    jq '{packages: {a: {ignore: {read: ["$project/a.conf"]}, measured: {"1.0.0": {scripts}}}}}' \
        node_modules/a/package.json >"$CATALOG"
    build 0 --strict --catalog "$CATALOG"
    sed -i 's/; true//' "$CATALOG"
    build 4 --strict --catalog "$CATALOG"
}

@test "a list that was cut short fails --strict, though all that it has is expected" {
    mkdir out
    project_package a --postinstall 'cd "$INIT_CWD"; n=41; [ ! -e flood ] || n=4100
        while [ $((n -= 1)) -ge 0 ]; do true >out/f$n; done 2>&-; true'
    project_write
    echo '{"version": 1, "packages": {"a": {"ignore": {"write": ["$project/out/"]}}}}' >stockade.json
    build 0 --strict
    touch flood
    run -0 stockade build --force
    contains "$output" 'Only the first 4096 denials'
    run -4 stockade build --strict
}

# real_ignores PROJECT NAME IGNORED
real_ignores() {
    real_project "$1"
    real_allow "$1"
    run -0 stockade install --frozen --catalog "$CATALOG"
    contains "$output" "If it works without: stockade ignore $2"
    stockade ignore "$2"
    same "$(jq -c ".packages[\"$2\"].ignore" stockade.json)" "$3"
    build 0 --strict --catalog "$CATALOG" "$2"
    same "$(result "$2" '[.status, .denied[].expected]')" '["built",true]'
    real_smoke "$1"
}

@test "nx passes --strict once its probe is ignored" {
    real_ignores plain nx '{"read":["$project/nx.json"]}'
}

@test "msw passes --strict once its listing of the project is ignored" {
    real_ignores granted msw '{"read":["$project/."]}'
}
