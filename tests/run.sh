#!/usr/bin/env bash
# Runs bats files, each in network and mount namespaces of its own with nothing but loopback.
#
#   tests/run.sh [--tier LIST] [--user LIST] [--sanitized] [--filter REGEX] FILE...
#   tests/run.sh --matrix FILE...
#
# LIST is comma-separated: tiers full and landlock, users root and ordinary. The tier `proxy` is landlock
# with only the abilities that macOS has, and `seatbelt` is the macOS back end over a simulated kernel.
# --matrix is what `make check` runs. Making the namespaces takes root, so this calls sudo when it has to.
# On a Mac, support/macos.bash stands in for them, and each file runs once, under Seatbelt.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ ! -d .cache/node/bin ]] || PATH=$PWD/.cache/node/bin:$PATH
on_macos=''
if [[ $(uname -s) == Darwin ]]; then
    on_macos=yes
    # shellcheck source=support/macos.bash
    source tests/support/macos.bash
    macos_require_consent
    export HOMEBREW_PREFIX=${HOMEBREW_PREFIX:-$(brew --prefix)}
    PATH=$(macos_tools):$PATH
fi
((EUID == 0)) || exec sudo env "PATH=$PATH" "HOMEBREW_PREFIX=${HOMEBREW_PREFIX:-}" "DISPOSABLE_MACHINE=${DISPOSABLE_MACHINE:-}" \
    "JOBS=${JOBS:-}" "EVIDENCE=${EVIDENCE:-}" \
    "POINTS=${POINTS:-}" "MANAGERS=${MANAGERS:-}" "ROUNDS=${ROUNDS:-}" "SEED=${SEED:-}" tests/run.sh "$@"

tiers=landlock users=root build=plain matrix='' filter=''
while [[ ${1:-} == --* ]]; do
    case $1 in
    --tier) tiers=$2 && shift ;;
    --user) users=$2 && shift ;;
    --filter) filter=$2 && shift ;;
    --sanitized) build=sanitized ;;
    --matrix) matrix=yes ;;
    *) echo "tests/run.sh: unknown option $1" >&2 && exit 2 ;;
    esac
    shift
done

# Prints "TIER USER BUILD" for each run of a file. For the jail itself, every pair of the three meets once.
configurations() {
    [[ ! $on_macos ]] || { echo 'seatbelt ordinary plain' && return; }
    case $matrix:$1 in
    yes:tests/e2e/jail.bats) printf '%s\n' 'landlock root plain' 'full ordinary plain' 'full root sanitized' \
        'landlock ordinary sanitized' ;;
    yes:tests/e2e/cache*.bats | yes:tests/e2e/faults.bats) echo 'landlock ordinary sanitized' ;;
    yes:tests/e2e/agent-lifecycle.bats | yes:tests/e2e/build-report.bats | yes:tests/e2e/policy.bats | \
        yes:tests/e2e/remedy.bats | yes:tests/e2e/waiting.bats) echo 'landlock ordinary sanitized' ;;
    yes:tests/e2e/egress-proxy.bats) echo 'proxy ordinary sanitized' ;;
    yes:tests/e2e/allow.bats | yes:tests/e2e/build-scripts.bats) echo 'landlock ordinary sanitized' ;;
    yes:tests/e2e/project-policy.bats | yes:tests/e2e/toolchain.bats) echo 'landlock ordinary sanitized' ;;
    # The leak checker cannot run in a jail, as a nested Stockade does.
    yes:tests/e2e/project-nested.bats) printf '%s\n' 'full root plain' 'landlock ordinary plain' ;;
    yes:tests/e2e/self-test.bats) echo 'full root plain' ;;
    yes:tests/e2e/seatbelt.bats) echo 'seatbelt ordinary plain' ;;
    yes:tests/e2e/managers-* | yes:tests/e2e/pnp.bats) echo 'full ordinary plain' ;;
    yes:tests/e2e/*) printf '%s\n' 'full root plain' 'landlock ordinary sanitized' ;;
    yes:tests/real/npm.bats) echo 'landlock ordinary plain' ;;
    yes:tests/real/gyp.bats) echo 'full ordinary plain' ;;
    yes:tests/real/*) echo 'full root plain' ;;
    yes:*) echo 'landlock ordinary sanitized' ;;
    *) for tier in ${tiers//,/ }; do for user in ${users//,/ }; do echo "$tier $user $build"; done; done ;;
    esac
}

# An ordinary user may not be able to enter the checkout, so the tests see it at $top/repo.
top=$(mktemp -d "$(realpath /tmp)/stockade-test.XXXXXX")
# A Stockade that a test kills leaves its short link to a private directory.
trap 'rm -rf --one-file-system "$top"; find /tmp/ -maxdepth 1 -lname "$top/*" -delete' EXIT
chmod 755 "$top"
mkdir "$top/repo" "$top/logs"

isolate=(unshare --net --mount)
if [[ $on_macos ]]; then
    /bin/cp -Rc ./ "$top/repo"
    chmod -R a+rX,go-w "$top/repo"
    macos_close "$top/repo/.cache/node-recent/bin/node"
    isolate=(env "MACOS_CLOSED_FOR=$top") JOBS=1
fi

status=0
for file; do
    configurations "$file" | sed "s|^|$file |"
done | FILTER=$filter xargs -L 1 -P "${JOBS:-$(($(nproc) + 1))}" "${isolate[@]}" tests/support/run-file.sh "$top" ||
    status=1

cat "$top"/logs/* | awk '/^ok .* # skip/ { skipped++; next } /^ok / { passed++ } /^not ok / { failed++ }
    END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped; exit passed + skipped == 0 }'
exit "$status"
