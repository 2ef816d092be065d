# `stockade measure` on made-up packages: the grant that it finds.
# shellcheck disable=SC2016,SC2154  # the scripts expand their own variables; bats sets stderr
load ../support/common
load ../support/registry
load ../support/origin
load ../support/measure

setup_file() {
    measure_servers_start
}

teardown_file() {
    origin_stop
    registry_stop
}

setup() {
    common_setup
    registry_use
    origin_trust
    export STOCKADE_TIER=full
}

# script COMMAND [OPTION...]: publishes a package with that postinstall, and measures it.
script() {
    registry_package "p$BATS_TEST_NUMBER-$((++published))" --postinstall "$@"
    measured "p$BATS_TEST_NUMBER-$published@1.0.0"
}

@test "a package that stays in its own directory needs nothing, and runs twice" {
    script 'echo built >out && env | sort >seen && echo said'
    least '(nothing)'
    has '[.grant, .cost, (.cells | map([.role, .rc, .log]))]' '[{},0,[["control",0,"said\n"],["observed",0,"said\n"]]]'
    same "$status $(ls "$TMPDIR")" '0 '
}

@test "a hook installer that exits 0 when denied needs the hooks, in both tiers" {
    for STOCKADE_TIER in full landlock; do
        script 'echo "# made $(date +%N)" >"$(git rev-parse --git-common-dir)/hooks/pre-commit" || true'
        least write.project 'write $git/hooks/'
        has '[.cost, .grant.paths, .cells[.necessity[0].cell].rc]' '[5,{"write":["$git/hooks/"]},0]'
    done
}

@test "an edit, a deletion and a change of mode are effects" {
    script 'cd "$INIT_CWD"; echo more >>README.md; rm tsconfig.json; chmod +x src/index.js; true'
    least write.project 'write $project/README.md' 'write $project/src/index.js' 'write $project/tsconfig.json'
}

@test "writing a dependency or beside the package is write.deps" {
    registry_package patched --file index.js 1
    script 'echo 2 >../patched/index.js; mkdir -p ../.made/a && echo 1 >../.made/a/b; true' --needs patched
    least write.deps 'write $dep/patched/' 'write $modules/.made/'
}

@test "an optional dependency varies by machine, so the grant does not name it" {
    registry_package only-here --file tool 1
    script 'mv ../only-here/tool .' --needs-optional only-here
    least write.deps write.deps
}

@test "a home cache costs nothing, and holds for the next version; a file in the home is write.userHome" {
    script 'mkdir -p ~/.cache/tool/1.0.0 && echo binary >~/.cache/tool/1.0.0/tool'
    least '(nothing)' 'cache .cache/tool'
    has '[.writePaths, .grant.writePaths]' '[[".cache/tool"],[".cache/tool"]]'
    script 'echo setting >~/.toolrc'
    least write.userHome 'write $home/.toolrc'
    script 'echo setting >"$(getent passwd "$(id -u)" | cut -d : -f 6)/.toolrc"'
    least write.userHome 'write $home/.toolrc'
}

@test "a read earns a grant only if it changes the result" {
    script 'cat "$INIT_CWD/README.md" ~/.bashrc /etc/shells; cat "$INIT_CWD/tsconfig.json" ~/.profile >out; true'
    least 'read.project + read.userHome' 'read $home/.profile' 'read $project/tsconfig.json'
}

@test "what lies outside the project and the home is found by walking the states" {
    script 'cat /etc/shells >out; true'
    least read.disk read.disk
    has '[.cells[] | select(.role == "state" and .cost <= 4) | .cost] | . == sort and length > 1' true
    script "echo 1 >/var/tmp/made-$$; true"
    least write.disk write.disk
    [[ ! -e /var/tmp/made-$$ ]]
}

@test "random names, random bytes, logs and marker files are noise" {
    script 'head -c 99 /dev/urandom >seed; touch "out-$(date +%N)" "$INIT_CWD/run-$(date +%N)"; date +%s >built;
        date +%s >"$INIT_CWD/install.log"; mkdir -p ~/.config/x; date +%N >~/.config/x/id; echo >/tmp/left; true'
    least '(nothing)'
    has '[.cells[].role]' '["control","control","observed"]'
}

@test "a file with a timestamp is still compared by its other words" {
    script '{ date +%N; cat "$INIT_CWD/tsconfig.json"; } >out; true'
    least read.project 'read $project/tsconfig.json'
}

@test "a download needs each host on its way, and telemetry none" {
    script 'curl -sm 5 https://stats.example.test/hit; curl -fsSLo tool https://cdn.example.test/moved/tool'
    least network 'host cdn.example.test' 'host files.example.test'
    has .hosts '["cdn.example.test","files.example.test","stats.example.test"]'
}

