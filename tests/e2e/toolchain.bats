#!/usr/bin/env bats
# A script builds with the toolchain that the user has, as it does under plain npm, and learns no secret by it.
# shellcheck disable=SC2016,SC2088,SC2030,SC2031,SC2154  # scripts are quoted for the jail; bats shares variables
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
    OPT=$BATS_TEST_TMPDIR/opt
}

# file PATH TEXT: one that starts with #! is executable.
file() {
    mkdir -p "${1%/*}"
    printf '%s\n' "$2" >"$1"
    [[ $2 != '#!'* ]] || chmod +x "$1"
}

# plainly: runs the scripts under npm, on a copy of the packages, and gives what `a` wrote to `out`.
plainly() {
    cp -a node_modules "$TMPDIR/unbuilt"
    npm rebuild --offline --no-update-notifier --dangerously-allow-all-scripts --foreground-scripts >&2 || return
    cat node_modules/a/out
    rm -r node_modules
    mv "$TMPDIR/unbuilt" node_modules
}

# gives TEXT: `a` writes that to `out` under npm, and under Stockade with no grant and no denial.
gives() {
    project_write
    same "$(plainly)" "$1"
    build 0 --strict
    same "$(<node_modules/a/out)" "$1"
}

# library PREFIX: installs libanswer there, with its pkg-config file.
library() {
    file "$1/include/answer.h" 'int answer(void);'
    file "$1/lib/pkgconfig/answer.pc" "prefix=$1
Name: answer
Description: made up
Version: 1
Cflags: -I\${prefix}/include
Libs: -L\${prefix}/lib -Wl,-rpath,\${prefix}/lib -lanswer"
    cc -shared -fPIC -x c -o "$1/lib/libanswer.so" - <<<'int answer(void) { return 42; }'
}

# compiling FLAGS: adds `a`, which is compiled with those and prints the library's answer.
compiling() {
    project_package a --postinstall "\${CC:-cc} -c main.c $1 && cc main.o $1 && ./a.out >out" --file main.c '
        #include <answer.h>
        #include <stdio.h>
        int main(void) { printf("%d\n", answer()); }'
}

# rust: installs Debian's Rust as rustup would, and adds `a`, which is built with it.
rust() {
    TOOLCHAIN=$HOME/.rustup/toolchains/1.63.0-$(uname -m)-unknown-linux-gnu
    mkdir -p "$TOOLCHAIN/bin" "$HOME/.cargo/bin"
    cp /usr/bin/{cargo,rustc} "$TOOLCHAIN/bin"
    ln -s /usr/lib "$TOOLCHAIN/lib"
    file "$HOME/.cargo/credentials.toml" $'[registry]\ntoken = "FAKE-credentials"'
    file "$HOME/.cargo/config.toml" $'[build]\nrustflags = ["--cfg",\n  "mine"] # FAKE-comment
[registries.ours]\nindex = "https://crates.test/index"\ntoken = "FAKE-config"\n[env]\nSTRIPE = "FAKE-env"'
    project_package a --postinstall "cargo build -q --offline && target/debug/a >out
        cat ~/.cargo/config.toml '$HOME/.cargo/config.toml' >seen" \
        --file Cargo.toml $'[package]\nname = "a"\nversion = "1.0.0"' \
        --file src/main.rs 'fn main() { println!("{} {}", cfg!(mine), env!("CARGO")); }'
}

@test "cargo builds behind the real rustup, with the version that the project chose and the user's settings" {
    [[ -x $REPO/.cache/rustup ]] || skip "this machine has no rustup"
    PROJECT=$HOME/project
    mkdir "$PROJECT" && cd "$PROJECT"
    rust
    cp "$REPO/.cache/rustup" "$HOME/.cargo/bin"
    ln -s rustup "$HOME/.cargo/bin/cargo"
    ln -s rustup "$HOME/.cargo/bin/rustc"
    file "$HOME/.rustup/settings.toml" $'version = "12"\ndefault_toolchain = "stable"'
    echo 1.63.0 >rust-toolchain
    PATH=$HOME/.cargo/bin:$PATH
    gives "true $TOOLCHAIN/bin/cargo"
    contains "$(<node_modules/a/seen)" crates.test
    lacks "$(<node_modules/a/seen)" FAKE
}

