# Yarn's Plug'n'Play, held to what Yarn itself does with scripts on.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031  # bats sets stderr and output; scripts expand their own variables
load ../support/common
load ../support/build
load ../support/managers
load ../support/pnp
load ../support/registry

setup_file() {
    # Outside a jail, each script leaves its package's name in $ESCAPED.
    export ESCAPED=$BATS_FILE_TMPDIR/escaped
    export SCRIPT="echo built >>state; sh -c 'echo \$npm_package_name >>$ESCAPED' || true"
    registry_start
    registry_package peer@1.0.0 --file index.js 'module.exports = 1'
    registry_package peer@2.0.0 --file index.js 'module.exports = 2'
    registry_package patched --file index.js one --postinstall 'cp index.js seen'
    registry_package modern --manifest '{"type": "module", "exports": "./a.js"}' --file a.js 'export default "esm"'
    registry_package tool --needs-peer peer --bin "to'ol=cli.js" --bin tool=cli.js \
        --file cli.js 'console.log("tool", require("peer"))'
    registry_package @s/addon --needs tool --needs modern --needs-peer peer --needs-optional failing \
        --needs-optional foreign --file index.js 'module.exports = require("fs").readFileSync(__dirname + "/out", "utf8")' \
        --file load.mjs 'console.log((await import("modern")).default)' --install "tool >out && node load.mjs >>out && $SCRIPT"
    registry_package failing --install 'exit 1'
    registry_package foreign --manifest '{"os": ["aix"]}' --install 'exit 1'
    # Yarn's record of a build depends on where it enters a cycle.
    registry_package ring --needs link --install "$SCRIPT"
    registry_package link --needs ring
    registry_package beside --needs link --install "$SCRIPT"
    registry_package plain --install "$SCRIPT"
    registry_package granted --postinstall 'touch "$INIT_CWD/out/$(cat mark)" || true' --file mark registry
    registry_package once --postinstall '! test -e state && echo built >state && (touch "$INIT_CWD/out/once" || true)'
    registry_package messy --file kept original --postinstall 'echo changed >kept; touch new ../../beside; exit 1'
    registry_package unready --postinstall "rm .ready; $SCRIPT"
    registry_package pointer --postinstall 'ln -s "$PROJECT_CWD/.yarnrc.yml" settings'
    registry_package stuck --manifest '{"preferUnplugged": false}' --install 'node -v'
    registry_package shadow --bin sh=run --bin git=run --file run 'console.log("shadow")'
    registry_package greedy --needs up=link:../../../..
    registry_package modest --needs part=file:./part --needs same=link:./part --file part/package.json '{}'
    registry_package headers --file a.h '#define ANSWER 42' --file index.js 'console.log(__dirname)'
    registry_package node-gyp --bin node-gyp=run --file run 'process.exit(1)'
    registry_package compiled --needs headers --file a.c $'#include "a.h"\nint answer = ANSWER;' --file binding.gyp \
        '{"targets": [{"target_name": "a", "sources": ["a.c"], "include_dirs": ["<!(node -r headers -e 0)"]}]}'
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    PROJECT="$PROJECT/é p"
    mkdir "$PROJECT"
    cd "$PROJECT" || return
    registry_use
    : >"$ESCAPED"
}

laid_out() {
    snapshot yarn.lock package.json .pnp.* .yarn/unplugged
}

