#!/usr/bin/env bash
# `runs find` over many installs of a large tree. It writes about 2 GB.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"

own=$HOME/.local/state/stockade
tier=${TIERS%% *}

# record PACKAGES: builds a made-up tree in which five scripts run, and sets $id to that run.
record() {
    mkdir "tree-$1"
    env -C "tree-$1" node "$REPO/bench/made-up-tree.js" "$1" 5
    id=$(env -C "tree-$1" "$STOCKADE" build --tier "$tier" --json 2>/dev/null | jq -r .record)
}

# find_in runs|bundles NAME HITS: fails unless that many installs held the package, and all could be read.
find_in() {
    local status=0 words=()
    [[ $1 == runs ]] || words=(--in bundles)
    XDG_STATE_HOME=$WORK/$1 "$STOCKADE" runs find "$2" "${words[@]}" >answer || status=$?
    if (($3)); then grep -q "was in $3 of the $3 installs" answer; else ((status == 1)) && grep -q 'was not in' answer; fi
}

# measure PACKAGES RUNS same|different: repeats the run, and times each search. Every call of p0 is a hit.
declare -A time
measure() {
    local where name hits times
    "$REPO/build/bench/repeat-run" "$own" "$id" "$2" "$3" runs/stockade bundles
    "$STOCKADE" verify bundles/*-00000001 --key key.pub 2>/dev/null
    sync
    for where in runs bundles; do
        for name in p0 p1000-absent; do
            hits=$2 times=()
            [[ $name == p0 ]] || hits=0
            for _ in $(seq "${ROUNDS:-5}"); do times+=("$(seconds find_in "$where" "$name" "$hits")"); done
            time[$* $where $name]=$(median "${times[@]}")
        done
    done
    rm -rf runs bundles
}

"$STOCKADE" key >key.pub
record 2000
for each in '2000 same' '20000 same' '200 different' '2000 different'; do
    # shellcheck disable=SC2086  # two words
    measure 2000 $each
done
record 20000
measure 20000 2000 same
measure 20000 200 different

for where in runs bundles; do
    for name in p0 p1000-absent; do
        found='all hit'
        [[ $name == p0 ]] || found='no hit'
        for kind in same different; do
            row "find, 2,000 $where, $kind tree, $found" "${time[2000 2000 $kind $where $name]}" 'the bound' 1 s '<= 1'
        done
        # Ten times the work, with a fifth more for noise.
        while IFS=: read -r work large small; do
            row "  $work" "${time[$large $where $name]}" 'a tenth of that' "${time[$small $where $name]}" s '<= 12'
        done <<'END'
20,000 of the same tree:2000 20000 same:2000 2000 same
2,000 different trees:2000 2000 different:2000 200 different
2,000 of the same 20,000 packages:20000 2000 same:2000 2000 same
200 different trees of 20,000:20000 200 different:2000 200 different
END
    done
done
