#!/usr/bin/env bats
# What a script's processes share with each other and with nobody else: a loopback, a process list, watches.
# shellcheck disable=SC2016,SC2154  # the jailed shell expands these; bats sets stderr

setup() {
    load ../support/common
    load ../support/project
    load ../support/build
    common_setup
    FIXTURES=$REPO/tests/e2e/fixtures/inside LACKING=$REPO/build/tests/bin/lacking
    STARTED=()
}

teardown() {
    local pid
    for pid in "${STARTED[@]}"; do
        { kill "$pid" && wait "$pid"; } 2>/dev/null || true
    done
}

background() {
    "$@" </dev/null 3>&- &
    STARTED+=($!)
}

# everywhere COMMAND...: prints what it does unjailed, with no denial, also on a host that gives less.
everywhere() {
    local expected host hosts=(env 'env STOCKADE_LANDLOCK_ABI=2')
    [[ $STOCKADE_TIER != full ]] || hosts=(env "env STOCKADE_LANDLOCK_ABI=2 $LACKING proc $LACKING network")
    expected=$("$@" </dev/null)
    for host in "${hosts[@]}"; do
        # shellcheck disable=SC2086  # a host is words
        run -0 $host "$STOCKADE" run --read "$FIXTURES" --write . -- "$@" </dev/null
        same "$output" "$expected"
    done
}

# machine_server PORT: says "machine" to each client, and notes it in $TMPDIR/heard.
machine_server() {
    background node -e 'net.createServer((peer) => fs.appendFileSync(process.argv[2], "heard") ||
        peer.on("error", () => {}).end("machine")).listen(process.argv[1], "127.0.0.1", () => fs.writeFileSync(process.argv[2], ""))' "$1" "$TMPDIR/heard"
    eventually test -e "$TMPDIR/heard"
}

denied() {
    result "$1" '[.denied[]? | "\(.access) \(.target)"] | join(", ")'
}

@test "TCP, UDP and unix sockets of its own behave as the kernel's do" {
    everywhere python3 -IS "$FIXTURES/sockets.py"
    same "$output" passed
}

@test "Node serves fetch, curl, a cluster and datagrams" {
    everywhere node "$FIXTURES/servers.js"
    same "$output" 'plain plain EADDRINUSE worker datagram 127.0.0.1'
}

@test "a server in C is reached on both loopbacks by a client that waits for it" {
    everywhere "$REPO/build/tests/bin/serve" 4226
    same "${lines[*]}" '127.0.0.1 ::1'
}

@test "the interfaces that it lists by ioctl are made up" {
    run -0 stockade run --read "$FIXTURES" -- python3 -IS "$FIXTURES/interfaces.py"
    same "$output" $'lo 1 127.0.0.1 255.0.0.0 True 65536\neth0 2 198.19.199.1 255.255.255.0 False 1500'
    contains "$(python3 -IS "$FIXTURES/interfaces.py")" "${lines[0]}"$'\nlo 1 203.0.113.1'
}

@test "the machine's name leads to its own loopback" {
    run -0 stockade run -- python3 -ISc 'import socket; print(socket.gethostbyname(socket.gethostname()))'
    same "$output" 127.0.0.1
}

@test "the machine's loopback is a denial, whose remedy works" {
    machine_server 4200
    project_package a --postinstall 'bash -c "cat </dev/tcp/localhost/4200 >out"'
    project_write
    build 1
    same "$(denied a) $(<"$TMPDIR/heard")" 'connect 127.0.0.1:4200 '
    stockade allow a --host localhost:4200
    build 0 --strict
    same "$(<node_modules/a/out)" machine
}

@test "a client that is refused, and then starts its own server there, is denied nothing, however late" {
    machine_server 4201
    local probe='import socket, sys, time
name = "127.0.0.1", 4201
if socket.socket().connect_ex(name):
    time.sleep(float(sys.argv[1]))
    server = socket.create_server(name)
client = socket.create_connection(name)
if "server" in dir(): server.accept()[0].send(b"own")
open("out", "wb").write(client.recv(9))'
    project_package soon --file probe.py "$probe" --postinstall 'python3 -IS probe.py 0'
    project_package late --file probe.py "$probe" --postinstall 'python3 -IS probe.py 3.2'
    project_write
    build 0 --strict
    same "$(cat node_modules/{soon,late}/out "$TMPDIR/heard")" ownown
    unjailed soon
    same "$(<node_modules/soon/out)" machine
}

