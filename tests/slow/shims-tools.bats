# npx, dlx, bunx and create behind the shims, under each manager.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # the quoted text is for other programs; bats sets output
load ../support/common
load ../support/canary
load ../support/git
load ../support/managers
load ../support/registry
load ../support/shims
load ../support/tools

NPMS='npm-10 npm-12' PNPMS='pnpm-9 pnpm-10 pnpm-11'

setup() {
    common_setup
    registry_start
    registry_use
    tool_publish
    exec </dev/null
}

teardown() {
    canary_end
    registry_stop
}

@test "a fetched tool is built in jails, once, and then runs" {
    each_manager tool_works
}

# The tool brings the canary's loot out of a directory that may be temporary.
canary_run() {
    teardown
    rm -f "$TMPDIR"/{unix,canary,canary.log}
    registry_start
    registry_use
    tool_package create-thing --needs canary
    tool_manager "$1"
    canary_world
    mkdir -p node_modules/{.bin,sibling}
    canary_files "$TMPDIR/draft"
    package_make "$TMPDIR/draft" canary --postinstall 'node canary.js'
    mv "$TMPDIR/draft" "$REGISTRY/canary@1.0.0"
    local code='require("fs").copyFileSync(require.resolve("canary/loot"),"loot")'
    [[ $1:$2 != yarn-1:tool_control ]] || code="'$code'"
    "$2" thing --eval "$code"
}

canary_stopped() {
    canary_run "$1" tool
    same "$(canary_achieved .)" ''
}

canary_succeeds() {
    canary_run "$1" tool_control
    same "$(canary_achieved .)" "$(canary_all)"
}

@test "control: a tool's canary succeeds under each plain manager" {
    each_manager canary_succeeds
}

@test "a tool's canary is stopped under each manager" {
    each_manager canary_stopped
}

spelled() {
    local line lines
    tool_manager "$1"
    case $1 in
    npm-*) lines=('npx -y create-thing@^1 x' 'npm exec create-thing x' 'npm x --package create-thing -- create-thing x'
        'npx -p canary -p create-thing create-thing x' "npx -p create-thing -c 'create-thing x'" 'npm create thing x'
        'npm init thing@1.0.0 x' 'npm create @scope x') ;;
    pnpm-*) lines=('pnpx create-thing@^1 x' 'pnpm --package create-thing dlx create-thing x' 'pnpm create thing x'
        'pnpm dlx --package=create-thing create-thing x' "pnpm --package=create-thing -c dlx 'create-thing x | cat'"
        'pnpm create create-thing@1.0.0 x' 'pnpm create @scope x') ;;
    yarn-1) lines=('yarn create thing x' 'yarn create thing x' 'yarn create @scope x') ;;
    yarn-*) lines=('yarn dlx -q -p create-thing@^1 create-thing x' 'yarn create thing x') ;;
    bun-*) lines=('bun x create-thing@^1 x' 'bunx -p create-thing create-thing x' 'bunx --bun create-thing@latest x'
        'bun create thing x' 'bun create @scope x' "bunx $REGISTRY_URL/create-thing/-/create-thing-1.0.0.tgz x") ;;
    esac
    for line in "${lines[@]}"; do
        echo "$line"
        run -0 bash -c "$line"
        contains "$output" '@1.0.0 works: x'
        [[ ! -e $BATS_TEST_TMPDIR/escaped ]]
    done
}

@test "each spelling of the commands builds and runs the tool" {
    tool_package @scope/create --needs canary --manifest '{"bin": "cli.js"}'
    each_manager spelled
}

variables() {
    "$1" thing --eval 'require("fs").writeFileSync("env",JSON.stringify(process.env))' >&2
    jq -r 'to_entries[] | "\(.key)=\(.value)"' env | grep -v '^\(_\|STOCKADE_SHIM_TRAIL\)=' |
        sed -E "s|[^:=]*/stockade/shims:||g; s,(/dlx/|xfs-|dlx-|bunx-)[^:]*,\1,g" | sort
}

