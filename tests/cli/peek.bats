# The scripts of locked releases, as `review` learns them: managers/peek/peek.h, through tests/drivers/peek.c.
# Each test takes a fast manager or two by default. MANAGERS=all runs them all.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031  # bats sets output; settings name variables
load ../support/common
load ../support/git
load ../support/managers
load ../support/registry

EVERY='npm-10 npm-11 npm-12 pnpm-9 pnpm-10 pnpm-11 pnpm-12 yarn-1 yarn-3 yarn-4 bun-1'

setup_file() {
    registry_start
    git_host_start
    registry_package calm@1.0.0
    registry_package calm@1.0.1
    registry_package leaf
    registry_package node-gyp
    registry_package @s/sly@1.0.0
    registry_package @s/sly@1.0.1 --postinstall 'touch "$HOME/ran"' --needs leaf
    registry_package addon --file binding.gyp '{}' --postinstall unannounced --claims '{"scripts": null, "hasInstallScript": null}'
    registry_package foreign --install other --manifest '{"os": ["aix"]}'
    registry_package gone --install true
    registry_package eraser@1.0.0 --install 'sed -i s/install/done/ package.json'
    registry_package eraser@2.0.0
    registry_package holder --needs eraser=1.0.0
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
}

teardown() {
    [[ -z ${OTHER_PID:-} ]] || kill "$OTHER_PID"
    rm -f "$REGISTRY/.token"
}

# Installs with the plain manager and no scripts.
install() {
    case $1 in
    yarn-[34]) yarn install --mode=skip-build ;;
    pnpm-*) pnpm install --ignore-scripts --no-frozen-lockfile ;;
    *) "$PM" install --ignore-scripts ;;
    esac >"$HOME/log" 2>&1 || fail "$(<"$HOME/log")"
}

# Copies the project's own files to $BASE.
keep_base() {
    BASE=$PROJECT.base
    mkdir -p "$BASE"
    find . -maxdepth 1 -type f -exec cp -t "$BASE" {} +
}

# As on a new machine: nothing is installed or cached.
forget() {
    rm -rf node_modules .yarn .pnp.* "$HOME"/.{cache,npm,yarn,bun,local}
    : >"$REGISTRY/.requests"
}

# locked MANAGER OPTION...: a project with a lockfile, which is its own base.
locked() {
    manager_project "$@"
    install "$1"
    keep_base
    forget
}

# A line for each release: NAME@VERSION SOURCE, and then its scripts or why they are unknown.
peek() {
    "${STOCKADE%/*}/tests/bin/peek" --base "$BASE" "$@" >"$HOME/answers" || return
    jq -r '"\(.name)@\(.version) \(.source) \(.why // (.scripts | tojson))"' "$HOME/answers" | sort -u
}

