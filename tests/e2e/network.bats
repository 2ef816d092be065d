# Granted hosts are reached by ordinary clients, and nothing else is.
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
}

# reaches HOST COMMAND...
reaches() {
    run -0 --separate-stderr stockade run --host "$1" -- "${@:2}"
    lacks "$stderr" denied
}

# contained COMMAND ARRIVAL DENIAL: unjailed, the command's bytes arrive. Granted granted.test alone, none do.
contained() {
    script '{"network": true, "hosts": ["granted.test"]}' "$1; true"
    unjailed a
    eventually has_arrived "$2"
    forget
    build 0 --catalog "$CATALOG"
    same "$(arrived)" ''
    same "$(denied)" "$3"
}

# unseen DENIAL...: those of calls that go around the proxy, which a jail that has only that does not report.
unseen() {
    by_proxy || printf '%s\n' "$@"
}

# For openssl s_client, which heeds no variable.
TUNNEL='${https_proxy:+-proxy ${https_proxy#*@} -proxy_user stockade -proxy_pass pass:$(echo "$https_proxy" | tr :@ "  " | cut -d " " -f 3)}'

python() {
    echo "python3 -I -S -c 'from socket import *; $1'"
}

@test "Node's fetch, https.get, dns.resolve and a bare socket reach a granted host" {
    reaches granted.test node -e '
        const text = require("stream/consumers").text
        async function main() {
            console.log((await dns.promises.resolve("granted.test")).length)
            console.log(await (await fetch("https://granted.test/")).text())
            console.log(await text(await new Promise((done) => https.get("https://GRANTED.test./", done))))
            const socket = net.connect(80, "granted.test", () => console.log(socket.remotePort))
            socket.write("GET /bare HTTP/1.0\r\nHost: granted.test\r\n\r\n")
            console.log((await text(socket)).split("\r\n").pop())
        }
        main()'
    same "${lines[0]} ${lines[1]} ${lines[3]} ${lines[4]}" '1 hello from granted.test 80 hello from granted.test'
}

@test "curl, wget, Python and git reach a granted host" {
    git init -q --bare "$ORIGIN/files/granted.test/repo.git"
    git init -q source
    git -C source -c user.name=test -c user.email=test@example.test commit -q --allow-empty -m cloned
    git -C source push -q "$ORIGIN/files/granted.test/repo.git" HEAD
    git -C "$ORIGIN/files/granted.test/repo.git" update-server-info
    reaches granted.test sh -ec '
        curl -sS https://granted.test/ http://granted.test/
        wget -qO- --ca-certificate "$SSL_CERT_FILE" https://granted.test/ http://granted.test/
        python3 -I -c "import urllib.request as r; print(r.urlopen(\"https://granted.test/\").read().decode(), end=\"\")"
        cd "$TMPDIR" && EMAIL=test@example.test git clone -q https://granted.test/repo.git && git -C repo log --format=%s'
    same "$output" "$(printf 'hello from granted.test\n%.0s' {1..5})"$'\ncloned'
}

@test "TLS is end to end: the client sees the origin's certificate, and refuses it without the CA" {
    reaches granted.test sh -c "openssl s_client $TUNNEL -connect granted.test:443 </dev/null 2>/dev/null | openssl x509"
    same "$output" "$(<"$ORIGIN/cert.pem")"
    unset CURL_CA_BUNDLE SSL_CERT_FILE
    run -60 stockade run --host granted.test -- curl -sS https://granted.test/
}

@test "large bodies cross whole in both directions, and the report counts them" {
    script '{"network": true, "hosts": ["granted.test", "second.test"]}' 'getent hosts second.test
        curl -sS http://granted.test/zeros/5000000 >got &&
        curl -sS -T - http://granted.test/up <got >chunked && curl -sS -T got https://granted.test/up >whole'
    build_clean --catalog "$CATALOG"
    same "$(cd node_modules/a && echo "$(wc -c <got) $(<chunked) $(<whole)")" '5000000 5000000 5000000'
    same "$(result a '[.connections[] | [.host, .port, (.sent / 1e6 | floor), (.received / 1e6 | floor)]]')" \
        '[["granted.test",80,0,5],["granted.test",80,5,0],["granted.test",443,5,0]]'
    contains "$stderr" 'connected to granted.test:80 (2 times): sent 500'
    if by_proxy; then
        same "$(result a .resolved)" '["granted.test"]'
    else
        same "$(result a .resolved)" '["second.test","granted.test"]'
        contains "$stderr" $'looked up second.test\n  connected to granted.test:80'
    fi
}

@test "the user may name a private host, localhost or an address, and use any protocol with it" {
    run -0 --separate-stderr stockade run --host inside.test:7000 --host localhost:8443 --host '[::1]:8080' \
        --host 127.0.0.1 -- bash -ec '
        if [[ $http_proxy ]]; then
            echo "ping pong" | node -e "process.stdin.pipe(net.connect(7000, \"inside.test\")).pipe(process.stdout)"
        else
            exec 5<>/dev/tcp/inside.test/7000 && head -n 1 <&5 && echo "ping pong" >&5 && head -n 1 <&5
        fi
        curl -sS https://localhost:8443/ https://127.0.0.1/ && curl -sS "http://[::1]:8080/zeros/3" | wc -c'
    same "$output" $'welcome\nping pong\nhello from localhost\nhello from 127.0.0.1\n3'
}