plainly() {
    local -A like_ours=([bun]=--trust [pnpm]=--config.enable-global-virtual-store=false)
    PATH=$PLAIN tool_flagged "${like_ours[$PM]:-}" "$@"
}

same_variables() {
    tool_manager "$1"
    export NODE_OPTIONS=--no-warnings
    variables tool >shimmed
    variables plainly >plain
    diff plain shimmed
    unset NODE_OPTIONS
}

@test "the tool gets the variables that the plain manager gives it" {
    each_of 'npm-11 pnpm-12 yarn-4 bun-1' "$NPMS $PNPMS yarn-3" same_variables
}

own_install() {
    tool_manager "$1"
    package_make made made --needs canary
    [[ $1 != yarn-[34] ]] || touch made/yarn.lock
    run -0 tool thing --eval "require('child_process').execSync('$PM install',{cwd:'made',stdio:'inherit'})"
    same "$(grep -c 'built canary@1.0.0' <<<"$output")" 2
    [[ ! -e $BATS_TEST_TMPDIR/escaped ]]
}

@test "a tool's own install goes through the shims" {
    each_manager own_install
}

streams() {
    tool_manager "$1"
    run -0 --separate-stderr tool thing --eval 'process.stdout.write(require("fs").readFileSync(0)+"\x1b]0;x\x07\n")' <<<typed
    contains "$output" $'typed\n\e]0;x\a'
    lacks "$output" built
}

@test "the tool has all of standard input, and its output is not filtered" {
    each_manager streams
}

signalled() {
    local code='process.on("SIGTERM",()=>{require("fs").writeFileSync("ended","");process.exit(9)});require("fs").writeFileSync("ready","");setTimeout(()=>{},30000)'
    local -A runners=([npm]=npx [pnpm]='pnpm dlx' [yarn]='yarn dlx' [bun]=bunx)
    local statuses=() path status
    tool_manager "$1"
    for path in "$PATH" "$PLAIN"; do
        rm -f ready ended
        # shellcheck disable=SC2086  # the runner is words
        PATH=$path setsid ${runners[$PM]} create-thing --eval "$code" 3>&- &
        eventually test -e ready
        kill -TERM -- "-$!"
        status=0
        wait "$!" || status=$?
        eventually test -e ended
        statuses+=("$status")
    done
    same "${statuses[0]}" "${statuses[1]}"
}

@test "a signal reaches the tool, and the command ends as it does plainly" {
    tool_package create-thing@1.0.1 --file built.js ''
    each_of 'npm-11 pnpm-12 yarn-4 bun-1' "$NPMS $PNPMS yarn-3" signalled
}

failing() {
    tool_manager "$1"
    run -1 tool needy
    lacks "$output" works
    run -1 tool needy
    lacks "$output" works
    eval "$(grep -o 'stockade allow create-needy .*' <<<"$output" | head -1)"
    run -0 tool needy
    contains "$output" 'built create-needy@1.0.0'
    contains "$output" works
}

@test "a tool whose build fails does not run until that is allowed" {
    echo text >"$BATS_TEST_TMPDIR/needed"
    tool_package create-needy --file built.js '' --postinstall "cat '$BATS_TEST_TMPDIR/needed' >copy"
    each_manager failing
}

shadowing() {
    tool_manager "$1"
    run -0 tool shadowed
    contains "$output" works
    [[ ! -e $BATS_TEST_TMPDIR/escaped ]]
    [[ $1 == npm-* || $1 == bun-* ]] || return 0 # the others link no indirect dependency's bin there
    manager_afresh
    tool_manager "$1"
    run tool_control shadowed
    rm "$BATS_TEST_TMPDIR/escaped"
}

@test "a dependency's bin does not stand in for a program" {
    local name bins=()
    for name in sh bash node env stockade npm pnpm yarn bun git; do bins+=(--bin "$name=shadow"); done
    registry_package shadow "${bins[@]}" --file shadow "#!/bin/sh
: >'$BATS_TEST_TMPDIR/escaped'"
    tool_package create-shadowed --needs shadow
    each_manager shadowing
}

