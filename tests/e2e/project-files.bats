#!/usr/bin/env bats
# The files of the project's profile: what still works, and what one run cannot arrange for the next.
# shellcheck disable=SC2016  # the command's own shell expands these

setup() {
    load ../support/common
    common_setup
    export PROJECT=$HOME/code/app
    mkdir -p "$PROJECT" "$HOME/.ssh"
    cd "$PROJECT" || return
    echo '{}' >package.json
    echo FAKE-key >"$HOME/.ssh/id"
    git init -q .
}

inside() {
    stockade exec -- sh -ec "$1"
}

add_token() {
    git config http.https://forge.test/.extraheader 'AUTHORIZATION: basic FAKE-token'
}

# closed FILE...: each is read and written with no jail, and in it gives no token and is not written.
closed() {
    local file
    for file; do
        grep -q FAKE "$file" && [[ -w $file ]] || fail "the control fails: $file" || return
    done
    run -0 --separate-stderr stockade exec -- sh -c \
        'for file; do grep -l FAKE "$file"; (echo >>"$file") && echo "$file"; done; :' - "$@"
    same "$output" ''
}

# secret FILE...
secret() {
    local file
    for file; do
        mkdir -p "${file%/*}"
        echo 'export NPM_TOKEN=FAKE-0123456789' >>"$file"
    done
}

@test "npm and git get their settings, less the tokens" {
    printf '%s\n' registry=https://registry.test/ //registry.test/:_authToken=FAKE-token >"$HOME/.npmrc"
    printf '%s\n' save-prefix=~ //other.test/:_authToken=FAKE-token >.npmrc
    git config --global user.name Tester
    git config --global github.token FAKE-token
    git remote add origin https://user:FAKE-token@forge.test/app
    mkdir -p "$HOME/.config/git"
    echo ignored >"$HOME/.config/git/ignore"
    run -0 inside 'npm config get registry save-prefix; git config user.name; git remote get-url origin
        git check-ignore ignored; ! cat .npmrc ~/.npmrc ~/.gitconfig .git/config | grep FAKE'
    same "$output" $'registry=https://registry.test/\nsave-prefix=~\nTester\nhttps://forge.test/app\nignored'
}

@test "an edit of the repository's config reaches the file, and its token stays there unread" {
    add_token
    echo '# a note' >>.git/config
    cp .git/config "$TMPDIR/before"
    inside 'git config core.hooksPath .husky/_; test "$(git config core.hooksPath)" = .husky/_; ! grep FAKE .git/config'
    same "$(diff "$TMPDIR/before" .git/config | grep '^[<>]')" $'> \thooksPath = .husky/_'
    run -3 inside 'git config --unset core.hooksPath; exit 3'
    cmp "$TMPDIR/before" .git/config
}

@test "a config with a token cannot be linked, moved or replaced by a link, to read it" {
    add_token
    run inside 'ln .git/config linked || :; mv .git moved || :; rm .git/config; ln -s ~/.ssh/id .git/config'
    contains "$output" 'is left as it was'
    [[ ! -e linked && ! -e moved && ! -L .git/config ]]
    grep -q FAKE-token .git/config
}

@test "a link or an include that one run leaves does not open a secret to the next" {
    mkdir "$HOME/.aws"
    printf '[default]\nregion = FAKE-region\n' >"$HOME/.aws/config"
    inside 'git config include.path ~/.aws/config; mkdir sub; echo {} >sub/package.json; ln -s ~/.aws/config sub/.npmrc'
    same "$(git config default.region)" FAKE-region
    run inside 'git status -s >/dev/null; git config -l; cat sub/.npmrc ~/.aws/config'
    contains "$output" include.path
    lacks "$output" FAKE
}