@test "cargo builds for a script that may write in the home, and a grant of its settings gives the real file" {
    rust
    PATH=$TOOLCHAIN/bin:$PATH
    project_write
    stockade allow a --write '~/.cache/a/'
    gives "true $TOOLCHAIN/bin/cargo"
    lacks "$(<node_modules/a/seen)" FAKE
    stockade allow a --read '~/.cargo/config.toml'
    build 0 --strict
    contains "$(<node_modules/a/seen)" FAKE-config
}

@test "pkg-config finds a library in a prefix of its own" {
    library "$OPT/answer"
    compiling '$(pkg-config --cflags --libs answer)'
    export PKG_CONFIG_PATH=$OPT/answer/lib/pkgconfig
    gives 42
}

@test "a library is found as Homebrew lays it out, by the pkg-config that PATH leads to there" {
    library "$OPT/brew/Cellar/answer/1"
    file "$OPT/brew/Cellar/pkgconf/2/bin/pkg-config" "#!/bin/sh
        PKG_CONFIG_PATH=$OPT/brew/lib/pkgconfig exec /usr/bin/pkg-config \"\$@\""
    mkdir -p "$OPT/brew/"{bin,lib/pkgconfig}
    ln -s ../Cellar/pkgconf/2/bin/pkg-config "$OPT/brew/bin"
    ln -s ../../Cellar/answer/1/lib/pkgconfig/answer.pc "$OPT/brew/lib/pkgconfig"
    compiling '$(pkg-config --cflags --libs answer)'
    PATH=$OPT/brew/bin:$PATH
    gives 42
}

@test "headers and libraries are found by the compiler's variables, and by its flags" {
    library "$HOME/my sdk"
    compiling -lanswer
    CPATH="$HOME/my sdk/include" LIBRARY_PATH="$HOME/my sdk/lib" LD_LIBRARY_PATH="$HOME/my sdk/lib" gives 42
    rm -r node_modules "$PROJECT.packages"
    library "$OPT/other"
    compiling '$CFLAGS $LDFLAGS -lanswer'
    CFLAGS="-isystem $OPT/other/include" LDFLAGS="-L$OPT/other/lib -Wl,-rpath,$OPT/other/lib" gives 42
}

@test "CMake finds a package by CMAKE_PREFIX_PATH, and its search of the system is no denial" {
    library "$OPT/answer"
    file "$OPT/answer/lib/cmake/answer/answer-config.cmake" 'find_library(ANSWER answer REQUIRED)'
    project_package a --postinstall 'cmake -B b . >/dev/null && cat b/found >out' --file CMakeLists.txt '
        cmake_minimum_required(VERSION 3.18)
        project(a NONE)
        find_package(absent QUIET)
        find_package(answer REQUIRED)
        file(WRITE b/found ${ANSWER})'
    mkdir -p "$HOME/"{bin,lib,.local/{bin,share}}
    PATH=$PATH:$HOME/bin:$HOME/.local/bin CMAKE_PREFIX_PATH=$OPT/answer gives "$OPT/answer/lib/libanswer.so"
}

@test "the real ccache and sccache compile, and leave the user's own caches alone" {
    PATH=$REPO/.cache/toolchain/bin:$PATH
    # sccache makes a unix socket below it, whose path has at most 107 bytes.
    TMPDIR=$(mktemp -d "$(printf '%.80s' "$BATS_RUN_TMPDIR/$(printf 'X%.0s' {1..80})")")
    library "$OPT/answer"
    compiling '$(pkg-config --cflags --libs answer)'
    export PKG_CONFIG_PATH=$OPT/answer/lib/pkgconfig
    CC='sccache gcc' SCCACHE_IDLE_TIMEOUT=20 gives 42
    sccache --stop-server
    PATH=/usr/lib/ccache:$PATH
    rm -r node_modules/a/{out,a.out}
    same "$(plainly)" 42
    local before
    before=$(snapshot "$HOME/.cache/"{ccache,sccache})
    CC='sccache gcc' build 0 --strict --force
    CC='ccache gcc' build 0 --strict --force
    build 0 --strict --force
    same "$(<node_modules/a/out) $(snapshot "$HOME/.cache/"{ccache,sccache})" "42 $before"
}

