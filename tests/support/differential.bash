# Installs one project twice, with the real manager and with Stockade, and compares the two.
#
#   twins MANAGER FUNCTION      makes the project with FUNCTION, which gets the manager's name, in two worlds
#   alike WORD...               runs `$PM WORD...` in one and the same through Stockade in the other, in the directory
#                               $AT of the project. Then it compares success, the scripts that ran and their order, their
#                               variables, the lockfile and the tree
#   single, monorepo            two such functions
#   in_both COMMAND...          runs it in each world
#   traced DIR NAME [OPTION...] package_make for the root or a workspace, with a script for every event
#   traced_package NAME [OPTION...]     registry_package, with install scripts
#
# Scripts that a manager runs side by side have no order. So but for npm, this compares each package's own sequence,
# whether the tree had been fetched at each script, and the order of the pairs of packages in $IN_ORDER.
# shellcheck disable=SC2016,SC2030,SC2031  # scripts expand their own variables, and in_world sets those of a world

EVENTS=(pnpm:devPreinstall preinstall install postinstall prepublish preprepare prepare postprepare predependencies
    dependencies postdependencies prepack)

# What only one of the two has, by design: docs/package-managers.md gives the reasons.
OWN_NOISE='TMPDIR|PATH|BERRY_BIN_FOLDER|BUN_WHICH_IGNORE_CWD|COLOR|EDITOR|npm_config_(noproxy|global_ignore_file|'
OWN_NOISE+='_jsr_registry|frozen_lockfile|fetch_retries|npm_globalconfig|bin_links|ignore_(optional|scripts)|'
OWN_NOISE+='init_(license|version)|save_prefix|strict_ssl|version_.*|recursive|allow_(git|remote))'
JAILED_NOISE='npm_config_(nodedir|update_notifier|cache|(global_)?prefix|globalconfig|userconfig|init_module|'
JAILED_NOISE+='node_options|my_list)|NODE_OPTIONS'
! by_proxy || JAILED_NOISE+='|npm_config_(https_)?proxy'
# See docs/without-substitutes.md.
! jail_lacks substitutes || OWN_NOISE+='|npm_config_userconfig|pnpm_config_store_dir'
COPIES_PRELOAD='s, ?--require "[^"]*/copies.cjs",,; s,^NODE_OPTIONS= ,NODE_OPTIONS=,; /^NODE_OPTIONS=$/d'

traced() {
    local event scripts='{}'
    for event in "${EVENTS[@]}"; do
        scripts=$(jq --arg event "$event" --arg run "sh \"\$NOTES/note\" $2 $event" '.[$event] = $run' <<<"$scripts")
    done
    package_make "$@"
    (cd "$1" && merge "$(jq --argjson all "$scripts" '{scripts: ($all + .scripts)}' package.json)")
}

traced_package() {
    registry_package "$@" --preinstall 'echo preinstall >>ran' --postinstall 'echo postinstall >>ran && env -0 >variables'
}

single() {
    manager_project "$1"
    traced . root --needs dep --manifest "$(jq '{private, trustedDependencies, devDependencies: {devdep: "1"}}
        | del(.. | nulls)' package.json)"
}

# api needs lib, whose name sorts after it.
monorepo() {
    local spec=1.0.0
    single "$1"
    [[ $PM != pnpm ]] || { spec='workspace:*' && echo 'packages: [packages/*]' >>pnpm-workspace.yaml; }
    traced packages/api api --needs "lib=$spec" --needs apidep
    traced packages/lib lib
    traced packages/web web --needs webdep
    merge '{"workspaces": ["packages/*"]}'
}

twins() {
    local side
    TWINS=$(mktemp -d "$BATS_TEST_TMPDIR/twins.XXXXXX") MANAGER=$1
    manager_use "$1"
    for side in plain jailed; do
        mkdir -p "$TWINS/$side"/{home,project,notes}
        cat >"$TWINS/$side/notes/note" <<'END'
[ -n "$(find -L "$PROJECT/node_modules/dep" "$PROJECT/.yarn/unplugged" -maxdepth 0 2>/dev/null)" ] && when=after || when=before
echo "$1 $2 $when" >>"$NOTES/log"
env -0 >"$NOTES/$1.$2.variables"
END
        in_world "$side" registry_use
        AT='' in_world "$side" "$2" "$1"
    done
}

in_world() (
    export HOME=$TWINS/$1/home PROJECT=$TWINS/$1/project NOTES=$TWINS/$1/notes XDG_CACHE_HOME=$TWINS/$1/home/.cache
    cd "$PROJECT/${AT:-}" && "${@:2}"
)

in_both() {
    in_world plain "$@"
    in_world jailed "$@"
}

