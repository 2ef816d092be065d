# The denials that a package does without: from `stockade measure` to a catalog's `ignore`.
# shellcheck disable=SC2016,SC2154  # the scripts expand their own variables; bats sets output and stderr
load ../support/common
load ../support/registry
load ../support/origin
load ../support/measure
load ../support/corpus

setup_file() {
    registry_start
    origin_start up.example.test
}

teardown_file() {
    origin_stop
    registry_stop
}

setup() {
    common_setup
    registry_use
}

@test "a record has the probes and the answered host, and neither a need, a secret nor a host that never answered" {
    echo '{"files": {".env": "A=b", "tool.json": "{}"}}' >fixture.json
    origin_trust
    registry_package curious --postinstall 'cd "$INIT_CWD"; cat README.md .env package-lock.json
        curl -s https://up.example.test/; curl -s https://gone.example.test/; cat tool.json >"$OLDPWD/out"'
    measured curious@1.0.0 --fixture fixture.json
    least read.project 'read $project/tool.json'
    has .ignore '{"read":["$packages","$project/README.md"],"hosts":["up.example.test"]}'
    has '[.cells[] | select(.pass).denied[].target] | contains(["$project/.env", "gone.example.test"])' true
    contains "$stderr" 'does without reaching up.example.test'
    run -1 grep -rF "${REGISTRY_URL#*//}/curious/-/" "$HOME/.local/state/stockade/runs"
}

@test "with no network, only a fixture's telemetry may go unanswered, and only if the script succeeds" {
    echo '{"telemetry": ["stats.example.test"]}' >fixture.json
    registry_package counted --postinstall 'curl -s https://stats.example.test/; mkdir /tmp/counted-scratch && rmdir /tmp/counted-scratch; true'
    measured counted@1.0.0 --fixture fixture.json
    has '[.verdict, .grant, .ignore, .provenance.telemetry]' \
        '["MINIMUM",{},{"read":["$tmp/counted-scratch/"],"write":["$tmp/counted-scratch/"],"hosts":["stats.example.test"]},["stats.example.test"]]'
    registry_package fetching --postinstall 'curl -s https://stats.example.test/ https://cdn.example.test/; true'
    registry_package failing --postinstall 'curl -s https://stats.example.test/'
    for name in fetching failing; do
        measured "$name@1.0.0" --fixture fixture.json
        has '[.verdict, .ignore]' '["NETWORK-UNAVAILABLE",null]'
    done
}

@test "a script that searches is expected nothing" {
    jq -n '{files: ([range(41) | {"f\(.)": ""}] | add)}' >fixture.json
    registry_package searching --postinstall 'cat "$INIT_CWD"/README.md $(seq -f "$INIT_CWD/f%g" 0 40); true'
    measured searching@1.0.0 --fixture fixture.json
    has '[.verdict, .ignore, (.cells[-1].denied | length)]' '["MINIMUM",null,40]'
}

@test "an entry has its records' items, nub's format has none, and verify holds a catalog to the records" {
    nub_record a 1.0.0 linux-x64 '{"grant": {}, "ignore": {"hosts": ["stats.example.test"]}}'
    nub_record b 1.0.0 linux-x64 '{"grant": {"writePaths": [".cache/b"]}, "ignore": {"read": ["$packages"]}}'
    same "$(corpus collate --out - --format nub | jq -c .packages)" \
        '{"a":{"default":{},"versions":{"<0.0.0":{}}},"b":{"default":{"writePaths":[".cache/b"]}}}'
    corpus collate --out catalog.json
    same "$(jq -c .packages.a catalog.json)" '{"default":{},"ignore":{"hosts":["stats.example.test"]}}'
    corpus verify --catalog catalog.json
    edit catalog.json '.packages.a.ignore.hosts += ["other.example.test"]'
    run -1 corpus verify --catalog catalog.json
    contains "$output" '"other.example.test" in ignore.hosts of a'

    # An override keeps its own items; or else the records', less what it grants.
    nub_record b 2.0.0 linux-x64 '{"grant": {}, "ignore": {"hosts": ["cdn.example.test"]}}'
    jq '{packages: ({a: .packages.a, b: {default: (.packages.b.default + {hosts: ["cdn.example.test"]})}}
        | map_values({entry: ., reason: "r", evidence: "e"}))}' catalog.json >overrides.json
    corpus verify --catalog catalog.json
    same "$(corpus collate --out - | jq -c '[.packages[].ignore]')" \
        '[{"hosts":["stats.example.test","other.example.test"]},{"read":["$packages"]}]'
    nub_record c 1.0.0 linux-x64 '{"grant": {}, "ignore": {"read": ["relative"]}}'
    run -1 corpus verify
    contains "$output" '.ignore.read[0]'
}