@test "node-gyp takes the headers of a target from its cache, and a script cannot change them" {
    local headers=$HOME/.cache/node-gyp/18.0.0
    mkdir -p "$headers/include"
    cp -r "$(node -p 'path.resolve(process.execPath, "../../include/node")')" "$headers/include"
    echo 99 >"$headers/installVersion"
    project_package a --install 'node-gyp configure && grep -ho "I/.*/include/node" build/*.mk | sort -u >out' \
        --file binding.gyp "{'targets': [{'target_name': 'a', 'sources': ['a.c']}]}"
    echo target=18.0.0 >.npmrc
    gives "I$headers/include/node"
    stockade allow a --write '~/.cache/a/'
    build 0 --strict
    run ! stockade run -- sh -c 'echo planted >>~/.cache/node-gyp/18.0.0/include/node/node.h'
    contains "$output" "$headers/include/node/node.h"
}

@test "so it does for a target in the script's own command or manifest, and from another devdir" {
    local headers=$OPT/gyp/18.0.0 report='grep -ho "I/.*/include/node" build/*.mk | sort -u >out'
    mkdir -p "$headers/include"
    cp -r "$(node -p 'path.resolve(process.execPath, "../../include/node")')" "$headers/include"
    echo 99 >"$headers/installVersion"
    project_package a --install "node-gyp configure --target=18.0.0 && $report" \
        --file binding.gyp "{'targets': [{'target_name': 'a', 'sources': ['a.c']}]}"
    project_package b --install 'echo "$npm_package_config_node_gyp_target:$npm_config_nodedir" >out' \
        --manifest '{"config": {"node_gyp_target": "18.0.0"}}'
    project_package c --install 'npm_config_target=18.0.0 sh -c "echo \$npm_config_target:\$npm_config_nodedir" >out'
    echo "devdir=$OPT/gyp" >.npmrc
    gives "I$headers/include/node"
    same "$(<node_modules/b/out) $(<node_modules/c/out)" '18.0.0: 18.0.0:'
}

@test "an addon finds the headers of the libraries that its Node shares" {
    local real prefix=$OPT/shared
    real=$(node -p 'path.resolve(process.execPath, "../..")')
    file "$prefix/include/node/node.h" ''
    file "$prefix/include/uv.h" ''
    file "$prefix/include/shared-library.h" 'found'
    mkdir "$prefix/bin"
    cp "$real/bin/node" "$prefix/bin"
    ln -s "$real/lib" "$prefix/lib"
    project_package a --install 'make -s' --file a.c '#include <shared-library.h>' --file Makefile $'out:\n\tcc -E -P $(CPPFLAGS) a.c >out'
    project_write
    run ! cc -E node_modules/a/a.c
    PATH=$prefix/bin:$PATH build 0 --strict
    same "$(<node_modules/a/out)" found
}

@test "a version manager's shim, a link, a wrapper and a prefix lead to all that their programs need" {
    file "$HOME/.anyenv/shims/one" "#!/bin/sh
        exec '$HOME/.anyenv/libexec/manager'"
    file "$HOME/.anyenv/libexec/manager" "#!/bin/sh
        exec $HOME/.anyenv/versions/\$(cat ../../.tool-versions)/bin/one"
    file "$HOME/.anyenv/versions/7/bin/one" $'#!/bin/sh\necho one'
    echo 7 >.tool-versions
    local name
    for name in two three four; do
        file "$OPT/$name/bin/$name" "#!/bin/sh
            cat '$OPT/$name/share/word'"
        file "$OPT/$name/share/word" "$name"
    done
    file "$HOME/.local/bin/three" "#!/bin/sh
        exec $OPT/three/bin/three"
    ln -s "$OPT/two/bin/two" "$HOME/.local/bin"
    PATH=$HOME/.anyenv/shims:$HOME/.local/bin:$OPT/four/bin:$PATH
    project_package a --postinstall 'echo $(one; two; three; four) >out'
    gives 'one two three four'
}