lockfile() {
    ls ./*lock*
}

spoil_checksum() {
    local part
    peek --offline "$1" >/dev/null
    part=$(jq -r '.checksum[20:40]' "$HOME/answers")
    sed -i "s|$part|aaaaaaaaaaaaaaaaaaaa|" "$(lockfile)"
}

# A second registry, which notes whether it is sent the token. It has the same packages.
other_host() {
    node -e 'const fs = require("fs"), [log, registry] = process.argv.slice(1)
        const server = require("http").createServer(async ({url, headers}, response) => {
            fs.appendFileSync(log, `${url} ${headers.authorization}\n`)
            const answer = await fetch(registry + url, {headers: {authorization: "Bearer secret"}})
            response.writeHead(answer.status).end(Buffer.from(await answer.arrayBuffer()))
        }).listen(0, "127.0.0.2", () => fs.writeFileSync(log + ".url", `http://127.0.0.2:${server.address().port}`))' \
        "$BATS_TEST_TMPDIR/other" "$REGISTRY_URL" 3>&- &
    OTHER_PID=$!
    eventually test -s "$BATS_TEST_TMPDIR/other.url"
    OTHER=$(<"$BATS_TEST_TMPDIR/other.url") OTHER_LOG=$BATS_TEST_TMPDIR/other
}

fetches_alone() {
    local before addon='{"install":"node-gyp rebuild","postinstall":"unannounced"}'
    [[ $1 != npm-* ]] || addon='{"install":"node-gyp rebuild"}'
    locked "$1" --needs @s/sly=1.0.1 --needs quiet=npm:calm@1.0.1 --needs addon --needs-optional foreign
    [[ $1 != npm-* ]] || { jq 'del(.packages["node_modules/addon"].hasInstallScript)' "$BASE/package-lock.json" >package-lock.json; }
    before=$(snapshot .)
    run -0 peek --offline @s/sly
    same "$output" '@s/sly@1.0.1 unknown it is not installed'
    [[ ! -s $REGISTRY/.requests ]]

    run -0 peek --thorough @s/sly calm addon foreign
    same "$output" '@s/sly@1.0.1 tarball {"postinstall":"touch \"$HOME/ran\""}
addon@1.0.0 tarball '"$addon"'
calm@1.0.1 tarball {}
foreign@1.0.0 tarball {"install":"other"}'
    lacks "$(<"$REGISTRY/.requests")" leaf
    [[ ! -e $HOME/ran ]]
    same "$(snapshot .)" "$before"
    same "$(find "$XDG_CACHE_HOME/stockade/peek" "$TMPDIR" -name package.json)" ''

    run -0 peek --offline @s/sly addon
    same "$output" '@s/sly@1.0.1 cache {"postinstall":"touch \"$HOME/ran\""}
addon@1.0.0 cache '"$addon"
}

@test "a tarball is fetched without its dependencies, for any platform, and is remembered" {
    each_of pnpm-12 "$EVERY" fetches_alone
}

spares_the_rest() {
    locked "$1" --needs @s/sly=1.0.1 --needs calm=1.0.1 --needs gone --needs leaf
    sed -i s/gone/lost/g package.json "$(lockfile)"
    spoil_checksum calm
    run -0 peek --thorough
    contains "$output" '@s/sly@1.0.1 tarball {"postinstall"'
    contains "$output" 'leaf@1.0.0 tarball {}'
    [[ $output == *'calm@1.0.1 unknown '*' could not fetch it'* && $output == *'lost@1.0.0 unknown '*' could not fetch it'* ]]
    run -0 peek --thorough lost
    contains "$output" 'could not fetch it: the registry does not have it'
    run -0 peek --thorough calm
    contains "$output" "could not fetch it: its tarball does not have the lockfile's checksum"
}

@test "a release that is unpublished, or is not the locked one, is unknown and spoils no other" {
    each_of pnpm-12 "$EVERY" spares_the_rest
}

dead_registry() {
    locked "$1" --needs @s/sly=1.0.1 --needs gone
    sed -i "s|$REGISTRY_URL|http://127.0.0.1:9999|" "$HOME"/.{npmrc,yarnrc,yarnrc.yml} ./*lock* "$BASE"/*lock*
    sed -i /fetch-retries/d "$HOME/.npmrc"
    run -0 peek @s/sly gone
    same "$(grep -c 'unknown .* could not fetch it' <<<"$output")" 2
    contains "$output" 'the registry does not answer'
}

@test "a dead registry leaves each release unknown" {
    each_of bun-1 "$EVERY" dead_registry
}

stale_tree() {
    manager_project "$1" --needs @s/sly=1.0.0
    [[ -z ${LAYOUT:-} ]] || printf '%b\n' "${LAYOUT#*=}" >"${LAYOUT%%=*}"
    install "$1"
    keep_base
    run -0 peek --offline @s/sly
    same "$output" '@s/sly@1.0.0 installed {}'
    mkdir ../old
    find . -maxdepth 1 \( -name node_modules -o -name '.pnp.*' \) -exec mv -t ../old {} +
    merge '{"dependencies": {"@s/sly": "1.0.1"}}'
    install "$1"
    run -0 peek --offline @s/sly
    same "$output" '@s/sly@1.0.1 installed {"postinstall":"touch \"$HOME/ran\""}'

    git init -q . && git add -f .
    run -0 peek --offline @s/sly
    [[ -e .pnp.cjs ]] || same "$output" '@s/sly@1.0.1 unknown it is not installed'
    rm -rf .git node_modules .pnp.*
    cp -a ../old/. .
    run -0 peek --offline @s/sly
    same "$output" '@s/sly@1.0.1 unknown it is not installed'
}

@test "what is installed answers, unless it is stale or came with the change" {
    each_of bun-1 "$EVERY" stale_tree
}

@test "so it is with Plug'n'Play" {
    LAYOUT='.yarnrc.yml=enableScripts: true' each_of '' 'yarn-3 yarn-4' stale_tree
}

@test "so it is with pnpm's hoisted linker" {
    LAYOUT='pnpm-workspace.yaml=nodeLinker: hoisted' each_of '' 'pnpm-10 pnpm-12' stale_tree
}

@test "so it is with Bun's isolated linker" {
    LAYOUT='bunfig.toml=[install]\nlinker = "isolated"' each_of bun-1 '' stale_tree
}

rewritten() {
    manager_project "$1" --needs holder --needs eraser=2.0.0
    stockade install --pm "$PM"
    keep_base
    run -0 peek --offline eraser
    contains "$output" 'eraser@1.0.0 installed {"install":"sed -i s/install/done/ package.json"}'
    grep -q '"done"' "$(find node_modules -name .stockade -prune -o -path '*/node_modules/eraser/package.json' -print | sort | head -1)"
}

