#!/usr/bin/env bats
# What is particular to macOS's back end: its processes, its log and its limits. On Linux it runs over tests/seatbelt/.
# shellcheck disable=SC2016,SC2154 # a script's shell expands its own variables; bats sets stderr

load ../support/common
load ../support/project
load ../support/build

setup() {
    [[ $STOCKADE_TIER == seatbelt ]] || skip 'this is for the seatbelt tier'
    common_setup
    mkdir out
    echo hunter2 >"$HOME/secret"
}

# switch_on NAME: see tests/seatbelt/kernel_main.c.
switch_on() {
    [[ -n ${SEATBELT_SWITCHES:-} ]] || skip 'only the simulated kernel can be made to do that'
    touch "$SEATBELT_SWITCHES/$1"
}

is_dead() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# Starts a command that leaves its session, and sets the ids of all that take part.
start_lingering() {
    "$STOCKADE" run --write out -- perl -MPOSIX -e '$keeper = getppid; if (!fork) { setsid; open F, ">out/new";
        print F "$keeper $$\n"; close F; rename "out/new", "out/ids" } sleep 100' 2>errors 3>&- &
    caller=$!
    eventually test -s out/ids
    read -r keeper daemon <out/ids
    supervisor=$(pgrep -P "$keeper" stockade)
}

@test "a denial is read from the log, with its remedy, and the list is said to be incomplete" {
    project_package a --postinstall "cat '$HOME/secret'; mkdir ../../planted; cat '$HOME/.CFUserTextEncoding'; touch made"
    project_write
    echo 0 >"$HOME/.CFUserTextEncoding"
    build 0
    same "$(jq -c '.packages[0] | [(.denied[] | .access + " " + .target), .moreDenied]' <<<"$output")" \
        "[\"read $HOME/secret\",\"write $PROJECT/planted\",true]"
    contains "$stderr" 'stockade allow a'
    [[ -e node_modules/a/made && ! -e planted ]]
    run -4 stockade build --strict
    contains "$output" '--strict needs a jail that can see every denial'
}

@test "with a log that cannot be read, the walls hold, a host is still reported, and doctor says so" {
    switch_on no-log
    run -0 stockade run -- sh -c 'cat "$1"; curl -s https://denied.test/; true' - "$HOME/secret"
    lacks "$output" hunter2
    lacks "$output" 'denied read'
    contains "$output" 'denied.test'
    run -0 --separate-stderr stockade doctor --json
    same "$(jq -c '[.tier, (.checks[] | select(.name == "system-log") | .ok)]' <<<"$output")" '["seatbelt",false]'
}

@test "exec waits for the log only if its command fails" {
    mkdir "$HOME/.ssh"
    echo hunter2 >"$HOME/.ssh/id_rsa"
    echo '{}' >package.json
    run -1 stockade exec -- cat "$HOME/.ssh/id_rsa"
    contains "$output" 'denied read'
    run -0 stockade exec -- sh -c 'cat ~/.ssh/id_rsa; true'
    lacks "$output" hunter2
    lacks "$output" 'denied read'
}

@test "nothing runs if Seatbelt does not take the profile, or does not tell the jail's processes from others" {
    switch_on no-profile
    run -125 stockade run --write out -- touch out/ran
    contains "$output" 'cannot confine'
    mv "$SEATBELT_SWITCHES"/{no-profile,any-service}
    run -125 stockade run --write out -- touch out/ran
    contains "$output" "does not tell which processes are a jail's"
    [[ ! -e out/ran ]]
}

@test "in another program's sandbox, and for a tier of Linux's, it refuses" {
    local sandbox=(sandbox-exec -p '(version 1) (allow default)')
    [[ -z ${SEATBELT_SWITCHES:-} ]] || sandbox=(prlimit --rttime=$((1 << 40))) # see LABEL_RESOURCE
    run -125 "${sandbox[@]}" "$STOCKADE" run -- true
    contains "$output" 'macOS does not nest them'
    run -2 stockade doctor --tier landlock
    contains "$output" 'use seatbelt'
}

@test "a process that forks and exits without pause, in ever new sessions, is dead when the call returns" {
    local hop='use POSIX; open F, ">>out/beats"; $end = time + 20;
        while (time < $end) { exit if fork; setsid; syswrite F, "."; select undef, undef, undef, 0.001 }'
    stockade run --write out -- sh -c 'perl -e "$1" && sleep 0.3' - "$hop"
    local beats
    beats=$(wc -c <out/beats)
    sleep 0.3
    ((beats > 3))
    same "$(wc -c <out/beats)" "$beats"

    perl -e "${hop/+ 20/+ 2}" >/dev/null 2>&1 3>&-
    has_beaten() { (($(wc -c <out/beats) > beats)); }
    eventually has_beaten
}

@test "the keeper ends the tree when Stockade is killed" {
    start_lingering
    kill -KILL "$caller"
    eventually is_dead "$daemon"
    eventually is_dead "$supervisor"
    eventually is_dead "$keeper"
}

