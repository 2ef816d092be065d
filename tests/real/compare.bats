# Every real package: `stockade install --strict` leaves the tree and the home that npm's own install does.
# shellcheck disable=SC2088  # stockade reads the tildes
load ../support/common
load ../support/compare
load ../support/real
load ../support/origin
load ../support/downloads

setup_file() {
    origin_stand_ins
}

teardown_file() {
    origin_stop
}

setup() {
    common_setup
    # It grants nothing, so the results also show that the packages do without what it expects them to be denied.
    CATALOG=$BATS_TEST_TMPDIR/catalog.json
    jq '{packages: (.packages | map_values(select(.ignore) | {ignore}))}' "$REPO/catalog/catalog.json" >"$CATALOG"
}

plain() {
    npm ci --dangerously-allow-all-scripts
}

ours() {
    stockade install --frozen "${STRICT[@]}" --catalog "$CATALOG"
}

agrees() {
    real_project "$1"
    real_allow "$1"
    compare_with_plain plain ours
    [[ -z $(real_rows "$1") ]] || real_smoke "$1"
}

@test "packages that need no grant" { agrees plain; }
@test "addons" { agrees compiled; }
@test "packages with a grant" { agrees granted; }
@test "husky" { agrees husky; }
@test "simple-git-hooks" { agrees simple-git-hooks; }
@test "lefthook" { agrees lefthook; }
@test "vue-demi beside Vue 2" { real_slow && agrees vue2; }
@test "vue-demi beside Vue 3" { agrees vue3; }

# Its own script exits 0 whether or not the addon has loaded, so one more command shows that it has.
@test "@swc/core loads its addon in the jail" {
    real_project plain
    jq '{dependencies: (.dependencies | {"@swc/core"})}' "$REPO/tests/real/projects/plain/package.json" >package.json
    jq --slurpfile root package.json '.packages |= with_entries(select(.key | startswith("node_modules/@swc/"))) + {"": $root[0]}' \
        "$REPO/.cache/real-packages/plain.json" >package-lock.json
    npm ci --ignore-scripts
    (cd node_modules/@swc/core && echo 'console.log(require("./binding.js").getTargetTriple())' >load.js &&
        npm pkg set 'scripts.postinstall=node postinstall.js && node load.js >loaded')
    plainly() { npm rebuild --dangerously-allow-all-scripts; }
    jailed() { stockade build "${STRICT[@]}" --catalog "$CATALOG"; }
    compare_with_plain plainly jailed
    contains "$(<node_modules/@swc/core/loaded)" "$(node -p process.platform)"
}

@test "downloaders" {
    origin_trust
    downloads_trust_origin_checksums
    real_project downloaders
    downloads_allow
    compare_with_plain plain ours
}

@test "cypress" {
    origin_trust
    real_project cypress
    echo "cafile=$SSL_CERT_FILE" >>"$HOME/.npmrc"
    stockade allow cypress --host download.cypress.io --host cdn.cypress.io --write '~/.cache/Cypress/'
    compare_with_plain plain ours
}

@test "the comparison notices a file that is missing from the home, and one that differs in the tree" {
    real_project husky
    differing() { plain && echo more >>node_modules/husky/package.json; }
    richer() { plain && touch "$HOME/.toolrc"; }
    run ! compare_with_plain richer differing
    contains "$output" '< ~/.toolrc'
    contains "$output" '> ./node_modules/husky/package.json'
}

@test "a tree that npm has built starts again, with what a package took from another" {
    real_slow
    twice() { plain && npm install; }
    after_npm() { plain && stockade install --catalog "$CATALOG"; }
    real_project granted
    real_allow granted
    compare_with_plain twice after_npm
}