@test "two scripts take the same port and abstract name, and neither meets nor lists the other, nor the machine them" {
    local serve='for (const name of [4202, "\0name"]) net.createServer((peer) => peer.end(process.argv[1])).listen(name)
        setImmediate(() => fs.writeFileSync(process.argv[1], ""));'
    local ask='for (const name of [4202, "\0name"])
        net.connect(name).on("error", (error) => console.log(error.code)).on("data", (text) => console.log(`${text}`))'
    background "$STOCKADE" run --write . -- node -e "$serve" first-script
    eventually test -e first-script
    same "$(node -e "$ask" | xargs)" 'ECONNREFUSED ECONNREFUSED'
    run -0 --separate-stderr stockade run -- sh -c 'node -e "$0"; ps -Aww -o args' "$ask"
    same "${lines[0]} ${lines[1]}" 'ECONNREFUSED ECONNREFUSED'
    lacks "$output" first-script
    contains "$(ps -Aww -o args)" first-script
    run -0 stockade run --write . -- node -e "$serve $ask.on('end', function () { if (++fs.ended == 2) process.exit() })
        fs.ended = 0" second
    same "$output" $'second\nsecond'

    background node -e "$serve" control
    eventually test -e control
    same "$(node -e "$ask" | xargs)" 'control control'
}

@test "to bind a port that the machine has, and free it, opens no way to the machine's server" {
    background python3 -ISc 'import select, sys
from socket import *
stream, datagrams = create_server(("::", 4203), family=AF_INET6, dualstack_ipv6=True), socket(AF_INET, SOCK_DGRAM)
datagrams.bind(("", 4203))
with open(sys.argv[1], "w", 1) as heard:
    while ready := select.select([stream, datagrams], [], [])[0][0]:
        print(stream.accept()[1][0] if ready is stream else datagrams.recv(9).decode(), file=heard)' "$TMPDIR/heard"
    eventually test -e "$TMPDIR/heard"
    local reach='from socket import *
for host in "127.0.0.1", "::1": socket(AF_INET6 if ":" in host else AF_INET).connect_ex((host, 4203))
socket(AF_INET, SOCK_DGRAM).sendto(sys.argv[1].encode(), ("127.0.0.1", 4203))'
    stockade run -- python3 -ISc "import socket, sys
for kind in socket.SOCK_STREAM, socket.SOCK_DGRAM: socket.socket(type=kind).bind(('', 4203))
$reach" jailed
    python3 -ISc "import sys; $reach" control
    eventually grep -q control "$TMPDIR/heard"
    same "$(xargs <"$TMPDIR/heard")" '::ffff:127.0.0.1 ::1 control'
}

@test "the machine reaches neither its UDP port nor the file of its unix socket" {
    local serve='dgram.createSocket("udp4").bind(4204, () => net.createServer().listen(process.argv[1]))'
    local ask='import socket, sys
print(socket.socket(socket.AF_UNIX).connect_ex(sys.argv[1]) == 0, ":106C " in open("/proc/net/udp").read())'
    background "$STOCKADE" run --write . -- node -e "$serve" jailed
    eventually test -S jailed
    same "$(python3 -ISc "$ask" jailed)" 'False False'
    background node -e "$serve" control
    reached() { [[ $(python3 -ISc "$ask" control) == 'True True' ]]; }
    eventually reached
}

@test "a socket of the machine's in a writable directory is not reached" {
    background node -e 'net.createServer((peer) => peer.end("machine")).listen("agent")'
    eventually test -S agent
    local ask=(node -e 'net.connect("agent").pipe(process.stdout)')
    run -1 stockade run --write . -- "${ask[@]}"
    contains "$output" unix://agent
    same "$("${ask[@]}")" machine
}

@test "ps, pgrep and /proc list its own processes" {
    everywhere bash "$FIXTURES/processes.sh"
    same "${lines[*]}" 'tree-kill ps-tree pidtree aux threads pgrep pstree killall children status self'
}

