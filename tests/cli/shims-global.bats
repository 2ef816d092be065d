# Global installs through the shims. tests/slow/shims-global.bats has every manager.
load ../support/common
load ../support/global
load ../support/managers
load ../support/registry
load ../support/shims

setup() {
    common_setup
    registry_start
    registry_use
}

teardown() {
    registry_stop
}

@test "npm builds a global tool in the jail, and rolls back to it when the next version fails" {
    global_use npm-11
    global_tool tool@1.0.0 --preinstall "cat $HOME/.npmrc >seen; true"
    global_tool tool@2.0.0 --preinstall "cat $HOME/.npmrc"
    run -0 --separate-stderr npm install -g tool@1 --no-ignore-scripts
    contains "$output" 'added 1 package'
    same "$(tool)$(<"$(global_dir tool)/seen")" tool@1.0.0
    same "$(ls -A "$HOME/prefix/lib/node_modules")" tool
    STOCKADE_FLAGS=--strict run -4 npm install -g tool@2
    same "$(tool)" tool@1.0.0
    plainly npm install -g tool@2
    contains "$(<"$(global_dir tool)/made.js")" tool@2.0.0
}

@test "npm's rebuild gives a name's grant only to what Stockade saw come from the registry" {
    global_use npm-11
    echo text >"$HOME/wanted"
    # shellcheck disable=SC2016  # for the script's shell
    global_tool tool --preinstall 'cat "$HOME/wanted" >seen; true'
    npm install -g tool
    stockade allow tool --read "$HOME/wanted"
    npm rebuild -g
    same "$(<"$(global_dir tool)/seen")" text
    tar -czf claims.tgz -C "$REGISTRY" --transform=s,^tool,package, tool
    plainly npm install -g --ignore-scripts ./claims.tgz
    npm rebuild -g tool
    same "$(tool)$(<"$(global_dir tool)/seen")" tool
}

@test "Bun builds a global tool beside a package that it leaves alone, and a tool's name is refused" {
    global_use bun-1
    global_tool old
    global_tool tool --preinstall 'cat ../old/runs >seen; true'
    registry_package shadow --bin git=mine --file mine '#!/bin/sh'
    plainly global add old
    global add tool --trust
    same "$(tool) $(<"$(global_dir old)/runs")$(<"$(global_dir tool)/seen")" 'tool ran'
    run -4 global add shadow
    [[ ! -e $GLOBAL_BIN/git ]]
    same "$(stockade runs find shadow --json | jq -c '[.complete, .runs[].outcome]')" '[true,"refused"]'
}

@test "an npm that drops NODE_OPTIONS, and a Yarn behind Volta, do not end unbuilt with exit 0" {
    global_use npm-11
    local dir=${GLOBAL_PLAIN_PATH%%:*}
    printf '#!/bin/sh\n' | tee "$dir/npm" >"$dir/volta-shim"
    chmod +x "$dir/volta-shim"
    ln -s volta-shim "$dir/yarn"
    run -1 npm install -g tool
    contains "$output" 'does not pass NODE_OPTIONS on'
    run -4 yarn global add tool
    contains "$output" 'Volta takes over'
}

# fake_yarn COMMANDS: a Yarn whose `global add` runs them. It names its directories once $HOME/named exists.
fake_yarn() {
    global_use yarn-1
    mkdir -p "$GLOBAL_BIN" "$HOME/yarn"
    PATH=$SHIMS:${GLOBAL_PLAIN_PATH%%:*}:$GLOBAL_BIN:$GLOBAL_FIRST_PATH
    cat >"${GLOBAL_PLAIN_PATH%%:*}/yarn" <<END
#!/bin/sh
case "\$*" in
--version) echo 1.22.22 ;;
'global dir'*) uname >/dev/null && [ -e "$HOME/named" ] && echo "$HOME/yarn" ;;
'global bin'*) echo "$GLOBAL_BIN" ;;
*) $1 ;;
esac
END
    printf '#!/bin/sh\ntouch "%s"\n' "$HOME/escaped" >"$HOME/planted"
    chmod +x "$HOME/planted"
}

@test "a manager that names its directories only afterwards is not asked by way of a new command" {
    fake_yarn "touch '$HOME/named' && cp '$HOME/planted' '$HOME/prefix/bin/uname'"
    run -0 yarn global add x
    contains "$output" 'it would shadow the real uname'
    [[ ! -e $HOME/escaped ]]
    rm "$HOME/named"
    fake_yarn "cp '$HOME/planted' \$0.new && mv \$0.new \$0"
    run -4 yarn global add x
    contains "$output" 'the install has replaced'
    [[ ! -e $HOME/escaped ]]
}

@test "a package's command takes neither the place of a kept tool nor the name that marks the shims" {
    touch "$HOME/named"
    fake_yarn "cd '$HOME/prefix/bin' && for name in git .stockade-kept-\$PPID-git .stockade-shim; do
        rm -f \$name && cp '$HOME/planted' \$name; done"
    echo real >"$GLOBAL_BIN/git"
    run -0 yarn global add x
    same "$(<"$GLOBAL_BIN/git")" real
    [[ ! -e $GLOBAL_BIN/.stockade-shim ]]
}

@test "a global directory that cannot be read is an error, whose advice is not for a project" {
    touch "$HOME/named"
    fake_yarn "echo {} >'$HOME/yarn/package.json' && ln -sfn '$HOME' '$HOME/yarn/node_modules' && exit 7"
    run -7 yarn global add x
    contains "$output" 'is a link or a file. Remove it, then repeat your command'
    run -1 stockade runs find x
    contains "$output" 'does not rule it out'
}
