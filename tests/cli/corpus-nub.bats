#!/usr/bin/env bats
# What is copied in from nub's corpus, and the catalog that goes back.
# shellcheck disable=SC2154,SC2016  # bats sets output and stderr; $git is an anchor

load ../support/common
load ../support/corpus

NETWORK='{"grant": {"network": true}}'
NOTHING='{"default":{},"versions":{"<0.0.0":{}}}'

setup() {
    common_setup
}

v2_record() {
    TREE=records-v2 nub_record "$@"
}

# rows FILE NAME:OS:STATUS...
rows() {
    printf '%s\n' "${@:2}" | jq -cR 'split(":") | {pkg: .[0], version: "1.0.0", os: .[1], status: .[2]}' >"$1"
}

statuses() {
    jq -r '.verdict // .status' "$1" | xargs
}

@test "the current tree alone serves every action, and is the one that changes" {
    rows queue-v2.ndjson a:macos:pending b:windows:claimed c:linux:claimed
    v2_record a 1.0.0 darwin-arm64 "$NETWORK"
    v2_record b 1.0.0 win32-x64 '{"verdict": "UNDER-PREDICTED", "provenance": {"nubBinary": {"sha256": "'"$(sha256sum </dev/null | cut -c-64)"'"}}}'
    v2_record c 1.0.0 linux-x64 "$NETWORK"
    corpus add --os macos d@1.0.0
    run -0 corpus reconcile
    same "$(statuses queue-v2.ndjson)" 'MINIMUM UNDER-PREDICTED claimed pending'
    corpus verify --expect 3
    same "$(corpus collate --out - | jq -c '.packages | keys')" '["a","c"]'
    contains "$(corpus report --out -)" records-v2/runs/darwin-arm64/a/1.0.0
    contains "$(corpus purge --binary /dev/null 2>&1)" 'Purged 0'
    corpus purge --binary queue-v2.ndjson
    corpus reclaim 0
    same "$(statuses queue-v2.ndjson)" 'MINIMUM pending pending pending'
    same "$(corpus status --json | jq .total.pending)" 3
    same "$(echo * records-v2/runs/*/*)" 'queue-v2.ndjson records-v2 records-v2/runs/darwin-arm64/a records-v2/runs/linux-x64/c'
}

@test "beside the older tree, its row counts unless that is refused, and the records are united" {
    rows queue.ndjson a:macos:done bad:macos:refused-malicious
    rows queue-v2.ndjson a:macos:pending bad:macos:pending
    sed -i 's/,/, /g' queue.ndjson
    cp queue.ndjson before
    same "$(corpus status --json | jq -c '.total | [.rows, .pending, ."refused-malicious"]')" '[2,1,1]'
    nub_record a 1.0.0 darwin-arm64 "$NETWORK"
    v2_record a 1.0.0 darwin-arm64 '{"grant": {"write": {"deps": true}}}'
    corpus reconcile
    cmp queue.ndjson before
    same "$(statuses queue-v2.ndjson)" 'MINIMUM pending'
    same "$(corpus collate --out - | jq -c .packages.a.default)" '{"write":{"deps":true},"network":true}'
    corpus add --os macos new@1.0.0
    corpus purge --stale-harness
    same "$(statuses queue.ndjson)/$(statuses queue-v2.ndjson)" 'pending refused-malicious pending/pending pending'
}

@test "what looks like results and is not read is named, and macOS's litter is not" {
    touch queue.ndjson
    nub_record a 1.0.0 linux-x64 "$NETWORK"
    local stray strays=(queue-v3.ndjson records-v3/ clone/records-v2/ records/ledgers/ records/runs/flat.json
        'records/runs/linux-x64/a/1.0.0/results (1).json' records/runs/linux-x64/a/1.0.0/old/results.json records/runs/1/2/3/4/5/6/7/)
    for stray in "${strays[@]}" {.,keys,records,records/runs/linux-x64/a/1.0.0}/._{results.json,queue.ndjson,a.pub}; do
        mkdir -p "$(dirname "${stray}x")"
        touch "$stray"
    done
    run -0 corpus verify
    for stray in "${strays[@]}"; do contains "$output" "${stray%/} is not read"; done
    lacks "$output" ._
}

