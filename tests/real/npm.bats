# Real packages under npm. The catalog is empty, so a package has only what its row allows it.
# shellcheck disable=SC2030,SC2031,SC2154  # bats shares variables, and sets stderr
load ../support/common
load ../support/build
load ../support/real

setup() {
    common_setup
    CATALOG=$BATS_TEST_TMPDIR/empty.json
    echo '{"packages": {}}' >"$CATALOG"
}

# installs PROJECT [FLAG...]
installs() {
    real_project "$1"
    real_allow "$1"
    run -0 --separate-stderr stockade install --frozen --json --catalog "$CATALOG" "${@:2}"
    same "$(jq -c '[.packages[].status] | unique' <<<"$output")" '["built"]'
    real_smoke "$1"
}

denials() {
    jq -r '.packages[] | "\(.name) \(.denied[] | "\(.access) \(.target)")"' <<<"$output" | sed "s|$PROJECT/|./|"
}

@test "packages that need no grant work, and esbuild's bin is the native program" {
    installs plain
    cmp node_modules/esbuild/bin/esbuild node_modules/@esbuild/*/bin/esbuild
    ! jail_lacks denials || return 0
    # scarf gives its `npm ls` three seconds, and on a busy machine ends it before it reaches the lockfile.
    same "$(denials | grep -vxF '@scarf/scarf read ./package-lock.json')" 'nx read ./nx.json'
}

# elsewhere NAME: makes the working directory a new, empty one.
elsewhere() {
    mkdir "$BATS_TEST_TMPDIR/$1"
    cd "$BATS_TEST_TMPDIR/$1" || return
}

cache_uses() {
    jq -c '[.packages[].cache.use] | unique' <<<"$output"
}

@test "addons compile with no grant, no network and no denial, and another checkout has them from the cache" {
    installs compiled "${STRICT[@]}"
    ! jail_lacks tracing || return 0 # there is no cache then
    elsewhere another
    rm -r "$PROJECT"
    installs compiled "${STRICT[@]}"
    # A script of cpu-features writes a file itself, so it takes two runs.
    same "$(jq -c '[.packages[] | .name + " " + .cache.use]' <<<"$output")" '["cpu-features stored","node-pty replayed","ssh2 replayed"]'
    run -1 grep -rF "$PROJECT" node_modules
}

@test "a third checkout has every addon from the cache" {
    local checkout
    needs_cache
    real_slow
    for checkout in first second third; do
        elsewhere "$checkout"
        installs compiled "${STRICT[@]}"
    done
    same "$(cache_uses)" '["replayed"]'
    run -1 grep -rF -e "$BATS_TEST_TMPDIR/first" -e "$BATS_TEST_TMPDIR/second" node_modules
}

@test "vue-demi's result beside Vue 2 is not replayed beside Vue 3" {
    local version expected
    needs_cache
    real_slow
    for expected in 2:none 2:stored 3:none 2:replayed; do
        version=${expected%:*}
        elsewhere "${expected/:/-}"
        real_project "vue$version"
        run -0 --separate-stderr stockade install --frozen --json --catalog "$CATALOG"
        same "$(cache_uses)" "[\"${expected#*:}\"]"
        node -e "assert(require('vue-demi').isVue$version)"
    done
}

@test "packages that write outside their own directory work with that path allowed" {
    real_slow
    installs granted
    jail_lacks denials || same "$(denials)" 'msw read ./'
}

@test "bun takes its program from a dependency with no grant" {
    jail_lacks substitutes || real_slow
    real_project granted
    npm ci --ignore-scripts
    build_clean --catalog "$CATALOG" bun
    node_modules/.bin/bun --version
}

@test "no real installer of hooks goes without its grant in silence" {
    local name
    jail_lacks denials || real_slow
    for name in husky simple-git-hooks lefthook; do
        elsewhere "$name"
        real_project "$name"
        run --separate-stderr stockade install --frozen --json --catalog "$CATALOG"
        [[ ! -e .git/hooks/pre-commit ]]
        contains "$(result "$name" .remedy.allow)" "stockade allow $name --"
        ! jail_lacks denials || contains "$(result "$name" .remedy.allow)" '--write .git/hooks'
    done
}

@test "husky installs its hooks once they are allowed" {
    installs husky "${STRICT[@]}"
}

@test "simple-git-hooks installs its hook once it is allowed" {
    real_slow
    installs simple-git-hooks "${STRICT[@]}"
}

@test "lefthook installs its hook once it is allowed" {
    real_slow
    installs lefthook "${STRICT[@]}"
}
