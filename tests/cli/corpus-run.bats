#!/usr/bin/env bats
# A runner in a plain directory: measuring, screening, retrying and salvage.
# shellcheck disable=SC2154,SC2016  # bats sets output and stderr; scripts expand their own variables

load ../support/common
load ../support/corpus
load ../support/registry
load ../support/origin

setup_file() {
    registry_start
    osv_start
    registry_package hooked --postinstall 'echo "stockade-record/1 e30="; echo hook >"$INIT_CWD/.git/hooks/pre-commit"'
    registry_package carrier --needs worm --postinstall true
    registry_package worm --postinstall true
    osv_flag worm@1.0.0 GHSA-harmless MAL-2099-1
    osv_flag withdrawn@1.0.0 MAL-2099-2
    osv_flag hooked@1.0.0 GHSA-harmless
    # One measured corpus serves every test that only reads or spoils it.
    export MEASURED=$BATS_FILE_TMPDIR/measured HOME=$BATS_FILE_TMPDIR/home
    mkdir "$HOME"
    registry_use
    corpus -C "$MEASURED" add --os linux,macos hooked@1.0.0 carrier@1.0.0 withdrawn@1.0.0
    corpus -C "$MEASURED" run --slice 2 --chain >"$MEASURED.log" 2>&1 || { cat "$MEASURED.log" && false; }
}

teardown_file() {
    registry_stop
    osv_stop
}

setup() {
    common_setup
    registry_use
    rm -f "$OSV/mode" "$OSV/requests"
}

teardown() {
    [[ -z ${ORIGIN_PID:-} ]] || origin_stop
}

@test "run measures this system's rows, and the need reaches the catalog" {
    cp -R "$MEASURED/." .
    same "$(row hooked '[.os, .status, .verdict]' | xargs)" '[linux,done,MINIMUM] [macos,pending,null]'
    same "$(jq -c '[.screen.source, .provenance.control != "bare"]' "$(record_of hooked)")" '["osv",true]'
    corpus verify --signed --expect 3
    corpus collate --out catalog.json
    contains "$(stockade explain hooked@1.0.0 --catalog catalog.json --json | jq -c .grant.paths)" '$git/hooks/'
    run -0 corpus run
    contains "$output" 'no row for this system'
}

@test "malware is refused anywhere in the tree, and its tarball is never fetched" {
    cd "$MEASURED"
    same "$(row carrier 'select(.os == "linux") | [.status, .maliciousAdvisories]')" '["refused-malicious",["MAL-2099-1"]]'
    same "$(jq -c '[.verdict, .cells]' "$(record_of withdrawn)")" '["REFUSED-MALICIOUS",[]]'
    lacks "$(<"$REGISTRY/.requests")" worm-1.0.0.tgz
}

