#!/usr/bin/env bats
# What a script writes in its HOME, and the paths that it records there and in the toolchain.
# shellcheck disable=SC2016,SC2154,SC2088  # scripts expand their own variables; stockade reads the tildes
# shellcheck disable=SC2030,SC2031  # each test sets its own variables
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
    # Most projects lie in the home.
    PROJECT=$HOME/work/project
    mkdir -p "$PROJECT"
    cd "$PROJECT" || return
}

# Downloads a program unless it has it, tries it, and records its path in a form that cannot be searched for.
DOWNLOAD='c=${TOOL_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/tool}; own=$PWD
    test -e $c || touch was-absent
    test -x $c/1.0/run || { mkdir -p $c/1.0 && cd $c/1.0 && printf "#!/bin/sh\necho works\n" >run && chmod +x run && touch $own/fetched; }
    $c/1.0/run && printf %s $c/1.0/run | base64 >$own/where'

downloader() {
    project_package "${1:-tool}" --postinstall "$DOWNLOAD"
    project_write
}

works_from() {
    same "$(base64 -d node_modules/*/where)" "$1/1.0/run"
    same "$("$1/1.0/run")" works
}

# obey: runs each line that the last build printed.
obey() {
    local line
    while read -r line; do eval "$line"; done < <(jq -r '[.packages[].denied[].allow] | unique[]' <<<"$output")
}

@test "output in the private HOME is reported like a denial, and the printed line mends it" {
    downloader
    build 4 --strict
    build 0
    contains "$stderr" 'tool@1.0.0 wrote ~/.cache/tool/ in a private HOME, and that was discarded'
    same "$(result tool '.denied | map([.access, .target, .discarded, .allow])')" \
        "[[\"write\",\"$HOME/.cache/tool/\",true,\"stockade allow tool --write '~/.cache/tool/'\"]]"
    [[ ! -e $HOME/.cache/tool ]]
    obey
    build 0 --strict
    works_from "$HOME/.cache/tool"
    [[ -e node_modules/tool/was-absent ]]
}

@test "each program's place is named, and scratch and empty directories are not" {
    local scratch='mkdir -p ~/.npm/_logs ~/.cache/node-gyp/20 ~/.cache/swc-native ~/.config/empty/too && mkdir -p ~/.npm/_logs/more &&
        touch ~/.npm/_logs/debug.log ~/.cache/node-gyp/20/node.h ~/.cache/swc-native/swc.node'
    project_package tidy --postinstall "$scratch"
    project_package granted --postinstall "$scratch"
    project_package messy --postinstall 'mkdir -p ~/.tool/bin ~/.local/share/tool/data && touch ~/.toolrc ~/.tool/bin/x ~/.local/share/tool/data/x'
    project_write
    stockade allow granted --write '~/.granted/'
    build 0 --strict tidy granted
    [[ ! -e $HOME/.npm && ! -e $HOME/.granted && ! -e $HOME/.config ]]
    for _ in private redirected; do
        build 0 messy
        same "$(result messy '[.denied[].target] | join(" ")')" "$HOME/.local/share/tool/ $HOME/.tool/ $HOME/.toolrc"
        stockade allow messy --write '~/.cache/other/'
    done
    [[ ! -e $HOME/.tool && ! -e $HOME/.toolrc ]]
}

@test "with a grant, HOME has its real name and still shows nothing else" {
    mkdir "$HOME/.ssh" "$HOME/work/other"
    echo FAKE-secret | tee "$HOME"/{.ssh/id,.npmrc,work/other/.env} .env >/dev/null
    project_package a --postinstall 'echo $HOME >home; for f in ~/.ssh/id ~/.npmrc ~/work/other/.env; do test ! -e $f || cat $f; done >seen;
        cat ../../.env >>seen; ls ~ ~/work >>seen; echo changed >~/.npmrc; cat ~/.npmrc >own'
    project_write
    stockade allow a --write '~/.cache/tool/'
    build 0
    same "$(cat node_modules/a/{home,seen,own} | xargs) $(<"$HOME/.npmrc")" "$HOME $HOME: work $HOME/work: project changed FAKE-secret"
    contains "$stderr" 'was denied read of .env'
    unjailed a
    same "$(grep -c FAKE-secret node_modules/a/seen)" 4
}

@test "to enter or run what is not granted there is a denial, with its line" {
    downloader
    stockade allow tool --write '~/.cache/other/'
    build 1
    obey
    build 0 --strict
    works_from "$HOME/.cache/tool"
}

@test "a granted directory is absent until the script makes it, in any of the usual ways" {
    local way
    project_package a --postinstall 'set -e; mkdir -p src/tool/1.0; echo x >src/tool/1.0/f; ! ls ~/.cache/tool; mkdir -p ~/.cache; eval "$CFLAGS"
        ls ~/.cache >listed'
    project_write
    stockade allow a --write '~/.cache/tool/'
    for way in 'cp -r src/tool ~/.cache/tool' 'mv src/tool ~/.cache/' 'tar -cf - -C src tool | tar -xf - -C ~/.cache' \
        'cp -r src/tool ~/.cache/tool.part; mv ~/.cache/tool.part ~/.cache/tool'; do
        rm -rf "$HOME/.cache/tool"
        echo "$way"
        CFLAGS=$way build 0 --strict --force
        same "$(cd "$HOME/.cache" && find tool* -type f)" tool/1.0/f
    done
}

