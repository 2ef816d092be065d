# What every benchmark sources first. It starts the script again in a network namespace that has nothing but
# loopback, in a throw-away directory $WORK with a throw-away HOME, and sets REPO, STOCKADE and TIERS.
# A script that sets ORDINARY first runs as an ordinary user. The script fails if a row misses its target.
set -euo pipefail
export LC_ALL=C.UTF-8

if [[ -z ${BENCH_ISOLATED:-} ]]; then
    as_root=()
    ((EUID == 0)) || as_root=(sudo env "PATH=$PATH" "ROUNDS=${ROUNDS:-}" "TIERS=${TIERS:-}" "STARTERS=${STARTERS:-}")
    exec "${as_root[@]}" env BENCH_ISOLATED=yes unshare --net --mount "$0" "$@"
fi
REPO=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
((EUID)) || ip link set lo up
if [[ -n ${ORDINARY:-} ]] && ((EUID == 0)); then
    # That user may not be able to enter the checkout.
    mount --bind "$REPO" /mnt
    user=${SUDO_USER:-root}
    [[ $user != root ]] || user=daemon
    exec setpriv --reuid "$user" --regid "$(id -g "$user")" --clear-groups env -i -C / BENCH_ISOLATED=yes \
        PATH=/usr/local/bin:/usr/bin:/bin "ROUNDS=${ROUNDS:-}" "TIERS=${TIERS:-}" "STARTERS=${STARTERS:-}" \
        "/mnt/bench/${0##*/}" "$@"
fi

WORK=$(mktemp -d /tmp/stockade-bench.XXXXXX)
[[ ! -d $REPO/.cache/node/bin ]] || PATH=$REPO/.cache/node/bin:$PATH
export REPO WORK STOCKADE=$REPO/build/stockade TIERS=${TIERS:-landlock full} HOME=$WORK/home TMPDIR=$WORK/tmp
unset XDG_STATE_HOME XDG_CACHE_HOME XDG_CONFIG_HOME {http,https,no}_proxy {HTTP,HTTPS,NO}_PROXY
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS # either slows every start of Node
mkdir "$HOME" "$TMPDIR"
cd "$WORK" || exit

missed=0
finish() {
    local status=$? job
    for job in $(jobs -p); do kill "$job" 2>/dev/null || true; done
    rm -rf --one-file-system "$WORK"
    exit $((status ? status : missed))
}
trap finish EXIT

# seconds COMMAND...: prints its wall time. Its output is shown only if it fails.
seconds() {
    local start=${EPOCHREALTIME/./}
    "$@" >"$WORK/output" 2>&1 || { echo "failed: $*" && cat "$WORK/output" && return 1; } >&2
    local micro=$((${EPOCHREALTIME/./} - start))
    printf '%d.%06d\n' $((micro / 1000000)) $((micro % 1000000))
}

# median NUMBER...
median() {
    printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"
}

# row WORK OURS PEER THEIRS UNIT TARGET: prints OURS / THEIRS beside a target such as "<= 0.50", or "" for none.
row() {
    awk -v work="$1" -v ours="$2" -v peer="$3" -v theirs="$4" -v unit="$5" -v target="$6" 'BEGIN {
        split(target, bound, " ")
        ratio = ours / theirs
        held = target == "" || (bound[1] == "<=" ? ratio <= bound[2] + 0 : ratio >= bound[2] + 0)
        printf "%-44s %9.4g %-4s | %-24s %9.4g %-4s | %6.3f times%s\n", work, ours, unit, peer, theirs, unit, ratio,
            target == "" ? "" : ", target " target ": " (held ? "holds" : "MISSED")
        exit !held
    }' || missed=1
}

# race WORK OURS PEER THEIRS TARGET [RESET]: times the commands OURS and THEIRS in turn, $ROUNDS times each,
# and prints the row of their medians. RESET runs before each, untimed. Each of the three is one word.
race() {
    local ours=() theirs=() _
    for _ in $(seq "${ROUNDS:-5}"); do
        "${6:-true}"
        ours+=("$(seconds "$2")")
        "${6:-true}"
        theirs+=("$(seconds "$4")")
    done
    row "$1" "$(median "${ours[@]}")" "$3" "$(median "${theirs[@]}")" s "$5"
}
