#!/usr/bin/env bats
# Keys, `runs` and `verify`, with ssh-keygen and openssl as second opinions.
# shellcheck disable=SC2016,SC2153,SC2154

load ../support/common
load ../support/lifecycle
load ../support/tamper

setup() {
    lifecycle_setup
}

teardown() {
    lifecycle_teardown
}

# Leaves good/, a bundle of the runs "approved" and "plain", and key.pub.
make_bundle() {
    start_on_terminal a run --id approved --ask "${SUM[@]}"
    type_in a "$APPROVAL"
    finished 0 a
    stockade run --id plain -- true
    stockade key >key.pub
    HASH=$(stockade runs export approved plain --out good)
}

leave_unresolved() {
    run -125 prlimit --fsize="$2" "$STOCKADE" run --id "$1" -- true
}

@test "a bundle verifies with nothing but the key, and other tools agree" {
    make_bundle
    same "$HASH" "$(sha256sum <good/manifest.json | cut -c-64)"
    run -0 env -i "$STOCKADE" verify good --key key.pub --manifest "$HASH"
    contains "$output" 'complete: 2 runs'
    run -1 stockade verify good --key key.pub --manifest "${HASH//[0-9]/a}"
    run -1 grep -r PRIVATE good

    same "$(ssh-keygen -y -f "$STATE/key" | cut -d' ' -f1,2) $(stat -c %a "$STATE/key")" "$(<key.pub) 600"
    echo "me $(<key.pub)" >signers
    ssh-keygen -Y verify -f signers -I me -n stockade -s good/manifest.json.sig <good/manifest.json

    local line
    line=$(sed -n 2p good/runs/approved/journal.jsonl)
    { printf '\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00' && cut -d' ' -f2 key.pub | base64 -d | tail -c 32; } >key.der
    base64 -d <<<"${line:14:88}" >signature
    printf %s "${line:113:-1}" >record
    openssl pkeyutl -verify -pubin -keyform DER -inkey key.der -rawin -in record -sigfile signature
    same "$(jq -cjS .prepared record | sha256sum | cut -c-64)" "$(jq -r .fingerprint record)"
}

@test "tampered bundles are rejected, even with their checksums recomputed" {
    make_bundle
    fresh_copy
    rm -r bad/runs/plain
    is_invalid 'missing'
    is_caught 'run plain is missing'

    fresh_copy
    echo 11 >"$(echo bad/runs/approved/outputs/*)"
    is_invalid 'its bytes differ'
    is_caught 'not those that were signed'

    fresh_copy
    sed -i -E '/"type":"approval"/s/"fingerprint":"..../"fingerprint":"zzzz/' bad/runs/approved/journal.jsonl
    is_caught 'line 3: the signature does not match'

    fresh_copy
    sed -i '$d' bad/runs/plain/journal.jsonl
    is_caught 'was cut or replaced'

    fresh_copy
    ssh-keygen -q -t ed25519 -N '' -f other
    sign_manifest other
    is_invalid 'signed with another key'
}

@test "even the key's holder cannot make records that do not fit together" {
    make_bundle
    local filter cause
    while IFS='@' read -r filter cause; do
        fresh_copy
        forge bad/runs/approved/journal.jsonl "$filter"
        is_caught "$cause"
    done <<'TABLE'
if .type == "approval" then .fingerprint = "0" else . end@the approval's fingerprint is not its call's
if .type == "call" then .prepared.steps[0].argv = ["other"] else . end@not that of what was prepared
select(.type != "approval")@the intent record is out of order
.run = "plain"@belongs to another run
TABLE
}

