# For tests of governed calls. Load common first.
# shellcheck disable=SC2154  # bats sets output and status

# Sets STATE, SYNC (a directory that workers may write) and ID, which no other case or tier shares.
lifecycle_setup() {
    common_setup
    export STATE=$HOME/.local/state/stockade SYNC=$BATS_TEST_TMPDIR/sync KEYS=$BATS_TEST_TMPDIR/keys
    ID=$(basename "$BATS_TEST_FILENAME" .bats)$BATS_TEST_NUMBER-$STOCKADE_TIER
    [[ ! $BATS_TEST_DESCRIPTION =~ ^case\ ([0-9]+) ]] || ID=case${BASH_REMATCH[1]}-$ID
    STARTED=() RETRIES=0 REQUESTS=0 RETRIED=run
    mkdir -p "$SYNC" "$KEYS"
    printf '%s\n' 2 3 5 >in
    # The worker counts itself in, waits for as long as $SYNC/hold is there, and sums its input.
    # shellcheck disable=SC2016
    WORK='echo >>"$1/workers"; while [ -e "$1/hold" ]; do sleep 0.02; done
        sum=0; while read -r n; do sum=$((sum + n)); done <"$2"; echo $sum >"$3"'
    # shellcheck disable=SC2034  # the tests use it
    SUM=(--write "$SYNC" --input in --output out -- sh -c "$WORK" sum "$SYNC" in out)
    [[ -n ${EVIDENCE:-} ]] || return 0
    STOCKADE=$EVIDENCE/bin/stockade
    install -D -m 600 "$EVIDENCE/state/stockade/key" "$STATE/key"
}

lifecycle_teardown() {
    rm -f "$SYNC/hold"
    local job
    for job in $(jobs -p); do
        [[ " ${STARTED[*]} " != *" $job "* ]] || kill -KILL "$job" 2>/dev/null || true
    done
    [[ -z ${EVIDENCE:-} ]] || _lifecycle_keep_evidence
}