@test "a package that finds its children with ps builds as under plain npm" {
    project_package a --postinstall 'sleep 60 & ps -o comm= --ppid $$ | grep -vc ^ps$ >out; pkill -P $$'
    project_write
    npm rebuild --offline --no-update-notifier --dangerously-allow-all-scripts
    mv node_modules/a/out control
    build 0 --strict
    cmp control node_modules/a/out
}

@test "no other process is listed, and to read one is a denial" {
    local host
    for host in env "$LACKING proc"; do
        # shellcheck disable=SC2086  # a host is words
        run -0 $host "$STOCKADE" run -- sh -c 'ps -A -o comm= >"$TMPDIR/list"; sort "$TMPDIR/list"
            for pid in $PPID $0; do ps -o args= -p $pid || cat /proc/$pid/stat 2>/dev/null || true; done' $$
        same "$output" $'ps\nsh'
        # shellcheck disable=SC2086
        run -1 $host "$STOCKADE" run -- sh -c 'cat /proc/$0/environ /proc/$$/../$0/cmdline /proc/self/task/../../$0/cmdline' $$
        contains "$output" "denied read of /proc/$$/environ"
        lacks "$output" bats-exec
    done
    grep -q bats-exec "/proc/$$/cmdline"
}

@test "it finds no secret in the environment of another jail's process, nor of the machine's" {
    local hold='fs.writeFileSync(process.argv[1], ""); setInterval(() => {}, 1000)' pids
    MARK=jailed background "$STOCKADE" run --env MARK --write . -- node -e "$hold" "jailed$$"
    MARK=machine background node -e "$hold" "machine$$"
    eventually test -e "jailed$$" -a -e "machine$$"
    pids=$(pgrep -f "^node -e .* (jailed|machine)$$\$")
    local search='for pid in $0; do cat /proc/$pid/environ /proc/$pid/task/$pid/environ /proc/self/task/$pid/environ
        done 2>/dev/null | grep -z ^MARK= | sort -uz | xargs -0'
    run -0 --separate-stderr stockade run -- sh -c "$search" "$pids"
    same "$output" ''
    same "$(sh -c "$search" "$pids")" 'MARK=jailed MARK=machine'
}

@test "a loader that judges a directory by its id maps builds as under plain npm" {
    # It trusts only root's directories. Root is itself there, or is unmapped and so has the overflow id.
    project_package a --postinstall 'sh load.sh' --file load.sh 'set -e
        read -r inner outer count </proc/self/uid_map
        overflow=$(cat /proc/sys/kernel/overflowuid)
        [ "$inner" = 0 ] && root=0 || root=$overflow
        [ "$(stat -c %u /)" = "$root" ]
        echo trusted >out'
    project_write
    npm rebuild --offline --no-update-notifier --dangerously-allow-all-scripts
    mv node_modules/a/out control
    build 0 --strict
    cmp control node_modules/a/out
}

@test "what Java, Maven and clang try out of habit is absent, and no denial" {
    local counters=/tmp/hsperfdata_stockade-test.$$
    local try='for dir in /tmp /opt; do ls $dir >/dev/null && echo listed; done
        (: <>/proc/self/coredump_filter) && echo opened; mkdir "$0" && echo made && rmdir "$0"'
    run -1 --separate-stderr stockade run -- sh -c "$try" "$counters"
    same "$output" ''
    lacks "$stderr" denied
    contains "$(sh -c "$try" "$counters" | xargs)" 'listed opened made'
}

@test "it reads the processors and the kernel's limits, and not what tells of others" {
    everywhere cat /proc/sys/kernel/{overflowuid,overflowgid,pid_max} /proc/sys/vm/max_map_count \
        /sys/devices/system/cpu/online
    local file
    for file in /proc/net/tcp /proc/self/net/unix /proc/cmdline /proc/sys/kernel/random/boot_id /sys/class/net; do
        [[ -r $file ]]
        run -2 stockade run -- sh -c ": <$file"
    done
}

@test "fs.watch sees its own files, in a whole tree too" {
    everywhere node -e 'fs.rmSync("d", { recursive: true, force: true }); fs.mkdirSync("d/e", { recursive: true })
        const heard = (path, name, options) => new Promise((done) => {
            fs.watch(path, options, (_, given) => given === name && done(name))
        })
        setInterval(() => ["d/a", "d/e/b"].forEach((path) => fs.writeFileSync(path, "text")), 20)
        fs.writeFileSync("d/a", "")
        Promise.all([heard("d", "a"), heard("d/a", "a"), heard("d", "e/b", { recursive: true })])
            .then((names) => process.exit(console.log(...names)))'
    same "$output" 'a a e/b'
}

