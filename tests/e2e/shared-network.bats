# Under the project's profile the network is the machine's, less what gives credentials away.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; the scripts expand their own variables
load ../support/common

setup_file() {
    export OUTSIDE=$BATS_FILE_TMPDIR FIXTURES=$REPO/tests/e2e/fixtures/shared-network
    python3 -I -S "$FIXTURES/outside.py" "$OUTSIDE" >"$OUTSIDE/log" 2>&1 3>&- &
    export OUTSIDE_PID=$!
    eventually test -e "$OUTSIDE/heard"
}

teardown_file() {
    kill "$OUTSIDE_PID"
}

setup() {
    common_setup
    echo '{"name": "project"}' >package.json
    forget
}

teardown() {
    [[ -z ${server:-} ]] || kill "$server" 2>/dev/null || true
}

unjailed() {
    python3 -I -S "$FIXTURES/probe.py" "$@"
}

jailed() {
    stockade exec -- python3 -I -S "$FIXTURES/probe.py" "$@" 2>"$BATS_TEST_TMPDIR/stderr" ||
        cat "$BATS_TEST_TMPDIR/stderr"
}

# alike CASE OUTPUT
alike() {
    same "$(unjailed "$1")" "$2"
    same "$(jailed "$1")" "$2"
}

# The servers take their turns, so all that came before this greeting has been noted.
heard() {
    unjailed unix "$OUTSIDE/bus.sock" >/dev/null
    sed '$d' "$OUTSIDE/heard" | sort -u | xargs
}

forget() {
    unjailed unix "$OUTSIDE/bus.sock" >/dev/null
    : >"$OUTSIDE/heard"
}

# The denied connects of every run.
denied() {
    find "$HOME/.local/state/stockade" -name '*.jsonl' -exec cat {} + |
        jq -r '.. | objects | .denied? | arrays | .[] | select(.access == "connect") | .target' | LC_ALL=C sort -u | xargs
}

@test "a client outside reaches a server inside, which can start again on its port" {
    cat >server.js <<'END'
const listen = (port, host) => new Promise((done) => {
    const server = require('http').createServer((request, response) => {
        response.end(request.socket.remoteAddress, () => request.url == '/end' && process.exit())
    }).listen(port, host, () => done(server))
})
async function main() {
    const first = await listen(0, '0.0.0.0'), { port } = first.address()
    await new Promise((done) => first.close(done))
    await Promise.all([listen(port, '0.0.0.0'), listen(port, '::1'), listen(4100, '127.0.0.1')])
    require('fs').writeFileSync('port', String(port))
}
main()
END
    for _ in 1 2; do
        rm -f port
        "$STOCKADE" exec -- node server.js 3>&- &
        server=$!
        eventually test -s port
        same "$(curl -sS "http://203.0.113.1:$(<port)/" "http://[::1]:$(<port)/" http://127.0.0.1:4100/end)" \
            203.0.113.1::1127.0.0.1
        wait "$server"
    done
}

@test "connects and datagrams reach the machine's servers, and fail as they do unjailed" {
    alike connects 'hello hello
hello
EINPROGRESS connected EINPROGRESS ECONNREFUSED
ECONNREFUSED ECONNREFUSED done EISCONN
hello hello hello ECONNREFUSED'
    same "$(denied)" ''
}

@test "a connect that waits holds up nothing else, and ends at a timeout or a signal" {
    alike waits $'EINPROGRESS EALREADY\nEINPROGRESS True\nhello'
}

@test "what the command closes is closed, thousands of times over, and what it keeps is kept" {
    ulimit -n 512
    alike closes 'done done done done all ended'
    alike moves 'done'
}

@test "names and interfaces are the machine's" {
    echo '203.0.113.1 named.test' >>"$TEST_HOSTS"
    local script='dns.lookup("named.test", (error, address) =>
        console.log(address, os.networkInterfaces().lo.map((each) => each.address).join()))'
    same "$(stockade exec -- node -e "$script")" '203.0.113.1 127.0.0.1,203.0.113.1,::1'
}

@test "the record has the addresses that were reached, but for loopback" {
    stockade exec -- sh -c 'curl -s http://203.0.113.1:9/ http://127.0.0.1:9/; :'
    same "$(cat "$HOME"/.local/state/stockade/runs/*.jsonl | jq -c '.. | .reached? // empty')" '["203.0.113.1:9"]'
}

