#!/usr/bin/env bats
# scripts/measure-corpus.sh, in a checkout whose list has made-up packages.
# shellcheck disable=SC2154  # bats sets output

load ../support/common
load ../support/registry
load ../support/corpus

setup() {
    common_setup
    registry_start
    registry_use
    mkdir -p scripts src/measure corpus .cache
    cp "$REPO/scripts/measure-corpus.sh" scripts
    cp -R "$REPO/src/measure/fixtures" src/measure
    ln -s "$(realpath "$REPO/.cache/node-recent")" .cache/node-recent
    touch corpus/queue.ndjson
    export JOBS=1
}

teardown() {
    registry_stop
}

list() {
    printf '%s\n' "$@" >corpus/packages.txt
}

# measures ARGUMENT...: prints the versions that have a new record afterwards.
measures() {
    touch started
    scripts/measure-corpus.sh "$STOCKADE" "$@" >&2 || return
    find corpus -name results.json -newer started -exec jq -r '"\(.pkg)@\(.version)"' {} + | sort | xargs
}

@test "it measures what is named or missing, and drops what is no longer listed" {
    local spec
    for spec in @s/a@1.0.0 @s/a@2.0.0 b@1.0.0; do registry_package "$spec" --postinstall true; done
    list @s/a@1.0.0 @s/a@2.0.0
    same "$(measures @s/a)" '@s/a@1.0.0 @s/a@2.0.0'
    same "$(measures @s/a@2.0.0)" @s/a@2.0.0
    list @s/a@2.0.0 b@1.0.0
    same "$(measures --missing)" b@1.0.0
    same "$(measures --missing)" ''
    same "$(jq -r '"\(.pkg)@\(.version)"' corpus/queue.ndjson)" "$(<corpus/packages.txt)"
    same "$(find corpus -name results.json | wc -l) $(find corpus/keys -type f | wc -l)" '2 2'
    run -2 scripts/measure-corpus.sh "$STOCKADE" b@2.0.0
    contains "$output" 'b@2.0.0 is not in corpus/packages.txt'
}

@test "a release gets a Node that it supports, and one for another system a record that says so" {
    local recent
    recent=$(.cache/node-recent/bin/node --version)
    [[ $(node --version) != "$recent" ]] || skip 'this machine has one Node'
    registry_package any --postinstall true
    registry_package elsewhere --postinstall true --manifest '{"os": ["aix"]}'
    registry_package recent --postinstall true --manifest "{\"engines\": {\"node\": \"$recent\"}}"
    list any@1.0.0 elsewhere@1.0.0 recent@1.0.0
    measures
    cd corpus
    same "$(jq -r .provenance.node "$(record_of any)" "$(record_of recent)" | xargs)" "$(node --version) $recent"
    same "$(jq -r .cause "$(record_of elsewhere)")" wrong-platform
    run -1 grep -r node-recent records
}

@test "stand-ins are served under the recent Node too, whose copy may not read its OpenSSL settings" {
    local recent url=https://github.com/a/b/releases/download/v1/b-v1.tar.gz
    recent=$(.cache/node-recent/bin/node --version)
    # A built-in fixture describes GitHub for this name.
    registry_package canvas --postinstall "curl -fsSL $url | tar xz" --manifest "{\"engines\": {\"node\": \"$recent\"}}"
    list canvas@1.0.0
    measures
    cd corpus
    same "$(jq -r '.verdict, .provenance.node, .grant.hosts[0]' "$(record_of canvas)" | xargs)" "MINIMUM $recent github.com"
}