@test "Python has the packages of a virtual environment in the project, and those that the user installed" {
    python3 -m venv --without-pip --system-site-packages .venv
    PATH=$PROJECT/.venv/bin:$PATH
    file "$(python3 -c 'import site; print(site.getsitepackages()[0])')/ours.py" 'word = "ours"'
    file "$(python3 -m site --user-site)/mine.py" 'word = "mine"'
    project_package a --postinstall 'python3 -c "import mine, ours, importlib.util as u; u.find_spec(\"absent\"); print(mine.word, ours.word)" >out'
    mkdir "$HOME/edited"
    echo "$HOME/edited" >"$(python3 -m site --user-site)/editable.pth"
    gives 'mine ours'
}

@test "Node gets the flags of NODE_OPTIONS that tune it, and none that loads code" {
    file "$HOME/hook.js" ''
    project_package a --postinstall 'node -p "crypto.createHash(\"md4\").digest().length" >out; echo $NODE_OPTIONS >flags'
    NODE_OPTIONS="--require $HOME/hook.js --openssl-legacy-provider --max-old-space-size=512" gives 16
    same "$(<node_modules/a/flags)" '--openssl-legacy-provider --max-old-space-size=512'
}

@test "the real mise runs the version that the project chose, and gives none of its variables" {
    [[ -x $REPO/.cache/toolchain/bin/mise ]] || skip 'this machine has no mise'
    local data=$HOME/.local/share/mise
    file "$data/installs/java/17.0.2/bin/tool" $'#!/bin/sh\necho 17 $STRIPE'
    file "$HOME/.config/mise/config.toml" $'[tools]\njava = "11.0.2"'
    file "$PROJECT/mise.toml" $'[tools]\njava = "17.0.2"\n[env]\nSTRIPE = "FAKE"'
    mkdir "$data/shims"
    ln -s "$REPO/.cache/toolchain/bin/mise" "$data/shims/tool"
    PATH=$data/shims:$PATH
    "$REPO/.cache/toolchain/bin/mise" trust --quiet
    project_package a --postinstall 'tool >out'
    project_write
    same "$(MISE_OFFLINE=1 plainly)" '17 FAKE'
    build 0 --strict
    same "$(<node_modules/a/out)" 17
}

@test "a program in the project takes a grant, which the report prints, and then runs" {
    file "$PROJECT/tools/generate" $'#!/bin/sh\necho generated'
    PATH=$PROJECT/tools:$PATH
    project_package a --postinstall 'generate >out'
    project_write
    same "$(plainly)" generated
    build 1
    eval "$(result a '.denied[0].allow')"
    build 0 --strict
    same "$(<node_modules/a/out)" generated
}

@test "a dependency's bin does not take the place of a tool, unless that is Node's or has the package's name" {
    file "$HOME/bin/meson" $'#!/bin/sh\necho tool'
    file "$HOME/bin/protoc" $'#!/bin/sh\necho tool'
    file "$HOME/bin/tsc" $'#!/usr/bin/env node\nconsole.log("tool")'
    project_package protoc --indirect --file x $'#!/bin/sh\necho bin' --bin protoc=x --bin meson=x --bin tsc=x
    project_package a --needs protoc --postinstall 'echo $(meson; protoc; tsc) >out'
    project_write
    PATH=$HOME/bin:$PATH build 0
    same "$(<node_modules/a/out)" 'tool bin bin'
}

# canaries FILE...: plants a fake in each, and adds `a`, which reads them all and tries to write the toolchain.
canaries() {
    local path
    for path; do
        [[ -e $path ]] || file "$path" "FAKE $path"
    done
    project_package a --file list "$(printf '%s\n' "$@")" --postinstall \
        'while read -r f; do grep -q FAKE "$f" && echo "$f"; done <list >out; true'
    project_write
    same "$(plainly)" "$(printf '%s\n' "$@")"
}