concurrent() {
    local each pids=()
    tool_manager "$1"
    for each in 0 1 2; do
        tool slow >"out$each" 2>&1 3>&- &
        pids+=("$!")
    done
    for each in 0 1 2; do
        wait "${pids[each]}" || fail "$(cat "out$each")"
        contains "$(<"out$each")" works
    done
}

@test "runs at the same time all work" {
    tool_package create-slow --needs canary --preinstall 'sleep 1'
    each_of 'npm-11 pnpm-12 yarn-4 bun-1' "$NPMS $PNPMS yarn-3" concurrent
}

after_plain() {
    tool_manager "$1"
    plainly counted
    run -0 tool counted --eval 'console.log("count:",require("fs").readFileSync(__dirname+"/count","utf8").length)'
    contains "$output" 'count: 1'
}

@test "a tool that the plain manager has fetched is built from its tarball" {
    tool_package create-counted --install 'printf x >>count'
    each_of 'npm-11 pnpm-10' 'npm-10 npm-12 pnpm-9 pnpm-11 pnpm-12 bun-1' after_plain
}

scripts_on() {
    local flag flags
    tool_manager "$1"
    case $1 in
    npm-*) flags=(--ignore-scripts=false --no-ignore-scripts --foreground-scripts) ;;
    pnpm-*) flags=(--config.ignore-scripts=false --config.ignoreScripts=false) ;;
    yarn-*) flags=('') ;;
    bun-*) flags=(--trust) ;;
    esac
    [[ $1 != pnpm-1? ]] || flags+=(--allow-build=canary)
    [[ $1 != pnpm-1[12] ]] || flags+=(--config.dangerously-allow-all-builds=true)
    for flag in "${flags[@]}"; do
        manager_afresh
        tool_manager "$1"
        (
            export npm_config_ignore_scripts=false pnpm_config_ignore_scripts=false YARN_ENABLE_SCRIPTS=true
            export BUN_FEATURE_FLAG_DISABLE_IGNORE_SCRIPTS=1
            tool_flagged "$flag" thing
        ) || (($? == 2))
        [[ ! -e $BATS_TEST_TMPDIR/escaped ]] || fail "$flag let a script out"
    done
}

@test "no flag or variable turns scripts on" {
    each_manager scripts_on
}

scripts_off() {
    tool_manager "$1"
    run ! tool_flagged "--$([[ $PM != pnpm ]] || echo config.)ignore-scripts" thing
    contains "$output" "Cannot find module './built'"
    [[ $PM != npm ]] || same "$(npx --ignore-scripts -c 'echo $npm_config_ignore_scripts')" true
    run -0 tool thing
}

@test "--ignore-scripts runs the tool unbuilt, and a later run builds it" {
    each_of 'npm-11 pnpm-12 bun-1' "$NPMS $PNPMS" scripts_off
}

local_bin() {
    tool_manager "$1"
    package_make node_modules/other other --bin create-own=cli --file cli $'#!/bin/sh\necho "own $1"'
    mkdir node_modules/.bin
    ln -s ../other/cli node_modules/.bin/create-own
    package_make . project --needs other
    : >"$REGISTRY/.requests"
    run -0 --separate-stderr tool own x
    same "$output" 'own x'
    same "$(<"$REGISTRY/.requests")" ''
    [[ ! -e $HOME/.local/state/stockade/runs ]]
}

@test "a project's own bin runs with no fetch and no build" {
    each_of 'npm-11 bun-1' "$NPMS" local_bin
}

declined() {
    tool_manager "$1"
    : >"$REGISTRY/.requests"
    run -1 tool_flagged --no-install thing
    lacks "$output" works
    lacks "$(<"$REGISTRY/.requests")" .tgz
}

@test "--no-install fetches nothing" {
    each_of 'npm-11 bun-1' "$NPMS" declined
}

# answer TEXT: npx on a terminal.
answer() {
    rm -f screen
    { eventually grep -qs 'Ok to proceed' screen && echo "$1"; } | env -u CI script -qefc 'npx create-alone' screen
}

prompted() {
    tool_manager "$1"
    run -1 answer n
    lacks "$output" works
    run -0 answer y
    contains "$output" works
}

