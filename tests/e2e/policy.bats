#!/usr/bin/env bats
# What the catalog and stockade.json decide is what a script gets.
# shellcheck disable=SC2016,SC2154  # the scripts and anchors expand later; bats sets stderr

load ../support/common
load ../support/project

setup() {
    common_setup
    CATALOG=$BATS_TEST_TMPDIR/catalog.json
    SCRIPT='echo made >"$INIT_CWD/out/$npm_package_version" || true'
    mkdir out
    jq -n --arg script "$SCRIPT" '{packages: {a: {default: {paths: {write: ["$project/out/"]}},
        measured: {"1.0.0": {scripts: {postinstall: $script}}, "4.0.0": {integrity: "sha512-other"}}}}}' >"$CATALOG"
}

@test "the catalog's entry reaches only the release that it describes" {
    project_package a@1.0.0 --postinstall "$SCRIPT"
    project_package a@1.1.0 --as later --postinstall "$SCRIPT"
    project_package a@2.0.0 --as tarball --from https://elsewhere.test/a.tgz --postinstall "$SCRIPT"
    project_package a@3.0.0 --as hijacked --preinstall true --postinstall "$SCRIPT"
    project_package a@4.0.0 --as swapped --postinstall "$SCRIPT"
    project_write
    run -0 stockade build --catalog "$CATALOG"
    same "$(echo out/*)" 'out/1.0.0 out/1.1.0'
    contains "$output" "not the registry's package"
    contains "$output" 'its preinstall is `true`, where the measured 1.0.0 has none'
    contains "$output" 'integrity'
}

@test "the reported line mends a denial, and deny skips the script" {
    project_package b --postinstall "$SCRIPT"
    project_write
    run -0 stockade build
    [[ ! -e out/1.0.0 ]]
    local words
    read -ra words < <(grep -o 'stockade allow .*' <<<"$output")
    "${words[@]}"
    stockade build
    rm out/1.0.0
    stockade deny b
    stockade build --force
    [[ ! -e out/1.0.0 ]]
}

@test "a whole scope leaves out secrets, code and the policy, until a path is named" {
    project_package b --postinstall 'cd "$INIT_CWD"; cat .env >out/seen
        for file in plain .github/ci.yml stockade.json; do echo " " >>$file; done; true'
    project_write
    mkdir .github
    echo fake-secret >.env
    stockade allow b --write .
    cp stockade.json "$TMPDIR/before"
    stockade build
    [[ -s plain && ! -s out/seen && ! -e .github/ci.yml ]]
    cmp stockade.json "$TMPDIR/before"
    stockade allow b --read .env --write .github
    stockade build
    [[ -s out/seen && -s .github/ci.yml ]]
}

outcome() {
    stockade build --catalog "$CATALOG" --force --no-cache --json | jq -c '.packages[] | [.status, .denied]'
}

@test "a mirror variable brings its host only when the value is the user's" {
    project_package a --postinstall 'bash -c ": </dev/tcp/mirror.test/8099" || true'
    project_write
    echo '127.0.0.1 mirror.test' >>"$TEST_HOSTS"
    echo '{"packages": {"a": {"default": {"env": ["MIRROR", "npm_config_a_mirror"]}}},
        "env": [{"name": "MIRROR", "value": "http://mirror.test:8099"}]}' >"$CATALOG"
    contains "$(outcome)" mirror.test
    same "$(MIRROR=http://mirror.test:8099 outcome)" '["built",[]]'
    echo 'a_mirror=http://mirror.test:8099/files' >.npmrc
    same "$(outcome)" '["built",[]]'
}
