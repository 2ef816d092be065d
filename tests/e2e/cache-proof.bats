# The build cache replays only what is known to be the same anywhere.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034,SC2154  # scripts are quoted for the jail; bats shares variables
load ../support/common
load ../support/project
load ../support/build
load ../support/cache

setup() {
    common_setup
    BUILDS=$HOME/.cache/stockade/builds
    TEMPLATE=$PROJECT
}

# at PATH: makes the working directory a copy of the project at just that path, and builds it.
at() {
    PROJECT=$BATS_TEST_TMPDIR/$1
    rm -rf "$PROJECT" && mkdir -p "$PROJECT" && cp -a "$TEMPLATE/." "$PROJECT" && cd "$PROJECT" && build 0
}

use() {
    same "$(result a .cache.use)" "$1"
}

@test "no project gets another's key or UUID, and the cache holds neither" {
    local place
    package 'openssl req -x509 -newkey rsa:1024 -noenc -subj /CN=a -keyout key.pem -out cert.pem; node -p "crypto.randomUUID()" >id'
    for place in one two three four; do at "$place" && use none; done
    contains "$output" 'differs from run to run'
    same "$(sha256sum "$BATS_TEST_TMPDIR"/{one,two,three,four}/node_modules/a/{key.pem,id} | cut -c -64 | sort -u | wc -l)" 8
    run -1 grep -r 'PRIVATE KEY' "$BUILDS"
}

@test "nor its folder's name, even after two folders of one name" {
    package 'basename "$INIT_CWD" >name'
    at one/app && at two/app && use stored
    at three/app && use replayed
    at three/shop
    same "$(<node_modules/a/name)" shop
    at four/app && use none
}

@test "nor a relative path that holds only at its depth" {
    package 'realpath --relative-to . "$(command -v node)" >way'
    at one && at two && use stored
    at three && use replayed
    at deep/er/four
    [[ -x node_modules/a/$(<node_modules/a/way) ]]
}

@test "nor the name of the directory that holds it" {
    package 'basename "$(dirname "$INIT_CWD")" | tr a-z A-Z >name'
    at acme/one && at acme/two && use stored
    at other/three
    same "$(<node_modules/a/name)" OTHER
}

@test "nor the day on which it was built" {
    local format
    package 'date "+$CFLAGS" >day'
    for format in %F %s %c %Y; do
        CFLAGS=$format declined 'holds the time of its run'
    done
}

@test "a result that two roots gave is replayed anywhere, and one that a single root gave twice only there" {
    package true
    at one && use none
    at one && use stored
    at one && use replayed
    at two && use stored
    at deep/er/three && use replayed
}

# compiles SCRIPT
compiles() {
    package "$1" --file a.c 'int a(void) { return 1; }'
    sed -i 's/echo fixed >token; //' node_modules/a/package.json
}

@test "what the compiler toolchain wrote is replayed after one run, with copies of it and its directories" {
    compiles 'mkdir -p out/lib && cc -c -fPIC a.c && ar rcs a.a a.o && cc -shared -o made.so a.o && mv made.so out/lib/a.so && cp out/lib/a.so .'
    at one && use stored
    built=$(snapshot node_modules/a)
    at deep/two && use replayed
    same "$(snapshot node_modules/a)" "$built"
}

@test "but not with anything else beside it, or on the way to it" {
    local more
    compiles 'eval "$CFLAGS"; cc -c a.c; rm -f made.h'
    for more in 'echo $$ >id' 'mkdir empty' 'ln -s a.c link' 'echo "#define ID $$" >made.h' 'echo $$ >Makefile' \
        'cp /bin/dash as && ./as -c "echo \$\$ >id" && rm as' 'cc -c a.c -o b.o && echo $$ >>b.o' 'chmod +x a.c' \
        'echo $$ >$TMPDIR/made.h'; do
        CFLAGS=$more runs true
    done
}

@test "an addon's Makefile still finds Node's headers in a checkout at another depth" {
    project_package a --file a.c 'int a(void) { return 1; }' --file binding.gyp '{"targets": [{"target_name": "a", "sources": ["a.c"]}]}'
    project_write
    at one && use stored
    at deep/er/two && use replayed
    run -0 make -C node_modules/a/build --dry-run Makefile
}

@test "a run that left something in its HOME, or of which something was dropped, is not kept" {
    package 'eval "$CFLAGS"'
    CFLAGS='touch ~/.toolrc' declined 'denied something'
    CFLAGS='ln -s /usr/bin link' declined 'was dropped'
}

@test "a replay into a granted directory is in the record" {
    package 'mkdir -p ../../public && echo made >../../public/made'
    stockade allow a --write public
    misses true
    checkout
    uses replayed
    contains "$(<"$HOME/.local/state/stockade/runs/$(jq -r .run <<<"$output").jsonl")" '"public/made"'
}
