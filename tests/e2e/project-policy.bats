# The project's profile from the command line: exec, the record, `allow .` and the remedies.
# shellcheck disable=SC2016,SC2030,SC2031,SC2088,SC2154  # scripts are quoted for the jail; bats shares variables
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
    RUNS=$HOME/.local/state/stockade/runs
    touch "$HOME/.bashrc"
}

teardown() {
    [[ -z ${SERVER:-} ]] || kill "$SERVER"
}

# records TYPE FILTER: a jq filter's value on each such record of every run.
records() {
    jq -rc --arg type "$1" ".record | select(.type == \$type) | $2" "$RUNS"/*.jsonl
}

# scripts EVENT COMMAND: writes a project with that one.
scripts() {
    project_write "$(jq -n --arg event "$1" --arg command "$2" '{scripts: {($event): $command}}')"
}

@test "exec passes on the directory, the variables and the status, and records no value and no rule" {
    echo '{}' >package.json
    touch yarn.lock package-lock.json pnpm-lock.yaml
    mkdir src && cd src
    COLOUR=ultramarine run -7 stockade exec sh -c 'echo "$PWD $COLOUR" >../out; exit 7'
    same "$output$(<../out)" "$PROJECT/src ultramarine"
    same "$(records call '.prepared | [.profile, any(.envNames[]; . == "COLOUR"), .env, .paths, .network]')" \
        '["project",true,null,null,null]'
    same "$(records start '[.command, .request.project]') $(records end .exit)" "[\"exec\",\"$PROJECT\"] 7"
    run ! grep -r ultramarine "$RUNS"
    stockade runs export "$(records start .run)" --out "$BATS_TEST_TMPDIR/bundle"
    stockade key >"$BATS_TEST_TMPDIR/key"
    stockade verify --key "$BATS_TEST_TMPDIR/key" "$BATS_TEST_TMPDIR/bundle"
    run -127 stockade exec no-such-program
    run -126 stockade exec ../out
    run -125 stockade exec
    run -125 stockade exec --tier none true
}

@test "exec dies of the signal that killed its command, once the record is closed, and not of one that was caught" {
    local parent='const child = child_process.spawn(process.argv[1], ["exec", "sh", "-c", process.argv[2]])
        child.stdout.once("data", () => child.kill("SIGTERM"))
        child.on("exit", (code, signal) => console.log(`${code} ${signal}`))'
    same "$(node -e "$parent" "$STOCKADE" 'echo ready; exec sleep 600') $(records end .exit)" 'null SIGTERM 143'
    same "$(node -e "$parent" "$STOCKADE" 'trap "exit 5" TERM; echo ready; while :; do sleep 0.02; done')" '5 null'
}

@test "with no package.json the project is the repository or the directory, and never the home or the system" {
    mkdir -p .git a/b "$HOME"/{.git,.ssh,.local/bin,notes}
    root() { (cd "$1" && stockade explain . --json | jq -r .path); }
    same "$(root a/b)" "$PROJECT"
    same "$(root "$HOME/notes")" "$HOME/notes"
    local row
    for row in "$HOME:is your home" "${HOME%/*}:holds your home" "$HOME/.ssh:secrets" "$HOME/.local/bin:runs later" \
        "$TMPDIR:temporary files" /etc:system /usr/lib:system /proc:system; do
        cd "${row%:*}"
        run -125 stockade exec true
        contains "$output" "${row#*:}"
    done
    echo '{}' >"$HOME/package.json"
    same "$(root "$HOME/notes") $(root "$HOME")" "$HOME/notes $HOME"
    cd "$HOME/notes"
    stockade allow . --env A_TOKEN
    stockade exec touch made
    [[ -e made && -e stockade.json ]]
}

@test "exec and own scripts take no place in the pool" {
    mkdir -p "$HOME/.config/stockade"
    echo '{"pool": {"workers": 1}}' >"$HOME/.config/stockade/settings.json"
    scripts prepare 'touch prepared'
    local hold='touch "$0"; while [ -e "$0" ]; do sleep 0.02; done' first second
    stockade exec sh -c "$hold" serving 3>&- &
    first=$!
    eventually test -e serving
    stockade run --no-wait --write . sh -c "$hold" working 3>&- &
    second=$!
    eventually test -e working
    run -125 stockade run --no-wait true
    stockade exec true
    build 0
    rm serving working prepared
    wait $first $second
}

@test "own scripts are in the dependencies' run, with a time limit only if one is given" {
    project_package a --postinstall true
    project_package w --workspace w --postinstall true
    scripts prepare 'test ! -e slow || sleep 600'
    build 0
    same "$(jq -c '[.own[] | [.path, .event, .status, .exit, .unconfined, .denied]]' <<<"$output")" \
        '[["w","postinstall","succeeded",0,false,[]],["","prepare","succeeded",0,false,[]]]'
    lacks "$stderr" unconfined
    same "$(ls "$RUNS")" "$(jq -r .run <<<"$output").jsonl"
    same "$(records call '.prepared | [.label, .subject.own, .tier == env.STOCKADE_TIER, .limits.seconds]' | xargs)" \
        '[a@1.0.0,null,true,1800] [w postinstall,true,true,2147483647] [package.json prepare,true,true,2147483647]'
    rm "$RUNS"/* && touch slow
    build 1 --force --timeout 1
    contains "$stderr" "the prepare script of $PROJECT/package.json timed out after 1 s"
    same "$(records end .exit) $(jq -r '.own[1].status' <<<"$output")" '1 failed'
}

@test "a build that is killed in an own script leaves no process, and the next one says so and runs it" {
    scripts prepare "test -e started || { touch started; sleep 600; } # $BATS_TEST_TMPDIR"
    "$STOCKADE" build 3>&- &
    eventually test -e started
    kill -KILL $!
    wait $! || true
    gone() { ! pgrep -f "^/bin/sh -c test.*$BATS_TEST_TMPDIR" >/dev/null; }
    eventually gone
    build 0
    contains "$stderr" 'cut short while building package.json prepare'
    same "$(jq -r '.own[].status' <<<"$output")" succeeded
}

@test "a denial gets its caution and its line, fails a script under --strict, and leaves exec's status alone" {
    local line='stockade allow . --write '"'~/.bashrc'"
    scripts prepare 'echo x >>~/.bashrc; true'
    build 0
    contains "$stderr" 'package.json prepare was denied write to ~/.bashrc'
    contains "$stderr" 'runs later, unconfined'
    lacks "$stderr" 'stockade deny'
    same "$(jq -r '.own[0] | .denied[0].allow, .remedy.allow' <<<"$output")" "$line"$'\n'"$line"
    build 4 --force --strict
    contains "$stderr" 'under --strict'
    run -0 --separate-stderr stockade exec sh -c 'for i in 1 2; do echo x >>~/.bashrc; done; echo done'
    same "$output $(grep -c 'stockade: sh was denied' <<<"$stderr")" 'done 1'
    contains "$stderr" "To allow it: $line"
    [[ ! -s $HOME/.bashrc ]]
    eval "$line"
    build 0 --force --strict
    same "$(<"$HOME/.bashrc")" x
    contains "$stderr" "stockade.json lets the project's own code write ~/.bashrc"
    same "$(jq -c '.own[0].grant.paths' <<<"$output")" '{"write":["$home/.bashrc"]}'
}

@test "withheld variables are named after a failure alone, those that the command mentions in the line" {
    export DEPLOY_TOKEN=made-up-value-one OTHER_TOKEN=made-up-value-two
    scripts prepare 'test -n "$DEPLOY_TOKEN"'
    build 1
    same "$(jq -r '.own[0].remedy.allow' <<<"$output")" 'stockade allow . --env DEPLOY_TOKEN'
    contains "$stderr" 'hands over a credential: DEPLOY_TOKEN'
    contains "$stderr" 'OTHER_TOKEN too. If it needs one: stockade allow . --env NAME'
    run -1 stockade exec false
    contains "$output" 'DEPLOY_TOKEN, OTHER_TOKEN'
    stockade allow . --env DEPLOY_TOKEN
    build 0
    lacks "$stderr$output" OTHER_TOKEN
    run ! grep -r 'made-up-value\|OTHER_TOKEN' "$RUNS"
}

@test "the line for a socket that was denied names it, and warns" {
    local socket=$BATS_TEST_TMPDIR/s
    (cd "$BATS_TEST_TMPDIR" && exec node -e 'net.createServer(peer => peer.end()).listen("s")') 3>&- &
    SERVER=$!
    eventually test -S "$socket"
    local client=(node -e 'net.connect(process.argv[1])' "$socket")
    "${client[@]}"
    run -1 stockade exec "${client[@]}"
    contains "$output" "hands over a credential: $socket"
    contains "$output" "To allow it: stockade allow . --write $socket"
    stockade allow . --write "$socket"
    stockade exec "${client[@]}"
}

@test "--unconfined frees the own scripts alone, on the record, until it is removed" {
    project_package a --postinstall 'echo a >>~/.bashrc; true'
    scripts prepare 'echo own >>~/.bashrc'
    run -2 stockade allow a --unconfined
    contains "$output" 'never run unconfined'
    stockade allow . --unconfined
    same "$(jq -c .project stockade.json)" '{"unconfined":true}'
    build 0
    contains "$stderr" "package.json prepare (the project's own, unconfined)"
    same "$(jq .own[0].unconfined <<<"$output") $(records note '.unconfined // empty | [.label, .exit]' | xargs)" \
        'true [package.json prepare,null] [package.json prepare,0]'
    run ! stockade exec sh -c 'echo exec >>~/.bashrc'
    run -0 stockade explain .
    contains "$output" "stockade.json runs the project's own scripts unconfined"
    stockade allow . --remove --unconfined
    same "$(jq -c . stockade.json)" '{"version":1,"packages":{}}'
    build 1 --force
    same "$(<"$HOME/.bashrc")" own
}

@test "allow . adds and removes, and what goes in the user's policy holds for this project alone" {
    local mine=$HOME/.config/stockade/policy.json socket=$BATS_TEST_TMPDIR/s file
    project_write
    (cd "$BATS_TEST_TMPDIR" && /usr/bin/python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("s")')
    stockade allow . --env NPM_TOKEN --read '~/.npmrc' --host 169.254.0.9 --write "$socket"
    stockade allow . --user --unconfined --env MY_TOKEN
    same "$(stockade explain . --json | jq -c '[.unconfined, (.grants[] | [.paths, .hosts, .env])]')" \
        "[true,[{\"read\":[\"\$home/.npmrc\"]},[\"169.254.0.9\"],[\"NPM_TOKEN\"]],[{\"write\":[\"$socket\"]},null,[\"MY_TOKEN\"]]]"
    for file in stockade.json "$mine"; do
        /usr/bin/python3 -m jsonschema -i "$file" "$REPO/schemas/stockade.schema.json"
    done
    mkdir ../other
    same "$(cd ../other && stockade explain . --json | jq -c '[.unconfined, .grant]')" '[false,{}]'
    run -2 stockade allow . --read "$socket"
    contains "$output" 'use --write'
    run -2 stockade allow a --any-version --write "$socket"
    contains "$output" 'no grant reaches a socket'
    stockade allow . --remove --env MY_TOKEN --read '~/.npmrc' --host 169.254.0.9 --write "$socket"
    same "$(stockade explain . --json | jq -c '[.unconfined, .grant]')" '[true,{"env":["NPM_TOKEN"]}]'
    stockade allow . --remove
    same "$(jq -c keys stockade.json "$mine" | xargs)" '[packages,version] [packages,version]'
}

@test "what makes no sense for the project, or is in the wrong file, is refused with its cause" {
    local row words
    project_write
    for row in 'allow . --any-host:network already' 'allow . --any-version:no version' 'allow . --bin x:has the bin' \
        'allow . --host example.com:kept only from' 'allow . --host 127.0.0.1:kept only from' \
        'allow . --write $dep/a/:node_modules is open' 'allow . --write stockade.json:own files' \
        'allow . --env A=b:only the name' 'allow . --user --project:either' 'deny .:allow . --remove' \
        'explain . --catalog x:only to dependencies' 'allow project --env A:goes by "."'; do
        read -ra words <<<"${row%%:*}"
        run -2 stockade "${words[@]}"
        contains "$output" "${row#*:}"
    done
    run -0 stockade allow .
    contains "$output" 'Nothing was changed'
    [[ ! -e stockade.json ]]
    for row in '"project": {"unconfined": false}|.project.unconfined' '"project": {"grant": {"env": [1]}}|.grant.env[0]' \
        '"projects": {"/a": {}}|belongs in your own' '"projects": {"a": {}}|must be a project'; do
        echo "{\"version\": 1, ${row%|*}}" >stockade.json
        run -125 stockade exec true
        contains "$output" "${row#*|}"
    done
    rm stockade.json
    mkdir -p "$HOME/.config/stockade"
    echo '{"version": 1, "project": {"unconfined": true}}' >"$HOME/.config/stockade/policy.json"
    run -2 stockade build
    contains "$output" 'would hold for every project'
}