# matches_yarn MANAGER [SETTING...]
matches_yarn() {
    package_make packages/w w --needs @s/addon --needs peer=2.0.0 --needs tool --postinstall 'tool >own'
    package_make lib lib --needs-peer peer --needs plain --install 'exit 1'
    pnp_project "$1" --needs beside --needs @s/addon --needs peer=1.0.0 --needs renamed=npm:granted@1.0.0 \
        --needs w=workspace:* --needs lib=portal:lib --needs 'patched=patch:patched@npm%3A1.0.0#./a.patch' \
        --manifest '{"workspaces": ["packages/*"], "dependenciesMeta": {"peer@2.0.0": {"unplugged": true}}}'
    printf '%s\n' 'diff --git a/index.js b/index.js' '--- a/index.js' '+++ b/index.js' '@@ -1 +1 @@' -one +two >a.patch
    printf '%s\n' "${@:2}" >.yarnrc.yml
    YARN_ENABLE_SCRIPTS=true yarn install
    contains "$(<"$ESCAPED")" @s/addon
    local expected
    expected=$(laid_out)
    rm -r .yarn .pnp.* packages/w/own
    : >yarn.lock
    : >"$ESCAPED"
    mkdir out
    catalog granted '{"write": {"project": true}, "paths": {"write": ["$project/out/"]}}'
    git init -q .
    printf '%s\n' '.yarn/*' '.pnp.*' >.gitignore

    run -0 --separate-stderr stockade install --json --catalog "$CATALOG"
    same "$(laid_out)" "$expected"
    same "$(result @s/addon .status | xargs) $(result failing .status) $(result foreign .status)" 'built built failed '
    same "$(jq -c '[.packages[].denied[]?.target] | unique' <<<"$output")" "[\"$ESCAPED\"]"
    same "$(result granted .alias) $(ls out) $(<packages/w/own) $(<"$(unplugged patched)/seen")" 'renamed registry tool 2 two'
    same "$(yarn node -p 'require("@s/addon")' 2>/dev/null | xargs)" 'tool 1 esm'
    lacks "$(git status --porcelain)" node_modules
    run -0 --separate-stderr stockade install --frozen --json --catalog "$CATALOG"
    same "$(jq -c '[.packages[] | select(.status != "up-to-date").name]' <<<"$output")" '["failing"]'
    run -0 env YARN_ENABLE_SCRIPTS=true yarn install
    lacks "$output" node_modules
    same "$(<"$ESCAPED")" ''
    same "$(laid_out)" "$expected"
}

@test "Yarn 4's install is matched, with the global cache" { matches_yarn yarn-4; }

@test "so is Yarn 3's, and either under other settings" {
    [[ ${MANAGERS:-} == all ]] || skip 'needs MANAGERS=all'
    local row settings
    for row in yarn-3 'yarn-3|enableGlobalCache: true|pnpEnableInlining: false' 'yarn-4|pnpMode: loose|compressionLevel: 9' \
        'yarn-4|enableGlobalCache: false|pnpEnableInlining: false' 'yarn-4|cacheFolder: ./vendor|enableGlobalCache: false'; do
        manager_afresh
        IFS='|' read -ra settings <<<"$row"
        matches_yarn "${settings[@]}"
    done
}

lives() {
    pnp_project "$1" --needs peer
    run -0 stockade install
    [[ ! -e node_modules ]]
    mkdir out
    run -0 --separate-stderr stockade install --json once
    same "$(result once '.denied[0].allow')" 'stockade allow once --write out/once'
    stockade allow once --write out/once
    contains "$(stockade explain once 2>&1)" out/once
    # The script fails unless it starts from its own files.
    build 0
    same "$(statuses) $(ls out)" 'once:built once'
    build 0
    same "$(statuses)" once:up-to-date
    # Another checksum voids the record, and Yarn keeps the directory.
    YARN_COMPRESSION_LEVEL=1 run -0 --separate-stderr stockade install --json
    same "$(statuses)" once:built
    contains "$stderr" 'Unpacking it again'
    # A repository may hold the map, and not the packages.
    rm -r node_modules .yarn/unplugged
    run -2 stockade build
    contains "$output" 'which Yarn has not put on this disk. Run: stockade install'
    contains "$(stockade explain once 2>&1)" once@1.0.0
}

@test "a package is added, allowed, built again, and started from its archive" { each_yarn lives; }

rolls_back() {
    : >"$ESCAPED"
    pnp_project "$1" --needs messy --needs pointer --needs unready
    run -1 --separate-stderr stockade install --json
    same "$(statuses)" 'messy:failed pointer:failed unready:failed'
    contains "$(result pointer .reason)" 'which is in no package'
    contains "$(result unready .reason)" 'which tells Yarn not to run it again'
    same "$(find .yarn/unplugged ! -type d -printf '%f\n' | sort | xargs) $(<"$(unplugged messy)/kept")" \
        '.ready .ready .ready kept package.json package.json package.json original'
    ln -s "$HOME" "$(unplugged messy)/node_modules"
    build 1
    contains "$stderr" 'that a package left there'
    YARN_ENABLE_SCRIPTS=true yarn install
    same "$(<"$ESCAPED")" ''
    # Control: what the script tried would have had Yarn run it.
    rm "$(unplugged unready)/.ready"
    YARN_ENABLE_SCRIPTS=true yarn install
    same "$(<"$ESCAPED")" unready
}

@test "a failure is rolled back, and no script can make Yarn run it" { each_yarn rolls_back; }

