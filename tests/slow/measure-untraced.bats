# `stockade measure` on made-up packages, in a jail with only macOS's abilities.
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
    as_on_macos
}

# script COMMAND [OPTION...]: publishes a package with that postinstall, and measures it with those options.
script() {
    registry_package "p$BATS_TEST_NUMBER-$((++published))" --postinstall "$1"
    measured "p$BATS_TEST_NUMBER-$published@1.0.0" "${@:2}"
}

@test "a package that needs nothing still runs twice, and finds its user" {
    script 'id -un >out && test -s out'
    least '(nothing)'
    has '.cells | length' 2
}

@test "only the reads that change the result are granted: of a file, a listing or a secret" {
    script 'cat "$INIT_CWD/README.md" ~/.bashrc; cat "$INIT_CWD/tsconfig.json" ~/.profile >out; true'
    least 'read.project + read.userHome' 'read $home/.profile' 'read $project/tsconfig.json'
    script 'ls "$INIT_CWD/src" >out; true'
    least read.project 'read $project/src/'
    echo '{"files": {".env": "A=b"}}' >fixture.json
    script 'cat "$INIT_CWD/.env" >out; true' --fixture fixture.json
    least read.project 'read $project/.env'
}

@test "a program that does not find the copy of package.json is granted that file, and not the project" {
    script 'curl -fso tool https://cdn.example.test/tool && grep -q "{" "$INIT_CWD/package.json"'
    least 'read.project + network' 'host cdn.example.test' 'read $project/package.json'
}

@test "a script that reads very many files gets their directory, or their scope" {
    jq -n '{files: ([range(150) | {key: "many/f\(.)", value: "\(.)"}] | from_entries)}' >fixture.json
    script 'for n in $(seq 0 149); do cat "$INIT_CWD/many/f$n"; done >out; true' --fixture fixture.json
    least read.project 'read $project/many/'
    jq -n '{files: ([range(40) | {key: "f\(.)", value: "\(.)"}] | from_entries)}' >fixture.json
    script 'for n in $(seq 0 39); do cat "$INIT_CWD/f$n"; done >out; true' --fixture fixture.json
    least read.project read.project
}

@test "a write that leaves no effect is found by its change time" {
    script 'touch "$INIT_CWD/src/.lock" && rm "$INIT_CWD/src/.lock" && echo ok >out'
    least write.project 'write $project/src/'
    script ': >>"$INIT_CWD/README.md" && touch "$INIT_CWD/README.md" && echo ok >out'
    least write.project 'write $project/README.md'
    script 'cd "$INIT_CWD" && git config core.hooksPath hooks'
    has '[.state, .grant.paths.write[0]]' '["write.project","$git/config"]'
}

@test "no guess opens the whole of .git, and the verdict then blames nobody" {
    script 'cd "$INIT_CWD/.git" && mkdir held && rmdir held'
    has '[.verdict, ([.cells[].needs[]?] | index("write $git/"))]' '["BROKEN-EVEN-WITH-EVERYTHING",null]'
    contains "$stderr" 'This jail cannot tell what it lacked'
}

@test "what no guess covers is found by walking the states" {
    script 'cat /etc/shells >out; true'
    least read.disk read.disk
}

@test "a download needs each host that the proxy saw on its way, and telemetry none" {
    script 'curl -sm 5 https://stats.example.test/hit; curl -fsSLo tool https://cdn.example.test/moved/tool'
    least network 'host cdn.example.test' 'host files.example.test'
    has '[.hosts, .ignore]' '[["cdn.example.test","files.example.test","stats.example.test"],{"hosts":["stats.example.test"]}]'
}

@test "a file that does in place of a download is granted in its place" {
    script '{ curl -fs https://cdn.example.test/tool || grep -q app "$INIT_CWD/README.md"; } && echo ok >out'
    least read.project 'read $project/README.md'
}

@test "falling back to compiling is no pass and is cut short, unless the control compiled too" {
    script 'curl -fso tool https://cdn.example.test/tool || { cc --version && sleep 500; echo binary >tool; }'
    least network 'host cdn.example.test'
    has '.cells[.necessity[0].cell] | [.rc, .why]' '[0,"it fell back to compiling"]'
    script 'echo "int main() {}" >a.c && make a && ./a'
    least '(nothing)'
}

@test "a compiler cache that looks for the next compiler in PATH is not led in a circle" {
    mkdir -p "$HOME/tools/bin"
    printf '#!/bin/sh\ntest -z "$AGAIN" && AGAIN=1 exec cc "$@"\n' >"$HOME/tools/bin/ccache"
    chmod +x "$HOME/tools/bin/ccache"
    ln -s ccache "$HOME/tools/bin/cc"
    PATH=$HOME/tools/bin:$PATH script 'cc --version'
    least '(nothing)'
}

@test "a control's failure is the package's only if the jail cannot have caused it" {
    script 'exit 3'
    has .verdict HARNESS-ERROR
    contains "$stderr" 'this jail cannot tell whether it was the cause'
    script 'echo 1 >/var/tmp/refused; no-such-program'
    has .verdict HARNESS-ERROR
    script 'curl -fsS --noproxy "*" https://cdn.example.test/tool'
    has .verdict HARNESS-ERROR
    script 'no-such-program'
    has '[.verdict, .cause]' '["BROKEN-WITHOUT-JAIL-TOO","missing-program"]'
    script 'curl -fsS https://cdn.example.test/absent'
    has '[.verdict, .cause]' '["BROKEN-WITHOUT-JAIL-TOO","dead-host"]'
}

@test "a cell that waits has failed only once it has had all of its allowance" {
    local waits='cat "$INIT_CWD/README.md" || sleep 500'
    script "$waits" --timeout 5
    has .verdict HARNESS-TIMEOUT
    contains "$stderr" 'cannot tell whether a denial was the cause'
    script "$waits" --at-grant '{}'
    has '[.verdict, .reason]' '["INSUFFICIENT","postinstall was stopped: timed-out"]'
}

@test "a bare control's writes to the real disk are said to be unknown" {
    script true --disposable-host
    has '[.verdict, .provenance.control, any(.notKnown[]; test("real disk"))]' '["MINIMUM","bare",true]'
}

@test "no run sees the operator's files" {
    echo canary | tee "$HOME/notes" >"$PROJECT/notes"
    local pry="cat $HOME/notes $PROJECT/notes; echo 1 >$PROJECT/planted; echo finished"
    script "$pry" --at-grant '{"write": "disk"}'
    has '[.cells[].log | scan("canary|finished")]' '["finished","finished"]'
    [[ ! -e $PROJECT/planted ]]
    sh -c "$pry" | grep canary
}
