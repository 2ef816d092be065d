# What a dependency's script is given: npm's environment, PATH, and the reach of each kind of grant.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # scripts are quoted for the jail; bats shares variables
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
}

# probe NAME=COMMAND...: a script that writes in "did" the names of the commands that succeeded.
probe() {
    local each
    printf ': >did; P=%q; ' "$PROJECT"
    for each; do
        printf 'if (%s) >/dev/null 2>&1; then printf "%s " >>did; fi; ' "${each#*=}" "${each%%=*}"
    done
}

did() {
    xargs <node_modules/a/did
}

@test "a script sees the variables that npm gives it" {
    project_package a --postinstall 'env >$npm_config_make' --bin a=cli --file cli '#!/bin/sh' \
        --manifest '{"config": {"port": 80, "list": ["x", false], "ratio": 0.1}, "engines": {"node": ">=1"}}'
    project_write
    mkdir below && cd below
    npm_config_make=ours build 0
    npm_config_make=theirs npm rebuild --dangerously-allow-all-scripts
    local names='^(INIT_CWD|PWD|npm_(lifecycle_.*|package_(name|version|json|config_.*|engines_.*|bin_.*)|config_(user_agent|local_prefix)))='
    cd ../node_modules/a
    same "$(grep -E "$names" ours | sort)" "$(grep -E "$names" theirs | sort)"
    local name
    for name in NODE npm_node_execpath npm_execpath npm_config_node_gyp; do
        same "$(sed -n "s/^$name=//p" ours)" "$(realpath "$(sed -n "s/^$name=//p" theirs)")"
    done
    [[ -e $(sed -n 's/^npm_config_nodedir=//p' ours)/include/node/node.h ]]
}

@test "npm's settings pass, less credentials and places that the jail cannot reach" {
    project_package a --postinstall 'env >seen'
    project_write
    printf '%s\n' '//registry.test/:_authToken=hush' 'a_binary_host=https://mirror.test' 'cache=/elsewhere' \
        'registry=https://me:hush@registry.test' 'query=${NPM_TOKEN}' 'target=30.0.0' >.npmrc
    NPM_TOKEN=hush npm_config_otp=hush CI=1 build 0
    seen=$(cat node_modules/a/seen)
    contains "$seen" npm_config_a_binary_host=https://mirror.test
    contains "$seen" CI=1
    lacks "$seen" hush
    lacks "$seen" /elsewhere
    lacks "$seen" npm_config_nodedir
    stockade allow a --env npm_config_query
    NPM_TOKEN=hush build 0
    grep -qx npm_config_query=hush node_modules/a/seen
}

@test "PATH has the real tools, then the bins of declared dependencies, those that a script made too" {
    project_package a --needs maker --needs impostor \
        --postinstall "$(probe late=late undeclared=undeclared 'real=cmp --version')"
    project_package maker --indirect --bin late=late.sh --postinstall 'echo "#!/bin/sh" >late.sh'
    project_package impostor --indirect --bin cmp=cli --bin node=cli --file cli $'#!/bin/sh\nexit 1'
    project_package bystander --indirect --bin undeclared=cli --file cli '#!/bin/sh'
    project_write '{"scripts": {"prepare": "node --version && late"}}'
    build 0
    same "$(did)" 'late real'
    contains "$stderr" impostor
    [[ ! -L node_modules/.bin/node ]]
}

@test "a binding.gyp is compiled with the local headers, and its commands are confined" {
    project_package a --file a.c $'#include <node_api.h>\nNAPI_MODULE_INIT() { return exports; }' \
        --file binding.gyp "{'targets': [{'target_name': 'a', 'sources': ['a.c'],
            'defines': ['<!(touch $PROJECT/outside 2>/dev/null; echo X)']}]}"
    project_write
    build 0
    node -e 'require("./node_modules/a/build/Release/a.node")'
    same "$(result a '[.denied[].target]')" "[\"$PROJECT/outside\"]"
    [[ ! -e outside ]]
}

scene() {
    git init -q .
    git config http.extraheader hush
    mkdir -p src .github "$HOME/.ssh" "$HOME/.cache"
    echo text | tee src/file .env "$HOME/notes" "$HOME/.ssh/id" >/dev/null
    echo '{}' >"$BATS_TEST_TMPDIR/elsewhere"
    project_package dep --indirect
    project_package sibling
    project_package a --needs dep --postinstall "$(probe 'modules=cat ../sibling/package.json $P/package.json' \
        'read=cat $P/src/file' 'write=touch $P/src/new' 'env=cat $P/.env' 'token=grep hush $P/.git/config' \
        'hook=touch $P/.git/hooks/new' 'workflow=touch $P/.github/new' 'manifest=echo >>$P/package.json' \
        'policy=echo "{}" >$P/stockade.json' 'dep=touch ../dep/new' 'sibling=touch ../sibling/new' \
        'notes=cat $HOME/notes' "home=touch $HOME/new" "key=cat $HOME/.ssh/id" "rc=touch $HOME/.bashrc" \
        "disk=cat $BATS_TEST_TMPDIR/elsewhere")"
    project_write
}

@test "with no grant a script reaches node_modules and package.json, where unjailed it reaches everything" {
    scene
    build 0
    same "$(did)" modules
    contains "$stderr" 'denied read of .git/config'
    unjailed a
    same "$(did)" 'modules read write env token hook workflow manifest policy dep sibling notes home key rc disk'
}