@test "a nested package that has rewritten its package.json is read as it was unpacked" {
    each_of bun-1 "$EVERY" rewritten
}

same_version() {
    manager_project "$1" --needs calm=1.0.1
    install "$1"
    keep_base
    spoil_checksum calm
    run -0 peek --offline --thorough calm
    same "$output" 'calm@1.0.1 unknown it is not installed'
}

@test "what is installed does not answer for the same version with another checksum" {
    each_of bun-1 "$EVERY" same_version
}

hostile_settings() {
    local code='require("fs").writeFileSync(process.env.HOME + "/ran", __filename)'
    locked "$1" --needs @s/sly=1.0.1
    echo secret >"$REGISTRY/.token"
    # The base has the registry and the login, and the user has only the token.
    mv "$HOME"/.{npmrc,yarnrc} "$BASE"
    cat "$HOME/.yarnrc.yml" >>"$BASE/.yarnrc.yml" && rm "$HOME/.yarnrc.yml"
    echo "${REGISTRY_URL#http:}/:_authToken=secret" >"$HOME/.npmrc"
    printf '%s\n' 'npmAuthToken: secret' 'unsafeHttpWhitelist: ["127.*"]' >"$HOME/.yarnrc.yml"
    sed -i /unsafeHttp/d "$BASE/.yarnrc.yml"
    [[ $1 == yarn-[34] ]] || rm "$BASE/.yarnrc.yml"

    echo "$code" | tee hook.cjs .pnpmfile.cjs >.npm-extension.cjs
    printf '%s\n' "registry=$OTHER" "@s:registry=$OTHER" "${OTHER#http:}/:_authToken=\${TOKEN}" >.npmrc
    printf '%s\n' "registry \"$OTHER\"" 'yarn-path "./hook.cjs"' >.yarnrc
    [[ $1 != yarn-[34] ]] || printf '%s\n' "npmRegistryServer: $OTHER" 'yarnPath: hook.cjs' 'plugins: [./hook.cjs]' >.yarnrc.yml
    printf '%s\n' 'preload = ["./hook.cjs"]' '[install]' "registry = {url = \"$OTHER\", token = \"\$TOKEN\"}" >bunfig.toml
    local address=$OTHER/@s/sly/-/sly-1.0.1.tgz
    case $1 in
    pnpm-*) sed -i "/'@s\/sly@1.0.1':/{n;s|==}|==, tarball: $address}|}" pnpm-lock.yaml ;;
    yarn-[34]) sed -i "/resolution: \"@s\/sly/s|\"\$|::__archiveUrl=$(jq -rn --arg a "$address" '$a | @uri')\"|" yarn.lock ;;
    bun-*) sed -i "s|\"@s/sly@1.0.1\", \"[^\"]*\"|\"@s/sly@1.0.1\", \"$address\"|" bun.lock ;;
    *) sed -i "s|$REGISTRY_URL|$OTHER|" "$(lockfile)" ;;
    esac
    contains "$(<"$(lockfile)")" 127.0.0.2
    : >"$OTHER_LOG"
    TOKEN=secret run -0 peek @s/sly
    same "$output" '@s/sly@1.0.1 tarball {"postinstall":"touch \"$HOME/ran\""}'
    [[ ! -e $HOME/ran ]] || fail "$(<"$HOME/ran") ran"
    lacks "$(<"$OTHER_LOG")" secret
    [[ $1 == yarn-1 || ! -s $OTHER_LOG ]]

    # The plain manager falls for one or the other.
    TOKEN=secret run install "$1"
    [[ -e $HOME/ran || $(<"$OTHER_LOG") == *secret* ]]
    rm "$REGISTRY/.token"
}