@test "an odd record counts, an unreadable one is named, and a runner closes the rows of every system past both" {
    rows queue-v2.ndjson odd:windows:pending torn:macos:pending vague:macos:pending bad:macos:pending failed:macos:pending here:linux:pending
    sed -i '1s/}/,"note":"\\u0000"}/' queue-v2.ndjson
    local name runs=records-v2/runs
    v2_record odd 1.0.0 win32-x64 '{"grant": {"network": true}, "cells": [{"log": "LOG", "rc": 0}]}'
    sed -i 's/LOG/\\u0000\\ud83d/; s/"rc": 0/"rc": 18446744073709551615/' $runs/win32-x64/odd/1.0.0/results.json
    for name in torn vague bad; do v2_record $name 1.0.0 darwin-arm64 '{"grant": {"writePaths": ["CACHE"]}}'; done
    truncate -s 40 $runs/darwin-arm64/torn/1.0.0/results.json
    sed -i 's|CACHE|../a|' $runs/darwin-arm64/vague/1.0.0/results.json
    v2_record bad 1.0.0 darwin-x64 '{"verdict": "REFUSED-MALICIOUS", "maliciousAdvisories": ["MAL-2099-1"]}'
    v2_record failed 1.0.0 darwin-arm64 '{"verdict": "HARNESS-CRASH"}'
    v2_record here 1.0.0 linux-arm64 '{"grant": {}}'
    git init -q -b main . && git add queue-v2.ndjson && mv records-v2 "$TMPDIR" && share && mv "$TMPDIR/records-v2" .
    touch $runs/._win32-x64
    for name in 'run --no-screen' report 'purge --binary /dev/null --dry-run' 'collate --out catalog.json'; do
        # shellcheck disable=SC2086  # an action and its options
        run -0 corpus $name
        contains "$output" torn/1.0.0/results.json
        contains "$output" 'vague/1.0.0/results.json: .grant'
    done
    same "$(jq -c '[.packages.odd.default, (.provenance.unreadable | length)]' catalog.json)" '[{"network":true},2]'
    checkout after
    same "$(statuses queue-v2.ndjson)" 'MINIMUM pending pending REFUSED-MALICIOUS pending MINIMUM'
    same "$(jq -c '.maliciousAdvisories // empty' queue-v2.ndjson)$(find . -name '._*')" '["MAL-2099-1"]'
    run -1 --separate-stderr corpus verify --json
    same "$(jq -c '[.findings, .problems[].check]' <<<"$output")" '[4,"record","record"]'
}

@test "a NUL does not make one package's record pass for another's" {
    v2_record a 1.0.0 linux-x64 '{"pkg": "a\u0000b", "grant": {"write": {"project": true}}}'
    v2_record c 1.0.0 linux-x64 "$NETWORK"
    same "$(corpus collate --out - | jq -c '.packages | keys')" '["c"]'
}

@test "a record of Stockade's is not mended" {
    rows queue.ndjson a:linux:pending
    nub_record a 1.0.0 linux-x64 '{"recordVersion": 1, "grant": {}, "reason": "LOG"}'
    sed -i 's/LOG/\\u0000/' records/runs/linux-x64/a/1.0.0/results.json
    run -2 corpus collate --out catalog.json
    run -1 corpus run --no-screen
    contains "$output" a/1.0.0/results.json
}

@test "nub's write.project has the git hooks, unless its record shows that the script wrote none" {
    v2_record hooks 1.0.0 linux-x64 '{"grant": {"write": {"project": true, "deps": true}}}'
    nub_record other 1.0.0 linux-x64 '{"state": "write.project", "pathsBlockedWithoutGrant": ["$proj/a"], "pathsBlockedWithoutGrantCount": 1}'
    nub_record cut 1.0.0 linux-x64 '{"state": "write.project", "pathsBlockedWithoutGrant": ["$proj/a"], "pathsBlockedWithoutGrantCount": 2}'
    nub_record seen 1.0.0 linux-x64 '{"state": "write.project", "pathsBlockedWithoutGrant": ["$proj/.git/hooks/a"], "pathsBlockedWithoutGrantCount": 1}'
    corpus collate --out catalog.json
    same "$(jq -c '.packages | map_values(.default.paths.write)' catalog.json)" \
        '{"cut":["$git/hooks/","$project/"],"hooks":["$dep/","$git/hooks/","$project/"],"other":null,"seen":["$git/hooks/","$project/"]}'
    same "$(jq -c '.packages.hooks | [.inferred, .measured]' catalog.json)" '[true,{"1.0.0":{}}]'
    corpus verify
}

@test "a copied-in record that names the hooks is held to the same rule, and does not replace what Stockade measured" {
    v2_record a 1.0.0 linux-x64 '{"integrity": "sha512-copied", "grant": {"paths": {"write": ["$git/hooks/"]}}}'
    nub_record a 1.0.0 linux-x64 '{"recordVersion": 1, "integrity": "sha512-own", "grant": {}}'
    same "$(corpus collate --out - | jq -c '.packages.a | [.inferred, .measured[].integrity]')" '[true,"sha512-own"]'
}

@test "--format nub gives nothing to what needs nothing, and says what it has to widen" {
    v2_record quiet 1.0.0 linux-x64 '{"grant": {}}'
    v2_record worm 1.0.0 linux-x64 '{"verdict": "REFUSED-MALICIOUS"}'
    v2_record unknown 1.0.0 linux-x64 '{"verdict": "NO-STATE-PASSED"}'
    v2_record hooks 1.0.0 linux-x64 '{"grant": {"write": {"project": true}}}'
    nub_record narrow 1.0.0 linux-x64 '{"grant": {"hosts": ["a.test"], "paths": {"read": ["$home/.a"]}}}'
    echo '{"packages": {"denied": {"entry": {"default": {}}, "reason": "r", "evidence": "e"}}}' >overrides.json
    run -0 --separate-stderr corpus collate --out - --format nub
    same "$(jq -c '.packages | del(.denied.default.notes) | [.denied, .quiet, .worm, .unknown, .hooks]' <<<"$output")" \
        "[$NOTHING,$NOTHING,$NOTHING,null,"'{"default":{"write":{"project":true}}}]'
    contains "$stderr" $'the whole network: narrow\n'
    contains "$stderr" $'their paths lie in: narrow\n'
}
