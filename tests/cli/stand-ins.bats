# The server of stand-in origins, as scripts/stand-ins.js runs it.
# shellcheck disable=SC2016,SC2154  # JavaScript has its own dollars; bats sets output
load ../support/common
load ../support/origin

setup_file() {
    cat >"$BATS_FILE_TMPDIR/fixture.json" <<'END'
{"origins": {"a.example.test": {"routes": {
  "/say/{words*}": ["<", "{words}", ">"],
  "/say/this": {"status": 403},
  "/{same}/{same}.json": {"json": {"same": "{same}"}},
  "/{name}.tgz": {"gzip": {"tar": {"in/{name}": {"program": "{name}"}}}},
  "/{name}.zip": {"zip": {"in/{name}": {"program": "{name}"}, "addon.node": {"addon": true}}},
  "/{name}.zip.sha256": {"sha256": {"answerOf": "/{name}.zip"}}}}}}
END
    origin_stand_ins "$BATS_FILE_TMPDIR/fixture.json"
}

teardown_file() {
    origin_stop
}

setup() {
    common_setup
    origin_trust
    origin_forget
}

# get PATH [OPTION...]
get() {
    curl -sS --path-as-is "https://a.example.test$1" "${@:2}"
}

status_of() {
    get "$@" -o /dev/null -w '%{http_code}'
}

@test "the most literal route answers, and a placeholder that comes twice matches the same text" {
    same "$(get '/say/a/%40b?query')" '<a/@b>'
    same "$(status_of /say/this)" 403
    same "$(get /x/x.json)" '{"same":"x"}'
    same "$(status_of /x/y.json)" 404
}

@test "archives unpack with the usual tools, and match their checksums" {
    get /one.tgz | tar -xz
    same "$(in/one)" 'stand-in one'
    get /two.zip -o two.zip
    unzip -q two.zip
    same "$(in/two)" 'stand-in two'
    same "$(node -p 'require("./addon.node")')" '{}'
    same "$(get /two.zip.sha256)  -" "$(sha256sum <two.zip)"
}

@test "a hostile request gets nothing, is logged as text, and leaves the server running" {
    local path long
    long=$(printf 'a%.0s' {1..200})
    for path in /key.pem /../key.pem /say/../../key.pem /say/%2e%2e%2fkey.pem /say/%zz /say/a%0d%0aX:y /say/%00 \
        '/$(id).tgz' "/$long.tgz" "/say/$long$long$long"; do
        same "$path $(status_of "$path")" "$path 404"
    done
    same "$(status_of /say/a -H 'Host: github.com')" 404
    same "$(curl -s -o /dev/null -w '%{http_code}' http://a.example.test/say/a -H 'Host: __proto__')" 404
    same "$(status_of /say/a -H $'Host: \xc2\x9b"')" 404
    same "$(origin_requests | jq -cs '[length, any(.described), all(.url | test("^[!-~]{1,400}$"))]')" '[13,false,true]'
    get /say/a -H "X: $(head -c 100000 /dev/zero | tr '\0' a)" -o big || true
    [[ ! -s big ]]
    head -c 256M /dev/zero | get /say/a -T - -H Expect: -o /dev/null || true
    (($(awk '/^VmHWM/ {print $2}' "/proc/$ORIGIN_PID/status") < 200000))
    same "$(get /say/still)" '<still>'
}

@test "a request is answered only for the host of its handshake" {
    local path=/desktop/1.0.0
    same "$(curl -s -o /dev/null -w '%{http_code}' "https://download.cypress.io$path")" 302
    same "$(status_of "$path" -H 'Host: download.cypress.io')" 404
}

@test "a faulty route is refused, with its place" {
    run -0 node -e '
        const { check } = require(process.argv[1] + "/src/measure/origins/server/routes.js")
        for (const routes of [{ a: "" }, { "/a": { redirect: "https://b.test/" } }, { "/a": { status: 99 } },
            { "/a": { status: 200, json: 1 } }, { "/a": { answerOf: "/a" } }, { "/a": { answerOf: "/b" } },
            { "/a": { tar: "x" } }, { "/a": { program: 1 } }])
            try { check({ "a.test": { routes } }) } catch (error) { console.log(error.message) }' "$REPO"
    same "$output" 'a.testa: a route starts with "/"
a.test/a: https://b.test/ must be a URL at one of the origins
a.test/a: "status" must be a number from 200 to 599
a.test/a: "redirect" and "status" each stand alone
a.test/a: answerOf leads in a circle
a.test/a: answerOf: no route of this host has content for /b
a.test/a: "x" must be an object
a.test/a: 1 must be text'
}

@test "each built-in route answers among all the fixtures as it does in its own" {
    run -0 node -e '
        const [, repo, dir, ...files] = process.argv
        const { answerFor } = require(repo + "/src/measure/origins/server/routes.js")
        let count = 0
        for (const { origins = {} } of files.map(require))
            for (const host in origins)
                for (const route in origins[host].routes) {
                    const answer = (from) => answerFor(from, Buffer.from, host, route.replace(/\{.*?\}/g, "x"))
                    assert(answer(origins), route)
                    assert.deepEqual(answer(require(dir + "/origins.json")), answer(origins), route)
                    count++
                }
        console.log(count)' "$REPO" "$ORIGIN" "$REPO"/src/measure/fixtures/*.json
    ((output > 20))
}