@test "verify fires on an edited record, a missing journal, an uncommitted key and a record that is gone" {
    local record spoil
    record=$(record_of hooked)
    for spoil in "journal edit $record .grant.network=true" "journal rm ${record%/*}/journal.jsonl" 'journal rm -r keys' \
        "journal edit $record del(.journal)" "row rm -r ${record%/*}" \
        "row edit $record del(.journal,.recordVersion,.provenance.stockade)"; do
        cp -R "$MEASURED/." .
        ${spoil#* }
        run -1 corpus verify
        contains "$output" "${spoil%% *}: "
    done
    cp -R "$MEASURED/." .
    sed -i 's/$/\r/' "${record%/*}/journal.jsonl"
    run -1 corpus verify
    contains "$output" CRLF
}

@test "a record that is there closes its row, with no run" {
    cp -R "$MEASURED/." .
    edit queue.ndjson '{pkg, version, os, status: "pending"}'
    corpus run --slice 1
    same "$(jq -c 'select(.os == "linux") | .reconciled' queue.ndjson | xargs)" 'true true true'
    diff -r records "$MEASURED/records"
    [[ ! -e $OSV/requests ]]
}

@test "an instrument's failure is tried three times and then recorded, resumes nothing, and fails the run" {
    corpus add --os linux absent@1.0.0
    nub_record absent 1.0.0 "$PLATFORM" '{"verdict": "HARNESS-CRASH"}'
    echo '{"pkg":"ranged","version":"^1","os":"linux","status":"pending"}' >>queue.ndjson
    run -1 corpus run --no-screen
    contains "$output" 'produced no result'
    same "$(row absent '[.status, .attempts, .lastInstrumentFailure]')" '["pending",1,"HARNESS-ERROR"]'
    run -1 corpus run --no-screen --chain
    same "$(jq -c '[.status, .attempts, .verdict]' queue.ndjson | uniq)" '["done",3,"HARNESS-ERROR"]'
    same "$(jq -r .verdict "$(record_of absent)")" HARNESS-ERROR
    corpus verify
}

@test "a runner with a network takes NETWORK-UNAVAILABLE rows again, as an attempt; a skipped screen is recorded" {
    registry_package quiet --postinstall true
    corpus add --os linux quiet@1.0.0 spent@1.0.0
    edit queue.ndjson '. + {status: "done", verdict: "NETWORK-UNAVAILABLE", attempts: {quiet: 0, spent: 3}[.pkg]}'
    nub_record quiet 1.0.0 "$PLATFORM" '{"verdict": "NETWORK-UNAVAILABLE"}'
    run -0 corpus run --no-screen
    contains "$output" 'no row for this system'
    origin_start outside.example.test
    STOCKADE_PROBE_HOST=outside.example.test corpus run --no-screen --chain
    same "$(jq -c '[.verdict, .attempts, .screen]' queue.ndjson | xargs)" '[MINIMUM,1,skipped] [NETWORK-UNAVAILABLE,3,null]'
    same "$(jq -r .screen.source "$(record_of quiet)")" skipped
}

@test "a screen that cannot be trusted stops the runner, and costs no row an attempt" {
    local mode
    corpus add --os linux worm@1.0.0 hooked@1.0.0
    cp queue.ndjson before
    for mode in down short wrong-key not-json; do
        echo $mode >"$OSV/mode"
        run -4 corpus run
        run -4 corpus prescreen
        cmp queue.ndjson before
    done
    rm queue.ndjson
    corpus add --os linux carrier@1.0.0
    echo single >"$OSV/mode"
    run -4 corpus run
    same "$(row carrier '[.status, .attempts]')" '["pending",null]'
    [[ ! -e records ]]
}

@test "run refuses bare controls, and a corpus that fails verify" {
    corpus add --os linux withdrawn@1.0.0
    run -4 corpus run --disposable-host
    nub_record .store 1.0.0 linux-x64 '{"recordVersion": 1, "grant": {}}'
    run -1 corpus run
    contains "$output" 'is not a package'
    same "$(row withdrawn .status)" pending
}

@test "prescreen refuses by the whole tree, and says what it could not screen" {
    registry_package foreign --needs worm --manifest '{"os": ["darwin"], "cpu": ["ppc"]}'
    corpus add --os linux,windows carrier@1.0.0 hooked@1.0.0 absent@1.0.0
    corpus add --os macos foreign@1.0.0
    run -1 corpus prescreen
    contains "$output" 'carrier@1.0.0: worm@1.0.0 has MAL-2099-1'
    contains "$output" 'absent@1.0.0 is not screened'
    same "$(jq -r 'select(.status != "pending") | .pkg + ":" + .os' queue.ndjson | xargs)" 'carrier:linux carrier:windows foreign:macos'
}

@test "prescreen asks a thousand at a time, and --dry-run changes nothing" {
    seq -f 'm%g@1.0.0' 1001 | corpus add --os linux --list -
    cp "$OSV/advisories" kept
    seq -f 'm%g@1.0.0 MAL-2099-3' 1001 >"$OSV/advisories"
    run corpus prescreen --dry-run
    cp kept "$OSV/advisories"
    contains "$output" 'Rows that would be refused: 1001'
    same "$(xargs <"$OSV/requests")" '1000 1'
    same "$(jq -r .status queue.ndjson | uniq)" pending
}

@test "the self-test fails on a screen that cannot alarm, or that flags everything; a dump serves as well" {
    run -1 corpus prescreen --self-test
    contains "$output" 'cannot alarm'
    mkdir dump
    run -2 corpus prescreen --self-test --osv-dump dump
    jq '{id: "MAL-2099-4", affected: [.malicious | {package: {name, ecosystem: "npm"}, versions: [.version]}]}' \
        "$REPO/src/corpus/screen/self_test.json" >dump/MAL-2099-4.json
    corpus prescreen --self-test --osv-dump dump
    jq '{id: "MAL-2099-5", affected: [.clean | {package: {name, ecosystem: "npm"},
        ranges: [{type: "SEMVER", events: [{introduced: "0"}]}]}]}' "$REPO/src/corpus/screen/self_test.json" >dump/MAL-2099-5.json
    run -1 corpus prescreen --self-test --osv-dump dump
    contains "$output" 'known to be clean'
    echo '{"id": "MAL' >dump/torn.json
    run -2 corpus prescreen --self-test --osv-dump dump
}

