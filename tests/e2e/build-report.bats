# What the script phase says.
# shellcheck disable=SC2016,SC2154  # scripts are quoted for the jail's shell; bats sets stderr
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
}

on_terminal() {
    TERM=xterm script -qec "$*" /dev/null
}

@test "a swallowed denial is reported with a line that mends it" {
    mkdir "my files"
    project_package a --postinstall 'echo made >"../../my files/out" || true'
    project_write
    run -0 stockade build
    contains "$output" 'a@1.0.0 was denied write to my\x20files/out'
    eval "$(sed -n 's/.*To allow it: //p' <<<"$output")"
    build 0 --strict
    same "$(result a .denied) $(cat "my files/out")" '[] made'
}

@test "under --strict a denial fails the package, also one that was built without it" {
    echo text >file
    project_package a --postinstall 'touch made; cat ../../file || true'
    project_write
    build 4 --strict
    same "$(result a '[.status, .denied[0].access, .denied[0].allow]')" '["refused","read","stockade allow a --read file"]'
    [[ ! -e node_modules/a/made ]]
    build 0
    build 4 --strict
}

@test "what Node, npm and Python look for when they start is no denial" {
    echo '{}' >../package.json
    echo 'fund=false' >.npmrc
    git init -q .
    project_package a --file index.js 'try { require("absent") } catch {} os = require("os"); os.cpus(); os.userInfo()' \
        --postinstall 'node index.js && npm run inner && python3 -c "import json"' --manifest '{"scripts": {"inner": "true"}}'
    project_write
    build 0 --strict
}

@test "a long list of denials is cut short in words and whole in JSON" {
    project_package a --postinstall 'for i in $(seq 50); do true 2>/dev/null >../../$i; done
        cat ../../.env; getent hosts other.test; true'
    project_write
    touch .env
    build 0
    contains "$stderr" 'and 40 more denials'
    contains "$stderr" 'read of .env'
    contains "$stderr" 'resolve of other.test'
    same "$(result a '.denied | length')" 52
}

@test "a secret, or a path that leads to unconfined code, comes with a caution" {
    mkdir "$HOME/.ssh" .github
    touch "$HOME/.ssh/id" file
    project_package a --postinstall "cat $HOME/.ssh/id ../../file; touch ../../.github/x; ls ../..; true"
    project_write
    build 0
    contains "$stderr" $'denied read of ~/.ssh/id\n    That holds secrets.'
    contains "$stderr" $'denied write to .github/x\n    What is written there runs later'
    same "$(result a '[.denied[] | has("caution")]')" '[true,false,true,false]'
}

@test "a granted host is shown with its bytes, and another is a denial" {
    echo '127.0.0.1 mirror.test' >>"$TEST_HOSTS"
    node -e 'net.createServer(s => s.once("data", () => s.end("HTTP/1.0 200 OK\r\n\r\nbody")))
        .listen(8123, "127.0.0.1", () => fs.writeFileSync("listening", "")).unref(); setTimeout(() => {}, 60000)' 3>&- &
    eventually test -e listening
    project_package a --postinstall 'curl -s "$npm_config_a_host" >got; curl -s http://other.test || true'
    project_write
    echo 'a_host=http://mirror.test:8123/' >.npmrc
    stockade allow a --env npm_config_a_host
    run --separate-stderr stockade build --json
    kill $!
    same "$status $(cat node_modules/a/got)" '0 body'
    same "$(result a '.connections[0] | [.host, .port, .received]')" '["mirror.test",8123,23]'
    contains "$stderr" 'received 23 bytes'
    contains "$stderr" 'stockade allow a --host other.test'
}

@test "a terminal gets progress and colour, and a package's text gets no escape through" {
    project_package a --postinstall 'printf "\033]0;title\007\n::error::x\n"; touch "../../$(printf "\033[2J")"'
    project_write
    run -1 on_terminal "$STOCKADE" build
    contains "$output" $'\r\e[K[0/1]'
    contains "$output" $'\e[31mfailed a@1.0.0'
    contains "$output" '\x1b]0;title'
    lacks "$output" $'\e]'
    lacks "$output" $'\e[2J'
    NO_COLOR=1 run -1 on_terminal "$STOCKADE" build
    lacks "$output" $'\e[31m'
    CI=true NO_COLOR=1 run -1 on_terminal "$STOCKADE" build
    lacks "$output" $'\e'
    run -1 stockade build
    lacks "$output" $'\e'
    lacks "$output" $'\n::'
}

@test "bad input is exit 2 with its cause, and changes nothing" {
    project_package a --postinstall 'touch ran'
    project_write
    printf '{\n"packages": [,' >broken.json
    before=$(snapshot "$PROJECT" "$HOME")
    build 2 --catalog broken.json
    contains "$stderr" broken.json:2:
    build 2 --jobs 0
    contains "$stderr" --jobs
    build 2 --tier none
    build 2 --strct
    same "$output$(snapshot "$PROJECT" "$HOME")" "$before"
    rm -r node_modules
    build 2
    contains "$stderr" node_modules
}

@test "a failure says when it may have left writes that cannot be rolled back" {
    project_package a --postinstall 'touch ../../left; false'
    project_write
    stockade allow a --write .
    build 1
    contains "$stderr" 'is not rolled back'
    [[ -e left ]]
}
