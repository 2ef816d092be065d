# For tests of `stockade agent`, against the synthetic provider of provider.js. Load common and lifecycle first.
# shellcheck disable=SC2154  # bats sets output

# In setup_file and teardown_file.
provider_start() {
    node "${BASH_SOURCE[0]%/*}/provider.js" "$BATS_FILE_TMPDIR/port" >"$BATS_FILE_TMPDIR/provider.log" 2>&1 3>&- &
    export PROVIDER_PID=$!
    eventually test -s "$BATS_FILE_TMPDIR/port"
}

provider_stop() {
    kill "$PROVIDER_PID"
    wait "$PROVIDER_PID" 2>/dev/null || true
}

# Instead of lifecycle_setup. Offers the tool "sum", and plans one call of it for the prompt "sum".
# shellcheck disable=SC2034  # the tests use AGENT
provider_setup() {
    lifecycle_setup
    PROVIDER=$BATS_TEST_TMPDIR/provider TOOLS=$BATS_TEST_TMPDIR/tools.json RETRIED=agent
    AGENT=(--tools "$TOOLS" --model synthetic --budget 100000)
    OPENAI_BASE_URL=http://127.0.0.1:$(<"$BATS_FILE_TMPDIR/port")$PROVIDER/v1
    export OPENAI_BASE_URL OPENAI_API_KEY=sk-made-up-0123456789
    mkdir "$PROVIDER"
    ln -s "$STATE/runs" "$PROVIDER/runs"
    touch "$PROVIDER/requests" "$PROVIDER/faults"
    echo '{}' >"$PROVIDER/plan.json"
    tools sum
    plan sum 'sum("in"; "out")'
}

# Instead of lifecycle_teardown. Whatever the test was, the provider saw no fault and no record has the key.
# shellcheck disable=SC2034  # lifecycle_teardown counts REQUESTS
provider_teardown() {
    REQUESTS=$(wc -l <"$PROVIDER/requests")
    lifecycle_teardown
    same "$(<"$PROVIDER/faults")" '' && same "$(grep -rls sk-made-up "$STATE")" ''
}

# tools FILTER: writes the manifest. The jq filter gives its tools; `sum` is the worker of lifecycle.bash.
tools() {
    jq -n --arg work "$WORK" --arg sync "$SYNC" '
        def sum: {name: "sum", args: {in: {type: "path"}, out: {type: "path"}}, write: [$sync],
            command: ["sh", "-c", $work, "sum", $sync, "{in}", "{out}"], inputs: ["{in}"], outputs: ["{out}"]};
        {tools: ['"$1"']}' >"$TOOLS"
}

# plan PROMPT FILTER: the jq filter gives a Step for each turn. After the last, the model says "done".
plan() {
    jq --arg prompt "$1" '
        def call(name; arguments): {calls: [[name, arguments]]};
        def sum(from; to): call("sum"; {in: from, out: to});
        def usage(sent; got): {usage: {prompt_tokens: sent, completion_tokens: got, total_tokens: (sent + got)}};
        .[$prompt] = ['"$2"']' "$PROVIDER/plan.json" >"$PROVIDER/plan.new"
    mv "$PROVIDER/plan.new" "$PROVIDER/plan.json"
}

# agent ARGUMENT...: the run $ID.
agent() {
    stockade agent "${AGENT[@]}" --id "$ID" "$@"
}

requests_are() {
    [[ $(wc -l <"$PROVIDER/requests") == "$1" ]]
}

# told FILTER: its value on each tool's result, in the last request.
told() {
    tail -1 "$PROVIDER/requests" | jq -rc ".request.messages[] | select(.role == \"tool\") | .content | fromjson | $1"
}

# balance ID [SCOPE]: "USED RESERVED UNCERTAIN", replayed from the journal.
balance() {
    stockade runs show "$1" --json 2>/dev/null | jq -r ".budget[${2:-0}] | \"\(.used) \(.reserved) \(.uncertain)\""
}

# reserved ID NUMBER: the size of that reservation.
reserved() {
    records "$1" reserve "select(.reservation == $2) | .input + .output"
}
