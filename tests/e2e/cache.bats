# The build cache: when a result is replayed, and what a replay makes. cache-proof.bats has which results are kept.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # scripts are quoted for the jail; bats shares variables
load ../support/common
load ../support/project
load ../support/build
load ../support/cache
load ../support/origin

setup() {
    common_setup
    BUILDS=$HOME/.cache/stockade/builds
    TEMPLATE=$PROJECT
}

teardown() {
    origin_stop
    [[ -z ${SHARED:-} ]] || rm -rf "$SHARED"
}

package_state() {
    snapshot node_modules/a
}

@test "a new checkout gets the same changes with no script run, and the journal says where they are from" {
    package 'mkdir -p made/deep shut && echo x >made/deep/x && chmod 751 made/deep/x && touch shut/y && chmod 555 shut &&
        ln -s made/deep/x link && rm -r old swap && mkdir swap && echo more >>kept' \
        --file old/inner/file 1 --file swap 2 --file kept 3
    runs true && chmod u+w node_modules/a/shut
    checkout && uses stored
    first=$(jq -r .run <<<"$output") built=$(package_state)
    chmod u+w node_modules/a/shut
    checkout 'with é' && uses replayed --strict
    same "$(package_state)" "$built"
    contains "$stderr" 'built a@1.0.0 from the cache'
    same "$(result a '[.status, .cache.run]')" "[\"built\",\"$first\"]"

    id=$(jq -r .run <<<"$output")
    stockade key >"$TMPDIR/key"
    stockade runs export "$id" --out "$TMPDIR/bundle"
    stockade verify "$TMPDIR/bundle" --key "$TMPDIR/key"
    same "$(jq -rj '.record | .type, " ", .replayed.run // empty' "$TMPDIR/bundle/runs/$id/journal.jsonl")" \
        "start note note call intent changes sealed result ${first}end "
    build 0
    same "$(statuses)" a:up-to-date

    # A replayed package still goes back to its original files.
    uses stored --force
    same "$(cat node_modules/a/kept)" $'3\nmore'
    chmod u+w node_modules/a/shut
}

@test "--no-cache neither fills nor reads, and --force replaces the entry" {
    package true
    checkout && build 0 --no-cache
    [[ ! -e $BUILDS ]]
    misses true
    checkout && build 0 --no-cache
    same "$(result a '[.cache, .milliseconds >= 0]')" '[null,true]'
    uses stored --force
    forced=$(jq -r .run <<<"$output")
    hits
    same "$(result a .cache.run)" "$forced"
}

@test "a change in the package or in what it depends on misses, and another package does not" {
    project_package deep --indirect
    project_package b --needs deep --file data one
    project_package other --file data one
    package 'cat ../b/data big >out' --needs b --needs-peer absent --file unread one
    head -c 300000 /dev/zero >node_modules/a/big
    misses true
    runs 'echo two >node_modules/a/unread'
    runs 'printf x | dd of=node_modules/a/big conv=notrunc status=none'
    runs 'echo two >node_modules/b/data'
    runs "sed -i 's/\"deep\",\"version\":\"1.0.0\"/\"deep\",\"version\":\"1.0.1\"/' node_modules/deep/package.json &&
        locked node_modules/deep '{\"version\": \"1.0.1\"}'"
    hits 'echo two >node_modules/other/data && echo " " >>package.json'
    PROJECT=$TEMPLATE
    project_package absent && project_write
    misses true
}

# locked LOCATION JSON: merges that into the lockfiles' entries.
locked() {
    local file text
    for file in package-lock.json node_modules/.package-lock.json; do
        text=$(jq --arg at "$1" --argjson more "$2" '.packages[$at] += $more' "$file") && echo "$text" >"$file"
    done
}

@test "a change in anything that the script read, listed, followed or looked for misses" {
    project_package x --file data one --file dir/one 1
    project_package y --file data two
    package 'cat "$INIT_CWD/package.json" ../x/link >out; ls ../x/dir; test -e ../x/stat; test -r ../x/access;
        cat ../x/open; (cd ../x/cd); test -e "$INIT_CWD/tsconfig.json"; true'
    ln -s data node_modules/x/link
    misses true
    for change in 'echo " " >>package.json' 'touch tsconfig.json' 'ln -sf ../y/data node_modules/x/link' \
        'mkdir node_modules/x/cd' 'chmod 700 node_modules/x/dir' 'touch node_modules/x/'{stat,access,open,dir/two}; do
        runs "$change"
        hits
    done
}