@test "a certificate file is found by a relative link" {
    ln -s "$CURL_CA_BUNDLE" ca.pem
    unset NODE_EXTRA_CA_CERTS SSL_CERT_FILE GIT_SSL_CAINFO
    CURL_CA_BUNDLE=ca.pem script 'curl -fsSo tool https://cdn.example.test/tool'
    least network 'host cdn.example.test'
}

@test "falling back to compiling is no pass, even if the result is the same" {
    script 'curl -fso tool https://cdn.example.test/tool || { cc --version && echo binary >tool; }'
    least network 'host cdn.example.test'
    has '.cells[.necessity[0].cell] | [.rc, .why]' '[0,"it fell back to compiling"]'
    script 'curl -fso tool https://cdn.example.test/tool || { cc --version && sleep 500; }'
    least network 'host cdn.example.test'
    has '.cells[.necessity[0].cell] | [.rc, .why]' '[137,"it fell back to compiling"]'
}

@test "of two alternative needs, one is kept: the cheaper, though the control used the other" {
    script '{ curl -fs https://cdn.example.test/tool || grep -q app "$INIT_CWD/README.md"; } && echo ok >out'
    least read.project 'read $project/README.md'
    script 'a=$(curl -fs https://cdn.example.test/tool); b=$(curl -fs https://files.example.test/tool); echo "${a:-$b}" >out'
    least network 'host files.example.test'
}

@test "a lock file that is gone again is a need, if the script cannot do without" {
    script 'touch "$INIT_CWD/.lock" && rm "$INIT_CWD/.lock" && echo ok >out'
    least write.project 'write $project/.lock'
}

@test "very many paths give way to their scope, and what that leaves out is named beside it" {
    script 'cd "$INIT_CWD"; touch $(seq 500); git config core.hooksPath hooks; true'
    least write.project 'write $git/config' 'write $git/config.lock' write.project
}

@test "dependencies are built first, once, and their needs and caches are not the target's" {
    registry_package needy --postinstall 'echo 1 >"$INIT_CWD/theirs" && mkdir -p ~/.cache/needy && echo x >>built'
    script 'test "$(cat ../needy/built)" = x && test ! -e ~/.cache/needy' --needs needy
    least '(nothing)'
    has .dependencies '[{"package":"needy@1.0.0","rc":0}]'
}

@test "no cell sees what another left" {
    script 'set -e; for f in mine "$INIT_CWD/ours" ~/.cache/c/f "$TMPDIR/t"; do
        test ! -e "$f"; mkdir -p "$(dirname "$f")"; echo 1 >"$f"; done'
    least write.project 'cache .cache/c' 'write $project/ours'
    has '[.cells[] | select(.role == "control") | .rc]' '[0,0]'
}

@test "the project looks real, and a fixture adds to it" {
    printf '\xef\xbb\xbf{"manifest": {"tool": {"dir": "géné rés"}},\r\n"files": {"géné rés/keep": ""}}' >fixture.json
    registry_package picky --postinstall 'test -z "$CI" && cd "$INIT_CWD" && test -s .git/refs/heads/main &&
        grep -q husky package.json && grep -q "géné rés" package.json && echo 1 >"géné rés/made"; true'
    CI=true measured picky@1.0.0 --fixture fixture.json
    least write.project 'write $project/géné rés/'
    has .provenance.fixtures '["common","fixture.json"]'
}

@test "a fixture's companion may have the version that is measured" {
    echo '{"manifest": {"dependencies": {"twin": "{version}"}}}' >fixture.json
    registry_package twin@1.0.0
    registry_package twin@2.0.0
    registry_package paired --postinstall 'grep -q 1.0.0 ../twin/package.json'
    measured paired@1.0.0 --fixture fixture.json
    has .verdict MINIMUM
}

@test "--at-grant only says whether that grant suffices" {
    registry_package quiet --postinstall 'echo 1 >"$INIT_CWD/made" || true'
    measured quiet@1.0.0 --at-grant '{"network": true}' --records records
    same "$status $(field '[.verdict, .grant]')" '1 ["INSUFFICIENT",null]'
    measured quiet@1.0.0 --at-grant '{"write": {"project": true}}' --records records
    same "$status $(field '[.verdict, (.cells | length)]')" '0 ["SUFFICIENT",2]'
    [[ ! -e records ]]
}

@test "--against tells what the newer version wants, in either order" {
    registry_package grows@1.0.0 --postinstall 'echo 1 >"$INIT_CWD/made"'
    registry_package grows@1.0.1 --postinstall 'echo 2 >"$INIT_CWD/made"'
    registry_package grows@1.0.2 --postinstall 'echo 1 >"$INIT_CWD/made"; curl -s https://stats.example.test/hit; true'
    measured grows@1.0.0 --against grows@1.0.1
    same "$status $(field '[.added, .changedScripts]')" '0 [[],["postinstall"]]'
    measured grows@1.0.2 --against grows@1.0.1
    same "$status $(field .added)" '1 ["host stats.example.test"]'
    contains "$stderr" '1.0.2 wants what 1.0.1 did not: host stats.example.test'
}
