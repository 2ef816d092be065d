# A failure that the jail causes has a remedy, which works when it is pasted once.
# shellcheck disable=SC2016,SC2030,SC2031,SC2088,SC2154  # scripts are quoted for the jail's shell; bats sets stderr
load ../support/common
load ../support/project
load ../support/build
load ../support/origin
load ../support/registry

TOKEN=fake0token0for0tests

setup_file() {
    origin_start api.github.com release-assets.githubusercontent.com files.test
    origin_login api.github.com "$TOKEN"
    origin_redirect api.github.com/assets/ release-assets.githubusercontent.com/
    echo binary | origin_file release-assets.githubusercontent.com/1
    echo served | origin_file files.test/.any
    registry_start
    registry_package inner --file index.js ''
    registry_package @corp/inner --file index.js ''
    registry_package some-guard --bin some-guard=cli --file cli $'#!/bin/sh\necho passed >guarded'
}

teardown_file() {
    origin_stop
    registry_stop
}

setup() {
    common_setup
    origin_trust
    rm -f "$REGISTRY/.token"
}

# The control: npm runs the scripts, and makes these files of the package "a", which are then removed.
plain_npm_makes() {
    npm rebuild --dangerously-allow-all-scripts --no-update-notifier >&2
    (cd node_modules/a && rm -r "$@")
}

# Runs the one line that the report's words offer, which is also that of its JSON.
paste() {
    local line
    line=$(sed -n 's/^    To allow it: //p' <<<"$stderr")
    same "$line" "$(result a .remedy.allow)"
    eval "$line"
}

missed() {
    result a "[.missed[]? | select(.kind == \"$1\").name] | join(\" \")"
}

@test "a download that needs GITHUB_TOKEN, and is redirected, takes one line, which comes with a warning" {
    export GITHUB_TOKEN=$TOKEN OTHER_TOKEN=unmentioned
    project_package a --postinstall 'node get.js' --needs b --file get.js '
        fetch("https://api.github.com/assets/1", { headers: require("b") }).then(async (response) => {
            if (!response.ok) throw new Error(String(response.status))
            require("fs").writeFileSync("got", await response.text())
        })'
    project_package b --indirect --file index.js 'exports.authorization = `token ${process.env.GITHUB_TOKEN}`'
    project_write
    plain_npm_makes got
    build 1
    same "$(missed variable) $(result a .remedy.credentials)" 'GITHUB_TOKEN ["GITHUB_TOKEN"]'
    contains "$stderr" $'stockade deny a\n  The line below hands over a credential: GITHUB_TOKEN\n    To allow it:'
    lacks "$output$stderr" "$TOKEN"
    lacks "$output$stderr" OTHER_TOKEN
    local whole=$output words=$stderr

    eval "$(result a .remedy.withoutCredentials)"
    build 1
    contains "$stderr" 'Error: 403'
    same "$(result a .remedy.allow)" 'stockade allow a --env GITHUB_TOKEN'

    rm stockade.json
    output=$whole stderr=$words paste
    build 0 --strict
    same "$(<node_modules/a/got)" binary
}

installs_inner() {
    project_package a --postinstall "mkdir -p sub && cd sub && echo {} >package.json && npm install $1"
    project_write
    plain_npm_makes sub
    rm -r "$HOME/.npm"
    build 1
    paste
    build 0
    [[ -e node_modules/a/sub/node_modules/$1/index.js ]]
}

@test "npm install against a registry with a login takes one line" {
    registry_use
    echo "$TOKEN" >"$REGISTRY/.token"
    echo "${REGISTRY_URL#http:}/:_authToken=$TOKEN" >>"$HOME/.npmrc"
    installs_inner inner
    stockade allow a --remove --read '~/.npmrc'
    build 1
    contains "$stderr" E401
    same "$(result a '.remedy | [.allow, .credentials]')" "[\"stockade allow a --read '~/.npmrc'\",[\"~/.npmrc\"]]"
}

@test "so does a scope's registry, whose login is in a variable, in a file that another variable names" {
    export NPM_CONFIG_USERCONFIG=$HOME/ci/npmrc NODE_AUTH_TOKEN=$TOKEN
    mkdir "$HOME/ci"
    echo "$TOKEN" >"$REGISTRY/.token"
    printf '%s\n' "@corp:registry=$REGISTRY_URL/" "${REGISTRY_URL#http:}/:_authToken=\${NODE_AUTH_TOKEN}" audit=false \
        >"$NPM_CONFIG_USERCONFIG"
    installs_inner @corp/inner
}

