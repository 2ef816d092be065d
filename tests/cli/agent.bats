#!/usr/bin/env bats
# `stockade agent`: the provider, the tools and the bounds.
# shellcheck disable=SC2016,SC2153,SC2154

load ../support/common
load ../support/lifecycle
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

@test "the request is a chat completion's, and only the answer is on standard output" {
    plan sum 'sum("./in"; "out"), {say: "Ten.\n\n\tTruly\u001b[2J"}'
    OPENAI_BASE_URL=$OPENAI_BASE_URL/ OPENAI_API_KEY=$OPENAI_API_KEY$'\r' run -0 --separate-stderr agent sum
    same "$output" $'Ten.\n\n\tTruly\\x1b[2J'
    contains "$stderr" '40 of 100000 tokens used'
    same "$(told .)" '{"status":"succeeded","exit":0,"output":"","published":["out"]}'
    same "$(head -1 "$PROVIDER/requests" | jq -c '[.url, .authorization], (.request | keys, .tools[0].function.parameters.required)')" \
        "[\"$PROVIDER/v1/chat/completions\",\"Bearer $OPENAI_API_KEY\"]"$'\n["max_completion_tokens","messages","model","tools"]\n["in","out"]'
    run -0 stockade runs show "$ID"
    contains "$output" $'  prompt   sum\n  budget   40 of 100000 tokens used\n'
    contains "$output" '  wrote    out'
    retry 0 "${AGENT[@]}" --id "$ID" --json sum
    same "$(agent --json sum 2>/dev/null | jq -c '[.exit, .answer[:4], .budget[0].used]')" '[0,"Ten.",40]'
}

@test "the synthetic provider notices a request that has no reservation" {
    mkdir -p "$STATE/runs"
    node -e 'fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {method: "POST", body: "{}"})'
    contains "$(<"$PROVIDER/faults")" "no journal ends in this request's reservation"
    : >"$PROVIDER/faults"
}

@test "the key reaches no worker, record or screen, even when the provider repeats it" {
    tools '{name: "look", args: {text: {type: "string"}}, command: ["sh", "-c", "env; cat /proc/$PPID/environ", "{text}"]}'
    plan look 'call("look"; {text: "x"}), call("look"; {text: env.OPENAI_API_KEY}), call(env.OPENAI_API_KEY; {}),
        {status: 401, body: {error: {message: "Bad key \(env.OPENAI_API_KEY)"}}}'
    run -1 agent look
    contains "$output" '401 (check OPENAI_API_KEY): Bad key [secret]'
    contains "$(told .output)" 'PATH='
    contains "$(told .reason)" 'holds the value of OPENAI_API_KEY'
    lacks "$output$(told .)" "$OPENAI_API_KEY"
}

@test "a reply that cannot be used ends the run, and nothing of it is done" {
    local step words number=0
    while IFS='|' read -r step words; do
        number=$((number + 1))
        plan sum "sum(\"in\"; \"out\") + {usage: null} + $step"
        run -1 agent --id "run-$number" --request-timeout 2 sum
        contains "$output" "$words"
        requests_are "$number"
        same "$(balance "run-$number")" "0 0 $(reserved "run-$number" 0)"
    done <<'END'
{status: 307, headers: {location: "\(env.OPENAI_BASE_URL)/elsewhere"}}|a redirect is never followed
{status: 429, headers: {"retry-after": "3600"}}|HTTP status 429
{fail: "half"}|no reply from
{fail: "hang"}|timed out
{padding: 4200000}|longer than the limit
{body: "<html>"}|not JSON
{say: [{type: "text", text: "lost"}]}|its content is not text
{finish: "length"}|cut off at 4096 tokens
END
    workers_are 0
}

@test "429 and 5xx are tried three times, each under a reservation of its own" {
    plan twice '{first: [429, 503], say: "at last"}'
    run -0 agent twice
    same "$(records "$ID" settle .effect)" $'uncertain\nuncertain\nused'
    plan always '{status: 500}'
    ID=always run -1 agent always
    contains "$output" 'HTTP status 500'
    requests_are 6
}

@test "a provider that cannot be reached costs nothing" {
    # The provider's own port, where nothing answers to TLS.
    OPENAI_BASE_URL=${OPENAI_BASE_URL/http/https} run -1 agent sum
    same "$(records "$ID" settle .effect) $(balance "$ID")" 'refunded 0 0 0'
}

@test "a provider on loopback is not reached through a proxy" {
    plan sum '{say: "direct"}'
    # The provider stands in for the proxy, and would be asked for a whole URL.
    http_proxy=${OPENAI_BASE_URL%"$PROVIDER/v1"} no_proxy='' NO_PROXY='' run -0 agent sum
    same "$(jq -r .url "$PROVIDER/requests")" "$PROVIDER/v1/chat/completions"
}

