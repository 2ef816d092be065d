#!/usr/bin/env bats
# The committed corpus against corpus/packages.txt. corpus-catalog.bats checks its signatures and what it collates to.

load ../support/common

setup() {
    cd "$REPO/corpus" || return
}

@test "the list has at most 180 versions, each pinned and there once" {
    (($(wc -l <packages.txt) <= 180)) || fail 'corpus/packages.txt is over its limit'
    LC_ALL=C sort --check --unique packages.txt
    same "$(grep -vE '^(@[^/@ ]+/)?[^/@ ]+@[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$' packages.txt)" ''
}

@test "each listed version has a closed row and a record with its verdict, and nothing else has" {
    local label='"\(.pkg)@\(.version) \(.verdict)"' rows
    rows=$(jq -r "select(.status == \"done\") | $label" queue.ndjson)
    same "$(cut -d ' ' -f 1 <<<"$rows")" "$(<packages.txt)"
    same "$(jq -r "$label" records/runs/*/*/*/results.json | sort)" "$(sort <<<"$rows")"
}

@test "each record is a result, from a clean commit, and names no home or checkout" {
    same "$(jq -r 'select((.verdict | startswith("HARNESS")) or (.provenance.commit | test("^[0-9a-f]{40}$") | not))
        | .pkg' records/runs/*/*/*/results.json)" ''
    same "$(grep -rlE '"/(home|root)/|/\.cache/(corpus|node-recent)/' records)" ''
}

@test "all but one version for Linux have a least grant, and no entry rests on an override's word alone" {
    # docs/corpus.md says why that one has none.
    same "$(jq -r 'select(.verdict != "MINIMUM" and .cause != "wrong-platform") | "\(.pkg)@\(.version)"' \
        records/runs/*/*/*/results.json)" @louislam/sqlite3@6.0.1
    same "$(jq -r '.packages | to_entries[] | select(.value.verified | not) | .key' overrides.json)" ''
}
