#!/usr/bin/env bats
# Installing the shims, keeping them first in PATH, and finding the real manager behind them.
# shellcheck disable=SC2016,SC2030,SC2031  # the quoted text is for other shells; each test has its own PATH

setup() {
    load ../support/common
    load ../support/project
    load ../support/shims
    common_setup
    rm -rf "$HOME/.local"
    TOP=$BATS_TEST_TMPDIR
    program "$TOP/real/npm" 'echo "real $*"'
    PATH=$TOP/real:$PATH
}

# program FILE COMMANDS
program() {
    mkdir -p "${1%/*}"
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# first_but DIR: commands that run the first npm of PATH outside DIR, as a version manager does for "system".
first_but() {
    echo "IFS=:; for d in \$PATH; do [ \"\$d\" = '$1' ] || [ ! -x \"\$d/npm\" ] || exec \"\$d/npm\" \"\$@\"; done"
}

# health FILTER
health() {
    stockade doctor --json | jq -r "(.checks[] | select(.name == \"shims\")) + .shims | $1"
}

@test "install can be repeated, and remove deletes only what it made" {
    shims_use
    same "$SHIMS" "$HOME/.local/share/stockade/shims"
    ln -sf /nowhere "$SHIMS/yarn"
    stockade shims install
    same "$(cd "$SHIMS" && echo *)" 'bun bunx npm npx pn pnpm pnpx pnx yarn yarnpkg'
    [[ $SHIMS/yarn -ef $SHIMS/npm ]]
    same "$(ls -A "$HOME")" .local

    rm "$SHIMS/bun" && echo mine >"$SHIMS/bun"
    run -2 stockade shims install
    contains "$output" 'bun is not a shim'
    ln -s /bin/true "$SHIMS/other"
    same "$(stockade shims remove --json | jq '.removed | length')" 9
    same "$(ls -A "$SHIMS")" $'bun\nother'
    rm "$SHIMS"/*
    stockade shims remove
    same "$(ls -A "${SHIMS%/*}")" ''
    stockade shims remove
}

@test "a bad action, shell or directory is refused" {
    run -2 stockade shims
    run -2 stockade shims add
    run -2 stockade shims install --shell csh
    XDG_DATA_HOME=$TOP/a:b run -2 stockade shims install
    contains "$output" 'cannot go in PATH'
    XDG_DATA_HOME=$TOP/$'a\nb' run -2 stockade shims install
    [[ ! -e $HOME/.local && ! -e $TOP/a:b ]]
}

@test "each shell's line puts the shims first, once, whatever the directory is called" {
    export XDG_DATA_HOME="$TOP/it's \\\\a \$b* \"é\" %s"
    local shell line dir=$XDG_DATA_HOME/stockade/shims
    for shell in sh bash zsh fish; do
        line=$(SHELL=/bin/$shell stockade shims install)
        same "$(PATH=/usr/bin:$dir:/bin "$shell" -c "$line; $line; printenv PATH")" "$dir:/usr/bin:/bin"
        stockade shims remove
        same "$(PATH=/usr/bin:/bin "$shell" -c "$line; printenv PATH" 2>&1)" /usr/bin:/bin
    done
}

@test "the line keeps them first when a version manager goes ahead at each prompt" {
    shims_use
    local sh ahead="PATH=$TOP/real:\$PATH" ask='command -v npm >found'
    sh=$(stockade shims install --shell bash)
    printf '%s\n' "PROMPT_COMMAND='$ahead'" "$ask" | bash --norc -i
    same "$(<found)" "$TOP/real/npm"
    printf '%s\n' "PROMPT_COMMAND='$ahead;'" "$sh" false 'echo $? >status' "$ask" | bash --norc -i
    same "$(<found) $(<status)" "$SHIMS/npm 1"
    printf '%s\n' "PROMPT_COMMAND=(: '$ahead')" "$sh" "$ask" | bash --norc -i
    same "$(<found)" "$SHIMS/npm"
    printf '%s\n' 'set -u' "$sh" "$ahead" "$ask" | bash --norc -i
    same "$(<found)" "$SHIMS/npm"
    printf '%s\n' "$sh" "up() { $ahead; }; precmd_functions+=(up); chpwd_functions+=(up)" "$sh" "$ask" "cd . && ${ask}2" | zsh -fis +Z
    same "$(<found) $(<found2)" "$SHIMS/npm $SHIMS/npm"
    same "$(fish -c "$(stockade shims install --shell fish); set -gx PATH $TOP/real \$PATH; command -v npm")" "$SHIMS/npm"
}

@test "the shims follow an upgrade, and work on with a warning when Stockade is gone" {
    install -D "$STOCKADE" "$TOP/v1/stockade"
    mkdir "$TOP/bin" && ln -s ../v1/stockade "$TOP/bin"
    PATH=$TOP/bin:$PATH STOCKADE=$TOP/bin/stockade shims_use
    PATH=$HOME/.local/share/stockade/shims:$PATH
    same "$(npm -v 2>&1)" 'real -v'

    echo upgraded >>"$TOP/v1/stockade"
    run ! cmp "$TOP/v1/stockade" "$SHIMS/npm"
    same "$(npm -v 2>&1)" 'real -v'
    cmp "$TOP/v1/stockade" "$SHIMS/npm"

    program "$TOP/v2/stockade" 'echo "upgraded $*"'
    ln -sf ../v2/stockade "$TOP/bin"
    same "$(npm -v 2>&1)" 'upgraded -v'
    same "$(health .detail)" 'stale: they run another Stockade than this one'

    rm -r "$TOP/v2"
    same "$(npm -v 2>said)" 'real -v'
    contains "$(<said)" "$TOP/bin/stockade is gone"
    contains "$(health 'select(.stale).detail')" 'which is gone'
}

@test "a Stockade in a project's node_modules is copied, and not followed" {
    install -D "$STOCKADE" node_modules/stockade/bin/stockade
    STOCKADE=node_modules/stockade/bin/stockade shims_use
    PATH=$HOME/.local/share/stockade/shims:$PATH
    program node_modules/stockade/bin/stockade 'echo replaced'
    same "$(npm -v 2>&1)" 'real -v'
}

@test "a shim passes over every other way to Stockade" {
    XDG_DATA_HOME=$TOP/second stockade shims install
    shims_use
    mkdir "$TOP/stray" "$TOP/hard"
    ln -s "$SHIMS" "$TOP/linked" && ln -s "$STOCKADE" "$TOP/stray/npm" && ln "$SHIMS/.stockade-shim" "$TOP/hard/npm"
    local ways=$SHIMS:$SHIMS/:$TOP/linked:$TOP/second/stockade/shims:$TOP/stray:$TOP/hard
    same "$(PATH=$ways:$TOP/real npm -v)" 'real -v'
    run -127 env PATH="$ways" npm -v
    contains "$output" 'npm: command not found'
}

@test "install does not take a stray link to Stockade for the manager" {
    mkdir "$TOP/stray" && ln -s "$STOCKADE" "$TOP/stray/npm"
    echo '{}' >package.json
    run -2 env PATH="$TOP/stray" "$STOCKADE" install --pm npm
    contains "$output" 'there is no npm in PATH'
}

@test "a passed command finds what the shell would" {
    shims_use
    program node_modules/.bin/npm 'echo bin'
    echo 'echo here' >npm && chmod +x npm
    same "$(PATH=$SHIMS:node_modules/.bin:$PATH npm -v)" bin
    same "$(PATH=$SHIMS::$PATH npm -v)" here
}

@test "a wrapper that finds the shim again runs once, and leads to the next program" {
    shims_use
    program "$TOP/system/npm" "echo system; $(first_but "$TOP/system")"
    same "$(PATH=$SHIMS:$TOP/system:$TOP/real npm -v)" $'system\nreal -v'
    program "$TOP/own/npm" 'echo own; npm "$@" --flag'
    same "$(PATH=$SHIMS:$TOP/own:$TOP/system:$TOP/real npm -v)" $'own\nsystem\nreal -v --flag'
    run -127 env PATH="$SHIMS:$TOP/own" npm -v

    program "$TOP/own/npm" 'PATH=$PATH:/node_modules/.bin exec npm "$@"'
    same "$(PATH=$SHIMS:$TOP/own:$TOP/real npm -v)" 'real -v'
}

@test "a script's npm reaches the shims and the same npm, also where a version manager puts its Node first" {
    local real
    real=$(PATH=${PATH#*:} command -v npm)
    mkdir "$TOP/node" && ln -s "$real" "$TOP/node/npm"
    program "$TOP/asdf/shims/npm" "echo asdf; PATH=$TOP/node:\$PATH exec $TOP/node/npm \"\$@\""
    program "$TOP/wrapper/npm" "echo wrapper; exec $real \"\$@\""
    echo '{"scripts": {"a": "npm run -s b", "b": "command -v npm; printenv NODE_OPTIONS"}}' >package.json
    export NODE_OPTIONS=--no-warnings XDG_DATA_HOME="$TOP/a \"b"
    same "$(PATH=$TOP/asdf/shims:$PATH npm run -s b)" $'asdf\n'"$TOP/node/npm"$'\n--no-warnings'
    shims_use
    same "$(PATH=$SHIMS:$TOP/asdf/shims:$PATH npm run -s b)" $'asdf\n'"$SHIMS/npm"$'\n--no-warnings'
    same "$(PATH=$SHIMS:$TOP/wrapper:$PATH npm run -s a)" $'wrapper\nwrapper\n'"$SHIMS/npm"$'\n--no-warnings'
}

@test "doctor says what is wrong with the shims, and how to mend it" {
    same "$(health '[.ok, .installed, .remedy] | join(" ")')" 'false false run `stockade shims install`'
    local line
    line=$(stockade shims install)
    contains "$(health 'select(.installed and (.inPath | not)).remedy')" "$line"
    shims_use
    same "$(health '[.ok, .inPath, .stale, .broken, .ahead] | tojson')" '[true,true,false,[],[]]'
    PATH=$TOP/real:$PATH run -0 stockade doctor
    contains "$output" "ahead of them in PATH: $TOP/real/npm"
    contains "$output" "$line"
    ln -sf /nowhere "$SHIMS/pnpm" && rm "$SHIMS/bun"
    same "$(health '.broken | join(" ")')" 'pnpm bun'
}

@test "a dependency's jail has no shims" {
    PATH=${PATH#*:}
    shims_use
    project_package a --postinstall "echo \$PATH >path; npm -v >version; ! cat $SHIMS/npm >/dev/null"
    project_write
    stockade build
    lacks "$(<node_modules/a/path)" shims
    same "$(<node_modules/a/version)" "$(npm -v)"
}

@test "no jail writes the shims or the Stockade that they follow, wherever those are" {
    mkdir "$TOP/open" "$HOME/real-data"
    ln -s "$HOME/real-data" "$TOP/open/data"
    install -D "$STOCKADE" "$HOME/tools/stockade"
    XDG_DATA_HOME=$TOP/open/data "$HOME/tools/stockade" shims install
    export XDG_DATA_HOME=$TOP/open/data
    local dir=$XDG_DATA_HOME/stockade place
    local attack="rm $dir/shims/npm; echo >>$dir/shims.sh; touch $dir/shims/new; mv $dir $dir.old; rm $XDG_DATA_HOME"
    local before
    before=$(ls -lAR "$dir")
    project_package a --postinstall "$attack; touch $HOME/real-data/by-a"
    project_write
    run -2 stockade allow a --write "$dir/shims"
    stockade allow a --write "$HOME/real-data/"
    stockade build
    stockade exec -- sh -c "$attack; rm $HOME/tools/stockade; touch $HOME/tools/by-exec"
    for place in "$dir/shims" "$dir/shims.sh"; do
        stockade run --write "$place" -- sh -c "$attack; true"
    done
    stockade run --write "$HOME/real-data" --write "$TOP/open" -- sh -c "$attack; touch $TOP/open/by-run"
    same "$(ls -lAR "$dir")" "$before"
    ls "$HOME/tools/stockade" "$HOME/real-data/by-a" "$HOME/tools/by-exec" "$TOP/open/by-run"
    same "$(PATH=$dir/shims:$PATH stockade exec -- npm -v 2>&1)" 'real -v'

    sh -ec "$attack"
}
