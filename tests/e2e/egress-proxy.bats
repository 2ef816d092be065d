# A jail whose only way out is Stockade's proxy. `make check-slow` also runs the other tests of the network in one.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; the scripts expand their own variables
load ../support/common
load ../support/project
load ../support/build
load ../support/origin
load ../support/network

setup_file() {
    network_start
}

teardown_file() {
    network_stop
}

setup() {
    network_setup
    export STOCKADE_WITHHOLD=$LIKE_MACOS
}

@test "the denials, connections and remedy are those of transparent egress" {
    script '{"network": true, "hosts": ["granted.test", "inside.test"]}' 'curl -s https://other.test/ \
        http://second.test:8080/ https://granted.test:8443/ http://inside.test/ http://127.0.0.1:8080/ "http://[::1]/"
        curl -s -H "Host: second.test" http://granted.test/; curl -s --connect-to ::granted.test: https://second.test/
        curl -s http://granted.test/a http://granted.test/b; false'
    report() {
        build 1 --catalog "$CATALOG"
        result a '(.denied | sort), .resolved, [.connections[] | [.host, .port, .received, .error]]'
        result a .remedy.allow | sed 's/ --/\n/g' | sort | xargs
    }
    local proxied
    proxied=$(report)
    same "$(arrived)" $'granted.test/a\ngranted.test/b'
    same "$proxied" "$(STOCKADE_WITHHOLD='' report)"
    contains "$proxied" 'host other.test host second.test host second.test:8080'
}

@test "with no host granted, the one that was wanted is reported, among denials that may be partial" {
    script '{"env": ["A_MIRROR"]}' 'touch ../../planted; curl -s http://granted.test/ >out'
    build 1 --catalog "$CATALOG"
    same "$(result a '[.denied[].target, .moreDenied]')" '["granted.test",true]'
    contains "$stderr" 'stockade allow a --host granted.test'
}

@test "a name that was tried at both usual ports and another has each flag once in its remedy" {
    script '{"env": ["A_MIRROR"]}' 'curl -s http://other.test:8080/ http://other.test/ https://other.test/; false'
    build 1 --catalog "$CATALOG"
    same "$(result a '.denied[] | select(.access == "resolve").allow')" 'stockade allow a --host other.test:8080 --host other.test'
}

@test "a client that goes around the proxy looks up no name, and reaches and serves nothing" {
    local direct=(python3 -I -S -c 'from socket import *
def attempt(call):
    try: call(); return "yes"
    except OSError as error: return "no" if isinstance(error, gaierror) else error.strerror
print(*map(attempt, [lambda: gethostbyname("granted.test"), lambda: socket().connect(("127.0.0.1", 7000)),
    lambda: socket().connect(("'"$ORIGIN_PUBLIC"'", 80)), lambda: socket().bind(("127.0.0.1", 0)), socket().listen]), sep=",")')
    same "$("${direct[@]}")" yes,yes,yes,yes,yes
    eventually has_arrived tcp
    forget
    run -0 --separate-stderr stockade run --host granted.test --host 127.0.0.1:7000 --host "$ORIGIN_PUBLIC" -- "${direct[@]}"
    same "$output" "no$(printf ',Operation not permitted%.0s' {1..4})"
    same "$(arrived)" ''
}

@test "no token, a wrong one and another call's are challenged, and none is a denial or on record" {
    local other
    other=$(stockade run -- printenv http_proxy 2>/dev/null)
    run -0 --separate-stderr stockade run --host granted.test -- sh -c 'at=${http_proxy#*@}
        for proxy in "$at" "stockade:wrong@$at" "${1%@*}@$at" "$http_proxy"; do
            curl -x "$proxy" -s -o /dev/null -w "%{http_code} " http://granted.test/
            curl -x "$proxy" -s -o /dev/null -w "%{http_connect} " https://granted.test/
        done
        curl -x "$at" -s http://other.test/; echo; echo "${http_proxy%@*}"' - "$other"
    same "${lines[0]}" '407 407 407 407 407 407 200 200 '
    same "$(arrived)" $'granted.test/\ngranted.test/'
    lacks "$stderr" denied
    [[ ${lines[1]##*:} =~ ^[0-9a-f]{32}$ ]]
    run -1 grep -r "${lines[1]##*:}" "$HOME"
}

@test "each of Node's clients is tunnelled, in workers and children too" {
    preload_holds node
}