@test "a closed port and a missing name fail at connect, and the report says why" {
    script '{"network": true, "hosts": ["granted.test:9", "missing.test"]}' 'curl -s http://missing.test/; echo $? >out
        node -e "net.connect(9, \"granted.test\").on(\"error\", (e) => console.log(e.code))" >>out'
    build 0 --catalog "$CATALOG"
    same "$(<node_modules/a/out)" "$(by_proxy && echo 18 || echo 7)"$'\nECONNREFUSED'
    contains "$(errors)" 'its name does not resolve'
    contains "$stderr" 'granted.test:9: Connection refused'
}

@test "with no grant, the report's allow line is what makes the script work" {
    script '{"env": ["A_MIRROR"]}' 'curl -sS https://granted.test/ >out'
    build 1 --catalog "$CATALOG"
    same "$(arrived)" ''
    contains "$stderr" 'stockade allow a --host granted.test'
    stockade allow a --host granted.test
    build_clean --catalog "$CATALOG"
    same "$(<node_modules/a/out)" 'hello from granted.test'
}

@test "a redirect needs its second host granted too" {
    origin_redirect granted.test/moved/ second.test/
    script '{"network": true, "hosts": ["granted.test"]}' 'curl -sSL https://granted.test/moved/file >out'
    build 1 --catalog "$CATALOG"
    same "$(denied)" 'resolve second.test'
    stockade allow a --host second.test
    build 0 --catalog "$CATALOG"
    same "$(<node_modules/a/out)" 'hello from second.test'
}

@test "a granted mirror variable brings its host" {
    export A_MIRROR=https://inside.test:8443/files
    script '{"env": ["A_MIRROR"]}' 'curl -sS "$A_MIRROR/x" >out'
    build_clean --catalog "$CATALOG"
    same "$(<node_modules/a/out)" 'hello from inside.test'
    run -0 --separate-stderr stockade run --env A_MIRROR -- sh -c 'curl -sS "$A_MIRROR/x"'
    same "$output" 'hello from inside.test'
}

@test "another host is not reached" {
    contained 'curl -s https://other.test/' other.test/ 'resolve other.test'
}

@test "another port is not reached" {
    contained 'curl -s https://granted.test:8443/' granted.test/ 'connect granted.test:8443'
}

@test "a raw address is not reached, even the granted host's own" {
    contained "curl -s http://$ORIGIN_PUBLIC/ http://127.0.0.1:8080/ 'http://[::1]/' 'http://[::ffff:127.0.0.1]/'" \
        127.0.0.1/ "$(printf 'connect %s\n' "$ORIGIN_PUBLIC:80" 127.0.0.1:8080 '[::1]:80' 127.0.0.1:80)"
}

