# For tests of the script phase. Load common and project first.
# shellcheck disable=SC2154  # bats sets output

# build STATUS [ARGUMENT...]: runs `stockade build --json`, which must exit so. Sets $output and $stderr.
build() {
    run "-$1" --separate-stderr stockade build --json "${@:2}"
}

# build_clean [ARGUMENT...]: it succeeds with no denial, and under --strict in a jail that has that.
build_clean() {
    if by_proxy; then
        build 0 "$@"
        same "$(jq -c '[.packages[].denied[]?]' <<<"$output")" '[]'
    else
        build 0 --strict "$@"
    fi
}

# result NAME FILTER: a jq filter's value on that package's entry in $output.
result() {
    jq -rc --arg name "$1" ".packages[] | select(.name == \$name) | $2" <<<"$output"
}

# statuses: "NAME:STATUS ..." for all of $output.
statuses() {
    jq -r '[.packages[] | "\(.name):\(.status)"] | join(" ")' <<<"$output"
}

# catalog NAME GRANT: writes $CATALOG, with that one entry.
catalog() {
    CATALOG=$BATS_TEST_TMPDIR/catalog.json
    printf '{"packages": {"%s": {"default": %s}}}\n' "$1" "$2" >"$CATALOG"
}

# unjailed NAME: runs the package's postinstall with no jail, as a control.
unjailed() {
    (cd "node_modules/$1" && INIT_CWD=$PROJECT sh -c "$(jq -r .scripts.postinstall package.json)")
}

# saved: the content of every file that Stockade has saved for the user, sorted, on one line.
saved() {
    find "$HOME/.local/state/stockade/rescued" -type f -exec cat {} + 2>/dev/null | sort | xargs
}