stays_zipped() {
    pnp_project "$1" --needs plain --needs stuck --needs once --manifest '{"dependenciesMeta": {"once": {"built": false}}}'
    YARN_COMPRESSION_LEVEL=9 YARN_ENABLE_SCRIPTS=false yarn install
    build 1
    same "$(statuses)" 'once:skipped plain:failed stuck:failed'
    contains "$(result plain .reason)" 'left it in its archive'
    merge '{"dependenciesMeta": {"stuck": {"unplugged": true}}}'
    run -0 --separate-stderr stockade install --json
    same "$(statuses | xargs -n1 | sort | xargs)" 'once:skipped plain:built stuck:built'
}

@test "scripts in an archive are reported, with a remedy that works" { each_yarn stays_zipped; }

@test "the lockfile decides identity, and a package may not choose a path" {
    package_make "$TMPDIR/package" granted --postinstall 'touch "$INIT_CWD/out/impostor" || true'
    tar -czf impostor.tgz -C "$TMPDIR" package
    pnp_project yarn-4 --needs granted=file:impostor.tgz --needs modest --needs shadow --postinstall 'git --version >own'
    mkdir out
    catalog granted '{"write": {"project": true}, "paths": {"write": ["$project/out/"]}}'
    run -0 --separate-stderr stockade install --json --catalog "$CATALOG"
    same "$(result granted .source) $(ls out)" 'none '
    contains "$(<own)" 'git version'
    contains "$stderr" 'shadow@1.0.0 has a bin that would shadow the real git'
    run -4 stockade install greedy
    contains "$output" 'greedy@1.0.0 takes "up" from link:../../../..'
    [[ ! -e .pnp.cjs ]]
}

@test "a tarball's links out of its package are not made, and a package for another machine is not built" {
    package_make "$TMPDIR/package" linking --file mark "" --install "rm -f mark; $SCRIPT"
    ln -s ../../../../.. "$TMPDIR/package/out"
    ln -s mark "$TMPDIR/package/.ready"
    tar -czf linking.tgz -C "$TMPDIR" package
    pnp_project yarn-4 --needs linking=file:linking.tgz --needs-optional foreign
    echo 'supportedArchitectures: {os: [current, aix]}' >.yarnrc.yml
    run -0 --separate-stderr stockade install --json
    same "$(statuses) $(find .yarn/unplugged -type l)" 'linking:built '
    contains "$stderr" 'foreign@1.0.0 is for another kind of machine'
    # Control: Yarn by itself makes them.
    rm -r .yarn
    YARN_ENABLE_SCRIPTS=true yarn install
    same "$(find .yarn/unplugged -type l -printf '%f\n' | sort | xargs)" '.ready out'
}

@test "node-gyp compiles against a dependency's headers, and that is replayed from the cache" {
    # gyp takes no blank in a path.
    manager_afresh
    pnp_project yarn-3 --needs compiled
    run -0 --separate-stderr stockade install --json
    rm -r .yarn node_modules
    run -0 --separate-stderr stockade install --json
    contains "$(result compiled .cache)" replayed
    [[ -s $(unplugged compiled)/build/Release/a.node ]]
}

@test "a layout that is not read is refused, with a remedy that works" {
    pnp_project yarn-4 --needs plain
    echo 'pnpUnpluggedFolder: elsewhere' >.yarnrc.yml
    run -2 stockade install
    contains "$output" "Remove pnpUnpluggedFolder in $PROJECT/.yarnrc.yml"
    echo 'pnpUnpluggedFolder: "${FOLDER:-elsewhere}"' >.yarnrc.yml
    run -2 stockade install
    contains "$output" 'neither in an archive nor in .yarn/unplugged'
    echo 'nodeLinker: pnpm' >.yarnrc.yml
    yarn install
    run -2 stockade build
    contains "$output" "Yarn would use its pnpm linker here, whose layout Stockade does not read. Set nodeLinker in $PROJECT"
    echo 'nodeLinker: pnp' >.yarnrc.yml
    run -0 stockade install
    mv .yarn/unplugged moved
    ln -s ../moved .yarn/unplugged
    run -2 stockade build
    contains "$output" 'a link or a file lies on the way'
}

@test "under node-modules, Yarn 3 runs no script again" {
    [[ ${MANAGERS:-} == all ]] || skip 'needs MANAGERS=all'
    manager_project yarn-3 --needs beside --needs @s/addon --needs peer=1.0.0
    run -0 stockade install
    yarn install
    same "$(<node_modules/ring/state) $(<"$ESCAPED")" 'built '
    [[ ! -e node_modules/.stockade/.gitignore ]]
}
