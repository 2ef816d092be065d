# Every real package: the tree and the home after `stockade install` are those after npm's own install.
# shellcheck disable=SC2088  # stockade reads the tildes
load ../support/common
load ../support/compare
load ../support/real
load ../support/origin
load ../support/downloads

setup_file() {
    downloads_start
}

teardown_file() {
    origin_stop
}

setup() {
    common_setup
    CATALOG=$BATS_TEST_TMPDIR/empty.json
    echo '{"packages": {}}' >"$CATALOG"
}

plain() {
    npm ci --dangerously-allow-all-scripts
}

ours() {
    stockade install --frozen --catalog "$CATALOG"
}

agrees() {
    real_project "$1"
    real_allow "$1"
    compare_with_plain plain ours
}

@test "packages that need no grant" { agrees plain; }
@test "addons" { agrees compiled; }
@test "packages with a grant" { agrees granted; }
@test "husky" { agrees husky; }
@test "simple-git-hooks" { agrees simple-git-hooks; }
@test "lefthook" { agrees lefthook; }
@test "vue-demi beside Vue 2" { agrees vue2; }
@test "vue-demi beside Vue 3" { agrees vue3; }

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
    stockade allow cypress --host download.cypress.io --write '~/.cache/Cypress/'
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
    [[ ${MANAGERS:-} == all ]] || skip 'MANAGERS=all runs it'
    twice() { plain && npm install; }
    after_npm() { plain && stockade install --catalog "$CATALOG"; }
    real_project granted
    real_allow granted
    compare_with_plain twice after_npm
}