# through_stockade WORD...: the manager's command, as one of Stockade's.
through_stockade() {
    local word specs=() flags=() frozen=()
    [[ $1 != ci ]] || frozen=(--frozen)
    [[ $1 != workspaces ]] || flags=(workspaces)
    for word in "${@:2}"; do
        if [[ $word == --frozen-lockfile || $word == --immutable ]]; then
            frozen=(--frozen)
        elif [[ $1 == add && $word != -* && ${#flags[@]} == 0 ]]; then
            specs+=("$word")
        else
            flags+=("$word")
        fi
    done
    stockade install --pm "$PM" "${frozen[@]}" "${specs[@]}" -- "${flags[@]}"
}

# through_shims WORD...: for $THROUGH.
through_shims() {
    shims_use 2>/dev/null
    "$PM" "$@"
}

describe_order() {
    local pair
    [[ $PM != npm ]] || { cat "$NOTES/log" && return; }
    sort -s -k1,1 "$NOTES/log"
    for pair in ${IN_ORDER:-}; do
        awk -v first="${pair%<*}" -v second="${pair#*<}" '$2 ~ /^(post)?install$/ && $1 == first { last = NR }
            $2 ~ /^(post)?install$/ && $1 == second && !start { start = NR }
            END { if (last && start) print first, last < start ? "before" : "not before", second }' "$NOTES/log"
    done
}

describe_variables() {
    local file noise
    while read -r file; do
        noise=$OWN_NOISE
        [[ $file == "$NOTES"/* ]] || noise+="|$JAILED_NOISE"
        # From a lockfile, npm leaves out a package's config, and writes 1 for true.
        [[ $PM != npm || $file == "$NOTES"/* ]] || noise+='|npm_package_config_.*'
        [[ $PM == npm ]] || noise+='|npm_config_(globalconfig|cafile|dir|prefix|workspace_root)'
        [[ $MANAGER != yarn-1 ]] || noise+='|npm_config_registry'
        grep -azE '^(npm_|pnpm_|PNPM_|NODE(_ENV|_OPTIONS)?=|INIT_CWD=|PROJECT_CWD=)' "$file" | grep -azvE "^($noise)=" |
            tr '\n\0' '~\n' | sed -E "$COPIES_PRELOAD; s,^(npm_package_dev)=1$,\1=true,; s,^(npm_(node_)?execpath=).*/(xfs-[^/]*|first|bin)/(yarn|yarn.js|node)$,\1\4,; s,^,${file#"$TWINS"/*/}: ,"
    done < <(find "$NOTES" "$PROJECT" -name '*variables' -type f) | sort
}

# Each manager's records hold times and the flag for "no scripts".
describe_tree() {
    cd "$PROJECT" || return
    local skip=(-name .stockade -o -name .tmp -o -name variables -o -name .modules.yaml -o -name '.pnpm-workspace-state*'
        -o -name .yarn-integrity -o -name install-state.gz -o -name .ready -o -name .bin -empty)
    find . -mindepth 1 \( "${skip[@]}" \) -prune -o -type l -printf '%p -> %l\n' -o -type f -printf '%p %m ' -exec sh -c \
        'sed "s,$1,WORLD,g" "$2" | cksum' - "${PROJECT%/*}" {} \; | sort
}

describe() {
    {
        echo "status $1"
        describe_order
        describe_variables
        describe_tree
    } | sed "s,${PROJECT%/*},WORLD,g"
}

run_and_describe() {
    local status=0
    rm -f "$NOTES"/*.variables
    : >"$NOTES/log"
    "$@" >"$NOTES/output" 2>&1 || status=1
    describe "$status" >"$NOTES/result"
}

alike() {
    local plain words=("$@")
    [[ $PM$1 != npmadd ]] || words[0]=install
    in_world plain run_and_describe "$PM" "${words[@]}" &
    plain=$!
    in_world jailed run_and_describe "${THROUGH:-through_stockade}" "$@"
    wait "$plain"
    diff "$TWINS"/{plain,jailed}/notes/result >"$TWINS/difference" ||
        fail "under $MANAGER, \"$*\" differs (< the manager, > Stockade):" "$(head -n 40 "$TWINS/difference")" \
            "$(tail -n 6 "$TWINS"/{plain,jailed}/notes/output)"
}

# What the last `alike` ran under the real manager, as "PACKAGE EVENT" lines.
ran() {
    cut -d' ' -f1,2 "$TWINS/plain/notes/log"
}

# pnpm's store would answer for a build.
afresh() {
    in_both sh -c 'cd "$PROJECT" && rm -rf node_modules packages/*/node_modules .yarn .pnp.* ~/.local/share/pnpm ~/Library/pnpm'
}
