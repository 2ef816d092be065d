#!/usr/bin/env bats
# `stockade run`: grants, ids, inputs and outputs, admission and approval.
# shellcheck disable=SC2016,SC2153,SC2154

load ../support/common
load ../support/project
load ../support/lifecycle

setup() {
    lifecycle_setup
}

teardown() {
    lifecycle_teardown
}

@test "the command's input, output and status pass through, and nothing is left" {
    run -7 --separate-stderr stockade run -- sh -c 'cat; echo words >&2; exit 7' <<<data
    same "$output/$stderr" data/words
    same "$(types "$(last_run)")" 'start call intent result end'
    nothing_is_held
}

@test "a child that Stockade inherits from a shell is neither waited for nor ended" {
    touch "$SYNC/hold"
    sh -c '(while [ -e "$1/hold" ]; do sleep 0.02; done; echo >"$1/workers") >/dev/null 2>&1 3>&- &
        exec "$0" run -- true' "$STOCKADE" "$SYNC"
    rm "$SYNC/hold"
    eventually workers_are 1
}

@test "it reads and writes only what is granted, and a denial is told and recorded" {
    run -1 stockade run --id "$ID" -- cat in
    contains "$output" "denied read of $PROJECT/in"
    same "$(records "$ID" result '.denied[].target')" "$PROJECT/in"
    mkdir dist
    stockade run --read in --write dist -- cp in dist/
    cmp in dist/in
    same "$(records "$(last_run)" call '.prepared.paths.writeInPlace[]')" "$PROJECT/dist"
}

@test "no grant reaches the key, the settings, stockade.json or another call's directory" {
    settings '{}'
    echo '{}' >stockade.json
    touch "$SYNC/hold"
    start a run "${SUM[@]}"
    eventually workers_are 1
    printf '%s\n' "$STATE/key" "$HOME/.config/stockade/settings.json" "$TMPDIR"/stockade-call.*/work/in >paths
    xargs cat <paths >/dev/null
    run -0 stockade run --write "$BATS_TEST_TMPDIR" -- sh -c \
        'exec 2>/dev/null; xargs cat <paths; echo spoilt >stockade.json; echo fine >other'
    lacks "$output" PRIVATE
    same "$(grep -v '^stockade: ' <<<"$output")$(cat stockade.json other)" $'{}\nfine'
    run -125 stockade run --write stockade.json -- true
    cd "$STATE"
    run -125 stockade run --input key -- true
    contains "$output" 'no call may reach'
}

@test "variables pass by the allow-list or by --env, and no secret's value is recorded" {
    export NPM_TOKEN=npm_fake0123456789 OTHER=other-value PIN=42 CFLAGS=-O1 HUSKY=0
    export DESKTOP_SESSION=project https_proxy=http://me:proxy-password@127.0.0.1:9
    run -0 stockade run --id "$ID" --env PIN --env OTHER -- sh -c 'env; cat /$OTHER 2>&-; true' "$NPM_TOKEN" \
        https://user:typed-password@example.test/
    for kept in PIN=42 OTHER=other-value CFLAGS=-O1 HUSKY=0; do contains "$output" "$kept"; done
    lacks "$output" npm_fake
    lacks "$output" proxy-password
    run -1 grep -rE 'npm_fake|other-value|PIN=42|-password' "$STATE"
    same "$(records "$ID" call .prepared.cwd)" "$PROJECT"
    same "$(verdict "$ID")" complete
}

@test "a program is found behind a shim, or where the user's PATH has it, and the rest of HOME stays closed" {
    mkdir -p "$HOME"/.tool/{shims,versions/1/bin,versions/2/bin} "$HOME/bin"
    for version in 1 2; do cp /bin/readlink "$HOME/.tool/versions/$version/bin/python3"; done
    printf '#!/bin/sh\necho >>"%s"\necho "%s/$(cat .python-version)/bin/python3"\n' "$SYNC/workers" \
        "$HOME/.tool/versions" >"$HOME/.tool/shims/python3"
    printf '#!/bin/sh\ncat "%s"\n' "$HOME/bin/private" >"$HOME/bin/mine"
    chmod +x "$HOME/.tool/shims/python3" "$HOME/bin/mine"
    echo private >"$HOME/bin/private"
    PATH=$HOME/.tool/shims:$HOME/bin:$PATH
    echo 1 >.python-version
    same "$(stockade run -- sh -c 'python3 -f "$(command -v python3)"')" "$HOME/.tool/versions/1/bin/python3"
    run -1 stockade run -- mine
    contains "$output" "denied read of $HOME/bin/private"
    workers_are 1
    echo 2 >.python-version
    same "$(stockade run -- sh -c 'python3 -f "$(command -v python3)"')" "$HOME/.tool/versions/2/bin/python3"
}

