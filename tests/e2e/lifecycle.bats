#!/usr/bin/env bats
# The lifecycle cases of docs/evidence.md, judged by files, processes and the journal.
# shellcheck disable=SC2016,SC2030,SC2031,SC2153,SC2154

load ../support/common
load ../support/project
load ../support/lifecycle
load ../support/pool

setup() {
    lifecycle_setup
}

teardown() {
    lifecycle_teardown
}

unresolved_on_retry() {
    same "$(verdict "$ID")" incomplete
    retry 125 --id "$ID" "${SUM[@]}"
    contains "$output" 'is unresolved'
}

@test "case 1: a pool of two keeps its workers apart, refuses a third and then admits a fourth" {
    pool_of_two_begin
    local name pids=()
    for name in a b; do
        start "$name" run --id "$ID-$name" --signing-key "$KEYS/$name" --read "$KEYS/$name" --write "$SYNC" \
            --input "in-$name" --output "out-$name" --output "reached-$name" -- \
            sh -c "$(pool_of_two_worker "$name")" "worker-$name" "$SYNC" "in-$name" "out-$name"
        pids+=("$PID")
    done
    eventually workers_are 2

    run -125 stockade run --id "$ID-third" --no-wait "${SUM[@]}"
    contains "$output" 'no capacity'
    pool_of_two_finish "${pids[@]}"

    stockade run --id "$ID-fourth" --no-wait "${SUM[@]}"
    same "$(<out)" 10
    nothing_is_held
}

@test "case 2: when the journal cannot grow before dispatch, no worker starts" {
    start_on_terminal a run --id "$ID" --ask "${SUM[@]}"
    freeze_journal "$PID" "$ID"
    type_in a "$APPROVAL"
    finished 125 a
    workers_are 0
    [[ ! -e out ]]
    unresolved_on_retry
}

@test "case 3: when the journal cannot grow once the worker runs, nothing is published" {
    touch "$SYNC/hold"
    start a run --id "$ID" "${SUM[@]}"
    eventually workers_are 1
    freeze_journal "$PID" "$ID"
    rm "$SYNC/hold"
    finished 125 a
    [[ ! -e out ]]
    same "$(types "$ID")" 'start call intent'
    unresolved_on_retry
}

@test "case 4: when the journal cannot grow once the output exists, the output stays" {
    stockade run --id "$ID-" "${SUM[@]}"
    rm out
    run -125 prlimit --fsize="$(offset "$ID-" result)" "$STOCKADE" run --id "$ID" "${SUM[@]}"
    same "$(<out)" 10
    same "$(types "$ID")" 'start call intent sealed'
    unresolved_on_retry
}

@test "case 6: a killed Stockade takes its worker with it, and gives its capacity back" {
    settings '{"pool": {"workers": 1}}'
    touch "$SYNC/hold"
    start a run --id "$ID" "${SUM[@]}"
    eventually workers_are 1
    run -1 no_worker_lives
    kill -KILL "$PID"
    finished 137 a
    eventually no_worker_lives
    rm "$SYNC/hold"
    [[ ! -e out ]]
    unresolved_on_retry
    stockade run --id "$ID-fresh" "${SUM[@]}"
    same "$(<out)" 10
    nothing_is_held
}

@test "case 7: the command that was shown runs, though its file is replaced while approval is pending" {
    echo 'echo shown >out' >tool.sh
    start_on_terminal a run --id "$ID" --ask --input tool.sh --output out -- sh tool.sh
    contains "$(screen a)" "$(sha256sum <tool.sh | cut -c-64)"
    echo 'echo replaced >out' >tool.sh
    type_in a "$APPROVAL"
    finished 0 a
    same "$(<out)" shown
}

@test "case 8: an input that is replaced while approval is pending is not the one that is summed" {
    local original
    original=$(sha256sum <in | cut -c-64)
    start_on_terminal a run --id "$ID" --ask "${SUM[@]}"
    echo 1000 >in
    type_in a "$APPROVAL"
    finished 0 a
    same "$(<out)" 10
    same "$(records "$ID" call '.prepared.inputs[0].sha256')" "$original"
    same "$(verdict "$ID")" complete
    retry 0 --id "$ID" --ask "${SUM[@]}"
}

@test "case 9: a link that is put at the output's path stops publication" {
    echo precious >target
    start_on_terminal a run --id "$ID" --ask "${SUM[@]}"
    ln -s target out
    type_in a "$APPROVAL"
    finished 125 a
    same "$(readlink out) $(<target)" 'target precious'
    same "$(records "$ID" result .status)" rejected
    retry 125 --id "$ID" --ask "${SUM[@]}"
    contains "$output" 'something else has taken that name'
}

@test "case 11: one run's approval id does nothing in another" {
    start_on_terminal other run --id "$ID-other" --ask "${SUM[@]}"
    start_on_terminal owner run --id "$ID-owner" --ask "${SUM[@]}"
    type_in other "$APPROVAL"
    finished 125 other
    workers_are 0
    type_in owner "$APPROVAL"
    finished 0 owner
    workers_are 1
    same "$(<out)" 10
    same "$(types "$ID-other")" 'start call approval result end'
}

# The package's script sums its input, and waits for as long as its directory holds a file named "hold".
install_summer() {
    rm -rf node_modules "$PROJECT.packages"
    project_package summer --file in $'2\n3\n5' --postinstall "exec sh -c '$WORK' sum . in out $SYNC"
    project_write
}

# build_with_journal_ending_in TYPE: a first build shows where that record falls.
build_with_journal_ending_in() {
    install_summer
    stockade build --no-cache
    local size
    size=$(offset "$(last_run)" "$1")
    install_summer
    BEFORE=$(snapshot node_modules/summer)
    run -3 prlimit --fsize="$size" "$STOCKADE" build --no-cache
    contains "$output" 'is unresolved'
    same "$(verdict "$(last_run)")" incomplete
}

@test "case 2: build: when the journal cannot grow before dispatch, no script starts" {
    build_with_journal_ending_in intent
    same "$(types "$(last_run)")" 'start call'
    same "$(snapshot node_modules/summer)" "$BEFORE"
}

@test "case 3: build: when the journal cannot grow once the script runs, it is rolled back" {
    build_with_journal_ending_in changes
    same "$(types "$(last_run)")" 'start call intent'
    same "$(snapshot node_modules/summer)" "$BEFORE"
    stockade build --no-cache
    same "$(<node_modules/summer/out)" 10
}

@test "case 4: build: when the journal cannot grow after publication, the result stays and is not made again" {
    build_with_journal_ending_in result
    same "$(<node_modules/summer/out)" 10
    same "$(records "$(last_run)" changes '.changes[] | select(.path | endswith("/out")) | .sha256')" \
        "$(echo 10 | sha256sum | cut -c-64)"
    stockade build --no-cache
    same "$(wc -l <node_modules/summer/workers)" 1
}

@test "case 6: build: after a kill, the next build says what was left, and goes on" {
    install_summer
    touch node_modules/summer/hold
    start a build --no-cache
    eventually eval '! no_worker_lives'
    kill -KILL "$PID"
    finished 137 a
    eventually no_worker_lives
    local killed
    killed=$(last_run)
    eventually eval '! pgrep -f "^$STOCKADE build --no-cache" --ns $$ --nslist net >/dev/null'
    [[ ! -e node_modules/summer/out ]]
    install_summer
    run -0 stockade build --no-cache
    same "$(<node_modules/summer/out)" 10
    contains "$output" "Run $killed is unresolved"
    same "$(verdict "$killed")" incomplete
    nothing_is_held
}