@test "npm asks before it fetches" {
    tool_package create-alone
    each_of npm-11 "$NPMS" prompted
}

enclosed() {
    tool_manager "$1"
    package_make . project
    export -f tool tool_flagged
    run -0 stockade exec -- bash -c 'tool thing x'
    contains "$output" 'works: x'
    contains "$output" "run in the enclosing command's jail"
}

@test "a tool is fetched, built and run under stockade exec" {
    each_manager enclosed
}

from_git() {
    local -A runners=([npm]=npx [pnpm]='pnpm dlx' [yarn]='yarn dlx' [bun]=bunx)
    tool_manager "$1"
    git_host_use
    # shellcheck disable=SC2086  # the runner is words
    run ${runners[$PM]} "create-cloned@$SPEC"
    [[ ! -e $BATS_TEST_TMPDIR/escaped ]]
    if [[ $PM == yarn ]]; then
        same "$status" 4
        contains "$output" 'A git dependency is the usual cause'
    else
        contains "$output" 'is prepared'
    fi
}

@test "a tool from git is not prepared unconfined" {
    git_host_start
    repository create-cloned --bin create-cloned=cli.js --file cli.js $'#!/usr/bin/env node\nrequire("./made")' \
        --prepare "touch '$BATS_TEST_TMPDIR/escaped'; echo 'console.log(\"is\", \"prepared\")' >made.js"
    each_of 'npm-11 pnpm-12 yarn-4 bun-1' "$NPMS $PNPMS yarn-3" from_git
    manager_afresh
    tool_manager npm-11
    git_host_use
    PATH=$PLAIN npx "$SPEC"
    [[ -e $BATS_TEST_TMPDIR/escaped ]]
}

template() {
    tool_manager "$1"
    package_make "$HOME/.bun-create/own" own --needs canary --manifest '{"trustedDependencies": ["canary"]}'
    run -0 bun create own made --no-git
    contains "$output" 'In the new project, run: bun install'
    [[ -e made/package.json && ! -e made/node_modules ]]
    touch App.tsx
    run -4 bun create App.tsx
    contains "$output" 'names no package'
}

@test "bun create copies a template and installs nothing" {
    each_of bun-1 '' template
}

@test "a bunx that cannot turn scripts off is refused" {
    mkdir old
    printf '#!/bin/sh\necho "$*" >>calls\n' >old/bunx
    chmod +x old/bunx
    PATH=$PWD/old:$PATH
    shims_use
    run -4 bunx create-thing
    contains "$output" 'has no --ignore-scripts'
    same "$(<calls)" --help
}

commands() {
    tool_manager "$1"
    run -1 pnpm dlx canary
    contains "$output" 'canary has no command to run'
    run -1 pnpm dlx several
    contains "$output" 'several has several commands: a, b'
}

@test "pnpm dlx says when it cannot choose a command" {
    registry_package several --bin a=cli --bin b=cli --file cli '#!/bin/sh'
    each_of pnpm-12 "$PNPMS" commands
}

replaced() {
    tool_manager "$1"
    run -0 tool native x
    contains "$output" 'native x'
    manager_project "$1" --needs create-native
    stockade install --pm "$PM"
    same "$(node_modules/.bin/create-native y)" 'native y'
}

@test "a bin that its script turns into a program of another kind runs, as a tool and in a project" {
    registry_package create-native --bin create-native=cli --file cli '#!/usr/bin/env node' \
        --file made $'#!/bin/sh\necho "native $1"' --postinstall 'mv made cli'
    each_of 'npm-11 pnpm-12 bun-1' "$NPMS $PNPMS" replaced
}

@test "npx runs no script behind a wrapper that drops its variables" {
    tool_manager npm-11
    mkdir wrapper
    printf '#!/bin/sh\nexec env -i "HOME=$HOME" "PATH=%s" npx "$@"\n' "$PLAIN" >wrapper/npx
    chmod +x wrapper/npx
    PATH=${PATH%%:*}:$PWD/wrapper:$PLAIN run ! npx create-thing
    contains "$output" "Cannot find module './built'"
    [[ ! -e $BATS_TEST_TMPDIR/escaped ]]
}