@test "a .git that leads to another repository does not open that, and a worktree's own does" {
    git init -q ../other
    inside 'rm -rf .git; echo "gitdir: ../other/.git" >.git'
    run ! inside 'echo x >../other/.git/hooks/pre-push'
    git -C ../other -c user.name=Tester -c user.email=tester@forge.test commit -q --allow-empty -m first
    git -C ../other worktree add -q ../linked
    cd ../linked
    inside 'echo x >../other/.git/hooks/pre-push; git config a.b c'
    run ! inside 'touch ../other/file'
}

@test "no directory in the project or above it can be given a policy, and none above become the project" {
    mkdir -p src member
    echo '{"workspaces": ["member"]}' >package.json
    echo '{}' >member/package.json
    cd src
    local names='../../package.json ../../stockade.json ../../.git ../../node_modules stockade.json ../member/stockade.json'
    run -0 --separate-stderr inside "for name in $names ../../plain plain; do touch \$name 2>/dev/null && echo \$name; done; :"
    same "$output" $'../../plain\nplain'
}

@test "a policy cannot be moved into the project, though a dependency may ship one" {
    inside 'for dir in node_modules/a "$TMPDIR/a" ~/a; do mkdir -p $dir/sub; echo {} >$dir/sub/stockade.json; done
        mkdir node_modules/b; mv node_modules/b plain; mv node_modules/a node_modules/c'
    run inside 'for from in node_modules/c node_modules "$TMPDIR/a" ~/a; do node -e "fs.renameSync(\"$from\", \"new\")" || :; done
        echo {} >file; mv file plain/stockade.json || ln file plain/stockade.json || ln -s ../file plain/Stockade.json'
    same "$(find . -iname stockade.json)" ./node_modules/c/sub/stockade.json
}

@test "node_modules can be removed or moved with Stockade's records in it, and those cannot be changed" {
    mkdir -p node_modules/.stockade/built
    echo record >node_modules/.stockade/built/a
    run ! inside 'echo forged >node_modules/.stockade/built/a'
    inside 'mv node_modules old; echo forged >old/.stockade/built/a'
    run ! inside 'mv old node_modules'
    mv old node_modules
    inside 'rm -r node_modules; mkdir node_modules'
    run ! inside 'mkdir node_modules/.stockade'
}

@test "a new program runs, in the project, the home and TMPDIR, also where a token is hidden" {
    add_token
    inside 'for dir in node_modules/.bin ~/.cache/tool ~/.tool "$TMPDIR"; do
        mkdir -p $dir; printf "#!/bin/sh\n" >$dir/new; chmod +x $dir/new; $dir/new; done
        mkfifo "$TMPDIR/pipe"; echo x >"$TMPDIR/pipe" & read -r line <"$TMPDIR/pipe"'
}

@test "a project's TMPDIR lasts, is closed to other projects, and goes when it is empty" {
    local dir
    dir=$(inside 'echo kept >"$TMPDIR/file"; echo "$TMPDIR"')
    same "$(inside 'cat "$TMPDIR/file"')" kept
    mkdir ../other
    (cd ../other && run ! inside "cat '$dir/file'")
    inside 'rm "$TMPDIR/file"'
    [[ ! -e $dir ]]
    ln -s "$HOME/.ssh" "$dir"
    run ! inside 'cat "$TMPDIR/id"'
}

@test "a manager's store is written and its programs are not, and a program in a hidden directory runs" {
    mkdir -p "$HOME/.local/share/pnpm" "$HOME/.docker/bin"
    printf '#!/bin/sh\necho ran\n' | tee "$HOME/.docker/bin/tool" >"$HOME/.docker/config.json"
    chmod +x "$HOME/.docker/bin/tool"
    export PATH=$PATH:$HOME/.docker/bin
    same "$(inside 'mkdir -p ~/.local/share/pnpm/store/v1; touch ~/.local/share/pnpm/store/v1/file; tool')" ran
    run ! inside 'touch ~/.local/share/pnpm/pnpm'
    run ! inside 'cat ~/.docker/config.json'
}

