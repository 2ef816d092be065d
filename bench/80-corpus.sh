#!/usr/bin/env bash
# `corpus status` and `corpus collate` at the size of nub's corpus, and at ten times that.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"

status() { "$STOCKADE" corpus -C "$1" status; }
collate() { "$STOCKADE" corpus -C "$1" collate --out catalog.json; }

declare -A time
for rows in 6750 67500; do
    node "$REPO/bench/made-up-corpus.js" "$rows" "$rows"
    for action in status collate; do
        times=()
        for _ in $(seq "${ROUNDS:-3}"); do times+=("$(seconds $action "$rows")"); done
        time[$action$rows]=$(median "${times[@]}")
    done
    rm -r "$rows"
done

row 'corpus status, 6,750 rows' "${time[status6750]}" 'the limit' 0.1 s '<= 1'
row 'corpus collate, 6,750 records' "${time[collate6750]}" 'the limit' 2 s '<= 1'
row 'corpus status, ten times the rows' "${time[status67500]}" '6,750 rows' "${time[status6750]}" s '<= 12'
row 'corpus collate, ten times the records' "${time[collate67500]}" '6,750 records' "${time[collate6750]}" s '<= 12'
