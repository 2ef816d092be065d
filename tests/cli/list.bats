# `list`, what `explain` shares with it, and the summary of `runs show`. tests/slow/list.bats has the real managers.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; scripts expand their own variables
load ../support/common
load ../support/build
load ../support/list
load ../support/project

setup() {
    common_setup
}

snapshot() {
    find "$PROJECT" "$HOME" -printf '%p %T@ %s\n' | sort
}

@test "each state is told with its cause, while an install holds the lock, and nothing changes" {
    mkdir -p "$HOME/node/"{bin,include/node} out
    cp /bin/true "$HOME/node/bin/node"
    touch "$HOME/node/include/node/node.h"
    abi() { echo "#define NODE_MODULE_VERSION $1" >"$HOME/node/include/node/node_version.h"; }
    abi 115
    PATH=$HOME/node/bin:$PATH
    project_package addon --postinstall 'echo node_register_module_v >a.node'
    project_package bad
    project_package broken --postinstall 'exit 3'
    project_package fine --postinstall $'touch f "$INIT_CWD/out/g"; cat ~/../x /etc/shadow\n: \e[2J' --as other
    project_package later --postinstall true
    project_package off --postinstall true
    project_package plain
    project_package wider --postinstall true
    project_write '{"scripts": {"prepare": "true own", "test": "false"}}'
    catalog fine '{"write": {"project": true}, "paths": {"write": ["$project/out/"]}}'
    stockade deny off
    build 1 --catalog "$CATALOG" addon broken fine off wider
    local id before
    id=$(jq -r .run <<<"$output")
    abi 127
    stockade allow wider --user --host example.com
    machine_policy '{"version": 1, "packages": {"bad@<2": {"block": true, "notes": "ADV-1"}}}'
    before=$(snapshot)
    run -0 --separate-stderr flock . timeout 60 "$STOCKADE" list --catalog "$CATALOG"
    same "$(grep -v '^ ' <<<"$output")" "addon@1.0.0: due again: Node has changed
bad@1.0.0: blocked: /etc/stockade/policy.json blocks bad@<2 (ADV-1)
broken@1.0.0: failed
other (fine@1.0.0): built
later@1.0.0: not built: its scripts may have run outside Stockade
off@1.0.0: skipped: stockade.json denies the scripts of off
wider@1.0.0: due again: its grant has changed
6 dependencies have scripts: 1 built, 1 not built, 2 due again, 1 failed, 1 skipped.

The project's own scripts:
package.json: not built"
    contains "$output" '/etc/shadow\x0a: \x1b[2J'$'\n  grant    write out/\n  by       '"$CATALOG"
    contains "$output" $'  by       ~/.config/stockade/policy.json'
    list
    same "$(result broken .failedIn)" "$id"
    same "$(own) $(result bad '[.scripts, .restriction.policy]') $(unknown)" ':not-built:prepare ["none","machine"] '
    same "$(snapshot)" "$before"

    run -0 stockade runs show "$id"
    contains "$output" $'  held     8 packages, 6 with scripts\n'
    contains "$output" $'  denied   read /etc/shadow\n  wrote    1 path in its own directory; outside it: out/g\n'
    contains "$output" 'broken@1.0.0 ran, and failed with exit 3'
    contains "$output" 'skipped: stockade.json denies its scripts'
    lacks "$output" fingerprint
    contains "$(stockade runs show "$id" --records)" fingerprint
    contains "$(stockade runs list)" "$PROJECT"
    same "$(stockade runs list --json | jq -r '.runs[0].project')" "$PROJECT"
    sed -i s/plain/plane/ "$HOME"/.local/state/stockade/inventories/[0-9a-f]*
    run -0 stockade runs show "$id" --json
    same "$(jq -c '[(.summary.calls | length), .records[0].type]' <<<"$output")" '[4,"start"]'
    contains "$(jq -r .summary.held.unknown <<<"$output")" 'is not as it was recorded'
}

@test "what the lockfile does not tell is unknown, and a lapsed grant has its line" {
    echo '{"dependencies": {"a": "1", "b": "1", "new": "1"}}' >package.json
    printf '%s\n' '# yarn lockfile v1' 'a@1:' '  version "1.0.0"' '  resolved "https://registry.yarnpkg.com/a/-/a-1.0.0.tgz"' \
        'b@1:' '  version "1.0.0"' '  resolved "https://registry.yarnpkg.com/b/-/b-1.0.0.tgz"' >yarn.lock
    stockade allow a --host example.com
    sed -i '2,4s/1\.0\.0/1.1.0/' yarn.lock
    list
    same "$(states) $(result a '[.commands, .path, .renew]')" 'a@1.1.0:not-installed:unknown [null,null,"stockade allow a"]'
    same "$(unknown)" 'a@1.1.0 b@1.0.0 new@null'
    run -0 stockade list
    contains "$output" 'Whether 2 packages of the lockfile have scripts is unknown until installed'
    run -0 stockade explain b
    contains "$output" $'registry, not installed\n  runs     unknown until installed'

    echo 'An older release lies where the lockfile has a newer one.'
    mkdir -p node_modules/b
    echo '{}' >node_modules/.yarn-integrity
    echo '{"name": "b", "version": "0.9.0"}' >node_modules/b/package.json
    list
    contains "$(unknown)" b@1.0.0
    run -0 --separate-stderr stockade explain b --json
    same "$(jq -c '[., .others[] | [.version, .scripts, .stale]]' <<<"$output")" '[["1.0.0","unknown",false],["0.9.0","none",true]]'
}

@test "explain names each policy that blocks, denies, requires --strict or expects a denial" {
    project_package a --postinstall true
    project_package foreign --postinstall true --optional
    project_write
    rm -r node_modules/foreign
    echo '{"version": 1, "packages": {"a": {"ignore": {"hosts": ["example.com"]}}}}' >stockade.json
    machine_policy '{"version": 1, "strict": true, "packages": {"evil@<2": {"block": true, "notes": "ADV\n1"}}}'
    stockade deny 'evil@>=3' --user
    run -0 stockade explain evil
    contains "$output" '/etc/stockade/policy.json blocks evil@<2 (ADV\x0a1)'
    contains "$output" 'policy.json denies the scripts of evil@>=3'
    contains "$output" '/etc/stockade/policy.json requires --strict'
    run -0 stockade explain evil@1.0.0
    contains "$output" 'An install that holds it is refused'
    run -0 --separate-stderr stockade explain evil@3.0.0 --json
    same "$(jq -c '[.blocked, .restriction.policy, [.restrictions[].covers], .strict.policy]' <<<"$output")" \
        '[false,"user",[false,true],"machine"]'
    run -2 stockade explain nobody
    run -0 stockade explain a
    contains "$output" 'connect example.com (still denied, and expected by stockade.json)'
    run -0 --separate-stderr stockade explain foreign --json
    same "$(jq -c '[.installed, .scripts, .commands]' <<<"$output")" '[false,"some",null]'
    run -0 stockade explain .
    contains "$output" '/etc/stockade/policy.json requires --strict'
    same "$(stockade explain . --json | jq -r .strict.file)" /etc/stockade/policy.json
}