@test "Docker's port on this machine is refused, by each of its addresses" {
    same "$(unjailed docker | xargs -n 1 | uniq) $(heard)" 'hello docker'
    forget
    same "$(jailed docker | xargs -n 1 | uniq) $(heard)" 'EACCES '
    same "$(denied)" '0.0.0.0:2375 127.0.0.1:2375 127.1.2.3:2375 [::1]:2375 [::]:2375'
}

@test "no option, protocol or race leads round that, even where Landlock has no say" {
    # Some kernels keep source routes, which come last, for root.
    same "$(unjailed detours | sed -n 1,3p | xargs -n 1 | uniq) $(unjailed race) $(heard)" 'done 2375 4000 docker'
    forget
    export STOCKADE_LANDLOCK_ABI=2
    same "$(jailed detours | xargs)" 'EACCES ENOTSUP ENOTSUP ENOPROTOOPT ENOPROTOOPT ENOPROTOOPT'
    same "$(jailed other_protocols | xargs -n 1 | uniq)" EPROTONOSUPPORT
    same "$(jailed race) $(heard)" '4000 refused '
}

@test "the machine's unix sockets are out of reach by path, link and abstract name" {
    ln -s "$OUTSIDE/docker.sock" link.sock
    ln "$OUTSIDE/bus.sock" bus.sock
    local names=("$OUTSIDE/agent.sock" link.sock bus.sock @made-up-bus)
    same "$(unjailed unix "${names[@]}") $(heard)" 'hello hello hello hello abstract agent bus docker'
    forget
    same "$(jailed unix "${names[@]}") $(heard)" 'EACCES EACCES EACCES ECONNREFUSED '
    same "$(denied)" "$(printf 'unix://%s\n' "$OUTSIDE"/{agent,docker}.sock "$PROJECT/bus.sock" @made-up-bus |
        LC_ALL=C sort | xargs)"
}

@test "a grant opens that socket or port, and no other" {
    stockade allow . --write "$OUTSIDE/agent.sock" --host 127.0.0.1:2375
    same "$(jailed unix "$OUTSIDE"/{agent,docker}.sock) $(heard)" 'hello EACCES agent'
    same "$(jailed docker | xargs)" 'hello EACCES EACCES EACCES EACCES hello hello hello hello'
}

@test "a name service needs no grant" {
    ((EUID == 0)) || skip "only root can put a socket in /run"
    local script='mount -t tmpfs none /run && mkdir /run/avahi-daemon && cd /run/avahi-daemon && touch socket other &&
        mount --bind "$0/agent.sock" socket && mount --bind "$0/docker.sock" other && cd "$PROJECT" && exec "$@"'
    run -0 --separate-stderr unshare --mount sh -c "$script" "$OUTSIDE" \
        "$STOCKADE" exec -- python3 -I -S "$FIXTURES/probe.py" unix /run/avahi-daemon/{socket,other}
    same "$output" 'hello EACCES'
}

@test "a pair for datagrams works, and sends nowhere else" {
    same "$(unjailed unix_datagrams "$OUTSIDE/notify.sock" | xargs) $(heard)" 'one two done notify'
    forget
    same "$(jailed unix_datagrams "$OUTSIDE/notify.sock" | xargs) $(heard)" 'one two EACCES '
}

@test "to look for a unix socket that is absent or stale is no denial" {
    same "$(jailed unix "$OUTSIDE/absent.sock" absent/a.sock "$OUTSIDE/stale.sock" @absent)" \
        'ENOENT ENOENT ECONNREFUSED ECONNREFUSED'
    same "$(denied)" ''
}

@test "its own unix sockets pass descriptors, and a cluster shares a port" {
    same "$(jailed own_unix)" 'hello hello '
    cat >cluster.js <<'END'
const cluster = require('cluster')
if (cluster.isPrimary)
    cluster.fork().on('listening', async ({ port }) => {
        console.log(await (await fetch(`http://localhost:${port}/`)).text())
        process.exit()
    })
else require('http').createServer((_, response) => response.end('worker')).listen(0)
END
    same "$(stockade exec -- node cluster.js) $(denied)" 'worker '
}
