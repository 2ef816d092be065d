#!/usr/bin/env bats
# Privilege separation: what a supervisor holds, and what one that a script has taken over can do.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # a script expands its own variables; bats shares and sets some

load ../support/common
load ../support/project

setup() {
    common_setup
    ROGUE=$REPO/build/tests/bin/rogue CONTROL=$REPO/build/tests/bin/rogue-unconfined
    STATE=$HOME/.local/state/stockade
    export NPM_TOKEN=npm_planted$RANDOM$RANDOM
    stockade key >/dev/null
    STARTED=()
}

teardown() {
    touch "$PROJECT/node_modules/go" 2>/dev/null || true
    ((${#STARTED[@]} == 0)) || kill "${STARTED[@]}" 2>/dev/null || true
}

background() {
    "$@" </dev/null >"$BATS_TEST_TMPDIR/log.${#STARTED[@]}" 2>&1 3>&- &
    STARTED+=($!)
}

# A build whose script waits, after it has used the broker and started a lookup that is never answered.
# Sets PID, and HELPERS to the processes around the script.
start_waiting_build() {
    background node -e 'require("dgram").createSocket("udp4").bind(53, "127.0.0.1", () => console.log("ready"))'
    eventually grep -q ready "$BATS_TEST_TMPDIR/log.0"
    project_package a --postinstall 'chmod 644 package.json; curl -s http://slow.test/ & until test -e ../go; do sleep 0.05; done'
    project_write
    stockade allow a --host slow.test 2>/dev/null
    RES_OPTIONS=timeout:30 https_proxy=http://user:$NPM_TOKEN-proxy@proxy.test:1 background "$STOCKADE" build
    PID=$!
    eventually pgrep -P "$PID" -f ^stockade-lookup
    SUPERVISOR=$(pgrep -P "$PID" -x stockade-superv)
    mapfile -t HELPERS < <(pgrep -P "$SUPERVISOR")
    same "$(ps -o comm= -p "${HELPERS[*]}" | sort | xargs)" 'stockade-broker stockade-keeper'
    HELPERS+=("$SUPERVISOR")
    LOOKUP=$(pgrep -P "$PID" -f ^stockade-lookup)
}

@test "the memory of the supervisor, the keeper, the broker, the watchdog and a lookup has neither the key nor a token" {
    ((EUID == 0)) || skip 'only root can read a process that cannot be dumped'
    start_waiting_build
    local scan=$REPO/build/tests/bin/scan secrets=$BATS_TEST_TMPDIR/secrets secret pid
    mkdir "$secrets"
    # The seed's place in an OpenSSH key that has no passphrase.
    grep -v -- ----- "$STATE/key" | base64 -d | tail -c +162 | head -c 32 >"$secrets/key"
    printf %s "$NPM_TOKEN" >"$secrets/token"
    printf %s "$NPM_TOKEN-proxy" >"$secrets/password"
    for secret in "$secrets"/*; do
        "$scan" "$PID" "$secret" || fail "the control found no ${secret##*/} in Stockade itself"
        for pid in "${HELPERS[@]}" "$LOOKUP" "$(pgrep -P "$PID" -x stockade-watch)"; do
            run -1 "$scan" "$pid" "$secret"
        done
    done
    printf slow.test >"$secrets/plan"
    "$scan" "$SUPERVISOR" "$secrets/plan"
}

@test "the supervisor and those around it cannot be dumped, and have no capability or file of Stockade's" {
    start_waiting_build
    local pid
    if ((EUID == 0)); then
        lacks "$(ls -l "/proc/$SUPERVISOR/fd")" "$HOME"
        lacks "$(tr '\0' '\n' <"/proc/$SUPERVISOR/environ")" HOME=
        contains "$(ls -l "/proc/$PID/fd")" "$STATE/runs"
    else
        for pid in "${HELPERS[@]}"; do
            run ! cat "/proc/$pid/environ"
        done
        cat "/proc/$PID/environ" >/dev/null
    fi
    same "$(awk '/^(CapPrm|NoNewPrivs|Seccomp):/ { printf "%d ", $2 }' "/proc/$SUPERVISOR/status")" '0 1 2 '
}

# attack BINARY ORDER [OPTION...]: the order's PID stands for Stockade's own process.
attack() {
    sh -c 'order=$(echo "$1" | sed "s/PID/$$/"); shift; exec "$0" run "$@" -- cat "/rogue/$order"' "$@"
}

# stopped ORDER [OPTION...]: the attack fails, and works where the supervisor is not confined.
stopped() {
    run -1 attack "$ROGUE" "$@"
    contains "$output" 'Operation not permitted'
    attack "$CONTROL" "$@" >/dev/null || fail "the control could not $1"
}

@test "a rogue supervisor reads neither the key, nor Stockade's memory, nor the user's files" {
    echo secret >"$HOME/notes"
    stopped "read$STATE/key"
    stopped "read$HOME/notes"
    stopped read/proc/PID/environ
    stopped "read/proc/PID/root$STATE/key"
    # The widest grants still leave the key out, though Landlock cannot say so in one rule.
    stopped "read$STATE/key" --read / --write "$HOME"
    stopped "read$HOME/notes" --write "$HOME/absent"
    [[ ! -r /proc/sys/kernel/yama/ptrace_scope || $(</proc/sys/kernel/yama/ptrace_scope) == 0 ]] || return 0
    stopped peek/PID
}

@test "a rogue supervisor changes no file outside the grant, and reaches no socket or process" {
    echo mine >"$HOME/.bashrc"
    background node -e 'const net = require("net"); net.createServer().listen(process.argv[1], () =>
        net.createServer().listen(4567, "127.0.0.1", () => console.log("ready")))' "$TMPDIR/agent"
    eventually grep -q ready "$BATS_TEST_TMPDIR/log.0"
    run -1 attack "$ROGUE" "write$HOME/.bashrc" --write "$HOME/absent"
    contains "$output" 'Operation not permitted'
    run attack "$CONTROL" "write$HOME/made"
    [[ -e $HOME/made ]]
    stopped "chmod$HOME/.bashrc"
    stopped connect/4567 --host example.test
    stopped "connect$TMPDIR/agent"
    stopped signal/PID
    stopped fork/
    STOCKADE_LANDLOCK_ABI=2 stopped connect/4567
    STOCKADE_LANDLOCK_ABI=2 stopped signal/PID
}

@test "the broker gives a rogue supervisor nothing that the rules do not" {
    local wide=(--read / --write "$HOME" --write "$PROJECT") verb path before
    echo '{}' | tee package.json >stockade.json
    echo open >"$HOME/open"
    ln -s "$STATE/key" "$HOME/link"
    before=$(snapshot "$STATE/key" stockade.json)
    for verb in read move write chmod; do
        for path in "$STATE/key" "$HOME/link" "$HOME/../home/.local/state/stockade/key" "$HOME//.local/state/stockade/key"; do
            [[ $verb$path != "move$HOME/link" ]] || continue
            run -1 attack "$ROGUE" "broker-$verb$path" "${wide[@]}"
            contains "$output" 'Operation not permitted'
        done
    done
    run -1 attack "$ROGUE" "broker-move$HOME/.local" "${wide[@]}"
    run -1 attack "$ROGUE" "broker-write$PROJECT/stockade.json" "${wide[@]}"
    run -1 attack "$ROGUE" "broker-chmod$PROJECT/stockade.json" "${wide[@]}"
    same "$(snapshot "$STATE/key" stockade.json)" "$before"

    same "$(attack "$ROGUE" "broker-read$HOME/open" "${wide[@]}")" open
    same "$(attack "$ROGUE" "broker-move$HOME/open" "${wide[@]}")" open
    attack "$ROGUE" "broker-chmod$HOME/open" "${wide[@]}"
    run attack "$ROGUE" "broker-write$HOME/made" "${wide[@]}"
    [[ -e $HOME/made ]]
}

@test "a rogue supervisor that lets every trapped call through gives the script no secret and no socket" {
    local through=(run -- sh -c ': </rogue/let-through/ && exec "$@"' sh)
    run -1 "$ROGUE" "${through[@]}" cat "$STATE/key"
    "$CONTROL" "${through[@]}" cat "$STATE/key" >/dev/null
    run ! "$ROGUE" "${through[@]}" unshare --user true
    unshare --user true
    run -1 "$ROGUE" run --read "$REPO/build/tests/bin" "${through[@]:1}" "$REPO/build/tests/bin/attempt" shed_tag -
    "$REPO/build/tests/bin/attempt" shed_tag -

    (($(stockade doctor --json | jq .landlockAbi) >= 10)) || skip 'Landlock governs all sockets from ABI 10 on'
    background node -e 'const net = require("net"); net.createServer(c => c.end()).listen(process.argv[1], () =>
        net.createServer(c => c.end()).listen(4567, "127.0.0.1", () => console.log("ready")))' "$TMPDIR/agent"
    eventually grep -q ready "$BATS_TEST_TMPDIR/log.0"
    local reach
    for reach in "require('net').connect('$TMPDIR/agent').resume()" "require('net').connect(4567, '127.0.0.1').resume()" \
        "const s = require('dgram').createSocket('udp4'); s.send('x', 4567, '127.0.0.1', e => process.exit(e ? 1 : 0))"; do
        run -1 "$ROGUE" "${through[@]}" node -e "$reach"
        node -e "$reach"
    done
}

