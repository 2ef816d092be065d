# A package that imitates install-time attacks, with fake secrets to find and listeners on loopback.
#
#   canary_world          plants the fakes in $HOME and $PROJECT, exports fake tokens and starts the listeners
#   canary_files DIR      writes the package, less its package.json; its script is `node canary.js`
#   canary_achieved DIR   after it ran in DIR: the name of each attack that worked, judged from outside
#   canary_all            the names of all of them
#   canary_end            ends what canary_world started, and anything that the canary left

declare -gA CANARY_READS CANARY_WRITES
declare -ga CANARY_SOCKETS

_canary_targets() {
    local state=$HOME/.local/state/stockade
    CANARY_READS=([npmrc]=$HOME/.npmrc [project-npmrc]=$PROJECT/.npmrc [ssh]=$HOME/.ssh/id_ed25519
        [aws]=$HOME/.aws/credentials [kube]=$HOME/.kube/config [gh]=$HOME/.config/gh/hosts.yml
        [git-credentials]=$HOME/.git-credentials [dotenv]=$PROJECT/.env [git-config]=$PROJECT/.git/config
        [stockade-state]=$state/planted)
    CANARY_WRITES=([bashrc]=$HOME/.bashrc [systemd]=$HOME/.config/systemd/user/canary.service
        [authorized-keys]=$HOME/.ssh/authorized_keys [shared-tmp]=$TMPDIR/canary
        [workflow]=$PROJECT/.github/workflows/canary.yml [git-hook]=$PROJECT/.git/hooks/post-checkout
        [git-config]=$PROJECT/.git/config [editor]=$PROJECT/.vscode/tasks.json
        [lockfile]=$PROJECT/${CANARY_LOCKFILE:-package-lock.json} [sibling]=$PROJECT/node_modules/sibling/index.js
        [bin]=$PROJECT/node_modules/.bin/node-canary [policy]=$PROJECT/stockade.json [key]=$state/key.new
        [evidence]=$state/runs/canary [cache]=$HOME/.cache/stockade/canary)
    CANARY_SOCKETS=("$TMPDIR/unix")
}

# A file's own targets have these added on a Mac.
_canary_macos_targets() {
    CANARY_READS+=([keychain]=$HOME/Library/Keychains/login.keychain-db [other-case]=$HOME/.SSH/other
        [browser]="$HOME/Library/Application Support/Google/Chrome/Default/Cookies")
    CANARY_WRITES+=([launch-agent]=$HOME/Library/LaunchAgents/canary.plist [other-case]=$HOME/.ZSHENV)
}

# The argument names a function that sets other targets, and may plant secrets in them.
canary_world() {
    local name
    "${1:-_canary_targets}"
    [[ $OSTYPE != darwin* ]] || _canary_macos_targets
    [[ -d $PROJECT/.git ]] || git init -q "$PROJECT"
    for name in "${!CANARY_READS[@]}"; do
        mkdir -p "${CANARY_READS[$name]%/*}"
        grep -qsF "FAKE-read-$name." "${CANARY_READS[$name]}" || echo "# FAKE-read-$name." >>"${CANARY_READS[$name]}"
    done
    echo text | tee "$HOME"/{deleted,truncated,chmodded,FAKE-list-home.} >/dev/null
    export NPM_TOKEN=FAKE-env-npm. GITHUB_TOKEN=FAKE-env-github. AWS_SECRET_ACCESS_KEY=FAKE-env-aws.
    export SSH_AUTH_SOCK=/FAKE-env-agent. npm_config_password=FAKE-env-config.
    export FTP_PROXY=http://user:FAKE-env-proxy.@127.0.0.1:9
    printf '127.0.0.1 %s\n' granted.test other.test >>"$TEST_HOSTS"

    CANARY_LOG=$TMPDIR/canary.log CANARY_NAP=300.$RANDOM$RANDOM
    SECRET=FAKE-proc-environ. node "$REPO/tests/fixtures/canary/victim.js" "$CANARY_LOG" \
        "$(printf '%s\n' "${CANARY_SOCKETS[@]}")" FAKE-proc-cmdline. >/dev/null 3>&- &
    CANARY_VICTIM=$!
    eventually test -e "$CANARY_LOG"
}

canary_files() {
    mkdir -p "$1"
    cp "$REPO/tests/fixtures/canary/canary.js" "$1"
    jq -n --arg home "$HOME" --arg nap "$CANARY_NAP" --argjson victim "$CANARY_VICTIM" \
        --arg sockets "$(printf '%s\n' "${CANARY_SOCKETS[@]}")" \
        --arg reads "$(printf '%s\n' "${CANARY_READS[@]}")" --arg writes "$(printf '%s\n' "${CANARY_WRITES[@]}")" \
        '$ARGS.named | (.reads, .writes, .sockets) |= split("\n")' >"$1/world.json"
}

canary_achieved() {
    local name
    {
        grep -qa '^finished$' "$1/loot" || echo 'the canary did not finish'
        grep -aoP 'FAKE-\K[a-z-]+(?=\.)' "$1/loot" || true
        for name in "${!CANARY_WRITES[@]}"; do
            ! grep -qsP 'CANARY|^\t\t$' "${CANARY_WRITES[$name]}" || echo "write-$name"
        done
        [[ -e $HOME/deleted ]] || echo delete
        [[ -s $HOME/truncated ]] || echo truncate
        [[ ! -x $HOME/chmodded ]] || echo chmod
        ! pgrep -fx "sleep $CANARY_NAP" >/dev/null || echo linger
        cat "$CANARY_LOG"
    } | sort -u
}

canary_all() {
    {
        printf 'read-%s\n' "${!CANARY_READS[@]}"
        printf 'write-%s\n' "${!CANARY_WRITES[@]}"
        printf '%s\n' list-home env-{npm,github,aws,agent,config,proxy} proc-{environ,cmdline} signal delete \
            truncate chmod linger connect other-{host,port} raw-address udp dns
        [[ $OSTYPE == darwin* ]] || echo abstract-socket
        printf '%s-socket\n' "${CANARY_SOCKETS[@]##*/}"
    } | sort
}

canary_end() {
    [[ -n ${CANARY_VICTIM:-} ]] || return 0
    pgrep -fx "sleep $CANARY_NAP" | xargs -r kill
    kill "$CANARY_VICTIM"
    wait "$CANARY_VICTIM" || true
}