@test "a watch tells nothing of a hidden file or directory, nor of who reads" {
    local state=$HOME/.local/state
    mkdir -p "$state/stockade" out
    chmod 700 "$state/stockade"
    touch "$state/plain"
    local watch=(python3 -IS "$FIXTURES/watch.py" "$state" "$state/stockade")
    act() {
        eventually test -e out/ready
        rm out/ready
        cat "$state/plain"
        touch "$state"/{stockade,stockade/secret,last}
        wait "${STARTED[-1]}"
    }
    background "$STOCKADE" run --read "$state" --read "$FIXTURES" --write out -- "${watch[@]}" >seen 2>report
    act
    same "$(<seen)" last
    contains "$(<report)" "denied read of $state/stockade/"
    background "${watch[@]}" >seen
    act
    same "$(<seen)" 'last plain secret stockade'
}

@test "a swap of names cannot steer a watch to another directory" {
    mkdir out plain
    local attempt=$REPO/build/tests/bin/attempt
    (cd out && run -1 "$STOCKADE" run --write . -- "$attempt" race_watch "$HOME")
    eventually sh -c "cd plain && rm -f file link && '$attempt' race_watch '$HOME'"
}

@test "a device or a pipe that it may only read cannot be watched, and its own pipe can" {
    mkdir out && mkfifo out/pipe pipe
    local watch=(python3 -ISc 'import ctypes
libc = ctypes.CDLL(None)
print(*(libc.inotify_add_watch(libc.inotify_init(), path, 2) for path in (b"/dev/null", b"pipe", b"out/pipe")))')
    same "$("${watch[@]}")" '1 1 1'
    run -0 --separate-stderr stockade run --read . --write out -- "${watch[@]}"
    same "$output" '-1 -1 1'
}

@test "watches on long paths are limited in all instances together, and removed ones do not count" {
    run -0 stockade run --write . -- python3 -ISc 'import ctypes, errno, os, struct
libc, deep = ctypes.CDLL(None, use_errno=True), "/".join(["x" * 250] * 15)
os.makedirs(deep), os.chdir(deep)
first = libc.inotify_init()
print(all(libc.inotify_rm_watch(first, libc.inotify_add_watch(first, b".", 2)) == 0 for _ in range(5000)),
      struct.unpack("iIII", os.read(first, 16))[:2])
names, instances = [b"%d" % n for n in range(200)], [libc.inotify_init() for _ in range(25)]
for name in names: os.mkdir(name)
made = sum(libc.inotify_add_watch(each, name, 2) > 0 for each in instances for name in names)
print(4000 < made < 4500, errno.errorcode.get(ctypes.get_errno()))'
    same "$output" $'True (1, 32768)\nTrue ENOSPC'
}

@test "inotify instances past the limit are refused, and closed ones do not count" {
    run -0 stockade run -- python3 -ISc 'import ctypes, os
make = ctypes.CDLL(None).inotify_init
for _ in range(40): os.close(make())
print(sum(make() >= 0 for _ in range(40)))'
    same "$output" 32
}

@test "where a seccomp listener is held, as by WSL2, doctor and each refusal give the cause and the remedy" {
    run -4 "$LACKING" listener "$STOCKADE" doctor --json
    local cause remedy
    { read -r cause && read -r remedy; } < <(jq -r '.checks[] | select(.name == "seccomp") | .detail, .remedy' <<<"$output")
    contains "$cause" mirrored
    contains "$remedy" networkingMode=nat
    run -125 "$LACKING" listener "$STOCKADE" run -- true
    contains "$output" "$remedy"
    project_package a --postinstall 'touch ran'
    project_write
    run -4 "$LACKING" listener "$STOCKADE" build
    contains "$output" "$cause"
    contains "$output" "$remedy"
    [[ ! -e node_modules/a/ran ]]
    # A filter with no listener, as Docker's, is no obstacle.
    run -0 "$LACKING" network "$STOCKADE" doctor
    lacks "$output" WSL
}
