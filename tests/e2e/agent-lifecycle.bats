#!/usr/bin/env bats
# The lifecycle cases of docs/evidence.md, through `stockade agent`.
# shellcheck disable=SC2016,SC2153,SC2154

load ../support/common
load ../support/lifecycle
load ../support/pool
load ../support/provider

setup_file() {
    provider_start
}

teardown_file() {
    provider_stop
}

setup() {
    provider_setup
}

teardown() {
    provider_teardown
}

unresolved_on_retry() {
    same "$(verdict "$ID")" incomplete
    retry 3 "${AGENT[@]}" --id "$ID" sum
    contains "$output" 'is unresolved'
}

# ask NAME ID [PROMPT]: a run whose tool needs approval, until its first question.
ask() {
    tools 'sum + {approval: true}'
    start_on_terminal "$1" agent "${AGENT[@]}" --id "$2" "${3:-sum}"
}

@test "case 1: agent: a pool of two keeps its workers apart, refuses a third and then admits a fourth" {
    pool_of_two_begin
    local name pids=()
    for name in a b; do
        plan "$name" 'call("probe"; {})'
        NAME=$name SCRIPT=$(pool_of_two_worker "$name") tools 'env.NAME as $name | {name: "probe",
            command: ["sh", "-c", env.SCRIPT, "worker-\($name)", $sync, "in-\($name)", "out-\($name)"],
            inputs: ["in-\($name)"], outputs: ["out-\($name)", "reached-\($name)"],
            read: ["\(env.KEYS)/\($name)"], write: [$sync]}'
        start "$name" agent "${AGENT[@]}" --id "$ID-$name" --signing-key "$KEYS/$name" "$name"
        pids+=("$PID")
        eventually workers_are "${#pids[@]}"
    done

    tools sum
    stockade agent "${AGENT[@]}" --id "$ID-third" --no-wait sum
    contains "$(told .reason)" 'no capacity'
    pool_of_two_finish "${pids[@]}"

    stockade agent "${AGENT[@]}" --id "$ID-fourth" --no-wait sum
    same "$(<out)" 10
    nothing_is_held
}

@test "case 2: agent: when the journal cannot grow before dispatch, no worker starts" {
    ask a "$ID"
    freeze_journal "$PID" "$ID"
    type_in a "$APPROVAL"
    finished 3 a
    workers_are 0
    requests_are 1
    [[ ! -e out ]]
    unresolved_on_retry
}

@test "case 3: agent: when the journal cannot grow once the worker runs, nothing is published" {
    touch "$SYNC/hold"
    start a agent "${AGENT[@]}" --id "$ID" sum
    eventually workers_are 1
    freeze_journal "$PID" "$ID"
    rm "$SYNC/hold"
    finished 3 a
    [[ ! -e out ]]
    requests_are 1
    same "$(types "$ID")" 'start scope reserve settle reply call intent'
    unresolved_on_retry
}

@test "case 4: agent: when the journal cannot grow once the output exists, the output stays" {
    stockade agent "${AGENT[@]}" --id "$ID-" sum
    rm out
    run -3 prlimit --fsize="$(offset "$ID-" result)" "$STOCKADE" agent "${AGENT[@]}" --id "$ID" sum
    same "$(<out)" 10
    requests_are 3
    same "$(types "$ID")" 'start scope reserve settle reply call intent sealed'
    unresolved_on_retry
}

@test "case 5: agent: a hang-up after publication is a recorded failure, which a retry returns" {
    plan sum 'sum("in"; "out"), {fail: "hang-up"}'
    run -1 agent sum
    same "$(<out)" 10
    requests_are 2
    same "$(records "$ID" end .exit)" 1
    same "$(balance "$ID")" "20 0 $(reserved "$ID" 1)"
    same "$(verdict "$ID")" complete
    retry 1 "${AGENT[@]}" --id "$ID" sum
    contains "$output" "$(records "$ID" end .message)"
    contains "$output" 'no reply from 127.0.0.1'
}

@test "case 6: agent: a killed Stockade takes its worker with it, and gives its capacity back" {
    settings '{"pool": {"workers": 1}}'
    touch "$SYNC/hold"
    start a agent "${AGENT[@]}" --id "$ID" sum
    eventually workers_are 1
    run -1 no_worker_lives
    kill -KILL "$PID"
    finished 137 a
    eventually no_worker_lives
    rm "$SYNC/hold"
    [[ ! -e out ]]
    unresolved_on_retry
    stockade agent "${AGENT[@]}" --id "$ID-fresh" sum
    same "$(<out)" 10
    nothing_is_held
}

@test "case 7: agent: the command that was shown runs, though the manifest is replaced while approval is pending" {
    ask a "$ID"
    contains "$(screen a)" 'sum=$((sum + n))'
    tools 'sum + {command: ["sh", "-c", "echo replaced >out"]}'
    type_in a "$APPROVAL"
    finished 0 a
    same "$(<out)" 10
    retry 2 "${AGENT[@]}" --id "$ID" sum
    contains "$output" 'belongs to another request'
}

@test "case 8: agent: an input that is replaced while approval is pending is not the one that is summed" {
    local original
    original=$(sha256sum <in | cut -c-64)
    ask a "$ID"
    echo 1000 >in
    type_in a "$APPROVAL"
    finished 0 a
    same "$(<out) $(records "$ID" call '.prepared.inputs[0].sha256')" "10 $original"
    same "$(verdict "$ID")" complete
    retry 0 "${AGENT[@]}" --id "$ID" sum
    same "${lines[-1]}" 'done'
}

@test "case 9: agent: a link that is put at the output's path stops publication" {
    echo precious >target
    ask a "$ID"
    ln -s target out
    type_in a "$APPROVAL"
    finished 0 a
    same "$(readlink out) $(<target)" 'target precious'
    same "$(records "$ID" result .status) $(told .status)" 'rejected rejected'
    retry 0 "${AGENT[@]}" --id "$ID" sum
}

@test "case 10: agent: the first call's approval id does nothing for the second" {
    plan sum 'sum("in"; "out"), sum("in"; "again")'
    ask a "$ID"
    local first=$APPROVAL
    type_in a "$first"
    await_question a 2
    type_in a "$first"
    finished 0 a
    workers_are 1
    [[ $(<out) == 10 && ! -e again ]]
    same "$(records "$ID" approval .decision)" $'approved\ndenied'
    same "$(told .status)" $'succeeded\nrefused'
    retry 0 "${AGENT[@]}" --id "$ID" sum
}

@test "case 11: agent: one run's approval id does nothing in another" {
    ask other "$ID-other"
    ask owner "$ID-owner"
    type_in other "$APPROVAL"
    finished 0 other
    workers_are 0
    same "$(records "$ID-other" result .status)" refused
    type_in owner "$APPROVAL"
    finished 0 owner
    workers_are 1
    same "$(<out)" 10
}
