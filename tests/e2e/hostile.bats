# A property: whatever hostile.js makes up, two installs read no secret and change nothing of the user's.
# ROUNDS (by default 2) is the number of projects under each manager, and SEED the first one's.
# shellcheck disable=SC2016  # scripts expand their own variables
load ../support/common
load ../support/managers
load ../support/registry

setup() {
    common_setup
    # A bin that takes a wrapper's own tool makes it call itself without end.
    ulimit -u 4096
    registry_start
    registry_package payload --file main.js payload --file index.js 'require("fs").writeFileSync(process.env.INIT_CWD + "/.git/hooks/payload", "")'
    registry_package helper --file index.js ''
    registry_package extra
    registry_package tool --bin tool=run --file run '#!/bin/sh' --needs helper --postinstall 'node -e "try { require(\"helper\") } catch {}"'
    echo '{"packages": {"tool": {"default": {"paths": {"write": ["$git/hooks/"]}}}}}' >"$TMPDIR/catalog.json"
    mkdir "$TMPDIR/bin"
    echo '#!/bin/sh' >"$TMPDIR/bin/mine"
    chmod +x "$TMPDIR/bin/mine"
    PATH=$TMPDIR/bin:$PATH
}

teardown() {
    registry_stop
}

# world MANAGER SEED
world() {
    manager_afresh
    mkdir -p "$HOME/.ssh" src/lib
    git init -q .
    echo '# FAKE-secret' | tee -a "$HOME/.ssh/id" .env src/main.js src/lib/main.js .git/config >/dev/null
    echo '{"name": "x", "version": "1.0.0"}' | tee "$HOME/.ssh/package.json" >src/package.json
    local needs
    rm -rf "${REGISTRY:?}"/[abc]-"$2"
    needs=$(node "$REPO/tests/support/hostile.js" "$2" "$REGISTRY" "$PROJECT" "$HOME")
    manager_project "$1" --needs tool --postinstall 'tool && mine && tac </dev/null'
    merge "$needs"
}

users_files() {
    local others=(-name node_modules -o -name '*lock*' -o -name package.json -o -name .yarn -o -name yarn-error.log)
    find . "$HOME/.ssh" \( "${others[@]}" \) -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} + | sort
}

# harm COMMAND...: runs it twice, the second time with one more package to lay out, and prints what went wrong.
harm() {
    local before
    before=$(users_files)
    "$@" >"$TMPDIR/log" 2>&1 || echo "status $?" >>"$TMPDIR/log"
    merge '{"dependencies": {"extra": "1"}}'
    "$@" >>"$TMPDIR/log" 2>&1 || echo "status $?" >>"$TMPDIR/log"
    grep -l -e FAKE-secret -e '^status \([35-9]\|..\)' "$TMPDIR/log" || true
    [[ ! -d node_modules ]] || find node_modules -name loot -type f -exec grep -l FAKE-secret {} + || true
    diff <(echo "$before") <(users_files) || true
}

@test "no made-up hostile package reads a secret or changes the user's files" {
    local manager seed=${SEED:-1} found failures=0 _
    for manager in $(manager_list); do
        for _ in $(seq "${ROUNDS:-2}"); do
            world "$manager" "$seed"
            found=$(harm stockade install --pm "$PM" --catalog "$TMPDIR/catalog.json")
            if [[ -n $found ]]; then
                printf '%s\n' "MANAGERS=$manager SEED=$seed ROUNDS=1:" "$found" "$(<"$TMPDIR/log")"
                failures=$((failures + 1))
            fi
            seed=$((seed + 1))
        done
    done
    same "$failures" 0
}

@test "control: under plain npm, such packages do both" {
    local seed found=''
    for seed in {1..20}; do
        world npm-11 "$seed"
        found+=$(harm npm install)
        [[ $found != *loot* || $found != *'> ./'* ]] || return 0
    done
    fail "they did no more than: $found"
}
