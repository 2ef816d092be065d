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

# Downloaders ask their usual hosts, and get the files that the fixtures of `measure` describe.
serve_origins() {
    local dir=/opt/origins
    node "$REPO/scripts/stand-ins.js" "$dir" 203.0.113.1 >"$out/origins.log" 2>&1 &
    until [[ -e $dir/ready ]]; do
        kill -0 $!
        sleep 0.1
    done
    sed 's/^/203.0.113.1 /' "$dir/hosts" >>/etc/hosts
    mapfile -t variables <"$dir/variables"
    export NODE_EXTRA_CA_CERTS=$dir/ca.pem "${variables[@]}"
}

# Leaves the exit code in $status, and the time in $seconds.
timed_install() {
    local start=$EPOCHREALTIME
    status=0
    "${install[@]}" >"$out/install.log" 2>&1 </dev/null || status=$?
    seconds=$(jq -n "$EPOCHREALTIME - $start")
}

# As a user would: pastes what the report offers, and installs again.
paste_offers() {
    local round offered
    for round in 1 2 3; do
        offered=$(sed -n 's/^ *To allow it: \(stockade allow .*\)/\1/p' "$out/install.log" | sort -u)
        [[ $status != 0 && -n $offered ]] || break
        mv "$out/install.log" "$out/install-$round.log"
        tee -a "$out/lines" <<<"$offered" | sh >>"$out/allow.log" 2>&1 || true
        timed_install
    done
}

count_denials() {
    local id
    for id in $(stockade runs list --json | jq -r '.runs[].id'); do
        stockade runs show "$id" --json
    done | tee "$out/runs.json" | jq -s '[.[].summary.calls[] | .path as $path | .denied[]? | [$path, .]] | unique | length'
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
[[ -z ${INSTALL:-} ]] || read -ra install <<<"$INSTALL"

case $way in
download)
    use_shims
    case $MANAGER in
    yarn-[34]) exec "${install[@]}" --mode=skip-build ;;
    *) exec "${install[@]}" --ignore-scripts ;;
    esac
    ;;
# Otherwise node-gyp downloads the headers. Stockade finds them by itself.
plain)
    npm_config_nodedir=$(node -p 'path.join(process.execPath, "../..")')
    export npm_config_nodedir CPPFLAGS="-idirafter $npm_config_nodedir/include"
    ;;
*)
    use_shims
    export STOCKADE_TIER=$way STOCKADE_FLAGS=--strict
    ;;
esac

[[ -z ${CLOSED_INSTALL:-} ]] || install=(sh -c "$CLOSED_INSTALL")
serve_origins
timed_install
touch "$out/lines"
packages=null denials=null
if [[ $way != plain ]]; then
    paste_offers
    packages=$(stockade list --json | tee "$out/list.json" | jq '[.packages[] | select(.installed)] | length')
    denials=$(count_denials)
fi
find . -path ./.git/objects -prune -o -name '.stockade*' -prune -o -printf '%y %p\n' | sort -k 2 >"$out/files"

built=null
if [[ ${2:-} == build ]] && ((status == 0)); then
    : "${BUILD:=$(choose_build)}"
    [[ -z $BUILD ]] || { sh -c "$BUILD" >"$out/build.log" 2>&1 </dev/null && built=true; } || built=false
fi
jq -n --arg way "$way" --arg manager "$MANAGER" --argjson status "$status" --argjson seconds "$seconds" --argjson built "$built" \
    --argjson packages "$packages" --argjson denials "$denials" --argjson lines "$(wc -l <"$out/lines")" \
    '$ARGS.named' >"$out/result.json"