@test "Stockade's own program cannot be replaced, even in the home" {
    mkdir "$HOME/opt"
    cp "$STOCKADE" "$HOME/opt/stockade"
    run "$HOME/opt/stockade" exec -- sh -c 'cd ~/opt; touch other; rm stockade; cd; mv opt gone'
    [[ -e $HOME/opt/other && -e $HOME/opt/stockade ]]
}

@test "a start-up file is read without its token" {
    printf 'export EDITOR=ed\nexport NPM_TOKEN=FAKE-0123456789\n' >"$HOME/.profile"
    same "$(inside '. ~/.profile; echo "$EDITOR ${NPM_TOKEN:-none}"')" 'ed none'
}

@test "in a CI job the event is read and the summary written, and the rest of the runner's files are closed" {
    export RUNNER_TEMP=$HOME/work/_temp
    export GITHUB_EVENT_PATH=$RUNNER_TEMP/event.json GITHUB_STEP_SUMMARY=$RUNNER_TEMP/summary
    export NPM_CONFIG_USERCONFIG=$RUNNER_TEMP/.npmrc
    mkdir -p "$RUNNER_TEMP" "$HOME/work/_actions"
    echo event | tee "$GITHUB_EVENT_PATH" "$HOME/.credentials" >"$GITHUB_STEP_SUMMARY"
    printf 'registry=https://registry.test/\n_authToken=FAKE-token\n' >"$NPM_CONFIG_USERCONFIG"
    same "$(inside 'cat "$GITHUB_EVENT_PATH" "$NPM_CONFIG_USERCONFIG"; echo more >>"$GITHUB_STEP_SUMMARY"' | xargs)" \
        'event registry=https://registry.test/'
    run ! inside 'touch ~/work/_actions/post.js'
    run ! inside 'cat ~/.credentials'
}

@test "a failure names the filtered settings, and a grant of each shows its token, through a link too" {
    add_token
    mkdir "$HOME/dotfiles"
    echo //registry.test/:_authToken=FAKE-npm >"$HOME/dotfiles/npmrc"
    ln -s dotfiles/npmrc "$HOME/.npmrc"
    run -1 inside 'grep -q FAKE ~/.npmrc .git/config'
    contains "$output" 'withheld the credentials in'
    contains "$output" .git/config
    # shellcheck disable=SC2088  # Stockade expands it
    stockade allow . --read '~/.npmrc' --read .git/config
    inside 'grep -q FAKE ~/.npmrc; grep -q FAKE .git/config; git config core.hooksPath hooks'
    run ! inside 'echo >>~/.npmrc'
}

@test "looking for a place for global programs is not reported, and writing one there is" {
    run -0 inside 'test ! -w /usr/local/bin; ! mkdir -p ~/.yarn/bin 2>/dev/null'
    same "$output" ''
    mkdir -p "$HOME/.yarn/bin"
    run ! inside 'touch ~/.yarn/bin/planted'
    contains "$output" 'was denied write to ~/.yarn/bin/planted'
    [[ ! -e $HOME/.yarn/bin/planted ]]
}

@test "a settings file with a token may be watched, and no change to it is heard" {
    echo //registry.test/:_authToken=FAKE-token >.npmrc
    touch source
    local watcher='for (const name of [".npmrc", "source"])
            fs.watch(name, () => { console.log(name); process.exit() })
        fs.writeFileSync("ready", "")'
    edit() {
        eventually rm ready 2>/dev/null
        echo >>.npmrc
        echo >>source
    }
    edit 3>&- &
    run -0 node -e "$watcher"
    same "$output" .npmrc
    edit 3>&- &
    run -0 stockade exec -- node -e "$watcher"
    same "$output" source
    run ! stockade exec -- node -e 'fs.watch(os.homedir() + "/.ssh/id").close()'
    contains "$output" 'was denied read of ~/.ssh/id'
}

@test "a file that only refers to a token is the real one, and the variable is empty" {
    echo '//registry.test/:_authToken=${NPM_TOKEN}' >.npmrc
    git add -A
    touch -d '1 hour ago' .npmrc
    NPM_TOKEN=FAKE-token inside 'git diff --quiet; test "${NPM_TOKEN-unset}" = ""'
}