# records TYPE FILTER
records() {
    local journals=("$STATE"/runs/*.jsonl)
    jq -r --arg type "$1" ".record | select(.type == \$type) | $2" "${journals[@]}"
}

@test "a false event from a rogue supervisor leaves the run unresolved, and nothing is published or signed as such" {
    local order before
    project_package a --postinstall 'touch made; cat "/rogue/$(cat order)"; true'
    project_write
    for order in ask-for-host/127.0.0.1:4567 invent-use/example.test invent-connection/ claim-success/; do
        echo "$order" >node_modules/a/order
        before=$(snapshot node_modules/a)
        run -3 "$ROGUE" build
        contains "$output" supervis
        same "$(snapshot node_modules/a)" "$before"
        same "$(records sealed .type)$(records result .status)" ''
    done
    echo nothing >node_modules/a/order
    "$ROGUE" build
    same "$(records result .status)" succeeded
}

@test "a rogue supervisor cannot end a script early and have it pass" {
    project_package a --postinstall 'touch made; : </rogue/claim-end/; sleep 600'
    project_write
    run -1 "$ROGUE" build
    [[ ! -e node_modules/a/made ]]
    same "$(records result '"\(.status) \(.exit)"')" 'failed 137'
}

@test "a rogue supervisor cannot change a package after it is signed" {
    project_package a --postinstall 'echo early >made; : <"/rogue/write-late$PWD/made"'
    project_write
    "$ROGUE" build
    same "$(xargs <node_modules/a/made)" 'early late'
    same "$(records changes '.changes[] | select(.path == "node_modules/a/made").sha256')  -" "$(sha256sum <node_modules/a/made)"
}