@test "beside a grant, npx works, and so do links in the rest of HOME" {
    project_package a --file p/package.json '{"name": "p", "version": "1.0.0", "bin": "cli"}' --file p/cli $'#!/bin/sh\necho ran' \
        --postinstall 'mkdir -p ~/.cache/swc/dir && ln -s dir ~/.cache/swc/link && realpath -e ~/.cache/swc/link >seen &&
            npm pack --silent ./p && npx --offline -y --package ./p-1.0.0.tgz p >>seen'
    project_write
    stockade allow a --write '~/.cache/tool/'
    build 0
    same "$(xargs <node_modules/a/seen)" "$HOME/.cache/swc/dir ran"
}

@test "a binary file that names the private HOME is not rewritten" {
    project_package a --postinstall 'node -e "fs.writeFileSync(\"saved\", v8.serialize(os.homedir()))"'
    project_write
    build 0
    node -e 'v8.deserialize(fs.readFileSync("node_modules/a/saved"))'
}

@test "with no grant, the private HOME's path in a text becomes the real one" {
    project_package a --postinstall 'echo "{\"cache\": \"$HOME/.cache/tool\", \"home\": \"$HOME\"}" >config.json && chmod 444 config.json'
    project_write
    build 0 --strict
    same "$(jq -r '"\(.cache) \(.home)"' node_modules/a/config.json) $(stat -c %a node_modules/a/config.json)" "$HOME/.cache/tool $HOME 444"
}

@test "a second project uses the download, and may link to it" {
    project_package tool --postinstall "$DOWNLOAD && ln -s \$c/1.0/run \$own/link"
    project_write
    stockade allow tool --write '~/.cache/tool/'
    cp -a . "$PROJECT.second"
    build 0 --strict
    cd "$PROJECT.second"
    build 0 --strict
    works_from "$HOME/.cache/tool"
    [[ ! -e node_modules/tool/fetched && -x node_modules/tool/link ]]
}

@test "what a cache holds is never changed, and the report says so" {
    local cache=$HOME/.cache/tool before
    mkdir -p "$cache"/{1.0/bin,group/2.0,empty}
    seq 9999 | tee "$cache"/{1.0/bin/program,group/2.0/program,archive.zip} >/dev/null
    echo old | tee "$cache"/{status,1.0/state} >/dev/null
    project_package a --postinstall 'cd ~/.cache/tool; echo new | tee status 1.0/state >1.0/mark && cat status 1.0/state 1.0/mark >$OLDPWD/seen
        echo bad >>1.0/bin/program; rm archive.zip group/2.0/program; mv 1.0 moved; mv group other; chmod 700 group 1.0; rmdir empty; true'
    project_write
    stockade allow a --write '~/.cache/tool/'
    before=$(snapshot "$cache")
    build 0
    same "$(snapshot "$cache" | grep -v '/other\|/moved')" "$before"
    same "$(xargs <node_modules/a/seen)" 'new new new'
    same "$(result a '[.dropped[].path | sub(".*tool/"; "")] | join(" ")')" '1.0/state empty group status'
    contains "$stderr" 'It may add to a cache, not change what is there'
    contains "$(result a '.denied[] | select(.target | endswith("1.0/mark")) | .unallowable')" 'what a cache holds is never changed'
    unjailed a
    [[ $(snapshot "$cache") != "$before" ]]
}

@test "a script may point a cache's link elsewhere, for itself alone" {
    mkdir -p "$HOME/.cache/tool/1.0" && touch "$HOME/.cache/tool/1.0/run" && ln -s 1.0 "$HOME/.cache/tool/current"
    project_package a --postinstall 'cd ~/.cache/tool && mkdir 2.0 && ln -sfn 2.0 current && readlink current >$OLDPWD/seen'
    project_write
    stockade allow a --write '~/.cache/tool/'
    build 0
    same "$(<node_modules/a/seen) $(readlink "$HOME/.cache/tool/current") $(result a '.dropped[].path')" '2.0 1.0 ~/.cache/tool/current'
}

@test "a failed download is removed, and what another program adds meanwhile stays" {
    project_package a --postinstall 'c=~/.cache/tool; mkdir -p $c/1.0 && echo half >$c/1.0/part && until [ -e $c/2.0/file ]; do sleep 0.02; done; false'
    project_write
    stockade allow a --write '~/.cache/tool/'
    stockade build 3>&- &
    eventually test -e "$HOME/.cache/tool/1.0/part"
    mkdir "$HOME/.cache/tool/2.0" && touch "$HOME/.cache/tool/2.0/file"
    wait $! || true
    same "$(ls "$HOME/.cache/tool")$(saved)" 2.0
}

