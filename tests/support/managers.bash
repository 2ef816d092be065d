# The real package managers of tests/tools/package.json, which `scripts/setup.sh check` installs.
#
#   manager_use NAME    after common_setup: puts npm-10, pnpm-12, yarn-4, bun-1 or the like first in PATH, and
#                       sets $PM to its command. A project that is still empty then needs `--pm "$PM"`.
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
    pnpm-*) command=("$modules"/@pnpm/exe.linux-*64/pnpm) ;;
    yarn-*) command=(node "$modules/$1/bin/yarn.js") ;;
    bun-*) command=("$modules"/@oven/bun-linux-*64/bin/bun) ;;
    esac
    [[ -f ${command[-1]} ]] || { echo "$1 is not installed. Run: scripts/setup.sh check" >&2 && return 1; }
    mkdir -p "$bin"
    printf '#!/bin/sh\nexec %s "$@"\n' "${command[*]@Q}" >"$bin/$PM"
    chmod +x "$bin/$PM"
    export PATH=$bin:$PATH
}