@test "a search upward misses where it would end differently" {
    package 'for up in ../.. ../../.. ../../../..; do test -e $up/wanted && echo $up; done >out; true'
    mkdir -p "$BATS_TEST_TMPDIR"/{bare,has/wanted,has/deeper}
    misses true has/near
    checkout has/near && uses replayed
    misses true bare/one
    rm -r "$BUILDS"
    misses true
    runs true has/deeper/far
    same "$(<node_modules/a/out)" ../../../..
}

@test "a change in an interpreter, or in the type of a listed name, misses" {
    project_package x --file dir/one 1 --file inner '#!/bin/sh'
    package './outer; ls ../x/dir >out' --file outer '#! ../x/link'
    ln -s inner node_modules/x/link
    misses true
    hits
    misses 'echo "#!/bin/true" >node_modules/x/inner'
    misses 'rm node_modules/x/dir/one && mkdir node_modules/x/dir/one'
}

@test "what a script reads counts in a project that lies in /dev/shm and holds TMPDIR" {
    package 'cat ../../package.json >out; ls ../.. >>out'
    catalog a '{"read": {"project": true}}'
    SHARED=$(mktemp -d /dev/shm/stockade-test.XXXXXX)
    for change in none:true stored:true replayed:true 'none:echo >>package.json' 'none:touch new'; do
        BATS_TEST_TMPDIR=$SHARED checkout
        mkdir tmp && eval "${change#*:}"
        TMPDIR=$PROJECT/tmp uses "${change%%:*}" --catalog "$CATALOG"
    done
}

@test "a change in the grant, the environment or the toolchain misses" {
    mkdir -p "$HOME/tools/bin"
    printf '#!/bin/sh\necho one\n' >"$HOME/tools/bin/cc"
    chmod +x "$HOME/tools/bin/cc"
    PATH=$HOME/tools/bin:$PATH
    package 'cc >out'
    misses true
    UNPASSED=1 hits
    CFLAGS=-O1 runs true
    runs 'echo build_from_source=true >.npmrc'
    runs 'stockade allow a --read notes'
    PASSED=first-secret misses 'stockade allow a --env PASSED'
    PASSED=other-secret runs 'stockade allow a --env PASSED'
    run -1 grep -r first-secret "$BUILDS"
    runs 'sed -i s/one/two/ "$HOME/tools/bin/cc"'
    same "$(<node_modules/a/out)" two
}

@test "a granted path in the project is replayed, from the same files only" {
    package 'mkdir -p ../../public && cp token ../../public/made && echo same >../../public/fixed'
    stockade allow a --write public
    misses true
    hits
    same "$(<public/made)" fixed
    misses 'mkdir public && echo same >public/fixed'
    misses 'mkdir public && echo else >public/fixed'
    hits 'mkdir public && echo else >public/fixed'
    same "$(<public/fixed)" same
}

@test "a package that is too large to be copied at first is replayed too" {
    package 'sleep 0.2'
    mkdir node_modules/a/many && touch node_modules/a/many/{1..310}
    misses true
    hits
    [[ -s node_modules/a/token ]]
}

@test "another package's influence on a build stays in the projects that have it" {
    project_package plugin
    package 'if [ -e ../plugin/code ]; then . ../plugin/code; fi'
    misses 'echo "touch spoiled" >node_modules/plugin/code'
    [[ -e node_modules/a/spoiled ]]
    misses true
    hits
    [[ ! -e node_modules/a/spoiled ]]
}

@test "a run is not kept if what it read changed under it" {
    project_package b --file data spoiled
    package 'cp ../b/data out; until [ -e ../b/go ]; do echo >/dev/null; sleep 0.02; done; true' --needs b
    checkout
    stockade build --json >"$TMPDIR/result" &
    eventually eval '[[ -n $(find node_modules -name out -size +0) ]]'
    echo clean >node_modules/b/data && touch node_modules/b/go
    wait $!
    contains "$(jq -r '.packages[0].cache.reason' "$TMPDIR/result")" 'changed while it ran'
    [[ ! -e $BUILDS ]]
}

@test "the root is rewritten in a Makefile, and in any other file it keeps a result out" {
    package 'echo "-I$PWD/include $INIT_CWD" >Makefile; [ -z "$CI" ] || echo "$PWD" | sed "s/ /%20/g" >where'
    CI=1 declined 'where holds the project'
    CI=1 declined 'where holds the project' 'with space'
    misses true
    hits
    same "$(<node_modules/a/Makefile)" "-I$PROJECT/node_modules/a/include $PROJECT"
}

