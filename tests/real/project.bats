# Real tools as the project's own scripts, with the catalog and no `allow`. Each is held against npm's own install.
load ../support/common
load ../support/managers
load ../support/real
load ../support/origin

setup() {
    common_setup
}

teardown() {
    origin_stop
}

# own_script EVENT COMMAND
own_script() {
    local manifest
    manifest=$(jq --arg event "$1" --arg command "$2" '.scripts[$event] = $command' package.json)
    echo "$manifest" >package.json
}

# works CHECK: installs the project with Stockade, and a copy with npm. The function CHECK must pass in both.
works() {
    cp -a . "$BATS_TEST_TMPDIR/plain"
    run -0 stockade install --frozen "${STRICT[@]}"
    lacks "$output" 'was denied'
    "$1"
    cd "$BATS_TEST_TMPDIR/plain" || return
    npm ci
    "$1"
    cd "$PROJECT" || return
}

hook_fires() {
    date +%N >change
    git add change
    run -0 git -c user.name=test -c user.email=test@example.test commit -q -m second
    grep -qE '^hi\s*$' <<<"$output"
}

husky_project() {
    real_project husky9
    own_script prepare husky
    mkdir .husky
    echo 'echo hi' >.husky/pre-commit
}

@test "husky 9 sets up its hooks" {
    husky_project
    works hook_fires
    cmp .git/config "$BATS_TEST_TMPDIR/plain/.git/config"
}

@test "husky 9 sets core.hooksPath beside a checkout's token, which stays in the file unread" {
    husky_project
    local show='cat .git/config'
    ! jail_lacks substitutes || show='git config --local --list'
    own_script prepare "husky && $show >seen"
    git config http.https://github.com/.extraheader 'AUTHORIZATION: basic FAKE-token'
    works hook_fires
    same "$(git config core.hooksPath)" .husky/_
    same "$(git config http.https://github.com/.extraheader)" 'AUTHORIZATION: basic FAKE-token'
    cmp .git/config "$BATS_TEST_TMPDIR/plain/.git/config"
    contains "$(<seen)" .husky/_
    lacks "$(<seen)" FAKE-token
    contains "$(<"$BATS_TEST_TMPDIR/plain/seen")" FAKE-token
}

# The next two packages install the hook from their own scripts too, so the project's script removes that one.

@test "lefthook installs its hook" {
    real_project lefthook
    own_script prepare 'rm .git/hooks/pre-commit && lefthook install'
    works hook_fires
}

@test "simple-git-hooks installs its hook" {
    real_project simple-git-hooks
    own_script prepare 'rm .git/hooks/pre-commit && simple-git-hooks'
    works hook_fires
}

is_patched() {
    same "$(node -p 'require("is-number")')" patched
}

@test "patch-package applies a patch" {
    real_project patcher
    own_script postinstall 'patch-package --error-on-fail'
    mkdir -p patches {a,b}/node_modules/is-number
    tar -xzOf "$(real_tarball patcher is-number)" package/index.js | tee {a,b}/node_modules/is-number/index.js >/dev/null
    echo 'module.exports = "patched";' >>b/node_modules/is-number/index.js
    run -1 git diff --no-index --no-prefix --output=patches/is-number+7.0.0.patch a b
    rm -r a b
    works is_patched
}

has_client() {
    same "$(node -p 'const { PrismaClient, Prisma } = require("./client"); typeof PrismaClient + " " + Prisma.ModelName.Author')" \
        'function Author'
    cmp client/libquery_engine-rhel-openssl-3.0.x.so.node "$BATS_TEST_TMPDIR/engine"
    contains "$(origin_requests)" /rhel-openssl-3.0.x/libquery_engine.so.node.gz
    origin_forget
    rm -r "$HOME/.cache/prisma"
}

# The command, the client and the schema's parser are real. The native engines are stand-ins.
@test "prisma generate fetches an engine from a mirror on loopback, and makes a client that loads" {
    origin_start mirror.test=127.0.0.1
    # An addon whose version() is that of the engines that this Prisma asks for.
    cc -shared -fPIC -o "$BATS_TEST_TMPDIR/engine" -x c - <<'END'
int napi_create_string_utf8(void *, const char *, long, void **), napi_run_script(void *, void *, void **);
void *napi_register_module_v1(void *env, void *exports)
{
    void *source;
    napi_create_string_utf8(env, "({version: () => ({commit: '1c57fdcd7e44b29b9313256c76699e91c3ac3c43'})})", -1, &source);
    napi_run_script(env, source, &exports);
    return exports;
}
END
    gzip <"$BATS_TEST_TMPDIR/engine" | origin_file mirror.test/.any
    sha256sum <"$BATS_TEST_TMPDIR/engine" | origin_file mirror.test/.any.sha256
    gzip <"$BATS_TEST_TMPDIR/engine" | sha256sum | origin_file mirror.test/.any.gz.sha256
    export PRISMA_ENGINES_MIRROR=http://mirror.test:8080 CHECKPOINT_DISABLE=1
    real_project prisma
    own_script postinstall 'prisma generate'
    # Its script would generate the client too, with the catalog's grant, which does not reach this output.
    stockade deny @prisma/client
    works has_client
}

@test "a script may call Yarn 1's run, which looks for a place for global programs" {
    echo '{"scripts": {"prepare": "yarn run build", "build": "echo built >out"}}' >package.json
    manager_use yarn-1
    stockade install "${STRICT[@]}" --pm yarn
    same "$(<out)" built
}