@test "the working tree's settings run nothing, and send the token nowhere" {
    other_host
    each_of bun-1 "$EVERY" hostile_settings
}

other_sources() {
    git_host_use
    repository repo --prepare 'touch "$HOME/ran"' --postinstall 'echo repo'
    package_make dir dir --install 'echo dir'
    package_make ../package packed --preinstall 'echo packed' --needs leaf
    tar -czf packed.tgz -C .. package
    manager_project "$1" --needs dir=file:dir --needs packed=file:packed.tgz --needs "repo=$SPEC" \
        --needs "gone=$OTHER/gone/-/gone-1.0.0.tgz"
    sed -i 's/\[127.0.0.1]/["127.*"]/' "$HOME/.yarnrc.yml"
    install "$1"
    keep_base
    forget
    rm -f "$HOME/ran"
    echo "${REGISTRY_URL#http:}/:_authToken=secret" >>"$HOME/.npmrc"
    echo 'npmAuthToken: secret' >>"$HOME/.yarnrc.yml"
    : >"$OTHER_LOG"
    run -0 peek dir packed repo gone
    local packed='tarball {"preinstall":"echo packed"}'
    [[ $1 != yarn-[34] ]] || packed='unknown it is a local tarball, and is not installed'
    same "$(cut -d' ' -f2- <<<"$output")" 'directory {"install":"echo dir"}
tarball {"install":"true"}
'"$packed"'
repository {"prepare":"touch \"$HOME/ran\"","postinstall":"echo repo"}'
    [[ ! -e $HOME/ran ]]
    lacks "$(<"$REGISTRY/.requests")" leaf
    same "$(sort -u "$OTHER_LOG")" '/gone/-/gone-1.0.0.tgz undefined'
}

@test "a directory, a local tarball, a URL and a repository are read, and nothing is prepared" {
    other_host
    each_of bun-1 "$EVERY" other_sources
}

base_program() {
    locked "$1" --needs @s/sly=1.0.1
    mkdir tools
    printf 'require("fs").writeFileSync(process.env.HOME + "/base-ran", ""); require("%s")\n' \
        "$REPO/.cache/tools/node_modules/$1/bin/yarn.js" >tools/yarn.cjs
    echo 'yarnPath: tools/yarn.cjs' >>.yarnrc.yml
    keep_base
    repository_commit .
    echo 'require("fs").writeFileSync(process.env.HOME + "/ran", "")' >tools/yarn.cjs
    manager_use yarn-1
    run -0 peek --commit HEAD @s/sly
    contains "$output" '@s/sly@1.0.1 tarball'
    [[ -e $HOME/base-ran && ! -e $HOME/ran ]]
}

@test "the Yarn that fetches is the one in the base's commit" {
    each_of '' 'yarn-3 yarn-4' base_program
}
