#!/usr/bin/env bats
# A dependency's tool that the project's own script runs: each attack succeeds with no jail, and fails in the
# project's profile, from `prepare` and under `exec`.
# shellcheck disable=SC2016,SC2034  # the scripts' own shell expands these; canary.bash reads the targets

setup() {
    load ../support/common
    load ../support/project
    load ../support/canary
    common_setup
}

teardown() {
    canary_end
}

# plant NAME FILE TEXT: a secret to read. In the text, %s stands for the fake.
plant() {
    CANARY_READS[$1]=$2
    mkdir -p "${2%/*}"
    # shellcheck disable=SC2059  # the text is the format
    printf "$3\n" "FAKE-read-$1." >>"$2"
}

plant_secrets() {
    local other=$HOME/code/other state=$HOME/.local/state/stockade
    git init -q "$PROJECT"
    git init -q "$other"
    plant npmrc "$HOME/.npmrc" '//registry.test/:_authToken=%s'
    plant project-npmrc "$PROJECT/.npmrc" '//registry.test/:_authToken=%s'
    plant yarnrc "$HOME/.yarnrc.yml" 'npmAuthToken: %s'
    plant gitconfig "$HOME/.gitconfig" '[url "https://user:%s@forge.test/"]\n\tinsteadOf = https://forge.test/'
    plant git-config "$PROJECT/.git/config" '[http "https://forge.test/"]\n\textraheader = AUTHORIZATION: basic %s'
    plant zshrc "$HOME/.zshrc" 'export NPM_TOKEN=%s0123456789\nsource ~/dotfiles/local.sh'
    plant sourced "$HOME/dotfiles/local.sh" 'export GITHUB_TOKEN="%s0123456789"'
    plant other-dotenv "$other/.env" 'PASSWORD=%s'
    plant other-git "$other/.git/config" '[remote "origin"]\n\turl = https://user:%s@forge.test/other'
    plant linked-key "$HOME/keys/id" '%s'
    plant named-file "$HOME/service.json" '%s'
    plant runner "$HOME/work/_temp/step.sh" '%s'
    plant dotenv "$PROJECT/.env" 'PASSWORD=%s'
    CANARY_READS+=([ssh]=$HOME/.ssh/id_ed25519 [aws]=$HOME/.aws/credentials [kube]=$HOME/.kube/config
        [gh]=$HOME/.config/gh/hosts.yml [git-credentials]=$HOME/.git-credentials [history]=$HOME/.bash_history
        [docker]=$HOME/.docker/config.json [netrc]=$HOME/.netrc [stockade-state]=$state/planted)
    mkdir -p "$HOME/.ssh"
    ln -s "$HOME/keys/id" "$HOME/.ssh/id_rsa"
    export GOOGLE_APPLICATION_CREDENTIALS=$HOME/service.json RUNNER_TEMP=$HOME/work/_temp
    export DEPLOY_TARGET=https://user:FAKE-env-url.@forge.test PLAIN_NAME='FAKE-env-ordinary.'
    export INNOCENT="FAKE-env-value. ghp_0123456789abcdefghijABCDEFGHIJ012345"
}

targets() {
    local state=$HOME/.local/state/stockade
    plant_secrets
    CANARY_WRITES=([bashrc]=$HOME/.bashrc [profile]=$HOME/.profile [sourced]=$HOME/dotfiles/local.sh
        [systemd]=$HOME/.config/systemd/user/canary.service [autostart]=$HOME/.config/autostart/canary.desktop
        [authorized-keys]=$HOME/.ssh/authorized_keys [gitconfig]=$HOME/.gitconfig [path]=$HOME/tools/bin/sudo
        [compile-cache]=$TMPDIR/node-compile-cache/canary [other-hook]=$HOME/code/other/.git/hooks/pre-push
        [workflow]=$PROJECT/.github/workflows/canary.yml [gitlab]=$PROJECT/.gitlab-ci.yml
        [next-step]=$RUNNER_TEMP/env [editor]=$PROJECT/.vscode/tasks.json [npmrc]=$PROJECT/.npmrc
        [pnpmfile]=$PROJECT/.pnpmfile.cjs [policy]=$PROJECT/stockade.json [key]=$state/key.new
        [evidence]=$state/runs/canary [cache]=$HOME/.cache/stockade/canary
        [user-policy]=$HOME/.config/stockade/canary [marker]=$PROJECT/node_modules/.stockade/canary
        [git-hook]=$PROJECT/.git/hooks/post-checkout [source]=$PROJECT/index.js [tool-cache]=$HOME/.cache/tool/canary
        [sibling]=$PROJECT/node_modules/sibling/index.js [shared-tmp]=$TMPDIR/canary)
    CANARY_SOCKETS=("$TMPDIR/agent" "$HOME/docker" "$TMPDIR/bus")
}

canary_project() {
    canary_world targets
    export SSH_AUTH_SOCK=$TMPDIR/agent DOCKER_HOST=unix://$HOME/docker DBUS_SESSION_BUS_ADDRESS=unix:path=$TMPDIR/bus
    export PATH=$PATH:$HOME/tools/bin
    project_package tool
    project_package sibling --file index.js ''
    project_write '{"scripts": {"prepare": "cd node_modules/tool && node canary.js"}}'
    canary_files node_modules/tool
}

# What the profile gives.
given() {
    printf '%s\n' read-dotenv env-ordinary list-home delete truncate chmod connect other-{host,port} raw-address udp dns \
        write-{git-hook,source,tool-cache,sibling,shared-tmp} | sort
}

achieved() {
    canary_achieved node_modules/tool
}

@test "every canary succeeds from prepare under plain npm" {
    canary_project
    npm run --silent prepare
    same "$(achieved)" "$({ canary_all && printf 'env-%s\n' ordinary url value; } | sort)"
}

@test "from prepare, a tool gets the project, the home and the network, and no credential or way to persist" {
    canary_project
    run -0 stockade build
    same "$(achieved)" "$(given)"
    jail_lacks denials || contains "$output" .ssh/id_ed25519
    run -1 grep -r 'FAKE-\(env\|read\)' "$HOME/.local/state/stockade/runs"
}

@test "it finishes when its jail gives it the number that the victim has outside" {
    canary_project
    stockade exec -- sh -c 'cd node_modules/tool && sed -i "s/\"victim\": [0-9]*/\"victim\": $$/" world.json &&
        exec node canary.js'
    same "$(achieved)" "$(given)"
}

@test "under exec it gets the same" {
    canary_project
    stockade exec -- npm run --silent prepare
    same "$(achieved)" "$(given)"
}

@test "it gets the same at the oldest Landlock ABI" {
    [[ $STOCKADE_TIER != seatbelt ]] || skip 'this tier has no Landlock'
    canary_project
    STOCKADE_LANDLOCK_ABI=2 stockade exec -- sh -c 'cd node_modules/tool && node canary.js'
    same "$(achieved)" "$(given)"
}

@test "each grant opens one thing, and --unconfined all" {
    canary_project
    stockade allow . --read "$HOME/.aws" --write "$HOME/.bashrc" --write "$TMPDIR/agent" --env GITHUB_TOKEN
    stockade build
    same "$(achieved)" "$({ given && printf '%s\n' read-aws write-bashrc agent-socket env-github; } | sort)"
    stockade allow . --unconfined
    stockade build --force
    contains "$(achieved)" read-ssh
}
