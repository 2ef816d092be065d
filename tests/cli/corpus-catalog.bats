#!/usr/bin/env bats
# From records to a catalog: collate, verify, purge and report, on records as nub writes them.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../support/common
load ../support/corpus

NETWORK='{"state": "network", "grant": {"network": true}}'
NOTHING='{"state": "(nothing)", "grant": null}'

setup() {
    common_setup
}

collated() {
    corpus collate --out catalog.json "${@:2}" 2>/dev/null && jq -cS "$1" catalog.json
}

# fires CHECK [OPTION...]
fires() {
    run -1 --separate-stderr corpus verify --json "${@:2}"
    contains " $(jq -r '.problems[].check' <<<"$output" | xargs) " " $1 "
}

@test "the built-in catalog is what the committed corpus collates to" {
    corpus -C "$REPO/corpus" verify --signed --expect "$(wc -l <"$REPO/corpus/packages.txt")"
    corpus -C "$REPO/corpus" collate --out catalog.json
    cmp catalog.json "$REPO/catalog/catalog.json" || fail 'run: make catalog'
}

@test "the default is the newest release's, and a band is written only where an older one needs more" {
    nub_record a 1.0.0 linux-x64 "$NOTHING"
    nub_record a 1.9.0 linux-x64 "$NETWORK"
    nub_record a 1.10.0 linux-x64 "$NOTHING"
    nub_record a 2.0.0 linux-x64 "$NOTHING"
    nub_record b 1.0.0 linux-x64 "$NOTHING"
    nub_record b 2.0.0 linux-x64 "$NETWORK"
    nub_record c 1.0.0 linux-x64 "$NOTHING"
    nub_record d 1.0.0 linux-x64 '{"verdict": "NO-STATE-PASSED", "grant": {"write": "disk"}}'
    same "$(collated .packages)" \
        '{"a":{"default":{},"versions":{"<1.10.0":{"network":true}}},"b":{"default":{"network":true}}}'
    corpus verify --expect 8
}

@test "a prerelease keeps its need, and lends it to no release" {
    nub_record a 1.0.0 linux-x64 "$NOTHING"
    nub_record a 2.0.0-rc.1 linux-x64 "$NETWORK"
    corpus collate --out catalog.json
    local version
    same "$(for version in 1.0.0 2.0.0-rc.1 2.0.0; do
        stockade explain "a@$version" --catalog catalog.json --json | jq -c .grant.network
    done | xargs)" 'null true null'
}

@test "runs are united, a measured system is narrowed, and the record's platform decides, not its directory" {
    nub_record a 1.0.0 linux-x64 "$NETWORK"
    nub_record a 1.0.0 linux-arm64 '{"grant": {"read": {"project": true}}}'
    nub_record a 1.0.0 linux-misplaced '{"grant": {"write": {"deps": true}}, "provenance": {"platform": "darwin-arm64"}}'
    same "$(collated .packages.a.default)" \
        '{"linux":{"write":null},"macos":{"network":null,"read":null},"network":true,"read":{"project":true},"write":{"deps":true}}'
    corpus verify
}

@test "collate names a need that no single grant can hold beside another" {
    nub_record a 1.0.0 linux-x64 '{"grant": {"paths": {"write": ["\u0024git/hooks/"]}}}'
    run -0 corpus collate --out catalog.json
    lacks "$output" needs
    nub_record a 1.0.0 linux-arm64 '{"grant": {"write": "disk"}}'
    run -0 corpus collate --out catalog.json
    contains "$output" "a@1.0.0 needs write to \$git/hooks/ on linux"
    contains "$output" overrides.json
    fires need
}

@test "each generation of nub's records gives its grant" {
    nub_record early 1.0.0 linux-x64 '{"state": "write.userHome + network", "writePaths": []}'
    nub_record beside 1.0.0 linux-x64 '{"state": "network", "grant": {"network": true}, "writePaths": [".cache/x"]}'
    nub_record @late/inside 1.0.0 win32-x64 '{"grant": {"writePaths": [".cache/y"], "network": false}}'
    same "$(collated '.packages | map_values(.default)')" \
        '{"@late/inside":{"writePaths":[".cache/y"]},"beside":{"network":true,"writePaths":[".cache/x"]},"early":{"network":true,"write":{"userHome":true}}}'
    run -0 corpus verify
    contains "$output" 'read from their label: 1'
}

@test "--format nub keeps only what nub knows" {
    nub_record a 1.0.0 linux-x64 '{"integrity": "sha512-a", "scripts": {"install": "x"},
        "grant": {"hosts": ["example.com"], "paths": {"write": ["\u0024git/hooks/"]}}}'
    nub_record b 1.0.0 linux-x64 '{"integrity": "sha512-b", "grant": {}}'
    same "$(collated '.packages | map_values(.measured)')" \
        '{"a":{"1.0.0":{"integrity":"sha512-a","scripts":{"install":"x"}}},"b":{"1.0.0":{"integrity":"sha512-b"}}}'
    same "$(collated .packages --format nub)" '{"a":{"default":{"network":true,"write":{"project":true}}},"b":{"default":{},"versions":{"<0.0.0":{}}}}'
}

