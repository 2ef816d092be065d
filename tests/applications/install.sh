#!/usr/bin/env bash
# One try of the application in the working directory, inside enter.sh. What it finds goes to /home/out.
#
#   install.sh download            fills the manager's cache in the home, with scripts off
#   install.sh plain [build]       the manager alone
#   install.sh full|landlock [build]    the same command through the shims, under --strict
set -euo pipefail
way=$1 out=/home/out
# shellcheck source=../support/managers.bash
source "$REPO/tests/support/managers.bash"

# The major that packageManager names, or else one that the project's files were written for.
choose_manager() {
    local named
    named=$(jq -r '.packageManager // "" | sub("@(?<major>[0-9]+).*"; "-\(.major)")' package.json)
    if [[ $named == yarn-2 ]]; then echo yarn-3
    elif [[ -d $REPO/.cache/tools/node_modules/${named:-none} ]]; then echo "$named"
    elif [[ -f bun.lock || -f bun.lockb ]]; then echo bun-1
    elif grep -qs '^allowBuilds' pnpm-workspace.yaml; then echo pnpm-12
    elif [[ -f pnpm-lock.yaml ]]; then echo pnpm-10
    elif grep -qs '^__metadata' yarn.lock; then echo yarn-4
    elif [[ -f yarn.lock ]]; then echo yarn-1
    else echo npm-11
    fi
}

choose_build() {
    jq -r --arg pm "$PM" '.scripts as $has | first(("build", "compile") | select($has[.]) | "\($pm) run \(.)")' package.json
}

use_shims() {
    eval "$(stockade shims install --shell sh 2>/dev/null)"
}

# Leaves the exit code in $status, and the time in $seconds.
timed_install() {
    local start=$EPOCHREALTIME
    status=0
    "${install[@]}" >"$out/install.log" 2>&1 </dev/null || status=$?
    seconds=$(jq -n "$EPOCHREALTIME - $start")
}

set -a
# shellcheck source=/dev/null  # the settings beside the checkout
[[ ! -f /home/settings ]] || source /home/settings
set +a
: "${MANAGER:=$(choose_manager)}"
TMPDIR=/home/user/.local manager_use "$MANAGER"
case $MANAGER in
npm-*) install=(npm ci) ;;
yarn-[34]) install=(yarn install --immutable) ;;
*) install=("$PM" install --frozen-lockfile) ;;
esac

case $way in
download)
    use_shims
    case $MANAGER in
    yarn-[34]) exec "${install[@]}" --mode=skip-build ;;
    *) exec "${install[@]}" --ignore-scripts ;;
    esac
    ;;
# Otherwise node-gyp downloads the headers. Stockade finds them by itself.
plain) export npm_config_nodedir=$(node -p 'path.join(process.execPath, "../..")') ;;
*)
    use_shims
    export STOCKADE_TIER=$way STOCKADE_FLAGS=--strict
    ;;
esac

timed_install
find . -path ./.git/objects -prune -o -name '.stockade*' -prune -o -printf '%y %p\n' | sort -k 2 >"$out/files"
if [[ $way != plain ]]; then
    stockade list --json >"$out/list.json" || true
    stockade runs list --json >"$out/runs.json" || true
    # As a user would, for the next try.
    ((status == 0)) || sed -n 's/^ *To allow it: \(stockade allow .*\)/\1/p' "$out/install.log" | sort -u >"$out/offered"
fi

built=null
if [[ ${2:-} == build ]] && ((status == 0)); then
    : "${BUILD:=$(choose_build)}"
    [[ -z $BUILD ]] || { sh -c "$BUILD" >"$out/build.log" 2>&1 </dev/null && built=true; } || built=false
fi
jq -n --arg manager "$MANAGER" --argjson status "$status" --argjson seconds "$seconds" --argjson built "$built" \
    '$ARGS.named' >"$out/result.json"
