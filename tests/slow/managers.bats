# The real packages of tests/real/ under each other manager, which resolves them itself from a registry on loopback.
# shellcheck disable=SC2153,SC2154  # common_setup sets PROJECT, and bats sets stderr
load ../support/common
load ../support/managers
load ../support/real
load ../support/registry

# Publishes each locked package from npm's cache. One for another platform is not cached, and gets no files.
publish_cached() {
    local cache=$REPO/.cache/real-packages name digest entry dir tarball
    while IFS=$'\t' read -r name digest entry; do
        dir=$REGISTRY/${name//\//+}
        digest=$(base64 -d <<<"${digest#sha512-}" | od -An -v -tx1 | tr -d ' \n')
        tarball=$cache/npm/_cacache/content-v2/sha512/${digest:0:2}/${digest:2:2}/${digest:4}
        mkdir -p "$dir"
        if [[ -e $tarball ]]; then
            ln -sf "$tarball" "$dir/.tarball"
            tar -xzf "$tarball" -C "$dir" --strip-components=1 --warning=no-unknown-keyword --wildcards \
                --no-wildcards-match-slash '*/package.json'
        else
            echo "$entry" >"$dir/package.json"
        fi
    done < <(jq -r '.packages | to_entries[] | select(.value.integrity) | .value.name //= (.key | sub(".*node_modules/"; ""))
        | .value | "\(.name)@\(.version)\t\(.integrity)\t\(tojson)"' "$cache"/*.json | sort -u -k1,1)
}

setup_file() {
    registry_start
    publish_cached
    # Yarn 4 adds this dependency to every addon. Stockade builds with the real one, from the toolchain.
    [[ $(echo "$REGISTRY"/node-gyp@*) != *'*' ]] || registry_package node-gyp
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    registry_use
    CATALOG=$BATS_TEST_TMPDIR/empty.json
    echo '{"packages": {}}' >"$CATALOG"
}

# installs MANAGER PROJECT...
installs() {
    local project
    manager_use "$1"
    for project in "${@:2}"; do
        mkdir "$PROJECT/$project"
        cd "$PROJECT/$project" || return
        real_files "$project"
        [[ $1 != yarn-4 ]] || echo 'nodeLinker: node-modules' >.yarnrc.yml
        # A grant is bound to a locked package, so the first install has none and may fail.
        run stockade install --pm "$PM" --catalog "$CATALOG"
        real_allow "$project"
        run -0 --separate-stderr stockade install --frozen --json --catalog "$CATALOG"
        same "$(jq -c '[.packages[].status] - ["built", "up-to-date"]' <<<"$output")" '[]'
        # Two smoke tests load a dependency of their package, which pnpm keeps out of the project's sight.
        NODE_PATH=$PWD/node_modules/.pnpm/node_modules real_smoke "$project"
        # Told of Yarn, esbuild keeps its script.
        [[ $project != plain || $PM == yarn ]] || same "$(head -c 4 node_modules/esbuild/bin/esbuild)" $'\x7fELF'
    done
}

# matches_pnp MANAGER PROJECT...: under Plug'n'Play, the layout is Yarn's own, and the packages work.
matches_pnp() {
    local project expected
    manager_use "$1"
    for project in "${@:2}"; do
        mkdir "$PROJECT/$project"
        cd "$PROJECT/$project" || return
        real_files "$project"
        touch .yarnrc.yml yarn.lock
        YARN_ENABLE_SCRIPTS=true yarn install --mode=skip-build
        expected=$(sha256sum yarn.lock .pnp.* && ls .yarn/unplugged)
        rm -r .yarn .pnp.*
        real_allow "$project"
        run -0 --separate-stderr stockade install --frozen --json --catalog "$CATALOG"
        same "$(jq -c '[.packages[].status] | unique' <<<"$output")" '["built"]'
        same "$(sha256sum yarn.lock .pnp.* && ls .yarn/unplugged)" "$expected"
        NODE_OPTIONS="-r $PWD/.pnp.cjs" run real_smoke "$project"
        # Those two smoke tests name a path in node_modules.
        ((!status)) || contains "$output"$'\n' $'these failed: bufferutil utf-8-validate\n'
        run -0 env YARN_ENABLE_SCRIPTS=true yarn install
        lacks "$output" 'must be'
    done
}

@test "packages work under Yarn 3's Plug'n'Play" { matches_pnp yarn-3 plain compiled husky; }
@test "packages work under Yarn 4's Plug'n'Play" { matches_pnp yarn-4 plain compiled husky; }

@test "packages that need no grant work under pnpm 9" { installs pnpm-9 plain; }
@test "packages that need no grant work under pnpm 10" { installs pnpm-10 plain; }
@test "packages that need no grant work under pnpm 11" { installs pnpm-11 plain; }
@test "packages that need no grant work under pnpm 12" { installs pnpm-12 plain; }
@test "packages that need no grant work under Yarn 1" { installs yarn-1 plain; }
@test "packages that need no grant work under Yarn 4" { installs yarn-4 plain; }
@test "packages that need no grant work under Bun" { installs bun-1 plain; }

@test "addons compile under pnpm 9" { installs pnpm-9 compiled; }
@test "addons compile under pnpm 10" { installs pnpm-10 compiled; }
@test "addons compile under pnpm 11" { installs pnpm-11 compiled; }
@test "addons compile under pnpm 12" { installs pnpm-12 compiled; }
@test "addons compile under Yarn 1" { installs yarn-1 compiled; }
@test "addons compile under Yarn 4" { installs yarn-4 compiled; }
@test "addons compile under Bun" { installs bun-1 compiled; }

@test "packages with a grant work under pnpm 9" { installs pnpm-9 granted husky simple-git-hooks lefthook; }
@test "packages with a grant work under pnpm 10" { installs pnpm-10 granted husky simple-git-hooks lefthook; }
@test "packages with a grant work under pnpm 11" { installs pnpm-11 granted husky simple-git-hooks lefthook; }
@test "packages with a grant work under pnpm 12" { installs pnpm-12 granted husky simple-git-hooks lefthook; }
@test "packages with a grant work under Yarn 1" { installs yarn-1 granted husky simple-git-hooks lefthook; }
@test "packages with a grant work under Yarn 4" { installs yarn-4 granted husky simple-git-hooks lefthook; }
@test "packages with a grant work under Bun" { installs bun-1 granted husky simple-git-hooks lefthook; }