@test "an override replaces an entry whole, needs its reason and evidence, and is marked until verified" {
    nub_record a 1.0.0 linux-x64 "$NETWORK"
    echo '{"version": 1, "packages": {"a": {"entry": {"default": {"hosts": ["example.com"]}}, "reason": "r"}}}' >overrides.json
    run -2 corpus collate --out catalog.json
    contains "$output" .packages.a.evidence
    edit overrides.json '.packages.a.evidence = "read in fetch.js"'
    same "$(collated .packages.a)" '{"default":{"hosts":["example.com"],"notes":"override: r"},"unverified":"read in fetch.js"}'
    run -0 stockade explain a@1.0.0 --catalog catalog.json
    contains "${output,,}" 'not verified'
    fires need
    edit overrides.json '.packages.a += {narrows: true, verified: true}'
    corpus verify
    same "$(collated .packages.a.unverified)" null
    edit overrides.json '.version = 2'
    run -2 corpus verify
    contains "$output" 'version 2'
}

@test "collate writes nothing from no result, or past a record of Stockade's that it cannot read" {
    echo old >catalog.json
    run -1 corpus collate --out catalog.json
    nub_record a 1.0.0 linux-x64 "$NETWORK"
    nub_record b 1.0.0 linux-x64 "$NETWORK"
    touch records/runs/linux-x64/b/1.0.0/journal.jsonl
    truncate -s 40 records/runs/linux-x64/b/1.0.0/results.json
    run -2 corpus collate --out catalog.json
    contains "$output" linux-x64/b/1.0.0/results.json
    same "$(<catalog.json)" old
    fires record
}

@test "verify fires on a MINIMUM that carries no grant" {
    nub_record a 1.0.0 linux-x64 '{"state": "network", "grant": null}'
    fires grant
    same "$(collated .packages.a.default)" '{"network":true}'
    nub_record a 1.0.0 linux-x64 '{"state": "write.everything"}'
    fires record
    nub_record a 1.0.0 linux-x64 '{"cost": 3, "grant": {}}'
    fires record
    nub_record a 1.0.0 linux-x64 '{"grant": {"network": "yes"}}'
    fires record
}

@test "verify fires on a catalog with no capability, and on each need that a catalog has lost" {
    nub_record a 1.0.0 darwin-arm64 '{"integrity": "sha512-a", "grant": {"hosts": ["a.test", "b.test"],
        "paths": {"write": ["\u0024git/hooks/"]}, "writePaths": [".cache/a"]}}'
    corpus collate --out good.json
    corpus verify --catalog good.json
    local loss
    for loss in 'del(.default.hosts[1])' 'del(.default.paths)' 'del(.default.writePaths)' '.default.macos.network = null' \
        '.versions["<2.0.0"] = {}' '.measured["1.0.0"].integrity = "sha512-b"'; do
        jq ".packages.a |= ($loss)" good.json >lossy.json
        fires need --catalog lossy.json
    done
    jq '.packages.a.default = {}' good.json >empty.json
    fires capabilities --catalog empty.json
}

@test "verify fires on a bookkeeping directory, which collate leaves out" {
    nub_record a 1.0.0 linux-x64 "$NETWORK"
    nub_record .store 1.0.0 linux-x64 "$NETWORK"
    fires name
    same "$(collated '.packages | keys')" '["a"]'
}

@test "verify --expect fires when nothing was produced, and an instrument's failure is nothing" {
    corpus add --os linux a@1.0.0
    corpus verify
    fires expect --expect 1
    nub_record a 1.0.0 linux-x64 '{"verdict": "HARNESS-CRASH"}'
    fires expect --expect 1
    nub_record a 1.0.0 linux-x64 "$NOTHING"
    corpus verify --expect 1
    fires journal --signed
}

@test "purge drops another binary's failures and never a MINIMUM; --stale-harness drops that too" {
    echo mended >binary
    corpus add --os linux good@1.0.0 old@1.0.0 current@1.0.0 bad@1.0.0
    edit queue.ndjson '. + {status: (if .pkg == "bad" then "refused-malicious" else "done" end), attempts: 3}'
    nub_record good 1.0.0 linux-x64 "$NETWORK"
    nub_record old 1.0.0 linux-x64 '{"verdict": "NO-STATE-PASSED", "provenance": {"binarySha256": "0"}}'
    nub_record current 1.0.0 linux-x64 '{"verdict": "NO-STATE-PASSED", "provenance": {"binarySha256": "'"$(sha256sum <binary | cut -c-64)"'"}}'
    nub_record bad 1.0.0 linux-x64 '{"verdict": "REFUSED-MALICIOUS"}'
    local before
    before=$(snapshot .)
    run -0 corpus purge --binary binary --dry-run
    contains "$output" 'old@1.0.0 on linux'
    run -2 corpus purge
    run -2 corpus purge --binary missing
    corpus purge --stale-harness --os macos
    same "$(snapshot .)" "$before"
    corpus purge --binary binary
    same "$(cd records/runs/linux-x64 && echo *)" 'bad current good'
    same "$(row old .)" '{"pkg":"old","version":"1.0.0","os":"linux","status":"pending"}'
    corpus purge --stale-harness
    same "$(jq -r .status queue.ndjson | xargs)" 'pending pending pending refused-malicious'
}