@test "a retry returns what was recorded, and an id serves one request only" {
    stockade run --id "$ID" "${SUM[@]}"
    rm out
    retry 0 --id "$ID" "${SUM[@]}"
    retry 125 --id "$ID" --read . "${SUM[@]}"
    contains "$output" 'belongs to another request'
    run -9 stockade run --id failing --write "$SYNC" -- sh -c "echo >>$SYNC/workers; exit 9"
    retry 9 --id failing --write "$SYNC" -- sh -c "echo >>$SYNC/workers; exit 9"
    TOKEN=first stockade run --id secret --env TOKEN -- true
    TOKEN=second retry 125 --id secret --env TOKEN -- true
}

@test "of runs that race for one id, one works" {
    touch "$SYNC/hold"
    start a run --id "$ID" "${SUM[@]}"
    eventually workers_are 1
    retry 125 --id "$ID" "${SUM[@]}"
    contains "$output" 'still running'
    run -4 stockade runs reconcile "$ID" too early
    rm "$SYNC/hold"
    finished 0 a
}

@test "outputs keep their names and modes, and are published all or none" {
    mkdir 'src é'
    cp in 'src é/a b'
    stockade run --input './src é/a b' --output deep/er/x --output "$PROJECT/y" -- \
        sh -c 'cp "src é/a b" deep/er/x; echo >y; chmod 755 y; echo >undeclared'
    cmp in deep/er/x
    [[ -x y && ! -e undeclared ]]
    run -3 stockade run --output z -- sh -c 'echo >z; exit 3'
    run -125 stockade run --output z --output missing -- sh -c 'echo >z'
    contains "$output" 'output missing'
    run -125 stockade run --output z -- ln -s /etc/passwd z
    contains "$output" 'symbolic link'
    run -125 stockade run --output z --output taken --write . -- sh -c "echo ours | tee z >taken; echo >$PROJECT/taken"
    [[ ! -e z && ! -s missing && $(<taken) == '' ]]
}

@test "bad inputs, outputs and flags are refused before anything runs" {
    ln -s /etc/passwd outward
    ln -s "$SYNC" linked
    mkfifo pipe
    local flags cause
    while IFS='|' read -r flags cause; do
        # shellcheck disable=SC2086
        run -125 stockade run $flags --write "$SYNC" -- sh -c "echo >>$SYNC/workers" </dev/null
        contains "$output" "$cause"
    done <<'TABLE'
--input absent|No such file
--input ../x|below the current directory
--input outward|leads out
--input pipe|not a regular file
--output in|it exists
--output outward|it exists
--output linked/x|behind a symbolic link
--id ../x|not a run's id
--env A=b|takes a name
--host http://x/|--host
--memory 12|--memory
--signing-key in|not an Ed25519 private key
TABLE
    workers_are 0
}

@test "where no record can be kept, nothing runs" {
    project_package a --postinstall 'echo >built'
    project_write
    XDG_STATE_HOME=$PROJECT/in run -125 stockade run "${SUM[@]}"
    contains "$output" 'cannot keep a record'
    workers_are 0
    XDG_STATE_HOME=$PROJECT/in run ! stockade build
    [[ ! -e node_modules/a/built ]]
}

@test "capacity returns only once a worker that outlived both of its guards is dead" {
    settings '{"pool": {"workers": 1}}'
    start a run --write "$SYNC" -- sh -c 'echo >>"$0/workers"; exec sleep 29.5' "$SYNC"
    eventually workers_are 1
    local keeper worker
    keeper=$(pgrep -P "$(pgrep -P "$PID" -x stockade-superv)" -x stockade-keeper)
    eventually pgrep -P "$keeper" -x sleep
    worker=$(pgrep -P "$keeper" -x sleep)
    kill -STOP "$keeper"
    kill -KILL "$PID"
    finished 137 a
    run -125 stockade run --no-wait -- true
    contains "$output" 'no capacity'
    kill -KILL "$keeper"
    stockade run -- true
    eventually eval "[[ \$(ps -o state= -p $worker) != [RSD] ]]"
    nothing_is_held
}

@test "a timeout is a known failure" {
    run -125 stockade run --id "$ID" --timeout 1 -- sleep 30
    contains "$output" 'timed out'
    same "$(records "$ID" result .end) $(verdict "$ID")" 'timed-out complete'
}

