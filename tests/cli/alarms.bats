# What an install says of the catalog: nothing of an ordinary release, and what it cost any other.
# shellcheck disable=SC2016,SC2154  # scripts are quoted for the jail; bats sets $stderr
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
    CATALOG=$BATS_TEST_TMPDIR/catalog.json
    mkdir out
    jq -n '{default: {paths: {write: ["$project/out/"]}, hosts: ["a.test", "b.test"]},
        measured: {"1.0.0": {scripts: {postinstall: "sh run"}}}, unverified: {"b.test": "a redirect"}} as $entry
        | {packages: {a: $entry, b: $entry, c: ($entry | .default = {})}}' >"$CATALOG"
}

@test "a release that is denied nothing is built without a word, and one that is denied is told why" {
    project_package a@2.0.0 --postinstall 'sh run || exit 0' --file run 'touch ../../out/a'
    project_package b@2.0.0 --indirect --postinstall 'sh run' --file run true
    project_package c@2.0.0 --needs b --postinstall true
    project_write
    build 0 --strict --catalog "$CATALOG"
    [[ -e out/a ]]
    same "$(grep -c '^ ' <<<"$stderr") $(jq -c '[.packages[].notices[]]' <<<"$output")" '0 []'
    run -0 --separate-stderr stockade explain b --catalog "$CATALOG"
    contains "$stderr" 'the need for b.test is not verified: a redirect'
    contains "$stderr" 'stockade allow b --write out/'
    run -0 stockade list --catalog "$CATALOG"
    same "$(grep -c 'goes without' <<<"$output")" 1
    echo 'touch ../../out/b' >node_modules/b/run
    run -1 stockade build b --force --catalog "$CATALOG"
    contains "$output" 'b@2.0.0: this version was not measured, and the project does not depend on it directly.'
}

@test "an added command costs the grant, and the printed line ends the warning" {
    project_package a@2.0.0 --preinstall $'true \e[2J' --postinstall 'sh run' --file run 'touch ../../out/a || true'
    project_write
    build 0 --catalog "$CATALOG"
    [[ ! -e out/a ]]
    contains "$stderr" 'its preinstall is `true \x1b[2J`, where the measured 1.0.0 has none.'
    local words
    read -ra words < <(grep -oP 'To allow that: \K.*' <<<"$stderr")
    "${words[@]}"
    build 0 --strict --catalog "$CATALOG"
    [[ -e out/a ]]
    lacks "$stderr" measured
}