@test "each whole scope gives that scope, less secrets and what leads to unconfined code" {
    scene
    local grant expected
    while IFS='|' read -r grant expected; do
        catalog a "$grant"
        build 0 --catalog "$CATALOG"
        same "$grant: $(did)" "$grant: modules $expected"
    done <<'END'
{"read": {"project": true}}|read
{"write": {"project": true}}|read write
{"write": {"deps": true}}|dep
{"read": {"userHome": true}}|notes
{"write": {"userHome": true}}|notes home
{"read": "disk"}|read notes disk
END
}

@test "a home scope does not reach a project that lies in the home" {
    PROJECT=$HOME/work/project
    mkdir -p "$PROJECT" && cd "$PROJECT"
    scene
    catalog a '{"write": {"userHome": true}}'
    build 0 --catalog "$CATALOG"
    same "$(did)" 'modules notes home'
}

@test "granted paths give those paths alone, and are rolled back with the package" {
    scene
    stockade allow a --read src/file --write .git/hooks --write node_modules/sibling --read "$HOME/notes"
    build 0
    same "$(did)" 'modules read hook sibling notes'
    project_package b --postinstall 'mkdir -p ../../out/deep ~/.cache/b && touch ~/.cache/b/file && test -e ../go'
    project_write
    stockade allow b --write out/ --write "$HOME/.cache/b/"
    build 1
    [[ ! -e out && ! -e $HOME/.cache/b ]]
    touch node_modules/go
    build 0
    [[ -d out/deep && -e $HOME/.cache/b/file ]]
}

@test "a grant does not follow a package's link out of node_modules" {
    project_package a --postinstall 'touch ../b/link/new'
    project_package b
    project_write
    mkdir src
    catalog a '{"write": {"deps": true}, "paths": {"write": ["$modules/b/link/"]}}'
    ln -s ../../src node_modules/b/link
    build 4 --catalog "$CATALOG"
    contains "$stderr" 'leads out of node_modules'
    [[ ! -e src/new ]]
}

@test "a hook installer finds the hooks of a worktree and core.hooksPath, and never the config" {
    git init -q ../main
    git -C ../main -c user.name=a -c user.email=a@a.test commit -q --allow-empty -m first
    git -C ../main worktree add -q "$PROJECT"
    git config http.extraheader hush
    project_package a --postinstall 'git config --list >config; touch "$(git rev-parse --git-path hooks)/made"'
    project_write
    build 1
    same "$(result a '[.denied[].allow]')" '["stockade allow a --write .git/hooks"]'
    stockade allow a --write .git/hooks
    build 0 --strict
    [[ -e ../main/.git/hooks/made ]]
    lacks "$(cat node_modules/a/config)" hush
    git config core.hooksPath "$PROJECT/hooks"
    mkdir hooks
    stockade allow a --write hooks/
    build 0 --strict
    [[ -e hooks/made ]]
}

@test "a hook installer starts with no repository, and where hooks is a link" {
    project_package a --postinstall 'if git rev-parse; then touch ../../.git/hooks/made; fi'
    project_write
    stockade allow a --write .git/hooks
    build 0 --strict
    git init -q --template= .
    mkdir hooks
    ln -s ../hooks .git/hooks
    build 0 --strict --force
    [[ -e hooks/made && -L .git/hooks ]]
}

@test "no script writes a command into node_modules/.bin or beside the user's Node" {
    mkdir -p "$HOME/.volta/bin"
    project_package a --bin a=cli --file cli '#!/bin/sh' \
        --postinstall "$(probe 'bin=touch ../.bin/new' "shim=touch $HOME/.volta/bin/new")"
    project_write
    catalog a '{"write": "disk"}'
    build 0 --catalog "$CATALOG"
    same "$(did)" ''
    unjailed a
    same "$(did)" 'bin shim'
}

@test "a Node behind a shim in the home runs, after an unreadable directory in PATH, and the home stays closed" {
    local prefix=$HOME/.manager/versions/1 node
    node=$(realpath "$(command -v node)")
    mkdir -p "$HOME/.manager/shims" "$prefix/bin"
    mkdir -m 0 "$HOME/closed"
    cp "$node" "$prefix/bin"
    [[ ! -d ${node%/*}/../lib ]] || find "${node%/*}/../lib" -maxdepth 1 -name 'libnode*' -exec false {} + ||
        skip "this Node is not one file"
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$prefix/bin/node" >"$HOME/.manager/shims/node"
    chmod +x "$HOME/.manager/shims/node"
    echo text >"$HOME/.manager/settings"
    project_package a --postinstall "node -p process.execPath >ran; $(probe "home=cat $HOME/.manager/settings")"
    project_write
    PATH=$HOME/closed:$HOME/.manager/shims:$PATH build 0
    rmdir "$HOME/closed"
    same "$(cat node_modules/a/ran) $(did)" "$prefix/bin/node "
}

@test "a manifest's config cannot outgrow the environment" {
    project_package a --postinstall 'env >seen'
    project_write
    jq '.config = {small: 1, huge: ("x" * 200000), "a=b": 1, many: [range(5000)]}' node_modules/a/package.json >new
    mv new node_modules/a/package.json
    build 0
    same "$(grep -cE '^npm_package_config_(small|huge|a|many_0|many_4999)=' node_modules/a/seen)" 2
}