@test "a call waits for a place, and an interrupt ends the wait" {
    settings '{"pool": {"workers": 4, "memory": "1G"}}'
    touch "$SYNC/hold"
    start holder run --memory 900M "${SUM[@]}"
    eventually workers_are 1
    for name in patient hasty; do
        start "$name" run --id "$name" --write "$SYNC" -- touch "$SYNC/$name"
        eventually grep -q waiting "$BATS_TEST_TMPDIR/$name.log"
    done
    kill -TERM "$PID"
    finished 143 hasty
    run -125 stockade run --memory 2G -- true
    contains "$output" 'than the whole pool'
    [[ ! -e $SYNC/patient ]]
    rm "$SYNC/hold"
    finished 0 holder
    finished 0 patient
    [[ -e $SYNC/patient && ! -e $SYNC/hasty ]]
    same "$(records hasty result .status)" refused
}

@test "a memory limit holds, and the record says how" {
    local grow=(dd if=/dev/zero of=/dev/null bs=64M count=1 status=none)
    stockade run -- "${grow[@]}"
    run ! stockade run --id "$ID" --memory 32M -- "${grow[@]}"
    [[ $(records "$ID" intent .enforcement) =~ ^(rlimit|cgroup)$ ]]
    settings "{\"pool\": {\"cgroup\": \"$SYNC\"}}"
    run -125 stockade run --memory 32M -- true
    contains "$output" 'not a writable cgroup'
}

@test "a pipe cannot approve" {
    run -125 setsid -w "$STOCKADE" run --id "$ID" --ask "${SUM[@]}" <<<yes
    contains "$output" 'no terminal'
    workers_are 0
}

@test "the question shows the whole call, escaped, and expires" {
    settings '{"approval": {"seconds": 1}}'
    start_on_terminal a run --id "$ID" --ask --host example.test --write "$SYNC" -- echo $'\e[2J\nforged: line'
    finished 125 a
    contains "$(screen a)" "argv: echo '\\x1b[2J\\x0aforged: line'"
    contains "$(screen a)" '- example.test'
    contains "$(screen a)" "$(records "$ID" call .fingerprint)"
    same "$(records "$ID" approval .decision)" expired
}

@test "a build on a terminal asks about a denial, and on approval allows it and builds again" {
    git init -q .
    mkdir "$HOME/.ssh"
    echo fake >"$HOME/.ssh/id_rsa"
    project_package hooker --postinstall "cat $HOME/.ssh/id_rsa; echo hook >\$INIT_CWD/.git/hooks/pre-commit"
    project_package after --needs hooker --postinstall 'echo >built'
    project_write
    start_on_terminal refusing build
    contains "$(screen refusing)" 'can run later, unconfined'
    contains "$(screen refusing)" 'That stays denied'
    type_in refusing y
    finished 1 refusing
    [[ ! -e stockade.json ]]

    start_on_terminal approving build
    type_in approving "$APPROVAL"
    finished 0 approving
    same "$(<.git/hooks/pre-commit)" hook
    [[ -e node_modules/after/built ]]
    lacks "$(<stockade.json)" ssh
    same "$(jq -r '.record | select(.type == "consent") | .decision' "$STATE"/runs/*.jsonl | sort)" $'approved\ndenied'
}

@test "a build's record binds the package, its script, grant, tier, denials and changes" {
    project_package a --postinstall "cat $PROJECT/in; echo built >out; chmod 750 out"
    project_write
    stockade build --no-cache
    local id
    id=$(last_run)
    same "$(records "$id" call '.prepared | [.label, .steps[0].argv[2], .tier, .subject.grant]')" \
        "[\"a@1.0.0\",\"cat $PROJECT/in; echo built >out; chmod 750 out\",\"$STOCKADE_TIER\",{}]"
    same "$(records "$id" result '[.exit, .denied[].target]')" "[0,\"$PROJECT/in\"]"
    same "$(records "$id" changes '.changes[] | [.path, .type, .mode, .sha256] | join(" ")')" \
        "node_modules/a/out file 0750 $(echo built | sha256sum | cut -c-64)"
    same "$(verdict "$id")" complete
}

@test "a command's TMPDIR has a short path however long the user's is, and nothing of it stays" {
    TMPDIR=$TMPDIR/$(printf 'long%.0s' {1..20})
    mkdir "$TMPDIR"
    run -0 stockade run -- sh -c 'touch "$TMPDIR/made" && echo "$TMPDIR" && realpath "$TMPDIR"'
    ((${#lines[0]} < 40))
    contains "${lines[1]}" "$TMPDIR/"
    [[ ! -L ${lines[0]%/tmp} && -z $(ls -A "$TMPDIR") ]]
}