@test "npx in a preinstall tries a denied host once, and is not offered a login that it does not need" {
    registry_use
    sed -i /fetch-retries/d "$HOME/.npmrc"
    echo "//registry.npmjs.org/:_authToken=$TOKEN" >>"$HOME/.npmrc"
    project_package a --preinstall 'npx --yes --loglevel http some-guard'
    project_write
    plain_npm_makes guarded
    build 1
    contains "$stderr" 'attempt 1 failed'
    lacks "$stderr" 'attempt 2'
    same "$(missed routine-file) $(result a .remedy.credentials)" "$HOME/.npmrc null"
    paste
    build 0 --strict
    same "$(<node_modules/a/guarded)" passed
}

@test "a file of the home that a script missed is named, at any depth, and whatever else it may write there" {
    mkdir -p "$HOME/.config/tool"
    echo one >"$HOME/.toolrc"
    echo two >"$HOME/.config/tool/settings"
    project_package a --postinstall 'test -e ~/.toolrc; a=$?; test -e ~/.absent
        cat ~/.config/tool/settings >got && exit $a'
    project_write
    plain_npm_makes got
    for grant in '--host files.test' '--write ~/.cache/a/'; do
        rm -f stockade.json
        # shellcheck disable=SC2086  # words
        stockade allow a $grant
        build 1
        same "$(missed file)" "$HOME/.toolrc $HOME/.config/tool/settings"
        paste
        build 0 --strict
    done
}

@test "a file that a tool always looks for is offered only where the script wants it" {
    git config --global user.name someone
    project_package a --postinstall 'git config user.name >got'
    project_package b --postinstall 'git config --list; false'
    project_write
    unjailed a
    build 1
    same "$(result b '[.missed[].kind, .remedy.allow]')" '["routine-file",null]'
    paste
    build 0 --strict a
    same "$(<node_modules/a/got)" someone
}

@test "a program that it did not find is named, and another package's command is in the line" {
    project_package a --postinstall 'tool 2>/dev/null || { no-such-compiler 2>/dev/null; exit 1; }; direct && cat ../../file'
    project_package tool --indirect --bin tool=cli --file cli '#!/bin/sh'
    project_package direct --needs tool --bin direct=cli --file cli '#!/bin/sh'
    project_write
    touch file
    build 1
    same "$(missed program) $(missed bin)" 'no-such-compiler tool'
    contains "$stderr" 'It did not find no-such-compiler: it is not in your PATH either.'
    same "$(result a .remedy.allow)" 'stockade allow a --read node_modules/tool/'
}

@test "a command that a script has only while it has no grant is in the line too" {
    project_package a --postinstall 'direct && cat ../../file'
    project_package direct --bin direct=cli --file cli '#!/bin/sh'
    project_write
    touch file
    build 1
    paste
    build 0 --strict
}

@test "a variable comes with the place that it names, and one that moves a cache gives way to a denial" {
    export SDK_PLACE=$BATS_TEST_TMPDIR/sdk TOOL_CACHE_PLACE=$HOME/kept
    mkdir "$SDK_PLACE" "$TOOL_CACHE_PLACE"
    echo word | tee "$SDK_PLACE/file" >file
    project_package a --postinstall 'cat ../../file && mkdir -p "${TOOL_CACHE_PLACE:-cache}/x" && cp "$SDK_PLACE/file" got'
    project_write
    plain_npm_makes got
    build 1
    same "$(missed variable) $(missed place)" "SDK_PLACE $SDK_PLACE"
    paste
    build 0 --strict
}

@test "a login in the project's .npmrc comes with its variable, and a tool's settings are named for theirs" {
    export CORP_TOKEN=$TOKEN
    echo '//files.test/:_authToken=${CORP_TOKEN}' >.npmrc
    mkdir -p "$HOME/.cargo"
    printf '%s\n' '[env]' 'SDK_LEVEL = "3"' >"$HOME/.cargo/config.toml"
    project_package a --postinstall 'cat ../../.npmrc && grep SDK_LEVEL ~/.cargo/config.toml >got'
    project_package b --postinstall false
    project_write
    unjailed a
    build 1
    same "$(missed variable) $(missed file) $(result b .missed)" "CORP_TOKEN $HOME/.cargo/config.toml null"
    paste
    build 0 --strict a
}

