# An install that the project's own script starts, in client/. Needs registry.bash and managers.bash.
#
#   nested_root COMMAND     $PROJECT becomes a project with no dependencies and that postinstall
#   nested_publish          in setup_file: `addon`, which needs `base` and runs its bin
#   nested_client NAME      client/ becomes a project of that manager that needs `addon`, with a lockfile
#   nested_frozen           the manager's words for an install of exactly the lockfile
#   nested_ran              what the scripts have logged since it was last called
# shellcheck disable=SC2016  # the scripts' own shell expands these

NESTED_LOG='echo "$npm_package_name $npm_lifecycle_event" >>"$HOME/ran"'

nested_publish() {
    registry_package base --postinstall "$NESTED_LOG" --bin base-tool=cli.js \
        --file cli.js $'#!/usr/bin/env node\nrequire("fs").writeFileSync("built", "")'
    registry_package addon --needs base --preinstall "$NESTED_LOG" --postinstall "$NESTED_LOG && base-tool && env >env"
}

nested_root() {
    package_make "$PROJECT" root --postinstall "$1"
    mkdir -p "$PROJECT/node_modules"
    echo '{"lockfileVersion": 3, "packages": {"": {}}}' |
        tee "$PROJECT/package-lock.json" >"$PROJECT/node_modules/.package-lock.json"
}

# The lockfile is made in another home, which leaves this one fresh.
nested_client() {
    mkdir -p "$PROJECT/client" && cd "$PROJECT/client" || return
    manager_project "$1" --needs addon --postinstall "$NESTED_LOG" "${@:2}"
    [[ $PM != yarn ]] || touch yarn.lock
    # pnpm would replay a build from its store.
    [[ $PM != pnpm ]] || export npm_config_side_effects_cache=false pnpm_config_side_effects_cache=false
    cp -r "$HOME" "$HOME.used"
    env HOME="$HOME.used" XDG_CACHE_HOME="$HOME.used/.cache" "$PM" install >&2
    rm -rf node_modules .yarn/install-state.gz
    cd "$PROJECT" || return
}

nested_frozen() {
    case $1 in
    npm-*) echo npm ci ;;
    yarn-[34]) echo yarn install --immutable ;;
    *) echo "${1%-*} install --frozen-lockfile" ;;
    esac
}

nested_ran() {
    [[ ! -e $HOME/ran ]] || { paste -sd, "$HOME/ran" && rm "$HOME/ran"; }
}
