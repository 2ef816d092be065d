#!/usr/bin/env bats
# `stockade agent`: the budget, delegation, and the verifier of both.
# shellcheck disable=SC2016,SC2153,SC2154

load ../support/common
load ../support/lifecycle
load ../support/provider
load ../support/tamper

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

# delegating TERMS: the prompt "lead" hands the prompt "part" to a child.
delegating() {
    tools "sum, {name: \"helper\", delegate: $1}"
    plan lead 'call("helper"; {prompt: "part"}), {say: "led"} + usage(10; 5)'
    plan part '{say: "my part"} + usage(10; 20)'
}

child_of() {
    records "$1" delegate .child
}

@test "the output cap is cut to what is left, and nothing is sent if none fits" {
    run -4 agent --budget 100 sum
    contains "$output" 'out of budget'
    requests_are 0
    retry 4 "${AGENT[@]}" --budget 100 --id "$ID" sum
    plan sum 'sum("in"; "out") + {usage: "all"}'
    ID=capped run -4 agent --budget 1000 sum
    requests_are 1
    same "$(reserved capped 0) $(balance capped) $(<out)" '1000 1000 0 0 10'
}

@test "a reply with no usage is acted on, and its whole reservation is uncertain" {
    plan sum 'sum("in"; "out") + {usage: null}'
    run -0 agent sum
    same "$(<out) $(balance "$ID")" "10 20 0 $(reserved "$ID" 0)"
}

@test "usage above the reservation, inconsistent or overflowing closes the budget, and is not acted on" {
    local usage used
    while read -r used usage; do
        plan sum "sum(\"in\"; \"out\") | .usage = ($usage | {prompt_tokens: .[0], completion_tokens: .[1], total_tokens: .[2]})"
        run -4 stockade agent "${AGENT[@]}" --json sum
        contains "$output" 'The budget is closed'
        contains "${output// /}" "\"used\":$used,"
    done <<'END'
9000 [10, 8990, 9000]
25 [10, 10, 25]
9223372036854775807 [1e30, 1e30, 2e30]
END
    workers_are 0
    requests_are 3
}

@test "a child spends its parent's budget, the journals name each other, and the verifier replays it" {
    delegating '{instructions: "Be brief."}'
    run -0 agent lead
    local child
    child=$(child_of "$ID")
    same "$(told .answer), $(balance "$ID"), $(balance "$ID" 1)" 'my part, 65 0 0, 30 0 0'
    same "$(records "$child" start .request.parent)" "$ID"
    same "$(sed -n 2p "$PROVIDER/requests" | jq -c '.request | [.messages[].content, .tools[].function.name]')" \
        '["Be brief.","part","sum"]'

    stockade key >key.pub
    stockade runs export "$ID" --out good
    run -0 stockade verify good --key key.pub
    contains "$output" '65 of 100000 tokens used'
    contains "$output" 'complete: 2 runs'

    local journal=bad/runs/$ID/journal.jsonl filter words
    while IFS='#' read -r filter words; do
        fresh_copy
        forge "$journal" "$filter"
        is_caught "$words"
    done <<'END'
if .type == "settle" then .usage |= (.output -= 1 | .total -= 1) else . end#not those that the records give
if .type == "scope" then .limit = 50 else . end#more than its budget had left
if .type == "settle" then ., . else . end#already settled
if .type == "settle" then .effect = "refunded" else . end#does not follow from its usage
select(.type != "balance" and (.type != "settle" or .reservation != 2))#a reservation is not settled
END

    forge "$STATE/runs/$child.jsonl" 'if .type == "start" then .request.parent = "other" else . end'
    run -1 stockade runs export "$ID" --out stranger
    contains "$output" 'does not name its parent'
    rm "$STATE/runs/$child.jsonl"
    stockade runs export "$ID" --out orphan
    run -3 stockade verify orphan --key key.pub
    contains "$output" "run $child was delegated to, and is not in the bundle"
}

@test "what a child spent is gone for its parent; a child's own limit ends only the child" {
    delegating '{}'
    plan part '{say: "all of it", usage: "all"}'
    run -4 agent --budget 3000 lead
    requests_are 2
    same "$(balance "$ID")" '3000 0 0'
    delegating '{budget: 10}'
    ID=small run -0 agent lead
    contains "$(told .reason)" 'out of budget'
}

@test "cancelling the parent ends the child, whose hanging request becomes uncertain" {
    delegating '{}'
    plan part '{fail: "hang"}'
    start a agent "${AGENT[@]}" --budget 3000 --id "$ID" lead
    eventually requests_are 2
    kill -TERM "$PID"
    finished 143 a
    same "$(balance "$ID")" '20 0 2980'
    same "$(records "$(child_of "$ID")" end .message), $(verdict "$ID")" 'the agent was cancelled, complete'
    requests_are 2
}

@test "a killed run's reservation stays in its journal" {
    plan sum '{fail: "hang"}'
    start a agent "${AGENT[@]}" --id "$ID" sum
    eventually requests_are 1
    kill -KILL "$PID"
    finished 137 a
    same "$(balance "$ID") $(verdict "$ID")" "0 $(reserved "$ID" 0) 0 incomplete"
    retry 3 "${AGENT[@]}" --id "$ID" sum
}

@test "a child that times out loses only its own reservation, and its sibling and parent go on" {
    delegating '{}}, {name: "hasty", delegate: {seconds: 2}'
    plan stuck '{fail: "hang"}'
    plan lead '{calls: [["hasty", {prompt: "stuck"}], ["helper", {prompt: "part"}]]}'
    run -0 agent lead
    same "$(told '.reason // .answer')" $'the agent timed out\nmy part'
    same "$(balance "$ID"), $(balance "$ID" 2)" "70 0 $(reserved "$ID" 1), 30 0 0"
}

@test "a child's overrun stops its parent's next call" {
    delegating '{}'
    plan part '{say: "dear"} + usage(10; 50000)'
    plan lead '{calls: [["helper", {prompt: "part"}], ["sum", {in: "in", out: "out"}]]}'
    run -4 agent lead
    workers_are 0
    requests_are 2
}

@test "a child's unconfirmed effect leaves its parent unresolved" {
    delegating '{}'
    plan part 'sum("in"; "out")'
    touch "$SYNC/hold"
    start a agent "${AGENT[@]}" --id "$ID" lead
    eventually workers_are 1
    freeze_journal "$PID" "$(child_of "$ID")"
    rm "$SYNC/hold"
    finished 3 a
    requests_are 2
    retry 3 "${AGENT[@]}" --id "$ID" lead
}

@test "a child has only the tools that it is given, depth is bounded, and delegation can need approval" {
    delegating '{tools: ["helper"]}'
    plan part '{calls: [["sum", {in: "in", out: "out"}], ["helper", {prompt: "part"}]]}'
    run -0 agent lead
    contains "$output" 'sum: refused: no such tool was offered'
    contains "$output" 'at most 4 deep'
    workers_are 0
    delegating '{}, approval: true'
    run -0 setsid -w "$STOCKADE" agent "${AGENT[@]}" lead
    same "$(told .reason)" 'not approved'
    start_on_terminal a agent "${AGENT[@]}" lead
    type_in a "$APPROVAL"
    finished 0 a
    same "$(told .answer)" 'my part'
}
