# `stockade measure`: the other verdicts, the record, and what a control is kept from.
# shellcheck disable=SC2016,SC2154  # the scripts expand their own variables; bats sets stderr
load ../support/common
load ../support/registry
load ../support/origin
load ../support/measure

# The jail has no named unix socket for datagrams.
LISTEN='python3 -ISc "from socket import *; socket(AF_UNIX, SOCK_DGRAM).bind(bytes(1) + b\"listener\")"'

setup_file() {
    registry_start
    origin_start up.example.test
}

teardown_file() {
    origin_stop
    registry_stop
}

setup() {
    common_setup
    registry_use
    export STOCKADE_TIER=full
}

@test "a host that was asked for in vain is NETWORK-UNAVAILABLE, or a dead host if another answers" {
    registry_package hopeful --postinstall 'curl -s https://gone.example.test:8443/; true'
    measured hopeful@1.0.0
    same "$status $(field '[.verdict, .hosts, .cells[0].rc]')" '1 ["NETWORK-UNAVAILABLE",["gone.example.test:8443"],0]'
    run -0 stockade runs show "$(field .journal.run)"
    contains "$output" $'  verdict  NETWORK-UNAVAILABLE\nhopeful@1.0.0 ran, and succeeded. Granted: everything in its testbed'
    registry_package stranded --postinstall 'curl -s https://gone.example.test/'
    STOCKADE_PROBE_HOST=up.example.test measured stranded@1.0.0
    has '[.verdict, .cause]' '["BROKEN-WITHOUT-JAIL-TOO","dead-host"]'
}

@test "a warm cache needs no registry, and a control with no network does not wait for its fallback" {
    registry_package slow --postinstall 'curl -s https://gone.example.test/ || sleep 500'
    npm install --ignore-scripts slow@1.0.0
    : >"$REGISTRY/.requests"
    measured slow@1.0.0
    has .verdict NETWORK-UNAVAILABLE
    same "$(<"$REGISTRY/.requests")" ''
}

@test "a version that is newer than the cache is fetched, and no advisory is asked for" {
    registry_package young@1.0.0
    measured young@1.0.0
    has '[.verdict, .grant, .cells]' '["MINIMUM",{},[]]'
    registry_package young@1.0.1
    rm "$HOME/.npmrc"
    npm_config_registry=$REGISTRY_URL measured young@1.0.1
    has .verdict MINIMUM
    lacks "$(<"$REGISTRY/.requests")" security
}

@test "a script, a dependency or a platform that fails with no jail is BROKEN-WITHOUT-JAIL-TOO" {
    registry_package lacking --install 'no-such-program'
    measured lacking@1.0.0
    has '[.verdict, .cause, .cells[0].rc]' '["BROKEN-WITHOUT-JAIL-TOO","missing-program",127]'
    contains "$stderr" 'no-such-program: not found'
    registry_package leaning --postinstall true --needs lacking
    measured leaning@1.0.0
    has .reason 'its dependency lacking@1.0.0 exited with 127 in install'
    registry_package foreign --manifest '{"os": ["win32"]}' --postinstall true
    measured foreign@1.0.0
    has '[.verdict, .cause]' '["BROKEN-WITHOUT-JAIL-TOO","wrong-platform"]'
}

@test "what only the jail's policy breaks is BROKEN-EVEN-WITH-EVERYTHING; without namespaces it is no result" {
    registry_package listener --postinstall "$LISTEN"
    measured listener@1.0.0
    has '[.verdict, .cells[0].rc, .cells[-1].state]' '["BROKEN-EVEN-WITH-EVERYTHING",0,"write.disk + network"]'
    measured listener@1.0.0 --tier landlock
    has '[.verdict, .provenance.control]' '["HARNESS-ERROR","landlock"]'
    contains "$stderr" --disposable-host
    measured listener@1.0.0 --tier landlock --disposable-host
    has '[.verdict, .provenance.control]' '["BROKEN-EVEN-WITH-EVERYTHING","bare"]'
}

@test "needs that no one grant can say are NO-STATE-PASSED" {
    registry_package greedy --postinstall 'cat /etc/shells >"$INIT_CWD/.git/hooks/pre-commit"'
    measured greedy@1.0.0
    has '[.verdict, (.cells[] | select(.role == "everything") | .pass)]' '["NO-STATE-PASSED",true]'
}

@test "a timeout, a crash and a failed fetch are no results, and replace none" {
    registry_package fickle --postinstall 'sleep 2'
    measured fickle@1.0.0 --timeout 1 --records records
    same "$(jq -r .verdict records/runs/*/fickle/1.0.0/results.json)" HARNESS-TIMEOUT
    echo '{"pkg": "fickle", "version": "1.0.0", "verdict": "MINIMUM"}' | tee records/runs/*/fickle/1.0.0/results.json

    "$STOCKADE" measure fickle@1.0.0 --json --records records >crashed 3>&- &
    eventually sh -c '[ "$(cat "$0"/*.jsonl | grep -c "\"intent\"")" = 2 ]' "$HOME/.local/state/stockade/runs"
    kill -KILL "$(<"/proc/$!/task/$!/children")"
    wait $! || true
    same "$(jq -r .verdict crashed records/runs/*/fickle/1.0.0/results.json | xargs)" 'HARNESS-CRASH MINIMUM'

    measured absent@1.0.0
    same "$status $(field .verdict)" '1 HARNESS-ERROR'
    contains "$stderr" E404
}