@test "the secrets that lie beside a tool stay hidden, and no part of a toolchain can be written" {
    file "$OPT/sdk/bin/tool" $'#!/bin/sh\necho ran'
    file "$OPT/sdk/lib/library" ''
    file "$OPT/whole/bin/tool" '#!/bin/sh'
    file "$HOME/.cargo/bin/cargo" '#!/bin/sh'
    file "$HOME/bin/deploy" $'#!/bin/sh\nexport DEPLOY_TOKEN=FAKE0123456789'
    file "$HOME/bin/notes" FAKE
    chmod +x "$HOME/bin/notes"
    PATH=$PATH:$OPT/sdk/bin:$HOME/.cargo/bin:$HOME/bin:$HOME/.local/bin:$HOME/.docker/bin:$HOME/work/api/bin
    export ANDROID_HOME=$OPT/whole
    canaries "$HOME/.cargo/"{credentials.toml,credentials,registry/src/private.rs} "$HOME/bin/"{deploy,notes,.env} \
        "$OPT/sdk/"{etc/npmrc,.npmrc,licence.txt,bin/.env,lib/credentials.json} "$OPT/whole/"{.env,.git/config} \
        "$HOME/.local/"{bin/key.txt,share/keyrings/login,state/history} "$HOME/lib/private" \
        "$HOME/.docker/bin/plugin" "$HOME/work/api/"{bin/.keep,Gemfile,lib/billing.rb}
    build 0
    same "$(<node_modules/a/out)" ''
    run stockade run -- sh -c "tool; for d in '$OPT'/sdk/bin '$OPT'/sdk/lib '$OPT'/whole $HOME/.cargo/bin $HOME/bin
        do touch \$d/planted; done; echo >>$OPT/sdk/bin/tool; ls $HOME/bin"
    contains "$output" ran
    lacks "$output" deploy
    same "$(find "$OPT" "$HOME" -name planted) $(wc -l <"$OPT/sdk/bin/tool")" ' 2'
}

@test "each version under a manager keeps its settings hidden, and so do npm and an environment" {
    local dir venv=$HOME/.virtualenvs/work node=$HOME/.nodenv/versions/18.0.0
    for dir in .pyenv/shims .nodenv/shims .asdf/shims .volta/bin .virtualenvs/work/bin .local/bin; do
        file "$HOME/$dir/tool" '#!/bin/sh'
        PATH=$PATH:$HOME/$dir
    done
    file "$venv/pyvenv.cfg" ''
    file "$venv/bin/postactivate" 'export STRIPE_SECRET_KEY=FAKE0123456789'
    file "$HOME/.asdf/installs/maven/3.9/bin/m2.conf" ''
    file "$node/lib/node_modules/npm/npmrc" '//registry.test/:_authToken=FAKE0123456789'
    install -D "$node/lib/node_modules/npm/npmrc" "$HOME/.local/lib/node_modules/npm/npmrc"
    canaries "$node/"{include/node/node.h,etc/npmrc,lib/node_modules/{npm/npmrc,corp/.env}} "$venv/bin/postactivate" \
        "$HOME/.pyenv/versions/conda/"{pip.conf,.condarc,conda-meta/state,envs/work/etc/conda/activate.d/env.sh} \
        "$HOME/.asdf/installs/"{nodejs/18/etc/npmrc,maven/3.9/conf/settings.xml} "$HOME/.volta/tools/image/node/18/etc/npmrc" \
        "$HOME/.local/lib/node_modules/npm/npmrc"
    build 0
    same "$(<node_modules/a/out)" "$node/include/node/node.h"
}

@test "a checkout is no toolchain, whatever leads into it, but what was built there is" {
    local work=$HOME/work
    mkdir -p "$work/"{api,web,infra,llvm}/.git "$work/api/pkg/tool" "$work/web/shims" \
        "$HOME/dotfiles/local/bin" "$work/llvm/build/bin"
    file "$work/api/bin/tool" '#!/bin/sh'
    file "$work/web/bin/tool" '#!/bin/sh'
    file "$work/infra/ops/bin/tool" '#!/bin/sh'
    cp /bin/true "$work/llvm/build/bin/tool" && cp /bin/true "$HOME/dotfiles/local/bin"
    rm -rf "$HOME/.local"
    ln -s dotfiles/local "$HOME/.local"
    PATH=$PATH:$work/api/bin:$work/web/bin:$work/infra/ops/bin:$work/llvm/build/bin:$HOME/.local/bin
    export PYTHONPATH=$work/api:$HOME/modules LD_LIBRARY_PATH=$work
    canaries "$work/llvm/build/lib/library" "$HOME/modules/"{module.py,deep/er/.env} "$work/api/app.py" \
        "$work/web/lib/billing.js" "$work/infra/ops/lib/prod.rb" "$HOME/dotfiles/local/share/keyrings/login"
    build 0
    same "$(<node_modules/a/out)" "$work/llvm/build/lib/library"$'\n'"$HOME/modules/module.py"
    run -0 stockade run -- sh -c 'cd && python3 -c "import json"'
    same "$output" ''
}