@test "a run that may write in place, was denied something, changed nothing or was too quick is not kept" {
    project_package a --postinstall 'case $CFLAGS in denied) touch out ../../out ;;
        large) head -c 30000000 /dev/zero >out ;; link) ln -s "$PWD/package.json" out ;; esac; true'
    project_write
    declined 'changed nothing'
    CFLAGS=denied declined 'denied something'
    CFLAGS=large declined 'too quick'
    CFLAGS='link' declined "holds the project's path"
    catalog a '{"write": {"project": true}}'
    checkout && uses none --catalog "$CATALOG"
    contains "$output" 'may write in place'
    checkout && stockade allow a --write "$HOME/.cache/a" && uses none
    contains "$output" 'may use the home'
}

@test "a run that used the network is not kept, and one that only could have is" {
    origin_start files.test
    origin_file files.test/data <<<fetched
    package '[ -z "$CI" ] || curl -sf -o out http://files.test/data'
    stockade allow a --host files.test
    CI=1 declined 'used the network'
    same "$(<node_modules/a/out)" fetched
    misses true
    hits
}

@test "a damaged, forged or misplaced entry is removed and built again" {
    package 'echo genuine >out'
    misses true
    entry=$(compgen -G "$BUILDS/*/*")
    CFLAGS=other misses true
    other=$(compgen -G "$BUILDS/*/*" | grep -vF "$entry")
    real=$(sha256sum <<<genuine) fake=$(sha256sum <<<'forged!')
    for damage in 'sed -i s/genuine/forged!/' "sed -i 's/genuine/forged!/; s/${real%% *}/${fake%% *}/'" \
        'truncate -s -1' 'truncate -s 0' "cp '$other'"; do
        runs "$damage \"\$entry\""
        contains "$stderr" 'A damaged entry of the cache was removed'
        checkout && uses stored
        same "$(<node_modules/a/out)" genuine
    done
    rm -r "${entry%/*}" && touch "${entry%/*}"
    misses true
    hits
}

@test "a cache that cannot be written costs only the entry" {
    package true
    mkdir -p "${BUILDS%/*}" && touch "$BUILDS"
    declined 'Not a directory'
}

@test "the entries that were used longest ago make room" {
    mkdir -p "$HOME/.config/stockade"
    echo '{"cache": {"size": "1MiB"}}' >"$HOME/.config/stockade/settings.json"
    package 'head -c "${JOBS}000" /dev/zero >out'
    JOBS=400 misses true
    JOBS=401 misses true
    JOBS=400 hits
    mkdir "$BUILDS/dead" && touch "$BUILDS/dead/draft.abcdef"
    JOBS=402 misses true
    same "$(find "$BUILDS" -mindepth 1 | wc -l)" 4
    JOBS=400 hits
    JOBS=401 misses true
    checkout && JOBS=600 uses none
    contains "$output" cache.size
}

@test "installs at once, into an empty cache and out of a full one, each get a whole result" {
    package 'cp token copy'
    for _ in empty tried full; do
        pids=() roots=()
        for _ in {1..4}; do
            checkout
            stockade build 2>"$PROJECT.log" &
            pids+=("$!") roots+=("$PROJECT")
        done
        for pid in "${pids[@]}"; do wait "$pid"; done
        for root in "${roots[@]}"; do cmp "$root"/node_modules/a/{token,copy}; done
    done
    same "$(cat "$BATS_TEST_TMPDIR"/*.log | grep -c damaged)" 0
    for root in "${roots[@]}"; do grep -q 'from the cache' "$root.log"; done
    same "$(find "$BUILDS" -type f | wc -l)" 1
}

@test "an addon for another Node ABI is built again, and a Node-API addon is left alone" {
    mkdir -p "$HOME/node/"{bin,include/node}
    cp /bin/true "$HOME/node/bin/node"
    touch "$HOME/node/include/node/node.h"
    PATH=$HOME/node/bin:$PATH
    abi() { echo "#define NODE_MODULE_VERSION $1" >"$HOME/node/include/node/node_version.h"; }
    project_package stable --postinstall 'echo napi_register_module_v1 >stable.node'
    package 'mkdir once && echo node_register_module_v >once/a.node'
    abi 115 && misses true
    build 0
    same "$(statuses)" 'a:up-to-date stable:up-to-date'
    abi 127 && uses none
    same "$(statuses)" 'a:built stable:up-to-date'
    contains "$stderr" "Its addon was for Node's ABI 115, and this Node has 127."
    abi 115 && uses replayed
    abi 127 && uses stored
    build 0
    same "$(statuses)" 'a:up-to-date stable:up-to-date'
}