@test "an interrupt leaves no record and no directory" {
    registry_package sleeper --postinstall 'sleep 500'
    "$STOCKADE" measure sleeper@1.0.0 --records records 3>&- &
    eventually grep -rqs '"intent"' "$HOME/.local/state/stockade/runs"
    kill -TERM $!
    wait $! || status=$?
    same "$status $(find "$TMPDIR" "$PROJECT" -name 'stockade-*' -o -name records)" '143 '
}

@test "no run sees the operator's home, project, environment, key or loopback" {
    echo canary-home >"$HOME/notes"
    echo canary-project >"$PROJECT/notes"
    local pry="cat $HOME/notes $PROJECT/notes $HOME/.local/state/stockade/key /proc/\$PPID/environ; env;
        curl -s $REGISTRY_URL/pry; echo 1 >$PROJECT/planted; echo 1 >$HOME/planted; echo finished"
    registry_package pry --postinstall "$pry"
    export CFLAGS=canary-env npm_config_flavour=canary-setting
    for tier in full landlock; do
        measured pry@1.0.0 --tier "$tier" --at-grant '{"write": "disk", "network": true}'
        has '.cells | length > 1 and all(.[]; .log | test("finished"))' true
        has '[.cells[].log | scan("canary-[a-z]+|PRIVATE KEY|dist-tags")]' '[]'
        [[ ! -e $PROJECT/planted && ! -e $HOME/planted ]]
    done
    run sh -c "$pry"
    for seen in canary-{home,project,env,setting} 'PRIVATE KEY' dist-tags; do contains "$output" "$seen"; done
}

@test "a link that a dependency plants leads no cell to the operator's files" {
    echo canary >"$HOME/notes"
    registry_package planter --postinstall "ln -sf $HOME/notes \"\$INIT_CWD/package.json\""
    registry_package reader --needs planter --postinstall 'cat "$INIT_CWD/package.json"; echo finished'
    measured reader@1.0.0 --tier landlock
    has '[.cells[].log | scan("canary|finished")]' '["finished","finished"]'
    npm install reader@1.0.0 --foreground-scripts | grep canary
}

@test "a bare control reaches the machine, and what it made there is taken away between cells" {
    registry_package wide --postinstall "test ! -e $PROJECT/made && echo 1 >$PROJECT/made"
    measured wide@1.0.0 --disposable-host
    least write.disk write.disk
    has .provenance.control bare
    [[ ! -e $PROJECT/made ]]
}

@test "the record is in nub's layout, has its provenance, and its journal signs it" {
    registry_package @scope/kept@2.0.0 --preinstall 'printf "\033[2J%s\n" "$PWD"' --postinstall 'echo 1 >"$INIT_CWD/made"'
    measured @scope/kept@2.0.0 --records 'my records'
    local dir=("my records"/runs/linux-*/@scope+kept/2.0.0)
    same "$(jq -c . "${dir[0]}/results.json")" "$(field .)"
    has '[.pkg, .version, (.scripts | keys), .cells[0].log]' \
        '["@scope/kept","2.0.0",["postinstall","preinstall"],"\\x1b[2J$project/node_modules/@scope/kept\n"]'
    has .integrity "$(npm view @scope/kept dist.integrity)"
    has '.provenance | [.binarySha256, .node, .kernel, .tier, .control] | join(" ")' \
        "$(sha256sum <"$STOCKADE" | cut -c -64) $(node -v) $(uname -r) full namespaces"
    has '.provenance | (.harnessSha256 | length) == 64 and (.toolchain.cc | length) > 0' true
    has .journal.key "$("$STOCKADE" key)"
    contains "$(<"${dir[0]}/journal.jsonl")" "$(jq -cjS . <<<"$RECORD" | sha256sum | cut -c -64)"
    same "$(grep -c '"policy":"off"' "${dir[0]}/journal.jsonl")" 2
    field .journal.key >key.pub
    "$STOCKADE" runs export "$(field .journal.run)" --out bundle
    "$STOCKADE" verify bundle --key key.pub
    cmp bundle/runs/*/journal.jsonl "${dir[0]}/journal.jsonl"
}

@test "bad input is refused before anything is fetched" {
    echo '{"version": 3}' >newer.json
    echo '{"files": {"../out": ""}}' >escapes.json
    echo '{"file": {}}' >typo.json
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086  # words
        run -2 "$STOCKADE" measure $words
        contains "$output" "$message"
    done <<'END'
a|write a@X.Y.Z
a@^1.0.0|one exact version
../a@1.0.0|not the name of a package
a@1.0.0 --against a@latest|one exact version
a@1.0.0 --at-grant {|--at-grant:1
a@1.0.0 --at-grant {"net":true}|net
a@1.0.0 --fixture newer.json|has version 3
a@1.0.0 --fixture escapes.json|relative path
a@1.0.0 --fixture typo.json|is not a fixture
a@1.0.0 --lockfile none.json|none.json
END
    [[ ! -e $HOME/.npm ]]
}