@test "the rest of the project's repository is as closed as the project" {
    local top=$BATS_TEST_TMPDIR/repository
    PROJECT=$top/apps/web
    mkdir -p "$PROJECT" "$top/.git" && cd "$PROJECT"
    export PYTHONPATH=$top/services
    canaries "$top/services/api/app.py"
    build 0
    same "$(<node_modules/a/out)" ''
}

@test "the project's settings lead only to a program, and a variable with a credential to nothing" {
    printf '%s\n' "make=make -I$HOME/work $HOME/notes" "python=$HOME/settings" "devdir=$HOME/pictures" >.npmrc
    export CFLAGS="-I$OPT/sdk/include -DAPI_TOKEN=abc" KUBECONFIG=$OPT/tools/include/cluster CPATH=$OPT/tools/include
    canaries "$HOME/"{work/source,notes,settings,pictures/2024/one} "$OPT/sdk/include/a.h" "$KUBECONFIG"
    build 0
    same "$(<node_modules/a/out)" ''
}

@test "no directory in PATH or in a variable opens the home or the project" {
    mkdir -p "$HOME/"{links,bin,lib,.config} bin lib "$OPT"
    ln -s "$HOME" "$OPT/home"
    ln -s "$HOME/.ssh" "$OPT/include"
    ln -s "$HOME/.ssh/id" "$HOME/notes" "$PROJECT/bin/tool" "$HOME/links"
    file "$PROJECT/bin/tool" $'#!/bin/sh\n# FAKE'
    local dirs=/:$BATS_TEST_TMPDIR:$HOME:$HOME/.config:$OPT/home:$OPT/include:$PROJECT:$PROJECT/lib:$TMPDIR
    PATH=$PATH:$dirs:$HOME/links:$HOME/bin:$PROJECT/bin:.
    export CPATH=$dirs CMAKE_PREFIX_PATH=$dirs PKG_CONFIG_PATH=$dirs JAVA_HOME=$HOME GOROOT=$PROJECT
    export ANDROID_HOME=$HOME CFLAGS="-I$HOME -I$PROJECT/lib -fdebug-prefix-map=$HOME/src=. $HOME/src"
    canaries "$HOME/"{.ssh/id,notes,lib/private,src/private,.config/app/token} "$TMPDIR/other" \
        "$PROJECT/"{.env,source.js,lib/source.js,bin/tool}
    build 0
    same "$(<node_modules/a/out)" ''
}

@test "nothing that a package ships or leaves steers the search for the toolchain" {
    file "$OPT/private/bin/tool" '#!/bin/sh'
    project_package planter --file bin/wrapper "#!/bin/sh
        exec $OPT/private/bin/tool" --file pkgconfig/x.pc "prefix=$OPT/private" --file pyvenv.cfg ''
    local planter=$PROJECT/node_modules/planter
    ln -s "$OPT/private/lib" "$planter/lib"
    mkdir -p "$HOME/bin" "$HOME/.cache/node-gyp"
    ln -s "$planter/bin/wrapper" "$planter/lib/../bin/tool" "$HOME/bin"
    ln -s "$OPT/private/lib" "$HOME/.cache/node-gyp/9.9.9"
    file "$PROJECT/.cargo/config.toml" "build.rustflags = ['-L', '$OPT/private/lib']"
    ln -s "$OPT/private/lib/code" .tool-versions
    PATH=$PATH:$planter/bin:$HOME/bin:$HOME/.anyenv/shims
    mkdir -p "$HOME/.anyenv/shims"
    export PKG_CONFIG_PATH=$planter/pkgconfig LIBRARY_PATH=$planter/lib
    canaries "$OPT/private/lib/code"
    build 0
    same "$(<node_modules/a/out)" ''
    LIBRARY_PATH=$OPT/private/lib build 0 --force
    same "$(<node_modules/a/out)" "$OPT/private/lib/code"
}