# Complete runs join the main bundle. One that a case leaves unresolved, or signs with a key of its own,
# gets a bundle to itself, with the verdict that it must have.
_lifecycle_keep_evidence() {
    local id state key count=0
    while read -r id state; do
        count=$((count + 1))
        for key in "$STATE/key" "$KEYS"/*; do
            [[ $(records "$id" start .key) != "$(stockade key --signing-key "$key")" ]] || break
        done
        if [[ $state == complete && $key == "$STATE/key" ]]; then
            cp -r "$STATE/runs/$id".* "$EVIDENCE/state/stockade/runs/"
            continue
        fi
        stockade runs export "$id" --signing-key "$key" --out "$EVIDENCE/apart/$id" >/dev/null 2>&1
        stockade key --signing-key "$key" >"$EVIDENCE/apart/$id.pub"
        [[ $state == complete ]] && echo complete >"$EVIDENCE/apart/$id.verdict" ||
            echo incomplete >"$EVIDENCE/apart/$id.verdict"
    done < <(stockade runs list --json | jq -r '.runs[] | "\(.id) \(.state)"')
    jq -nc --arg name "$BATS_TEST_DESCRIPTION" --arg tier "$STOCKADE_TIER" --arg passed "${BATS_TEST_COMPLETED:-}" \
        --argjson invocations "$count" --argjson retries "$RETRIES" --argjson requests "$REQUESTS" \
        '{$name, $tier, passed: ($passed == "1"), $invocations, $retries, $requests}' >>"$EVIDENCE/cases.jsonl"
}

# settings JSON
settings() {
    mkdir -p "$HOME/.config/stockade"
    printf '%s\n' "$1" >"$HOME/.config/stockade/settings.json"
}

# records ID TYPE FILTER: a jq filter's value on each record of that type.
records() {
    jq -rc --arg type "$2" ".record | select(.type == \$type) | $3" "$STATE/runs/$1.jsonl"
}

# types ID: the types of its records, on one line, less the notes of what an install held.
types() {
    jq -rs 'map(.record | select(.inventory or .scripts | not) | .type) | join(" ")' "$STATE/runs/$1.jsonl"
}

last_run() {
    stockade runs list --json | jq -r '.runs[-1].id'
}

# verdict ID: what the verifier says of that run, exported.
verdict() {
    local bundle
    bundle=$(mktemp -d "$BATS_TEST_TMPDIR/bundle.XXXXXX")
    stockade runs export "$1" --out "$bundle" >/dev/null 2>&1
    stockade verify "$bundle" --key <(stockade key) --json 2>/dev/null | jq -r .verdict
}

# workers_are COUNT: how many have started so far.
workers_are() {
    [[ $(wc -l 2>/dev/null <"$SYNC/workers" || echo 0) == "$1" ]]
}

no_worker_lives() {
    ! pgrep -f "^(/bin/)?sh -c .* $SYNC" >/dev/null
}

# offset ID TYPE: a place in the middle of the first record of that type, as a size for the journal.
offset() {
    echo $(($(grep -m1 -b "\"type\":\"$2\"" "$STATE/runs/$1.jsonl" | cut -d: -f1) + 100))
}

# freeze_journal PID ID: it can grow no more.
freeze_journal() {
    prlimit --pid "$1" --fsize="$(stat -c %s "$STATE/runs/$2.jsonl")"
}

# start NAME ARGUMENT...: Stockade in the background. Sets PID; `finished STATUS NAME` waits for it.
start() {
    "$STOCKADE" "${@:2}" > >(cat >"$BATS_TEST_TMPDIR/$1.log") 2>&1 3>&- &
    PID=$!
    STARTED+=("$PID")
    echo "$PID" >"$BATS_TEST_TMPDIR/$1.job"
}

# start_on_terminal NAME ARGUMENT...: the same on a terminal of its own, until it has asked its first question.
# Sets PID, and APPROVAL to the id that it wants typed.
start_on_terminal() {
    local base=$BATS_TEST_TMPDIR/$1
    mkfifo "$base.keys"
    SHELL=/bin/bash TERM=xterm script -qefc "echo \$\$ >'$base.pid'; exec $(printf '%q ' "$STOCKADE" "${@:2}")" \
        /dev/null <>"$base.keys" >"$base.log" 2>&1 3>&- &
    STARTED+=($!)
    echo $! >"$base.job"
    await_question "$1" 1
    PID=$(<"$base.pid")
}

# await_question NAME NUMBER: sets APPROVAL.
await_question() {
    eventually _lifecycle_has_asked "$@" || fail "$(screen "$1")"
}

_lifecycle_has_asked() {
    APPROVAL=$(screen "$1" | sed -n 's/^Anything.*To approve, type \([0-9a-f]*\): .*/\1/p' | sed -n "$2p")
    [[ -n $APPROVAL ]]
}

# type_in NAME TEXT
type_in() {
    printf '%s\n' "$2" >"$BATS_TEST_TMPDIR/$1.keys"
}

screen() {
    tr -d '\r' <"$BATS_TEST_TMPDIR/$1.log"
}

# finished STATUS NAME
finished() {
    local got=0
    wait "$(<"$BATS_TEST_TMPDIR/$2.job")" || got=$?
    same "$got" "$1" || fail "$(screen "$2")"
}

# retry STATUS ARGUMENT...: the command $RETRIED again. It must start no worker, send no request and change no file.
retry() {
    local before
    before=$(snapshot "$PROJECT" "$SYNC" "$STATE/runs" ${PROVIDER:+"$PROVIDER"})
    run "-$1" stockade "$RETRIED" "${@:2}"
    RETRIES=$((RETRIES + 1))
    same "$(snapshot "$PROJECT" "$SYNC" "$STATE/runs" ${PROVIDER:+"$PROVIDER"})" "$before"
}

# No lease and no private directory is left.
nothing_is_held() {
    same "$(find "$STATE/pool" "$TMPDIR" -mindepth 1)" ''
}
