# Real packages with harmless probes, under --strict and the built-in catalog. Load common, real and managers first.
# tests/real/strict.tsv has the probes of each project's packages.
# shellcheck disable=SC2154  # bats sets output and stderr

# strict_rows PROJECT: less those of the package that $QUIET names.
strict_rows() {
    awk -F '\t' -v project="$1" -v quiet="${QUIET:-}" '$1 == project && $2 != quiet { print $2, $3 }' "$REPO/tests/real/strict.tsv"
}

strict_denials() {
    jq -r '.packages[] | "\(.name) \(.denied[] | select(.expected) | "\(.access) \(.target)")"' <<<"$output" | sed "s|$PWD/|./|"
}

# strict_holds PROJECT [FLAG...]: in that project, an install passes with no warning, and the probes are denied and
# recorded. Without the entries' `ignore`, each of those packages is refused.
strict_holds() {
    local row catalog=$BATS_TEST_TMPDIR/catalog.json
    run -0 --separate-stderr stockade install --strict --json "${@:2}"
    same "$(jq -c '[.packages[].status] | unique' <<<"$output")" '["built"]'
    lacks "$stderr" 'was denied'
    same "$(jq -c '[.packages[] | select(.name != "msw").notices[]]' <<<"$output")" '[]'
    [[ ! -e stockade.json ]]

    # scarf gives its `npm ls` three seconds, and on a busy machine gets no further. This way it reports at once.
    merge '{"scarfSettings": {"enabled": true, "skipTraversal": true}}'
    run -0 --separate-stderr stockade build --strict --force --json
    same "$(strict_denials | sort)" "$(strict_rows "$1" | sort)"
    local journal
    journal=$(find "$HOME/.local/state/stockade/runs" -path "*$(jq -r .run <<<"$output")*" -type f -exec cat {} +)
    while read -r _ _ row; do contains "$journal" "\"${row/#.\//$PWD/}\""; done < <(strict_rows "$1")

    jq 'del(.packages[].ignore)' "$REPO/catalog/catalog.json" >"$catalog"
    run -4 --separate-stderr stockade build --strict --force --json --catalog "$catalog"
    same "$(jq -r '.packages[] | select(.status == "refused").name' <<<"$output" | sort)" \
        "$(strict_rows "$1" | cut -d ' ' -f 1 | sort -u)"
}