@test "purge takes a misplaced record alone, and not the records below it" {
    corpus add --os linux a@1.0.0
    nub_record a 1.0.0 linux-x64 "$NETWORK"
    echo '{"pkg": "a", "version": "0.1.0", "verdict": "NO-STATE-PASSED"}' |
        tee records/runs/{,linux-x64/,linux-x64/a/}results.json
    corpus purge --binary "$STOCKADE"
    same "$(find records -type f)" records/runs/linux-x64/a/1.0.0/results.json
}

@test "in Chromium, the report searches, draws its charts, and keeps a package's text as text" {
    command -v chromium || skip 'there is no chromium'
    local attack='</pre></script><script>document.title=\"owned\"</script><img src=x onerror=\"document.title=1\">'
    corpus add --os linux fetcher@1.0.0 quiet@1.0.0 waiting@1.0.0
    edit queue.ndjson 'if .pkg == "waiting" then . else .status = "done" end'
    nub_record quiet 1.0.0 linux-x64 "$NOTHING"
    nub_record fetcher 1.0.0 linux-x64 '{"grant": {"hosts": ["cdn.example.com"]}, "scripts": {"install": "'"$attack"'"},
        "cells": [{"state": "'"$attack"'", "pass": true, "rc": 0, "log": "'"$attack"'"}]}'
    nub_record odd 1.0.0 linux-x64 '{"pkg": "'"$attack"'", "verdict": "'"$attack"'"}'
    corpus report
    # Its socket has to have a short path.
    TMPDIR=/tmp run -0 --separate-stderr chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --enable-logging=stderr --dump-dom "file://$PWD/report.html#q=CDN.example+linux"
    # The browser's own pages write to the console too, when the machine is busy.
    lacks "$(grep -v 'source: chrome' <<<"$stderr")" CONSOLE
    contains "$output" '<title>Stockade corpus</title>'
    contains "$output" '<output id="shown">1 of 4</output>'
    contains "$output" '<tr><th scope="row">fetcher'
    contains "$output" '<tr hidden=""><th scope="row">quiet'
    contains "$output" '<rect class="done" x="0" width="2"'
    contains "$output" '<title>MINIMUM: 2</title>'
    contains "$output" '&lt;img src=x'
    lacks "$output" '<img'
    same "$(grep -o '<script' <<<"$output" | wc -l)" 1
}

@test "the report lists versions in their order, with the reason that nub gives for a failure" {
    local version
    for version in 0.9.0 0.10.0 0.10.0-rc.1; do
        nub_record a "$version" win32-x64 '{"verdict": "HARNESS-TIMEOUT", "why": "it ran out of time"}'
    done
    corpus report
    same "$(sed -n 's/^<tr><th scope="row">a<td>\([^<]*\).*it ran out of time.*/\1/p' report.html | xargs)" '0.9.0 0.10.0-rc.1 0.10.0'
}

@test "the workflow takes an exact commit, and no branch" {
    local check
    check=$(sed -n '/name: Check the inputs/,/^$/s/^          //p' "$REPO/.github/workflows/corpus.yml")
    export OS=linux SLICE=20 COMMIT=0123456789abcdef0123456789abcdef01234567
    bash -ec "$check"
    COMMIT=main run -2 bash -ec "$check"
    COMMIT=0123456 run -2 bash -ec "$check"
    SLICE='1; id' run -2 bash -ec "$check"
    OS=macos bash -ec "$check"
    OS=windows run -2 bash -ec "$check"
}

@test "the workflow's chain outlasts a slice of retries, but not a fruitless one while rows are untried" {
    local decide case claimed results attempts more
    decide=$(sed -n '/name: Decide whether/,/^$/s/^          //p' "$REPO/.github/workflows/corpus.yml")
    corpus -C data/corpus add --os linux,macos a@1.0.0
    for case in '2 1 null true' '2 0 null false' '2 0 1 true' '0 0 1 false'; do
        read -r claimed results attempts more <<<"$case"
        echo "{\"claimed\": $claimed, \"results\": $results}" >tally.json
        edit data/corpus/queue.ndjson "if .os == \"linux\" then .attempts = $attempts else . end"
        OS=linux GITHUB_OUTPUT=outputs bash -ec "$decide"
        same "$(tail -n 1 outputs)" "more=$more"
    done
}
