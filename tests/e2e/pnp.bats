# What a script can reach under Yarn's Plug'n'Play.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; scripts expand their own variables
load ../support/common
load ../support/build
load ../support/managers
load ../support/pnp
load ../support/registry

setup_file() {
    registry_start
    registry_package needed --manifest '{"type": "module"}' --file index.js ''
    registry_package unrelated
    registry_package others
    # The project's package.json is not always readable, so $TARGETS has the paths to try, one a line.
    registry_package prober --needs needed --postinstall 'node probe.js' --file probe.js '
        const fs = require("fs"), did = []
        const attempt = (word, act) => { try { act(); did.push(word) } catch {} }
        import("needed").then(() => {
            for (const line of process.env.TARGETS.split("\n")) {
                const [name, path] = line.split("=")
                attempt(`read:${name}`, () => fs.closeSync(fs.openSync(path, "r")))
                attempt(`write:${name}`, () => fs.closeSync(fs.openSync(path, "a")))
                attempt(`write:${name}`, () => (fs.renameSync(path, `${path}~`), fs.renameSync(`${path}~`, path)))
            }
            const { PROJECT_CWD } = process.env
            for (const file of [".pnp.cjs", ".pnp.data.json"])
                attempt("learn:unrelated", () => fs.readFileSync(`${PROJECT_CWD}/${file}`, "utf8").match(/"unrelated"/).index)
            fs.writeFileSync("did", [...new Set(did)].join(" "))
        })'
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    registry_use
}

# arrange MANAGER [SETTING...]: a project, after another that has filled the global cache. Sets $TARGETS.
arrange() {
    mkdir "$HOME/other"
    (cd "$HOME/other" && pnp_project "$1" --needs others && YARN_ENABLE_GLOBAL_CACHE=true yarn install)
    pnp_project "$1" --needs prober --needs unrelated
    printf '%s\n' "${@:2}" >.yarnrc.yml
    mkdir -p .yarn/releases .yarn/plugins
    touch .yarn/releases/a .yarn/plugins/a free "$HOME/free"
    YARN_ENABLE_SCRIPTS=true yarn install --mode=skip-build
    local cache
    cache=$(sed -n 's|.*"packageLocation": "\(.*\)/needed-npm.*|\1|p' .pnp.*)
    cache=$(realpath "$cache")
    TARGETS=$(printf '%s\n' "map=$PROJECT/.pnp.cjs" "loader=$PROJECT/.pnp.loader.mjs" needed="$(echo "$cache"/needed*)" \
        unrelated="$(echo "$cache"/unrelated*)" others="$(echo "${YARN_GLOBAL_FOLDER:-$HOME/.yarn/berry}"/cache/others*)" \
        "settings=$PROJECT/.yarnrc.yml" "release=$PROJECT/.yarn/releases/a" "plugin=$PROJECT/.yarn/plugins/a" \
        "state=$PROJECT/.yarn/install-state.gz" "project=$PROJECT/free" "home=$HOME/free")
    export TARGETS
}

# probe GRANT: builds under that grant of the catalog's, and sets $did.
probe() {
    catalog prober "$(jq -c '. + {env: ["TARGETS"]}' <<<"$1")"
    build 0 --catalog "$CATALOG"
    did=$(<"$(unplugged prober)/did")
}

writes() {
    grep -o 'write:[a-z]*' <<<"$did" | xargs
}

reads_its_own() {
    arrange "$1"
    probe '{}'
    same "$did" 'read:map read:loader read:needed read:unrelated learn:unrelated'
    contains "$(result prober '.denied[] | select(.target | endswith(".pnp.cjs")).unallowable')" 'no grant may write'
    probe '{"hosts": ["downloads.test"]}'
    same "$did" 'read:map read:loader read:needed'
    probe '{"hosts": ["downloads.test"], "write": {"userHome": true}}'
    same "$did" 'read:map read:loader read:needed read:home write:home'
    # The rest of this home is a private one, in which it may write.
    local before
    before=$(snapshot "$HOME/.yarn")
    probe '{"hosts": ["downloads.test"], "write": {"userHome": true}, "paths": {"write": ["$home/.cache/prober/"]}}'
    same "${did%% write:*}" 'read:map read:loader read:needed'
    same "$(snapshot "$HOME/.yarn")" "$before"

    # Control: with no jail, it reaches all.
    (cd "$(unplugged prober)" && PROJECT_CWD=$PROJECT node -r "$PROJECT/.pnp.cjs" --loader "$PROJECT/.pnp.loader.mjs" probe.js)
    same "$(<"$(unplugged prober)/did")" "$(sed -E 's/(.*)=.*/read:\1 write:\1/' <<<"$TARGETS" | xargs) learn:unrelated"
}

@test "a script reads this project's archives, and with hosts only its own part of those and of the map" {
    each_yarn reads_its_own
}

@test "a map in a file of its own is narrowed too" {
    arrange yarn-3 'pnpEnableInlining: false'
    probe '{"hosts": ["downloads.test"]}'
    same "$did" 'read:map read:loader read:needed'
}

# keeps_yarns_files MANAGER [SETTING...]
keeps_yarns_files() {
    arrange "$@"
    stockade allow prober --write . --write "$HOME" --env TARGETS
    build 0
    did=$(<"$(unplugged prober)/did")
    same "$(writes)" 'write:project write:home'
    lacks "$did" read:settings
    lacks "$did" read:others
}

@test "the whole project and home do not include what Yarn runs or installs from" { each_yarn keeps_yarns_files; }

@test "nor does a grant by name, or of the directory around a cache that has been moved" {
    export YARN_GLOBAL_FOLDER=$BATS_TEST_TMPDIR/global/yarn
    keeps_yarns_files yarn-4 'enableGlobalCache: false' 'cacheFolder: vendor/cache'
    local path
    ln -s .yarn/releases linked
    for path in .pnp.cjs .pnp.loader.mjs .yarn .yarn/cache .yarn/releases/a .yarn/plugins .yarn/install-state.gz \
        .yarn/unplugged "$HOME/.yarn" linked vendor/cache; do
        run -2 stockade allow prober --write "$path"
        contains "$output" 'no grant may write what Yarn runs or installs from'
    done
    rm stockade.json
    stockade allow prober --write later
    ln -s .pnp.cjs later
    build 4
    contains "$(result prober .reason)" 'no grant may write what Yarn runs or installs from'

    rm stockade.json
    touch vendor/free
    TARGETS+=$'\n'vendor=$PROJECT/vendor/free
    # A variable moves this grant of the home's to Yarn's global folder.
    stockade allow prober --write vendor --write "$HOME/.cache/yarn/" --env TARGETS
    TARGETS+=$'\n'added=$YARN_GLOBAL_FOLDER/added
    XDG_CACHE_HOME=${YARN_GLOBAL_FOLDER%/yarn} build 0
    did=$(<"$(unplugged prober)/did")
    # What it writes in the home is discarded.
    same "$(writes)" 'write:home write:vendor'
}
