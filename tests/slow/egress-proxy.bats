# The longer tests of egress by proxy: other Nodes, Bun, and its limit.
# shellcheck disable=SC2154  # bats sets stderr
load ../support/common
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
    export STOCKADE_WITHHOLD=transparent-egress
}

@test "each client of the oldest Node is tunnelled" {
    [[ -e $REPO/.cache/node-old/.complete ]] || skip 'run: scripts/setup.d/10-node.sh old'
    preload_holds "$REPO/.cache/node-old/bin/node"
}

@test "each client of a recent Node is tunnelled" {
    preload_holds "$REPO/.cache/node-recent/bin/node"
}

@test "Bun's fetch heeds the variables, and its https when it is told to" {
    local bun=("$REPO"/.cache/tools/node_modules/@oven/bun-linux-*64/bin/bun)
    local jailed=(stockade run --read "${bun[0]}" --host granted.test --)
    run -0 --separate-stderr "${jailed[@]}" "${bun[0]}" -e '
        for (const scheme of ["http", "https"]) process.stdout.write(await (await fetch(scheme + "://granted.test/")).text())'
    same "$output" $'hello from granted.test\nhello from granted.test'
    run -0 --separate-stderr "${jailed[@]}" env NODE_USE_ENV_PROXY=1 "${bun[0]}" -e '
        require("https").get("https://granted.test/", (answer) => answer.pipe(process.stdout))'
    same "$output" 'hello from granted.test'
}

@test "a connection past the proxy's limit is reset, and a closed one does not count" {
    run -0 --separate-stderr stockade run --host granted.test:7000 -- node -e '
        const held = []
        const open = () => events.once((held[held.length] = net.connect(7000, "granted.test")), "data")
        async function main() {
            while (held.length < 256) await open()
            console.log(await open().catch((error) => error.code))
            await events.once(held[0].end().resume(), "close")
            console.log(String(await open()))
            process.exit()
        }
        main()'
    same "$output" $'ECONNRESET\nwelcome'
}
