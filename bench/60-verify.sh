#!/usr/bin/env bash
# Verification of an install's journal: its rate, and how time and memory grow with ten times the records.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"
# shellcheck source=../tests/support/project.bash
source "$REPO/tests/support/project.bash"

PROJECT=$WORK/project
project_package a --postinstall 'echo built >out'
project_write '{}'
state=$HOME/.local/state/stockade
id=$(cd "$PROJECT" && "$STOCKADE" build --no-cache --json 2>/dev/null | jq -r .run)
cp "$state/runs/$id.jsonl" one.jsonl
"$STOCKADE" key >key.pub

declare -A time memory records
for calls in 1000 10000; do
    "$REPO/build/bench/lengthen" "$state/key" "$id" "$calls" <one.jsonl >"$state/runs/$id.jsonl"
    records[$calls]=$("$STOCKADE" runs export "$id" --out "$calls" --json 2>/dev/null | jq .records)
    times=()
    for _ in $(seq "${ROUNDS:-3}"); do
        times+=("$(seconds env time -f %M -o peak "$STOCKADE" verify "$calls" --key key.pub)")
    done
    time[$calls]=$(median "${times[@]}") memory[$calls]=$(<peak)
done

row "verify, ${records[10000]} records" "$(jq -n "${records[10000]} / ${time[10000]}")" 'the least rate' 10000 /s '>= 1'
row 'verify, ten times the records' "${time[10000]}" "${records[1000]} records" "${time[1000]}" s '<= 11'
row 'verify, ten times the records' "${memory[10000]}" "${records[1000]} records" "${memory[1000]}" KiB '<= 1.2'
