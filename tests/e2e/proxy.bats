# The relay behind a real proxy that wants a password.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031  # bats sets stderr; scripts expand their own; a test's exports are its own
load ../support/common
load ../support/project
load ../support/build
load ../support/origin
load ../support/network

PASSWORD=open-sesame

setup_file() {
    network_start
    printf '%s\n' 'Port 3128' 'Listen 127.0.0.1' "BasicAuth builder $PASSWORD" 'LogLevel Connect' 'ConnectPort 443' \
        "LogFile \"$SINK/proxy.log\"" >"$SINK/proxy.conf"
    tinyproxy -d -c "$SINK/proxy.conf" >/dev/null 2>&1 3>&- &
    export PROXY_PID=$!
    eventually curl -so /dev/null http://127.0.0.1:3128/
}

teardown_file() {
    kill "$PROXY_PID"
    network_stop
}

setup() {
    network_setup
    export HTTPS_PROXY=http://builder:${PASSWORD/-/%2d}@localhost:3128
    LOGGED=$(wc -l <"$SINK/proxy.log")
}

proxied() {
    tail -n "+$((LOGGED + 1))" "$SINK/proxy.log" | sed -n 's/.*: CONNECT \(.*\) HTTP.*/\1/p'
}

@test "clients that know nothing of proxies go through it, and nothing shows the password" {
    script '{"network": true, "hosts": ["granted.test"]}' 'env >seen; curl -sSv http://granted.test/ >>seen 2>&1
        node -e "fetch(\"https://granted.test/\").then((r) => r.text()).then(console.log)" >out'
    build_clean --catalog "$CATALOG"
    same "$(<node_modules/a/out)" 'hello from granted.test'
    same "$(proxied)" $'granted.test:80\ngranted.test:443'
    contains "$(<node_modules/a/seen)" 'hello from granted.test'
    lacks "$output$stderr" sesame
    run -1 grep -r -e sesame -e "$(printf 'builder:%s' "$PASSWORD" | base64)" "$PROJECT" "$HOME"
}

@test "with no tunnel to its port, plain HTTP crosses whole, and TLS fails by name" {
    seq 200000 | origin_file granted.test/large
    run -0 --separate-stderr stockade run --host granted.test -- sh -c 'curl -sS http://granted.test/large http://granted.test/large | cksum'
    same "$output" "$({ seq 200000 && seq 200000; } | cksum)"
    script '{"network": true, "hosts": ["granted.test:8443"]}' 'curl -sS https://granted.test:8443/'
    build 1 --catalog "$CATALOG"
    contains "$(errors)" 'the proxy in HTTPS_PROXY: it answered 403 to CONNECT'
}

@test "a proxy in .npmrc serves too, unseen" {
    echo "https-proxy=$HTTPS_PROXY" >"$HOME/.npmrc"
    unset HTTPS_PROXY
    script '{"network": true, "hosts": ["granted.test"]}' 'env >seen; curl -sS https://granted.test/'
    build 0 --catalog "$CATALOG"
    same "$(proxied)" granted.test:443
    run -1 grep -r --exclude=.npmrc sesame "$PROJECT" "$HOME"
}

@test "what is not granted never gets to the proxy, and the script cannot reach the proxy itself" {
    script '{"network": true, "hosts": ["granted.test", "inside.test"]}' 'curl -s https://other.test/ https://inside.test/
        curl -s -x 127.0.0.1:3128 https://other.test/; true'
    unjailed a
    contains "$(proxied)" $'other.test:443\ninside.test:443'
    LOGGED=$(wc -l <"$SINK/proxy.log")
    build 0 --catalog "$CATALOG"
    same "$(proxied)" ''
    same "$(denied)" $'resolve other.test\nconnect inside.test:443'"$(by_proxy || printf '\nconnect 127.0.0.1:3128')"
}

@test "the server name is checked behind a proxy too" {
    run ! stockade run --host granted.test -- curl -s --connect-to ::granted.test: https://other.test/
    same "$(proxied)" granted.test:443
    same "$(origin_requests)" ''
}

@test "NO_PROXY's hosts are reached directly" {
    export NO_PROXY='example.test, .second.test'
    run -0 stockade run --host granted.test --host second.test -- curl -sS https://second.test/ https://granted.test/
    same "$(origin_requests)" $'second.test/\ngranted.test/'
    same "$(proxied)" granted.test:443
}

@test "a name that does not resolve here is left to the proxy" {
    script '{"network": true, "hosts": ["outside.test"]}' 'curl -sS https://outside.test/'
    build 1 --catalog "$CATALOG"
    same "$(proxied)" outside.test:443
    contains "$(errors)" 'the proxy in HTTPS_PROXY: it answered 5'
}

@test "a wrong password, a dead proxy and an unknown kind each fail by name, and never go direct" {
    script '{"network": true, "hosts": ["granted.test"]}' 'curl -sS https://granted.test/'
    HTTPS_PROXY=http://builder:not-sesame@127.0.0.1:3128 build 1 --catalog "$CATALOG"
    contains "$stderr" 'Check the user and the password'
    lacks "$output$stderr" sesame
    HTTPS_PROXY=127.0.0.1:9 build 1 --catalog "$CATALOG"
    contains "$stderr" 'the proxy in HTTPS_PROXY: Connection refused'
    HTTPS_PROXY=socks5://builder:$PASSWORD@127.0.0.1:3128 build 1 --catalog "$CATALOG"
    contains "$stderr" 'Use an http:// proxy'
    lacks "$output$stderr" sesame
    same "$(origin_requests)" ''
}