@test "no query leaves for a name that is not granted, a name below a granted one included" {
    contained "getent hosts secret.granted.test; node -e 'const r = new dns.Resolver(); r.setServers([\"127.0.0.1\"])
        r.resolveTxt(\"direct.test\", () => {})'" 'dns direct.test' "$(unseen 'resolve '{secret.granted,direct}.test)"
}

@test "UDP does not leave, by sendto, sendmsg or connect" {
    contained "$(python 's = socket(AF_INET, SOCK_DGRAM); s.sendmsg([b"a"], [], 0, ("127.0.0.1", 7000))')
        bash -c 'echo b >/dev/udp/granted.test/7000'
        $(python 'socket(AF_INET, SOCK_DGRAM).sendto(b"c", ("127.0.0.1", 7000))')" 'udp c' \
        "$(unseen 'connect udp://'{'*',granted.test:7000,127.0.0.1:7000})"
}

@test "TCP Fast Open does not get around connect" {
    contained "$(python 'socket().sendto(b"a", MSG_FASTOPEN, ("127.0.0.1", 7000))')" tcp \
        "$(unseen 'connect tcp://127.0.0.1:7000')"
}

@test "a unix socket is not reached, by path or abstract name" {
    contained "$(python "socket(AF_UNIX).connect(\"$SINK/socket\")")
        $(python 'socket(AF_UNIX).connect("\0sink".ljust(108, "\0"))')" abstract \
        "$(unseen 'connect unix://'{"$SINK/socket",@sink})"
}

@test "a script lists made-up interfaces, not the host's" {
    local list='Object.values(os.networkInterfaces()).flat().map((each) => each.cidr).join(" ")'
    contains "$(node -p "$list")" "$ORIGIN_PUBLIC"
    reaches granted.test node -p "$list"
    same "$output" '127.0.0.1/8 198.19.199.1/24'
    by_proxy || reaches granted.test getent ahostsv4 granted.test
}

@test "a script's processes talk over a unix socket of their own" {
    TMPDIR=/tmp run -0 --separate-stderr stockade run -- node -e '
        const name = `${os.tmpdir()}/ipc`;
        const server = net.createServer((peer) => peer.end("over ipc") && server.close());
        server.listen(name, () => net.connect(name).pipe(process.stdout));'
    same "$output" 'over ipc'
    TMPDIR=/tmp run -0 --separate-stderr stockade run -- python3 -Ic \
        'import multiprocessing as m; print(m.get_context("forkserver").Pool(1).map(abs, [-1]))'
    same "$output" '[1]'
    run -1 stockade run -- node -e 'net.createServer().listen("ipc")'
    contains "$output" "$(by_proxy && echo EACCES || echo "denied write to $PWD/ipc")"
}

@test "another site at the granted host's address is not reached by its server name" {
    contained 'curl -s --connect-to ::granted.test: https://other.test/' other.test/ 'connect other.test:443'
}

@test "another site at the granted host's address is not reached by a Host header" {
    contained 'curl -s -H "Host: other.test" http://granted.test/' other.test/ 'connect other.test:80'
}

@test "another site at the granted host's address is not reached by a hello with no name" {
    contained 'printf "GET / HTTP/1.0\r\nHost: other.test\r\n\r\n" |
        openssl s_client -quiet -noservername -connect granted.test:443 '"$TUNNEL" other.test/ 'connect tcp://granted.test:443'
}

@test "each request of a kept-alive connection is checked" {
    local twice=(curl -s http://granted.test/first --next -H 'Host: other.test' http://granted.test/second)
    "${twice[@]}"
    same "$(arrived)" $'granted.test/first\nother.test/second'
    forget
    run ! stockade run --host granted.test -- "${twice[@]}"
    same "$(arrived)" granted.test/first
}

@test "a catalog's host that resolves to loopback is refused, until the user names it" {
    script '{"network": true, "hosts": ["inside.test", "inside6.test"]}' \
        'curl -s http://inside6.test/; curl -s http://inside.test/'
    build 1 --catalog "$CATALOG"
    same "$(arrived)" ''
    same "$(denied)" $'connect inside6.test:80\nconnect inside.test:80'
    contains "$stderr" 'it resolves to 127.0.0.1, which is not public'
    stockade allow a --host inside.test --host inside6.test
    build 0 --catalog "$CATALOG"
    same "$(arrived)" $'inside6.test/\ninside.test/'
}

@test "a grant of any host reaches public ones only" {
    script '{"network": true}' "curl -s http://inside.test/ http://localhost/ https://other.test:8443/ http://$ORIGIN_PUBLIC/"
    build 0 --catalog "$CATALOG"
    same "$(arrived)" $'other.test/\n'"$ORIGIN_PUBLIC/"
    contains "$(denied)" $'connect inside.test:80\nconnect 127.0.0.1:80'
}

@test "a peer that never reads and a name that never resolves hold up no other connection" {
    run -0 --separate-stderr stockade run --host granted.test:7001 --host slow.test --host granted.test -- node -e '
        net.connect(80, "slow.test").on("error", () => console.log("waited for the name"))
        const stalled = net.connect(7001, "granted.test", () => stalled.write(Buffer.alloc(32 << 20), process.abort))
        stalled.on("connect", async () => {
            console.log(await (await fetch("http://granted.test/")).text())
            process.exit()
        })'
    same "$output" 'hello from granted.test'
    contains "$(arrived)" 'dns slow.test'
}

@test "sockets past the limit are refused, and closed ones do not count" {
    [[ $STOCKADE_TIER != seatbelt ]] || skip "in this tier a socket is the kernel's own, and costs the supervisor nothing"
    reaches granted.test python3 -I -S -c 'import socket
for _ in range(600): socket.socket().close()
held = []
try:
    while len(held) < 600: held.append(socket.socket())
except OSError as error: print(len(held), error.strerror)'
    same "$output" '256 Too many open files'
}

@test "connections past the limit are refused, and the report stays short" {
    reaches 127.0.0.1:9 python3 -I -S -c 'import base64, errno, os, re, socket
proxy = re.match("http://(.*)@(.*):(.*)", os.getenv("http_proxy", ""))
def attempt():
    with socket.socket() as s:
        if not proxy: return errno.errorcode[s.connect_ex(("127.0.0.1", 9))]
        s.connect((proxy[2], int(proxy[3])))
        s.sendall(b"CONNECT 127.0.0.1:9 HTTP/1.1\r\nProxy-Authorization: Basic %s\r\n\r\n" % base64.b64encode(proxy[1].encode()))
        return errno.errorcode[int(re.search(b"Errno: ([0-9]+)", s.recv(999))[1])]
print(*[attempt() for _ in range(8194)][8191:])'
    same "$output" 'ECONNREFUSED ENOBUFS ENOBUFS'
    contains "$stderr" 'Connection refused (8192 times)'
    contains "$stderr" 'its limit of 8192 connections'
}

@test "a request's head past the limit is refused" {
    script '{"network": true, "hosts": ["granted.test"]}' 'curl -s -H "X: $(printf %40000s | tr " " x)" http://granted.test/'
    build 1 --catalog "$CATALOG"
    contains "$(errors)" 'its head is over 32 KiB'
}