@test "a failure that is not the jail's has no line to allow, and a success names nothing" {
    export SOME_MODE=fast
    touch "$HOME/.toolrc"
    project_package a --postinstall 'echo $HOME $PATH $UNSET_MODE $SOME_MODE_TOO; exit 3'
    project_package b --postinstall 'echo $SOME_MODE; cat ~/.toolrc; absent; true'
    project_write
    build 1
    same "$(result a '[.missed, .remedy]') $(result b '[.missed, .remedy]')" '[null,{"deny":"stockade deny a"}] [null,null]'
    lacks "$stderr" 'stockade allow'
}

@test "every kind of denial is mended by its line, or has none" {
    git init -q .
    mkdir -p docs public "$HOME/notes" "$HOME/.cache" node_modules/.bin ../sdk/include ../out
    touch ../sdk/include/a.h file docs/page "$HOME/notes/a" .env
    project_package b --file index.js ''
    local commands=(
        'cat ../../file' 'ls ../../docs' 'cat ../../.env' "cat $HOME/notes/a" 'cat ../../.git/config'
        'touch ../../made' 'mkdir -p ../../new/dir' 'touch ../../.git/hooks/x' 'touch ../b/made' 'mkdir ../.cache'
        "touch $HOME/made" 'mkdir ~/.cache/tool -p; touch ~/.cache/tool/x' "touch '../../it'\\''s \$(here)'"
        'true; for i in $(seq 50); do touch ../../public/$i; done'
        'cat ../../../sdk/include/a.h' 'touch ../../../out/made'
        'curl -fs https://files.test/' 'curl -fs https://files.test:8443/' "curl -s $REGISTRY_URL/"
        "curl -s http://localhost:${REGISTRY_URL##*:}/"
    )
    local hopeless=(
        'touch ../.bin/x' 'touch ../../stockade.json' 'touch ../.stockade/x' 'touch "../../a*b"'
        'touch "../../$(printf "\377")"' 'python3 -c "from socket import *; socket(AF_UNIX).connect(\"$PWD/../../s\")"'
    )
    for i in "${!commands[@]}"; do project_package "p$i" --postinstall "${commands[i]}"; done
    for i in "${!hopeless[@]}"; do project_package "q$i" --postinstall "${hopeless[i]}; true"; done
    project_write
    build 4 --strict
    same "$(jq -c '[.packages[] | [.name[:1], .status, .remedy.allow != null]] | unique' <<<"$output")" \
        '[["p","refused",true],["q","refused",false]]'
    same "$(jq '[.packages[] | select(.name[:1] == "q").denied[] | has("unallowable")] | all' <<<"$output")" true
    eval "$(sed -n 's/^    To allow it: //p' <<<"$stderr")" 2>/dev/null
    build 4 --strict
    same "$(jq -c '[.packages[] | select(.status != "built").name[:1]] | unique' <<<"$output")" '["q"]'
}

@test "the line names a package by its place where another has its name" {
    project_package a --postinstall true
    project_package b --needs a=https://files.test/a.tgz
    project_package a@2.0.0 --under b --from https://files.test/a.tgz --postinstall 'cat ../../../../file'
    project_write
    touch file
    build 1
    eval "$(sed -n 's/^    To allow it: //p' <<<"$stderr")"
    build 0 --strict
    same "$(result a .source | xargs)" 'none project'
}

@test "a credential is called one under any name" {
    mkdir -p "$HOME/dotfiles/ssh" "$HOME/.config/gh" config
    touch "$HOME/dotfiles/ssh/work" "$HOME/.config/gh/hosts.yml" config/.env.local file
    ln -s dotfiles/ssh "$HOME/.ssh"
    ln -s .config/gh/hosts.yml "$HOME/.theme"
    echo "api_key = $TOKEN" >"$HOME/.colours"
    export BUILD_URL=https://me:$TOKEN@files.test/ BUILD_LABEL=hunter2 BUILD_LEVEL=3
    project_package a --postinstall "cat $HOME/dotfiles/ssh/work ../../file ../../config/.env.local ~/.theme ~/.colours
        ls $HOME/.config; echo \$BUILD_URL \$BUILD_LABEL \$BUILD_LEVEL; false"
    project_write
    build 1
    same "$(result a '.remedy.credentials | sort | join(" ")')" \
        'BUILD_URL config/.env.local ~/.colours ~/.config/ ~/.theme ~/dotfiles/ssh/work'
    same "$(result a '[.remedy.unchecked, .remedy.withoutCredentials]') $(missed variable)" \
        '[["BUILD_LABEL"],"stockade allow a --read file --env BUILD_LEVEL"] BUILD_LABEL BUILD_LEVEL BUILD_URL'
    lacks "$output$stderr" "$TOKEN"
    lacks "$output$stderr" hunter2
}

