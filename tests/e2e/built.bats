#!/usr/bin/env bats
# How a package is known to be built, with nothing of Stockade's in it; and what is kept to take a build back.
# shellcheck disable=SC2016,SC2154  # scripts expand their own variables; bats sets output and stderr
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
}

# One package for each kind of change. `idle` changes nothing in itself, and counts its runs in the project.
kinds() {
    project_package adds --postinstall 'mkdir out && echo once >>out/log'
    project_package edits --file log first --postinstall 'echo once >>log'
    project_package flips --file flag 0 --postinstall 'echo $((1 - $(cat flag))) >new && mv new flag'
    project_package modes --file tool text --postinstall 'chmod +x tool'
    project_package removes --file gone text --postinstall 'rm gone'
    project_package idle --postinstall 'echo once >>"$INIT_CWD/runs"'
    project_write
    stockade allow idle --write runs
    cp -a node_modules "$BATS_TEST_TMPDIR/unpacked"
    build 0
}

all_are() {
    build 0
    same "$(jq -c '[.packages[].status] | unique' <<<"$output")" "[\"$1\"]"
}

@test "a built package is just as its script leaves it with no jail" {
    local name built
    kinds
    built=$(snapshot node_modules/*)
    rm -r node_modules && cp -a "$BATS_TEST_TMPDIR/unpacked" node_modules
    for name in adds edits flips modes removes idle; do unjailed "$name"; done
    same "$built" "$(snapshot node_modules/*)"
}

@test "a tree stays built when tar or cp -r restores it, here or elsewhere" {
    kinds
    tar -cf "$TMPDIR/tree.tar" node_modules && rm -r node_modules && tar -xf "$TMPDIR/tree.tar"
    all_are up-to-date
    (umask 077 && cp -r . "$PROJECT.copy")
    cd "$PROJECT.copy"
    all_are up-to-date
    build 0 --force edits removes flips
    same "$(cat node_modules/{edits/log,flips/flag} runs | xargs)$(saved)" 'first once 1 once'
}

@test "it stays built when the user edits what the script wrote" {
    kinds
    echo mine | tee -a node_modules/{adds/out/log,edits/log,flips/flag,modes/tool,idle/new} >/dev/null
    all_are up-to-date
}

@test "a package that is unpacked again is not built, in a copied tree too" {
    local place
    kinds
    cp -r . "$PROJECT.copy"
    for place in "$PROJECT" "$PROJECT.copy"; do
        cd "$place"
        all_are up-to-date
        mv node_modules/* "$(mktemp -d)"
        cp -a "$BATS_TEST_TMPDIR"/unpacked/* node_modules
        all_are built
        same "$(cat node_modules/{adds/out/log,edits/log,flips/flag} | xargs)" 'once first once 1'
    done
}

@test "nor is one whose files are put back in the directory that it has, or that has another version there" {
    kinds
    rm -r node_modules/adds/out
    cp -p "$BATS_TEST_TMPDIR"/unpacked/edits/log node_modules/edits
    cp -p "$BATS_TEST_TMPDIR"/unpacked/flips/flag node_modules/flips
    cp -p "$BATS_TEST_TMPDIR"/unpacked/modes/tool node_modules/modes
    cp -p "$BATS_TEST_TMPDIR"/unpacked/removes/gone node_modules/removes
    sed -i 's/"version":"1.0.0"/"version":"1.0.0+other"/' node_modules/idle/package.json
    all_are built
}

@test "nor one whose lockfile names another tarball of the same version" {
    project_package a --postinstall true
    project_write
    build 0
    sed -i 's/"integrity":"sha512-./"integrity":"sha512-Z/' node_modules/.package-lock.json
    all_are built
    all_are up-to-date
}

@test "a dependency stays built when another package writes in it" {
    project_package dep --indirect --postinstall true
    project_package a --needs dep --postinstall 'touch ../dep/new'
    project_write
    stockade allow a --write node_modules/dep/
    build 0
    all_are up-to-date
}

@test "a build whose files a power cut has emptied is repeated" {
    project_package a --postinstall 'echo made >out'
    project_write
    build 0
    cp -p node_modules/a/out "$TMPDIR/times"
    : >node_modules/a/out && touch -r "$TMPDIR/times" node_modules/a/out
    all_are up-to-date
    sed -i 's/"boot":"[^"]*"/"boot":"earlier"/' node_modules/.stockade/built/*
    all_are built
    same "$(<node_modules/a/out)" made
    sed -i 's/"boot":"[^"]*"/"boot":"earlier"/' node_modules/.stockade/built/*
    all_are up-to-date
}

# A package whose script removes 4 MiB, in one large file and many small ones.
slimming() {
    project_package a --postinstall 'rm -r other && echo once >>log'
    project_package kept
    project_write
    mkdir -p node_modules/a/other/{1..20}
    head -c 3M /dev/urandom >node_modules/a/other/large
    for n in {1..20}; do head -c 50K /dev/urandom >"node_modules/a/other/$n/small"; done
    build 0
}

kibibytes() {
    du -sk --apparent-size "$1" 2>/dev/null | cut -f 1
}

@test "large originals are not kept in node_modules, and go with their package" {
    slimming
    (($(kibibytes node_modules/.stockade) < 160))
    build 0 --force
    same "$(<node_modules/a/log)" once
    (($(kibibytes "$HOME/.cache/stockade/originals") / 1024 == 3 || $(kibibytes "$HOME/.cache/stockade/originals") / 1024 == 4))

    rm -r node_modules/a "$PROJECT.packages"
    project_package kept
    project_write
    build 0
    same "$(find node_modules/.stockade/{built,originals} "$HOME/.cache/stockade/originals" -mindepth 1)" ''
}

@test "those of a project that is gone go at the next build of any other" {
    slimming
    mkdir "$PROJECT.other" && cd "$PROJECT.other" && echo '{}' >package.json
    build 0
    [[ -n $(ls "$HOME/.cache/stockade/originals") ]]
    rm -r "$PROJECT"
    build 0
    same "$(ls "$HOME/.cache/stockade/originals")" ''
}

@test "with its originals gone a package stays built, and a second build points to install" {
    slimming
    rm -r "$HOME/.cache/stockade"
    all_are up-to-date
    build 1 --force
    contains "$stderr" 'is no longer kept. To start from its tarball: stockade install'
    same "$(<node_modules/a/log)" once
}

# The release that wrote version 1 built this project. `takes` had the `deps` scope from its catalog.
version_1() {
    tar -xzf "$REPO/tests/e2e/fixtures/built-by-version-1.tar.gz" --no-same-owner
    echo FAKE-secret >.env
}

@test "a tree of version 1 stays built, loses its tokens and has its links checked" {
    version_1
    all_are up-to-date
    same "$(jq '.notices | length' <<<"$output")" 2
    same "$(find node_modules -name '.stockade-*' -o -name list -o -type l)" node_modules/links/fair
    cp -r . "$PROJECT.copy" && cd "$PROJECT.copy"
    all_are up-to-date
    build 0 --force edits
    same "$(xargs <node_modules/edits/log)$(saved)" 'first once'
}

@test "an edit from before the upgrade is saved by the next build" {
    version_1
    echo mine >node_modules/edits/out/file
    build 0 --force edits
    same "$(<node_modules/edits/out/file) $(saved)" 'made mine'
}

@test "a tree of version 1 that cannot be written stays built" {
    ((EUID)) || skip "root can write it"
    version_1
    rm node_modules/links/{env,node_modules/x}
    chmod -R a-w node_modules
    run stockade build --json
    chmod -R u+w node_modules
    contains "$output" '4 up-to-date'
}

@test "a token of version 1 with no record marks nothing, and goes" {
    version_1
    rm -r node_modules/.stockade
    build 0 idle
    same "$(statuses) $(ls -A node_modules/idle)" 'idle:built package.json'
}

@test "a committed stage of version 1 is published, with its download" {
    local id=00000000000000a1 stage state intent
    version_1
    stage=node_modules/.stockade/stages/$id state=$HOME/.local/state/stockade/stages/$id
    mkdir -p "$stage" "$state/1.new/1.0"
    echo fetched >"$state/1.new/1.0/program"
    mv "$(grep -l node_modules/idle node_modules/.stockade/built/*)" "$stage/record"
    rm node_modules/idle/.stockade-built
    intent=$(jq -cjSn --arg cache "$HOME/.cache/tool" '{way: "in-place", package: false, synced: false, file: false,
        holes: [], was: "", copy: ""} as $area | {version: 1, stage: "", marked: "node_modules/idle",
        areas: [$area + {path: "node_modules/idle"}, $area + {path: $cache, way: "home"}]}')
    echo "$intent" >"$stage/intent"
    jq -n --arg hash "$(printf %s "$intent" | sha256sum | cut -c -64)" --arg project "$PROJECT" \
        '{version: 1, $project, intent: $hash}' >"$state/voucher"
    touch "$stage/commit"
    all_are up-to-date
    same "$(<"$HOME/.cache/tool/1.0/program") $(ls -A node_modules/idle)" 'fetched package.json'
}

@test "a package is built again if a file that its build made is gone" {
    project_package a --file log first --postinstall 'echo once >>log && mkdir out && echo made >out/addon'
    project_write
    build 0
    rm node_modules/a/out/addon
    all_are built
    same "$(cat node_modules/a/{log,out/addon} | xargs)" 'first once made'
}

@test "a tree that tar restores over an emptied node_modules stays built" {
    kinds
    echo patched >>node_modules/edits/log
    tar -cf "$TMPDIR/tree.tar" node_modules
    rm -r node_modules/*
    tar -xf "$TMPDIR/tree.tar"
    all_are up-to-date
}

@test "a project that has moved keeps its originals" {
    project_package a --file large "$(seq 20000)" --postinstall 'rm large'
    project_write
    build 0
    mv "$PROJECT" "$PROJECT.moved" && cd "$PROJECT.moved"
    all_are up-to-date
    build 0 --force
}