@test "Stockade ends the tree when the keeper or the supervisor is killed, and the call is unresolved" {
    local victim status
    for victim in keeper supervisor; do
        rm -f out/ids
        start_lingering
        kill -KILL "${!victim}"
        wait "$caller" || status=$?
        same "$status" 125
        contains "$(<errors)" 'was killed, or broke off'
        is_dead "$daemon"
        is_dead "$supervisor"
    done
}

@test "the next run ends a tree that has outlived both" {
    start_lingering
    kill -STOP "$caller"
    kill -KILL "$keeper" "$caller"
    run ! is_dead "$daemon"
    stockade run -- true
    is_dead "$daemon"
}

@test "the memory of all its processes together is limited" {
    local eat='fork; $x = "a"; $x x= 60 << 20; select undef, undef, undef, $ARGV[0]'
    run -125 stockade run --memory 100M -- perl -e "$eat" 30
    contains "$output" 'ran out of memory'
    stockade run --memory 400M -- perl -e "$eat" 0.3
}

@test "git replaces a granted file by way of its lock, and a grant below absent directories works" {
    touch out/config out/HEAD
    stockade run --write out/config --write out/x/y/new --write out/unused/file -- \
        sh -c 'git config --file out/config a.b c && echo made >out/x/y/new && touch out/config.lock && ! touch out/config.tmp out/x/z'
    same "$(git config --file out/config a.b) $(find out | LC_ALL=C sort | xargs)" 'c out out/HEAD out/config out/x out/x/y out/x/y/new'
}

@test "a script's processes share a unix socket in their TMPDIR, and no port" {
    local serve='const net = require("net"), at = process.argv[1] === "port" ? 0 : process.env.TMPDIR + "/s";
        const server = net.createServer((c) => c.end("served")).listen(at, () =>
            net.connect(at || server.address().port).on("data", (d) => { console.log(`${d}`); server.close(); }));'
    run -0 stockade run -- node -e "$serve" path
    contains "$output" served
    run -1 stockade run -- node -e "$serve" port
    contains "$output" EPERM
    same "$(node -e "$serve" port)" served
}

@test "the project's scripts can remove node_modules and make it again, but not as a link" {
    echo '{}' >package.json
    mkdir -p node_modules/.stockade
    stockade exec -- sh -c 'rm -r node_modules && ! ln -s out node_modules && mkdir -p node_modules/.cache &&
        ! mkdir node_modules/.stockade'
    same "$(ls -A node_modules)" .cache
}

@test "the project's scripts share a unix socket in their TMPDIR, and nowhere else" {
    echo '{}' >package.json
    local talk='const net = require("net"), name = `${process.argv[1] ?? process.env.TMPDIR}/s`;
        net.createServer((peer) => peer.end("heard")).listen(name, () => net.connect(name).pipe(process.stdout)).unref()'
    run -0 --separate-stderr stockade exec -- node -e "$talk"
    same "$output" heard
    run -1 stockade exec -- node -e "$talk" out
    contains "$output" EPERM
    same "$(node -e "$talk" out)" heard
}

@test "another program's socket cannot be moved or linked to where the project's scripts may connect" {
    echo '{}' >package.json
    mkdir "$TMPDIR/editor" "$TMPDIR/plain"
    perl -MIO::Socket::UNIX -e '$s = IO::Socket::UNIX->new(Local => $ARGV[0], Listen => 9); sleep 100' \
        "$TMPDIR/editor/s" 3>&- &
    local server=$!
    eventually test -S "$TMPDIR/editor/s"
    # This one is in no list of bound sockets, like one that is bound after the command has started.
    perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Local => $ARGV[0])' "$TMPDIR/later"
    run -0 --separate-stderr stockade exec -- sh -c 'cd "$TMPDIR" && exec perl -e "$1" "$2"' - \
        'for (qw(editor/s later editor plain)) { print link("$ARGV[0]/$_", "b") + rename("$ARGV[0]/$_", "a") }' "$TMPDIR"
    kill "$server"
    same "$output" 0001
    ln "$TMPDIR/later" "$TMPDIR/b"
    mv "$TMPDIR/editor" "$TMPDIR/a"
}

@test "no set-id bit can be set" {
    run -1 stockade run --write out -- sh -c 'touch out/a && chmod 755 out/a && chmod 4755 out/a'
    [[ -x out/a && ! -u out/a ]]
    chmod 4755 out/a
}

@test "a directory that holds a secret cannot be put out of the next run's sight" {
    echo '{}' >package.json
    mkdir -p "$HOME/work/other" "$HOME/plain"
    echo '{}' >"$HOME/work/other/package.json"
    echo secret >"$HOME/work/other/.env"
    stockade exec -- sh -c 'chmod 700 ~/plain && ! chmod 300 ~/work'
    chmod 700 "$HOME/work"
}

@test "a hard link to a file that it may only read fails as across disks, and is no denial" {
    mkdir in
    touch in/file
    run -1 stockade run --read in --write out -- ln in/file out/link
    contains "$output" 'ross-device link'
    lacks "$output" denied
    ln in/file out/link
}
