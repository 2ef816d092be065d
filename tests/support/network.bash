# For tests of the jail's network. Load common, project, build and origin first.
# shellcheck disable=SC2154  # bats sets output

# For setup_file: the origins, and the listeners of fixtures/network/sink.js.
network_start() {
    origin_start granted.test second.test other.test inside.test=127.0.0.1 inside6.test=::1
    for host in granted.test second.test other.test inside.test inside6.test localhost 127.0.0.1 "$ORIGIN_PUBLIC"; do
        echo "hello from $host" | origin_file "$host/.any"
    done
    export SINK=$BATS_FILE_TMPDIR
    node "$REPO/tests/e2e/fixtures/network/sink.js" "$SINK" >"$SINK/log" 2>&1 3>&- &
    export SINK_PID=$!
    eventually test -e "$SINK/heard"
}

network_stop() {
    origin_stop
    kill "$SINK_PID"
}

network_setup() {
    common_setup
    origin_trust
    forget
}

# Everything that has reached any of the servers.
arrived() {
    cat "$SINK/heard"
    origin_requests
}

has_arrived() {
    [[ $(arrived) == *"$1"* ]]
}

forget() {
    : >"$SINK/heard"
    origin_forget
}

# script GRANT COMMAND: makes the package "a", with that postinstall and that entry in $CATALOG.
script() {
    project_package a --postinstall "$2"
    project_write
    catalog a "$1"
}

denied() {
    result a '.denied[] | "\(.access) \(.target)"'
}

errors() {
    result a '.connections[].error // empty'
}

# preload_holds NODE: every case of fixtures/network/clients.js passes by way of the proxy.
preload_holds() {
    local node
    node=$(realpath "$(command -v "$1")")
    cp "$REPO/tests/e2e/fixtures/network/clients.js" .
    run -0 --separate-stderr stockade run --read "${node%/bin/*}" --read . --host granted.test --host granted.test:9 \
        --host granted.test:7000 --host granted.test:7443 --host localhost:8080 -- "$node" clients.js
    same "$output" 'all passed'
    contains "$stderr" 'denied resolve of other.test'
}
