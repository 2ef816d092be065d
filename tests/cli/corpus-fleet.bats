#!/usr/bin/env bats
# Runners that share a corpus. Most rows are of packages that the screen refuses, which costs no install.
# shellcheck disable=SC2154  # bats sets output

load ../support/common
load ../support/corpus
load ../support/registry

setup_file() {
    registry_start
    osv_start
    registry_package quiet --postinstall true
    seq -f 'm%g@1.0.0 MAL-2099-1' 30 >"$OSV/advisories"
}

teardown_file() {
    registry_stop
    osv_stop
}

setup() {
    common_setup
    registry_use
}

# add_rows COUNT
add_rows() {
    seq -f 'm%g@1.0.0' "$1" | corpus add --os linux --list -
}

# on_remote HOOK SCRIPT
on_remote() {
    printf '#!/bin/sh\n%s\n' "$2" >"$REMOTE/hooks/$1"
    chmod +x "$REMOTE/hooks/$1"
}

@test "three runners, one of them killed, drain a remote: no row lost, held twice or closed twice" {
    corpus add --os linux quiet@1.0.0
    add_rows 14
    share
    drain 3 1 3
    audit_history 15
    corpus verify --signed --expect 15
    same "$(row quiet .verdict)" MINIMUM
}

@test "runners share a plain directory" {
    add_rows 12
    run -0 xargs -P 4 -I {} "$STOCKADE" corpus run --slice 1 --chain < <(seq 4)
    same "$(grep -c ': REFUSED-MALICIOUS' <<<"$output")" 12
    corpus verify --signed --expect 12
}

@test "the claim is pushed with the runner's key before anything is measured, and each record by itself" {
    add_rows 2
    share
    corpus run --name first
    same "$(git log --reverse --format=%s | sed 's/first-.*/first/' | tr '\n' ,)" \
        'Start the corpus,Claim 2 linux rows for first,Record m1@1.0.0 on linux: REFUSED-MALICIOUS,Record m2@1.0.0 on linux: REFUSED-MALICIOUS,'
    contains "$(stockade key)" "$(git show "HEAD~2:$(echo keys/*)")"
    same "$(git status --porcelain)$(git rev-parse HEAD)" "$(git -C "$REMOTE" rev-parse main)"
}

@test "a runner whose row was reclaimed cannot close it" {
    corpus add --os linux quiet@1.0.0
    share
    kill -STOP "$OSV_PID"
    runner_start sleeper
    local sleeper=$!
    eventually remote_has '.[0].status == "claimed"'
    corpus reclaim 60
    remote_has '.[0].run | startswith("sleeper-")'
    corpus reclaim 0
    edit queue.ndjson '. + {status: "claimed", run: "other", at: (now | todate)}'
    as_tester commit -qam 'Claim it for another'
    git push -q
    kill -CONT "$OSV_PID"
    wait $sleeper || true
    contains "$(<"$BATS_TEST_TMPDIR/sleeper.log")" 'reclaimed meanwhile'
    checkout after
    same "$(row quiet '[.status, .run]')" '["claimed","other"]'
    [[ ! -e records ]]
}

@test "an interrupted runner gives its rows back" {
    add_rows 2
    share
    kill -STOP "$OSV_PID"
    runner_start stopped
    eventually remote_has 'all(.status == "claimed")'
    kill -TERM $!
    wait $! || same $? 143
    kill -CONT "$OSV_PID"
    remote_has 'all(.status == "pending")'
}

@test "a stale checkout with files missing deletes no record, and takes only stale rows" {
    add_rows 4
    edit queue.ndjson '. + ({m3: {status: "claimed", run: "dead", at: "2020-01-01T00:00:00Z"},
        m4: {status: "claimed", run: "alive", at: (now | todate)}}[.pkg] // {})'
    nub_record theirs 1.0.0 darwin-arm64 '{"grant": {}}'
    share
    checkout other
    corpus run --slice 1
    cd "$PROJECT"
    rm -r records
    echo private >notes.txt
    corpus run
    checkout after
    same "$(echo records/runs/*/* | xargs -n 1 basename | xargs)" 'theirs m1 m2 m3'
    same "$(row m4 .run)" alive
    [[ ! -e notes.txt ]]
}

@test "with no right to push, nothing is measured and the checkout is as it was" {
    add_rows 1
    share
    on_remote pre-receive 'echo protected branch; exit 1'
    rm -f "$OSV/requests"
    run -1 corpus run
    contains "$output" 'protected branch'
    same "$(git status --porcelain)$(git rev-list --count HEAD)" 1
    [[ ! -e $OSV/requests ]]
}

@test "a push that arrived though its answer was lost is not made twice" {
    add_rows 2
    share
    # shellcheck disable=SC2016  # the wrapper's own variables
    git config remote.origin.receivepack 'f() { git receive-pack "$1"; exit 1; }; f'
    corpus run --slice 1
    remote_has 'map(.status) == ["refused-malicious", "pending"]'
}

@test "a runner finishes the checkout's move that a kill cut short" {
    add_rows 2
    share
    checkout other
    corpus run --slice 1
    cd "$PROJECT"
    git fetch -q
    printf %s "$(git rev-parse origin/main)" >.git/stockade-corpus
    touch .git/index.lock
    truncate -s 20 queue.ndjson
    corpus run
    corpus verify --expect 2
    same "$(git status --porcelain)" ''
}

@test "rows added in a checkout are published by its next run; purge goes through the remote" {
    add_rows 1
    nub_record m1 1.0.0 "$PLATFORM" '{"verdict": "NO-STATE-PASSED"}'
    share
    corpus add --os linux m2@1.0.0
    corpus run
    corpus add --os macos m3@1.0.0 --push
    corpus purge --binary "$STOCKADE"
    checkout after
    same "$(jq -r .status queue.ndjson | xargs)" 'pending refused-malicious pending'
    [[ ! -e $(record_of m1) ]]
}

@test "in a project's repository, a runner pushes nothing from outside the corpus" {
    corpus -C 'my corpus' add --os linux m1@1.0.0 m2@1.0.0 m3@1.0.0
    share
    corpus -C 'my corpus' run --slice 1
    echo draft >unfinished.c
    git add unfinished.c
    as_tester commit -qm Draft
    run -2 corpus -C 'my corpus' run
    contains "$output" unfinished.c
    corpus -C 'my corpus' run --local
    checkout after
    same "$(jq -r .status 'my corpus/queue.ndjson' | xargs)" 'refused-malicious pending pending'
}

@test "a corpus is not taken for an unshared one because git fails" {
    corpus -C inner add --os linux m1@1.0.0
    share
    echo damaged >.git/index
    run -1 corpus -C inner run
    contains "$output" 'git ls-files failed'
    same "$(jq -r .status inner/queue.ndjson)" pending
}
