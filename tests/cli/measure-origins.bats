# `stockade measure` against the stand-ins that a fixture describes.
# shellcheck disable=SC2016,SC2154  # the scripts expand their own variables; bats sets output and stderr
load ../support/common
load ../support/registry
load ../support/origin
load ../support/measure
load ../support/corpus

FILE=https://get.example.test/v1.0.0/tool

setup_file() {
    registry_start
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    registry_use
    cat >fixture.json <<'END'
{"version": 2, "variables": {"TOOL_TRUSTS": "origin"}, "origins": {
  "get.example.test": {"mirrors": ["TOOL_MIRROR"], "alsoRedirectsTo": ["old.example.test"], "routes": {
    "/v{version}/tool": {"redirect": "https://cdn.example.test/{version}"},
    "/direct": "text"}},
  "cdn.example.test": {"routes": {"/{version}": {"program": "{version}"}}}}}
END
}

teardown() {
    origin_stop
}

# downloader NAME SCRIPT [OPTION...]: publishes and measures it.
downloader() {
    registry_package "$1" --postinstall "$2"
    measured "$1@1.0.0" --fixture fixture.json "${@:3}"
}

# unavailable WORDS
unavailable() {
    has '[.verdict, .grant, .necessity]' '["NETWORK-UNAVAILABLE",null,null]' && contains "$(field .reason)" "$1"
}

@test "a record proves the hosts, paths and cache, says that its origins were stand-ins, and marks only unseen hosts" {
    downloader cached '[ "$TOOL_TRUSTS" = origin ] && mkdir -p ~/.cache/tool && curl -fsL '$FILE' -o ~/.cache/tool/tool &&
        sh ~/.cache/tool/tool | grep -x "stand-in 1.0.0"' --records records
    least network 'cache .cache/tool' 'host cdn.example.test' 'host get.example.test'
    has '[.standIns.requests[] | "\(.status) \(.url)"]' '["200 https://cdn.example.test/1.0.0","302 '$FILE'"]'
    has '.standIns | [.hosts, .variables]' '[["cdn.example.test","get.example.test"],{"TOOL_TRUSTS":"origin"}]'
    has '.grant | [.hosts, .env]' '[["cdn.example.test","get.example.test","old.example.test"],["TOOL_MIRROR"]]'
    contains "$stderr" 'its origins were stand-ins'
    contains "$stderr" 'not verified: that get.example.test leads to cdn.example.test'
    same "$(corpus collate --out - | jq -c '.packages.cached | [.default.env, (.unverified | keys)]')" \
        '[["TOOL_MIRROR"],["cdn.example.test","old.example.test"]]'
}

@test "a script that swallows a failed download gets no minimum" {
    downloader strays 'curl -fs https://get.example.test/other -o tool; true'
    unavailable 'asked for https://get.example.test/other, which its fixture does not describe'
    downloader refuses 'curl -fs https://get.example.test/direct | grep real >/dev/null && touch tool; true'
    unavailable 'made no use of what the stand-in for get.example.test answered'
    measured refuses@1.0.0 --fixture fixture.json --at-grant '{}'
    unavailable 'made no use of what the stand-in for get.example.test answered'
}

@test "under stand-ins, no other host is reached, and a script that asks for one gets no minimum" {
    origin_start else.example.test
    echo real | origin_file else.example.test/.any
    downloader wanders 'curl -fs http://else.example.test/ -o tool; true'
    unavailable 'asked for else.example.test, and no stand-in answered it'
    same "$(origin_requests)" ''
    measured wanders@1.0.0
    least network 'host else.example.test'
}

@test "a pinned checksum does not make a package broken, and unpin lets it be measured" {
    registry_package pinned --manifest '{"sum": "0000"}' --postinstall \
        'curl -fs http://get.example.test/direct -o tool && ! grep "\"sum\":" package.json'
    measured pinned@1.0.0 --fixture fixture.json
    unavailable 'failed after the stand-in for get.example.test answered'
    edit fixture.json '.unpin = ["sum"]'
    measured pinned@1.0.0 --fixture fixture.json
    least network 'host get.example.test'
    has .standIns.unpin '["sum"]'
}

@test "a script that fails before it asks for anything is broken" {
    downloader broken 'exit 3'
    has .verdict BROKEN-WITHOUT-JAIL-TOO
}

@test "real origins that can be reached are used, and a redirect that was seen is not marked" {
    origin_start get.example.test cdn.example.test
    origin_redirect get.example.test/ cdn.example.test/
    echo real | origin_file cdn.example.test/.any
    origin_trust
    STOCKADE_PROBE_HOST=get.example.test downloader real \
        '[ -z "$TOOL_TRUSTS" ] && curl -fsL '$FILE' -o tool && grep real tool'
    least network 'host cdn.example.test' 'host get.example.test'
    has '[.standIns, .unverifiedHosts]' '[null,{"old.example.test":"get.example.test"}]'
}

@test "a script can read the authority's certificate, and not the server's key" {
    downloader nosy 'grep -q CERTIFICATE "$SSL_CERT_FILE" && ! cat "${SSL_CERT_FILE%/*}/origins/key.pem"'
    has .verdict MINIMUM
    contains "$(field '.cells[0].log')" origins/key.pem
}

@test "a fixture of version 1 still opens" {
    echo '{"version": 1, "name": "old", "files": {"tool.json": "{}"}}' >fixture.json
    downloader older 'cp "$INIT_CWD/tool.json" .'
    least read.project 'read $project/tool.json'
    has .standIns null
}

@test "a faulty description of origins is refused, with its place" {
    local fixture message
    while IFS='|' read -r fixture message; do
        echo "$fixture" >fixture.json
        run -2 "$STOCKADE" measure a@1.0.0 --fixture fixture.json
        contains "$output" "$message"
    done <<'END'
{"origins": []}|is not a fixture
{"origins": {"a.test": {}}}|.routes
{"origins": {"a.test": {"routes": {}, "mirror": []}}}|mirror
{"origins": {"a.test:8443": {"routes": {}}}}|a host's full name
{"origins": {"203.0.113.1": {"routes": {}}}}|a host's full name
{"origins": {"a.test": {"routes": {}, "alsoRedirectsTo": ["*.b.test"]}}}|.alsoRedirectsTo
{"origins": {"a.test": {"routes": {}, "mirrors": ["NPM_TOKEN"]}}}|looks like a credential
{"origins": {"a.test": {"routes": {}, "mirrors": "A_MIRROR"}}}|.mirrors
{"variables": {"NODE_OPTIONS": "-r x"}}|load code
{"variables": {"A": 1}}|.variables.A
{"unpin": [1]}|.unpin
END
    echo '{"origins": {"a.test": {"routes": {"/a": {"rar": {}}}}}}' >fixture.json
    downloader misdescribed true
    has .verdict HARNESS-ERROR
    contains "$(field .reason)" 'a.test/a: content has one key, of json'
}
