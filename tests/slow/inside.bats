#!/usr/bin/env bats
# As tests/e2e/inside.bats: the real Java and Maven, and the limits that take long to reach.

setup() {
    load ../support/common
    load ../support/project
    load ../support/build
    common_setup
}

@test "Java serves, watches and lists its children as under plain npm, and Maven starts, with no denial" {
    command -v javac && command -v mvn || skip 'no JDK, or no Maven'
    project_package a --file Inside.java "$(<"$REPO/tests/e2e/fixtures/inside/Inside.java")" \
        --postinstall 'java Inside.java >out && mvn --version'
    project_write
    build 0 --strict
    mv node_modules/a/out jailed
    npm rebuild --offline --no-update-notifier --dangerously-allow-all-scripts
    same "$(cat jailed node_modules/a/out)" $'true 42 made 1\ntrue 42 made 1'
}

@test "an accept past the limit of open connections fails, and works again once some are closed" {
    ulimit -n 9000 || skip 'too few descriptors'
    run -0 stockade run -- python3 -ISc 'import errno, socket
server, held = socket.create_server(("127.0.0.1", 4300)), []
try:
    while True: held.append((socket.create_connection(("127.0.0.1", 4300)), server.accept()))
except OSError as error:
    print(len(held), errno.errorcode[error.errno])
held.clear()
print(server.accept()[1][0])'
    same "$output" $'4096 ENFILE\n127.0.0.1'
}

@test "a watch past the limit is refused" {
    (($(</proc/sys/fs/inotify/max_user_watches) > 70000)) || skip "the kernel's own limit comes first"
    seq 0 65536 | xargs touch
    run -0 stockade run --read . -- python3 -ISc 'import ctypes
libc = ctypes.CDLL(None)
instance = libc.inotify_init()
print(sum(libc.inotify_add_watch(instance, b"%d" % name, 2) > 0 for name in range(65537)))'
    same "$output" 65536
}
