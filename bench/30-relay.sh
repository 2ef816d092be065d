#!/usr/bin/env bash
# A large download through the relay beside the same download with no jail, and the memory that it takes.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"
# shellcheck source=../tests/support/origin.bash
source "$REPO/tests/support/origin.bash"

megabytes=2000
export TEST_HOSTS=$WORK/hosts
touch "$TEST_HOSTS"
mount --bind "$TEST_HOSTS" /etc/hosts
origin_start cdn.test=127.0.0.1
origin_trust

# rate URL [COMMAND...]: MB/s, as curl counts it.
rate() {
    "${@:2}" curl -fsS -o /dev/null -w '%{speed_download}' "$1" | awk '{ print $1 / 1e6 }'
}

# peak BYTES: the supervisor's peak resident MiB, read while its command waits after the download.
peak() {
    local stockade
    coproc "$STOCKADE" run --host cdn.test -- sh -c "curl -fsS -o /dev/null http://cdn.test/zeros/$1; echo; read -r _"
    stockade=$!
    read -r -u "${COPROC[0]}" _
    awk '/^VmHWM/ { print $2 / 1024 }' "/proc/$(pgrep -P "$stockade" -x stockade-superv)/status"
    echo >&"${COPROC[1]}"
    wait "$stockade"
}

for tier in $TIERS; do
    export STOCKADE_TIER=$tier
    for scheme in https http; do
        url=$scheme://cdn.test/zeros/${megabytes}000000 ours=() theirs=()
        for _ in $(seq "${ROUNDS:-5}"); do
            ours+=("$(rate "$url" "$STOCKADE" run --host cdn.test --)")
            theirs+=("$(rate "$url")")
        done
        # The target is half of direct speed, or 500 MB/s where that is less.
        direct=$(median "${theirs[@]}")
        row "$scheme download, $tier" "$(median "${ours[@]}")" direct "$direct" MB/s \
            ">= $(awk -v direct="$direct" 'BEGIN { printf "%.2f", (direct > 1000 ? 500 / direct : 0.5) }')"
    done
    row "memory after $megabytes MB, $tier" "$(peak "${megabytes}000000")" 'after 2 MB' "$(peak 2000000)" MiB '<= 1.10'
done