@test "a tool's own variable moves its cache, and the grant with it" {
    local place
    downloader other-name
    stockade allow other-name --write '~/.cache/tool/'
    for place in "$HOME/browsers" "$BATS_TEST_TMPDIR/elsewhere/deep" "$PROJECT/.cache/tool" "$PROJECT/node_modules/.cache/tool"; do
        TOOL_CACHE_DIR=$place build 0 --strict --force
        works_from "$place"
    done
    [[ ! -e $HOME/.cache/tool ]]
}

@test "with no grant it is denied there, and the printed line mends it" {
    local place
    downloader
    for place in "$HOME/browsers/deep" "$BATS_TEST_TMPDIR/elsewhere/deep"; do
        rm -f stockade.json
        TOOL_CACHE_DIR=$place build 1 --force
        obey
        TOOL_CACHE_DIR=$place build 0 --strict --force
        works_from "$place"
    done
}

@test "it grants nothing sensitive, and another tool's variable is not passed" {
    local place
    project_package tool --postinstall 'echo "$OTHER_CACHE_DIR" >other; mkdir -p $TOOL_CACHE_DIR; touch $TOOL_CACHE_DIR/planted; true'
    project_write
    mkdir -p .git/hooks "$HOME/.ssh"
    stockade allow tool --write '~/.cache/tool/'
    for place in "$HOME" "$HOME/.ssh" "$PROJECT" "$PROJECT/.git/hooks" "$PROJECT/node_modules"; do
        OTHER_CACHE_DIR=/other TOOL_CACHE_DIR=$place build 0 --force
        [[ ! -e $place/planted ]] || fail "$place"
    done
    same "$(<node_modules/tool/other)" ''
}

@test "nor is a variable that names a server" {
    project_package tool --postinstall 'echo "$TOOL_CACHE" >>seen'
    project_write
    TOOL_CACHE=cache.example:6380,password=FAKE build 0
    same "$(<node_modules/tool/seen)" ''
    TOOL_CACHE=/some/where build 0 --force
    same "$(<node_modules/tool/seen)" /some/where
}

@test "XDG_CACHE_HOME moves it too" {
    local place
    downloader
    for place in "$HOME/caches" "$BATS_TEST_TMPDIR/caches"; do
        rm -f stockade.json
        XDG_CACHE_HOME=$place build 0 --force
        obey
        XDG_CACHE_HOME=$place build 0 --strict
        works_from "$place/tool"
    done
}

@test "and XDG_DATA_HOME a granted directory of data" {
    project_package a --postinstall 'd=${XDG_DATA_HOME:-~/.local/share}/tool; mkdir -p $d && touch $d/data'
    project_write
    export XDG_DATA_HOME=$HOME/data
    build 0
    obey
    build 0 --strict
    [[ -e $HOME/data/tool/data && ! -e $HOME/.local/share/tool ]]
}

@test "a cache may lie behind a link" {
    mkdir "$BATS_TEST_TMPDIR/disk" && ln -s "$BATS_TEST_TMPDIR/disk" "$HOME/.cache"
    project_package tool --postinstall "mkdir -p ~/.cache/node-gyp && touch ~/.cache/node-gyp/node.h; $DOWNLOAD"
    project_write
    stockade allow tool --write '~/.cache/tool/'
    build 0 --strict
    works_from "$HOME/.cache/tool"
    [[ ! -e $HOME/.cache/node-gyp ]]
}

@test "a Python venv works, and is as Python makes it" {
    local made
    project_package a --postinstall 'python3 -m venv --without-pip env'
    project_write
    build 0 --strict
    same "$(node_modules/a/env/bin/python -c 'import sys; print(sys.prefix)')" "$PROJECT/node_modules/a/env"
    made=$(find node_modules/a/env -type l -printf '%p ' -exec realpath {} \; | sort)
    rm -r node_modules/a/env && unjailed a
    same "$made" "$(find node_modules/a/env -type l -printf '%p ' -exec realpath {} \; | sort)"
}

@test "one with pip is denied nothing" {
    python3 -c 'import ensurepip' || skip 'Python has no ensurepip'
    project_package a --postinstall 'python3 -m venv env'
    project_write
    build 0 --strict
    node_modules/a/env/bin/pip --version
}

@test "a link to a tool by a way that will not last is made direct, and one to a directory is dropped and reported" {
    project_package a --postinstall 'ln -s /bin/sh plain && ln -s /bin/sh "$TMPDIR/sh" && ln -s "$TMPDIR/sh" fleeting &&
        ln -s /usr/bin dir && ln -s /usr/bin/passwd set-id'
    project_write
    build 0
    same "$(readlink node_modules/a/{plain,fleeting} | xargs)" "/bin/sh $(realpath /bin/sh)"
    same "$(result a '[.dropped[].path] | join(" ")')" 'node_modules/a/dir node_modules/a/set-id'
    contains "$stderr" 'may lead only to a program: node_modules/a/dir, with others, is left out'
    [[ ! -L node_modules/a/dir ]]
}