@test "salvage recovers records from a CI log, and never overwrites" {
    cp -R "$MEASURED/keys" .
    corpus add --os linux hooked@1.0.0 carrier@1.0.0 withdrawn@1.0.0
    nub_record carrier 1.0.0 "$PLATFORM" '{"grant": {}}'
    sed 's/^/slice\tMeasure a slice\t2026-01-31T12:00:00.1234567Z /; s/$/\r/' "$MEASURED.log" >"$TMPDIR/ci.log"
    local before
    before=$(snapshot .)
    run -0 corpus salvage --log "$TMPDIR/ci.log" --dry-run
    contains "$output" 'Would recover 2 of the 3'
    same "$(snapshot .)" "$before"
    corpus salvage --log "$TMPDIR/ci.log"
    cmp "$(record_of hooked)" "$MEASURED/$(record_of hooked)"
    same "$(jq -r .status queue.ndjson | xargs)" 'done pending refused-malicious'
    same "$(jq -r .verdict "$(record_of carrier)")" MINIMUM
    corpus verify --expect 3
}

@test "salvage overwrites no committed record that the checkout lacks, and reads standard input" {
    cp -R "$MEASURED/keys" .
    corpus add --os linux hooked@1.0.0
    nub_record hooked 1.0.0 "$PLATFORM" '{"grant": {"network": true}}'
    share
    rm -r records
    run -0 corpus salvage --log - <"$MEASURED.log"
    contains "$output" 'hooked@1.0.0 is left out'
    same "$(git status --porcelain)" ''
    checkout after
    same "$(jq -c .grant "$(record_of hooked)")" '{"network":true}'
    [[ -e $(record_of carrier) ]]
}

@test "salvage takes nothing that a package printed, forged, or signed itself" {
    local line
    line=$(grep -m1 ^stockade-record "$MEASURED.log")
    lacks "$(<"$MEASURED.log")" 'stockade-record/1 e30='
    corpus add --os linux hooked@1.0.0
    run -1 corpus salvage --log <(echo "$line")
    contains "$output" 'not committed'
    cp -R "$MEASURED/keys" .
    {
        echo "  | $line"
        printf '  | x\ty\t%s\n' "$line"
        echo "npm warn $line"
        echo "${line:0:500}"
        echo "stockade-record/2 ${line#* }"
        echo "${line% *} $(base64 -d <<<"${line#* }" | jq -c '.record.grant.network = true' | base64 -w0)"
        echo "${line% *} $(base64 -d <<<"${line#* }" | jq -c '.record |= {pkg, version, verdict, grant, provenance: {platform: "linux-x64"}}' | base64 -w0)"
    } >forged.log
    run -1 corpus salvage --log forged.log
    contains "$output" 'Recovered 0 of the 4'
    [[ ! -e records ]]
    rm -r keys
    HOME=$BATS_FILE_TMPDIR/home corpus salvage --log <(echo "$line")
    corpus verify --signed --expect 1
}