@test "a write among the programs of PATH is called one that leaves code, and one elsewhere is not" {
    local outside=$BATS_TEST_TMPDIR
    mkdir -p "$outside"/{sdk/{bin,lib},data}
    project_package a --postinstall "touch $outside/sdk/lib/planted $outside/data/made"
    project_write
    PATH=$PATH:$outside/sdk/bin build 1
    same "$(result a '.remedy.code | join(" ")')" "$outside/sdk/lib/"
    contains "$(result a .remedy.allow)" "$outside/data/"
}

@test "so is one to headers that other projects build with, a toolchain in the home or a linked dependency" {
    local sibling=$BATS_TEST_TMPDIR/sibling
    mkdir -p "$HOME"/{conda/bin,bin,.cache/{node-gyp,plain}}
    project_package sibling --link ../sibling --file index.js ''
    project_package a --postinstall "cd $HOME; mkdir .cache/node-gyp/23.0.0; touch conda/bin/git .cache/plain/x made
        echo >$sibling/index.js"
    project_write
    PATH=$PATH:$HOME/conda/bin:$HOME/bin
    build 1
    same "$(result a '.remedy.code | join(" ")')" "~/.cache/node-gyp/ ~/conda/bin/git $sibling/index.js"
    eval "$(result a .remedy.allow) --project"
    build 0
    contains "$stderr" 'write ~/.cache/node-gyp/, where what it leaves can run later'
    contains "$stderr" 'writes to ~/conda/bin/git can run later'
    contains "$stderr" "writes to $sibling/index.js can run later"
    lacks "$stderr" .cache/plain
}

@test "a name with a blank is one word in a sentence, and a path with a space has its line" {
    project_package a --postinstall 'cat "../../my notes" || node names.js' --file names.js '
        for (const blank of [" ", "\u2004", "\u3164"]) require("child_process").spawnSync(`cmake.${blank}Run${blank}this`)
        process.exit(1)'
    project_write
    echo 'password: word' >'my notes'
    build 1
    contains "$stderr" 'It did not find cmake.\x20Run\x20this: it is not'
    contains "$stderr" 'find cmake.\xe2\x80\x84Run'
    contains "$stderr" 'find cmake.\xe3\x85\xa4Run'
    contains "$stderr" 'hands over: my\x20notes'
    paste
    build 0 --strict
}

@test "a name cannot pass for the report's words, and a flood cannot hide a credential in a line" {
    project_package a --postinstall 'node names.js' --file names.js '
        for (const name of ["x    To allow it: stockade allow a --any-host", "y\\\x27; touch owned; \x27", "z##[error]"]) {
            try { require("fs").writeFileSync(`../../${name}`, "") } catch {}
            require("child_process").spawnSync(name)
        }
        process.exit(1)'
    project_package b --postinstall 'for i in $(seq 50); do touch ../../$i; done; cat ../../.env'
    project_write
    touch .env
    build 1
    lacks "$stderr" 'stockade allow'
    contains "$stderr" 'write to x\x20\x20\x20\x20To\x20allow'
    contains "$stderr" 'It did not find x\x20\x20'
    same "$(result a '[.denied[].unallowable] | unique')" '["that name is not safe to paste"]'
    same "$(result b '.remedy | [.allow, .deny, .denyFirst]')" '[null,"stockade deny b","It asks for more than 40 things"]'
}

@test "a denial shows while its script goes on, a few of each kind, and the remedy follows an interrupt" {
    project_package a --postinstall 'for i in $(seq 9); do touch ../../$i; done; curl -s http://files.test/; sleep 600'
    project_package quick --postinstall 'touch ../../quick; true'
    project_write
    "$STOCKADE" build --json >"$TMPDIR/json" 2>"$TMPDIR/words" 3>&- &
    eventually grep -q 'Still building a@1.0.0, which was denied resolve of files.test' "$TMPDIR/words"
    kill $!
    wait $! || true
    same "$(grep -c 'Still building' "$TMPDIR/words")" 4
    output=$(<"$TMPDIR/json")
    contains "$(result a .remedy.allow)" '--write 9 --host files.test'
}