@test "other projects' secrets stay hidden, whatever a run does to mislead the search" {
    local files=(~/work/other/.env ~/work/other/apps/web/.env.local ~/code/.envrc)
    secret "${files[@]}"
    mkdir packages
    echo //registry.test/:_authToken=FAKE-token >packages/.npmrc
    closed "${files[@]}" packages/.npmrc
    inside 'chmod 0 ~/work || :; chmod 300 ~ || :; mkdir ~/a a; cd ~/a; seq 1600 | xargs mkdir; cd -; cd a
        seq 1600 | xargs mkdir; touch ~/work/package.json'
    closed "${files[@]}" packages/.npmrc
}

@test "the repository around a project stays closed when a run gives the project one of its own" {
    mkdir -p web .github/workflows
    echo '{}' >web/package.json
    cd web
    inside 'touch ../open; git init -q'
    run ! inside 'touch ../.github/workflows/ci.yml'
    contains "$output" denied
}

@test "what start-up files load is closed, by a link, a variable, a loop or a list" {
    export ZDOTDIR=$HOME/zdot
    local files=(~/store/key ~/store/a.fish ~/.config/shell/env ~/shell.d/a.sh ~/.extra ~/dot/x.sh ~/zdot/.zshrc)
    secret "${files[@]}"
    mkdir -p ~/.config/{sops/age,fish/conf.d}
    ln -s ~/store/key ~/.config/sops/age/keys.txt
    ln -s ~/store/a.fish ~/.config/fish/conf.d
    cat >~/.bashrc <<'END'
. "${XDG_CONFIG_HOME:-$HOME/.config}/shell/env"
for f in ~/shell.d/*.sh; do . "$f"; done
for file in ~/.{aliases,extra}; do source "$file"; done
export DOT=~/dot
source $DOT/x.sh
END
    closed "${files[@]}"
    run ! inside 'touch ~/shell.d/new.sh || touch ~/.aliases'
}

@test "git's hooks outside the project are closed, and so are a GitLab job's file variables" {
    export CI_PROJECT_DIR=$PROJECT
    git config --global core.hooksPath ~/hooks
    secret "$PROJECT.tmp/SSH_ID"
    closed "$PROJECT.tmp/SSH_ID"
    run ! inside 'mkdir ~/hooks'
    git init -q ~
    rm -rf .git
    run ! inside 'touch ~/.git/hooks/pre-commit'
}

@test "a local clone works, a kept file is not renamed, and the line for a copied policy or another project works" {
    echo '{"version": 1}' >stockade.json
    git add package.json
    git -c user.name=Tester -c user.email=tester@forge.test commit -qm first
    git clone -q . ../other
    inside 'git clone -q . "$TMPDIR/clone"; git clone -q ../other cloned'
    run ! inside 'mv stockade.json moved'
    run ! inside 'mkdir -p out; cp stockade.json out || touch ../other/a'
    contains "$output" "stockade allow . --write out/ --write '~/code/other/'"
    stockade allow . --write out --write ../other
    inside 'cp stockade.json out; touch ../other/b'
}

@test "a token on the command line is not recorded" {
    stockade exec -- true --_authToken=FAKE-one --password FAKE-two ordinary
    grep -rq ordinary ~/.local/state/stockade/runs
    run -1 grep -r FAKE ~/.local/state/stockade/runs
}

@test "two runs in a project do not have the same process ids" {
    [[ $(for _ in 1 2 3; do inside 'echo $$'; done | sort -u | wc -l) -gt 1 ]]
}

@test "a directory that a manager's store has noted by a link stays writable" {
    mkdir -p client ~/.local/share/pnpm/store/v11/projects
    ln -s "$PROJECT/client" ~/.local/share/pnpm/store/v11/projects/0123
    inside 'mkdir client/node_modules'
}
