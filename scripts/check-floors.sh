#!/usr/bin/env bash
# Fails if a folder of the given source tree includes from its own floor or one above it, or if a floor
# below cli/ prints to the terminal.
set -euo pipefail

declare -A floor=([base]=0 [jail]=1 [egress]=1 [stage]=1 [evidence]=1 [policy]=1 [govern]=2 [npm]=3
    [measure]=4 [agent]=4 [corpus]=5 [cli]=6)
status=0
cd "$1"

while IFS=: read -r file line text; do
    from=${file%%/*} to=${text#*\"}
    to=${to%%/*}
    [[ $from == "$to" || $from/$to == jail/egress ]] && continue
    if [[ -z ${floor[$from]:-} || -z ${floor[$to]:-} ]] || ((floor[$to] >= floor[$from])); then
        echo "$file:$line: $from/ may not include from $to/" >&2
        status=1
    fi
done < <(grep -rnE '^#include "[^"]+/' -- *)

if grep -rnE '\b(printf|puts|perror|exit)\(|\bstd(out|err)[,)]' --include='*.c' --exclude='*main.c' \
    --exclude-dir=cli . >&2; then
    echo "only cli/ prints or exits" >&2
    status=1
fi
exit "$status"
