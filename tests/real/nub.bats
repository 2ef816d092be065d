# Real hook installers, under a catalog collated from records in nub's form.
# shellcheck disable=SC2154  # bats sets output
load ../support/common
load ../support/corpus
load ../support/real

setup() {
    common_setup
    CATALOG=$BATS_TEST_TMPDIR/catalog.json
}

# collated NAME VERSION WRITE: the catalog of one record, whose grant writes those scopes.
collated() {
    TREE=$BATS_TEST_TMPDIR/corpus/records-v2 nub_record "$1" "$2" "$PLATFORM" "{\"harnessVersion\": 2, \"grant\": {\"write\": $3}}"
    corpus -C "$BATS_TEST_TMPDIR/corpus" collate --out "$CATALOG"
}

# Husky gets none until the line that the report gives is typed.
gets_no_hooks() {
    run stockade install --catalog "$CATALOG"
    [[ ! -e .git/hooks/pre-commit ]]
    local line
    line=$(grep -m1 -o 'stockade allow husky.*' <<<"$output")
    contains "$line" '--write .git/hooks'
    eval "$line"
    stockade install --strict --catalog "$CATALOG"
    real_smoke husky
}

@test "husky 4 installs its hooks under nub's write.project" {
    collated husky 4.3.8 '{"project": true}'
    real_project husky
    stockade install --frozen --strict --catalog "$CATALOG"
    real_smoke husky
}

@test "so does simple-git-hooks, beside the whole of its dependencies and the home" {
    collated simple-git-hooks 2.14.0 '{"deps": true, "project": true, "userHome": true}'
    real_project simple-git-hooks
    stockade install --frozen --strict --catalog "$CATALOG"
    real_smoke simple-git-hooks
    same "$(stockade explain simple-git-hooks --catalog "$CATALOG" --json | jq -c .grant.whole.write)" \
        '{"deps":true,"project":true,"userHome":true}'
}

@test "a release that nub did not measure gets no hooks" {
    collated husky 4.3.7 '{"deps": true, "project": true}'
    real_project husky
    gets_no_hooks
}

@test "nor does a package that the project does not depend on directly" {
    collated husky 4.3.8 '{"project": true}'
    real_project husky
    # npm adds the tarball to its cache, so that must be this test's own.
    local shared content=$HOME/.npm/_cacache/content-v2
    shared=$(realpath "$content")
    rm "$content"
    cp -Rs --no-preserve=mode "$shared" "$content"
    mkdir package
    echo '{"name": "carrier", "version": "1.0.0", "dependencies": {"husky": "4.3.8"}}' >package/package.json
    tar czf carrier.tgz package
    rm -r package
    edit package.json '.dependencies = {carrier: "file:carrier.tgz"}'
    edit package-lock.json '.packages[""].dependencies = {carrier: "file:carrier.tgz"} |
        .packages["node_modules/carrier"] = {version: "1.0.0", resolved: "file:carrier.tgz", dependencies: {husky: "4.3.8"}}'
    gets_no_hooks
}

@test "nor does any package of a catalog written for nub, which names no measured release" {
    echo '{"packages": {"husky": {"default": {"write": {"project": true}}}}, "provenance": {}}' >"$CATALOG"
    real_project husky
    gets_no_hooks
}