@test "several calls run in order; each refusal is told and recorded, and the run goes on" {
    echo secret >.env
    ln -s .env alias
    ln -s "$TOOLS" outside
    plan many '{calls: [["sum", {in: "in", out: "one"}, "same"], ["sum", {in: "in", out: "no"}, "same"], ["rm", {}],
        ["sum", "{\"in\":"], ["sum", {in: "in", out: "no", more: 1}], ["sum", {in: "../tools.json", out: "no"}],
        ["sum", {in: "outside", out: "no"}], ["sum", {in: "alias", out: "no"}], ["sum", {in: "absent", out: "no"}],
        ["sum", {in: "in", out: "sub/.git/hooks/pre-commit"}], ["sum", {in: "in", out: "stockade.json"}],
        ["sum", {in: "in", out: "in"}], ["sum", {in: "one", out: "two $(b) é"}]]}'
    run -0 agent many
    workers_are 2
    same "$(<'two $(b) é')" 10
    [[ ! -e no && ! -e sub && ! -e stockade.json ]]
    same "$(told 'select(.status == "refused") | .reason')" "$(records "$ID" refusal .reason)"
    local words
    for words in 'has this id' 'no such tool' 'not valid JSON' 'no argument "more"' 'no ".."' 'leads out' \
        'alias may hold secrets' 'No such file' 'runs unconfined' 'reach stockade.json' 'never replaces'; do
        contains "$(told .reason)" "$words"
    done
}

@test "the model hears of failure, denials and limits, and gets the end of a long output" {
    tools '{name: "peek", command: ["cat", "in"]}, {name: "long", command: ["seq", "100000"]},
        {name: "slow", command: ["sleep", "60"], limits: {seconds: 1}}, {name: "ask", command: ["true"], approval: true}'
    plan try '{calls: [["peek", ""], ["long", {}], ["slow", {}], ["ask", {}]]}'
    run -0 setsid -w "$STOCKADE" agent "${AGENT[@]}" try
    same "$(told .status | xargs)" 'failed succeeded failed refused'
    same "$(told '.denied // empty')" "[{\"access\":\"read\",\"target\":\"$PROJECT/in\"}]"
    same "$(told 'select(.outputCut) | .output | [length, .[-7:]]')" '[16384,"100000\n"]'
    contains "$(told .reason)" 'no terminal to ask on'
}

@test "a listed host may be private, and one that the model names may not" {
    local host=${OPENAI_BASE_URL#http://}
    export PROVIDER_HOST=${host%%/*}
    tools '{args: {host: {type: "host"}}, command: ["bash", "-c", "true <>/dev/tcp/${1/://}", "-", "{host}"]} |
        . + {name: "fixed", hosts: [env.PROVIDER_HOST]}, . + {name: "any", hosts: ["{host}"]}'
    plan dial '{calls: [["fixed", {host: env.PROVIDER_HOST}], ["fixed", {host: env.PROVIDER_HOST[:-1]}], ["any", {host: env.PROVIDER_HOST}]]}'
    run -0 agent dial
    same "$(told .status | xargs)" 'succeeded refused failed'
}

@test "turns are bounded, and so is time: in a tool, at a question and in the pool" {
    plan loop 'range(5) | call("none"; {})'
    run -1 agent --turns 2 loop
    contains "$output" 'no answer after 2 turns'
    requests_are 2

    settings '{"pool": {"workers": 1}}'
    touch "$SYNC/hold"
    ID=tool run -1 agent --timeout 3 sum
    contains "$output" 'the agent timed out'
    workers_are 1
    no_worker_lives
    start holder run "${SUM[@]}"
    eventually workers_are 2
    ID=pool run -1 agent --timeout 2 sum
    contains "$(records pool result .reason)" 'no capacity'
    tools 'sum + {approval: true}'
    start_on_terminal a agent "${AGENT[@]}" --id question --timeout 2 sum
    finished 1 a
    same "$(records question approval .decision)" expired
}

@test "bad usage and a bad manifest are refused before any run begins" {
    run -2 stockade agent --tools "$TOOLS" --model m sum
    contains "$output" 'missing --budget'
    run -2 agent
    OPENAI_BASE_URL=nowhere run -2 agent sum
    contains "$output" 'must be an http or https URL'
    tools 'sum + {aproval: true}'
    run -2 agent sum
    contains "$output" 'tools.json: .tools[0].aproval: unknown key'
    requests_are 0
    [[ ! -e $STATE/runs ]]
}

@test "the example labels a failed record as a model's work, and cannot change a record" {
    local record=records/runs/linux-x64/made-up/1.0.0/results.json before
    mkdir -p "${record%/*}"
    jq -n '{pkg: "made-up", version: "1.0.0", verdict: "BROKEN-WITHOUT-JAIL-TOO",
        cells: [{pass: false, log: "sh: 1: cmake: not found"}]}' >"$record"
    before=$(snapshot records)
    RECORD=$record plan sort 'call("read_logs"; {record: env.RECORD}),
        (env.RECORD, "overrides.json", "labels/../stockade.json", "labels/made-up.json" |
            call("label"; {record: env.RECORD, cause: "missing-program", evidence: "--eval=cmake: not found", out: .}))'
    agent --tools "$REPO/examples/triage/tools.json" sort
    contains "$(told .output)" 'cmake: not found'
    same "$(told .status | xargs)" 'succeeded refused refused refused succeeded'
    same "$(jq -r '"\(.source) \(.likelyCause) \(.recordSha256)"' labels/made-up.json)" \
        "model-labelled missing-program $(sha256sum <"$record" | cut -c-64)"
    same "$(snapshot records)" "$before"
}
