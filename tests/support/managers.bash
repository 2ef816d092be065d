# The real package managers of tests/tools/package.json, which `scripts/setup.sh check` installs.
#
#   manager_use NAME    after common_setup: puts npm-10, pnpm-12, yarn-4, bun-1 or the like first in PATH, and
#                       sets $PM to its command. A project that is still empty then needs `--pm "$PM"`.
#   manager_project NAME [OPTION...]    the same, and makes the working directory a project (see package_make)
#                       whose manager would run every script
#   each_manager COMMAND...    runs it with a manager's name added, each time in a new HOME and $PROJECT that use the
#                       registry: for those that $MANAGERS lists, by default one of each kind; `all` is all
#   each_of 'NAME...' 'OTHER...' COMMAND...    the same for the first list, or for those of both that $MANAGERS lists
#   merge JSON          merges it into package.json
#
# A manager that needs a recent Node gets one for itself alone; scripts run under the Node in PATH.

manager_use() {
    local modules=${REPO:-$PWD}/.cache/tools/node_modules node=${REPO:-$PWD}/.cache/node-recent/bin/node
    local bin=${BATS_TEST_TMPDIR:-${BATS_FILE_TMPDIR:-$TMPDIR}}/managers/$1 command
    export PM=${1%-*}
    case $1 in
    npm-1[01]) command=(node "$modules/$1/bin/npm-cli.js") ;;
    npm-*) command=("$node" "$modules/$1/bin/npm-cli.js") ;;
    pnpm-9 | pnpm-10) command=(node "$modules/$1/bin/pnpm.cjs") ;;
    pnpm-11) command=("$node" "$modules/$1/bin/pnpm.mjs") ;;
    pnpm-*) command=("$modules"/@pnpm/exe."${OSTYPE%%[0-9-]*}"-*64/pnpm) ;;
    yarn-*) command=(node "$modules/$1/bin/yarn.js") ;;
    bun-*) command=("$modules"/@oven/bun-"${OSTYPE%%[0-9-]*}"-*64/bin/bun) ;;
    esac
    [[ -f ${command[-1]} ]] || { echo "$1 is not installed. Run: scripts/setup.sh check" >&2 && return 1; }
    mkdir -p "$bin"
    printf '#!/bin/sh\nexec %s "$@"\n' "${command[*]@Q}" >"$bin/$PM"
    case $PM in
    npm) printf '#!/bin/sh\nexec %s %s "$@"\n' "${command[0]@Q}" "'$modules/$1/bin/npx-cli.js'" >"$bin/npx" ;;
    pnpm) printf '#!/bin/sh\nexec %s dlx "$@"\n' "${command[*]@Q}" >"$bin/pnpx" ;;
    bun) ln -sf "${command[0]}" "$bin/bunx" ;;
    esac
    find "$bin" -type f -exec chmod +x {} +
    export PATH=$bin:$PATH
}

manager_project() {
    manager_use "$1"
    package_make . project --manifest '{"private": true}' "${@:2}"
    case $1 in
    npm-*) printf '%s\n' dangerously-allow-all-scripts=true allow-git=all allow-remote=all >.npmrc ;;
    pnpm-9) ;;
    pnpm-*) echo 'dangerouslyAllowAllBuilds: true' >pnpm-workspace.yaml ;;
    yarn-3) echo 'nodeLinker: node-modules' >.yarnrc.yml ;;
    yarn-4) printf '%s\n' 'nodeLinker: node-modules' 'enableScripts: true' 'approvedGitRepositories: ["**"]' >.yarnrc.yml ;;
    bun-*) merge "$(find "$REGISTRY"/* -maxdepth 1 -name package.json -exec jq -s '{trustedDependencies: map(.name)}' {} +)" ;;
    esac
}

merge() {
    local merged
    merged=$(jq --argjson more "$1" '. * $more' package.json)
    echo "$merged" >package.json
}

manager_list() {
    case ${MANAGERS:-} in
    '') echo npm-11 pnpm-12 yarn-1 yarn-4 bun-1 ;;
    all) echo npm-{10,11,12} pnpm-{9,10,11,12} yarn-{1,3,4} bun-1 ;;
    *) echo "$MANAGERS" ;;
    esac
}

# manager_afresh: a new HOME that uses the registry, and a new $PROJECT beside it to stand in.
manager_afresh() {
    local top
    top=$(mktemp -d "$BATS_TEST_TMPDIR/world.XXXXXX")
    export HOME=$top/home PROJECT=$top/project XDG_CACHE_HOME=$top/home/.cache
    mkdir "$HOME" "$PROJECT"
    cd "$PROJECT" && registry_use
}

each_manager() {
    local each
    for each in $(manager_list); do
        echo "under $each"
        manager_afresh
        "$@" "$each"
    done
}

each_of() {
    local name chosen=()
    for name in $1 $2; do
        [[ ${MANAGERS:-} != all && " ${MANAGERS:-$1} " != *" $name "* ]] || chosen+=("$name")
    done
    ((${#chosen[@]})) || skip "it runs where MANAGERS has one of: $1 $2"
    MANAGERS=${chosen[*]} each_manager "${@:3}"
}