@test "every file of a bundle is covered" {
    make_bundle
    fresh_copy
    echo >bad/runs/extra
    is_invalid 'not in the manifest'
    is_caught 'belongs to no run'
    fresh_copy
    ln -sf "$PROJECT/good/runs/plain/journal.jsonl" bad/runs/plain/journal.jsonl
    is_invalid 'not a regular file'
    fresh_copy
    echo more >>bad/manifest.json.sig
    is_invalid 'altered'
    fresh_copy
    edit_manifest '.version = 2'
    sign_manifest "$STATE/key"
    run -2 stockade verify bad --key key.pub
    contains "$output" 'format 2 is newer'

    rm -r bad
    stockade runs export plain --attach in --out bad
    stockade verify bad --key key.pub
    echo >>bad/attachments/in
    is_invalid attachments/in
    run -2 stockade runs export plain --attach "$STATE/key" --out leaky
    run -2 stockade runs export plain --out good
    same "$(echo leaky* good*)" 'leaky* good'
}

@test "an unresolved run is listed, shown and reconciled once, and never runs again" {
    stockade run --id whole -- true
    leave_unresolved cut "$(offset whole result)"
    leave_unresolved empty 10
    printf '{"signature":"torn' >>"$STATE/runs/cut.jsonl"
    same "$(stockade runs list | awk '{print $1, $4}' | xargs)" 'empty unresolved whole complete, cut unresolved'
    run -0 stockade runs show cut
    contains "$output" 'true was started, and has no recorded result'
    stockade runs export cut empty --out partial
    run -3 stockade verify partial --key <(stockade key)
    contains "$output" 'authentic but incomplete'

    run -2 stockade runs reconcile cut
    run -2 stockade runs reconcile whole needless
    for id in cut empty; do
        stockade runs reconcile "$id" nothing happened
        run -2 stockade runs reconcile "$id" again
        retry 125 --id "$id" -- true
        contains "$output" 'never runs again'
        same "$(stockade runs show "$id" --json | jq -r '"\(.state): \(.records[-1].statement)"')" \
            'reconciled: nothing happened'
        same "$(verdict "$id")" incomplete
    done
}

@test "a journal that was edited is not believed" {
    run -1 stockade run --id edited -- false
    sed -i 's/"exit":1,"message"/"exit":0,"message"/' "$STATE/runs/edited.jsonl"
    retry 125 --id edited -- false
    contains "$output" 'does not verify'
    run -1 stockade runs export edited --out bundle
    sed -i 2d "$STATE/runs/edited.jsonl"
    contains "$(stockade runs list)" damaged
}

@test "pruning takes old finished runs, and keeps their ids used" {
    stockade run --id old "${SUM[@]}"
    stockade run -- true
    leave_unresolved cut 10
    touch -d '100 days ago' "$STATE"/runs/*
    stockade run --id new -- true
    stockade runs prune
    same "$(cd "$STATE/runs" && echo *)" 'cut.jsonl new.jsonl old.pruned'
    retry 125 --id old "${SUM[@]}"
    contains "$output" 'was pruned'
    stockade runs prune --older-than 0
    [[ ! -e $STATE/runs/new.jsonl ]]
}

@test "a key from ssh-keygen or openssl signs one run, however its file was saved" {
    ssh-keygen -q -t ed25519 -N '' -f ssh
    openssl genpkey -algorithm ed25519 -out pem
    for key in ssh pem; do
        { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$key"; } >"$key saved"
        stockade run --id "$key" --signing-key "$key saved" -- true
        stockade runs export "$key" --signing-key "$key" --out "$key.bundle"
        stockade verify "$key.bundle" --key <(printf '\xef\xbb\xbf%s\r\n' "$(stockade key --signing-key "$key")")
    done
    stockade verify ssh.bundle --key ssh.pub
    [[ ! -e $STATE/key ]]
    run -1 stockade verify pem.bundle --key ssh.pub
    run -2 stockade verify ssh.bundle --key ssh
    contains "$output" 'this is a private key'
    ssh-keygen -q -t ed25519 -N phrase -a 1 -f locked
    run -2 stockade key --signing-key locked
    contains "$output" passphrase
}

@test "processes that race to make the key all get the same one" {
    same "$(for _ in 1 2 3 4 5 6; do stockade key & done | sort -u | wc -l)" 1
}
