# For tests of `stockade measure`. Load common first.
# shellcheck disable=SC2154  # bats sets output and stderr

# measured SPEC [OPTION...]: measures it, sets $RECORD and bats' $status and $stderr.
measured() {
    run --separate-stderr "$STOCKADE" measure --json "$@"
    RECORD=$output
    [[ -n $RECORD ]] || fail "no record:" "$stderr"
}

# field FILTER: a part of $RECORD, compact, with a string unquoted.
field() {
    jq -cr "$1" <<<"$RECORD"
}

# has FILTER VALUE
has() {
    same "$(field "$1")" "$2" || fail "in $1, after:" "$stderr" "$(field '.cells[-1].log')"
}

# least STATE [NEED...]: the record is a MINIMUM with exactly these needs. A cell passed with them all, and for
# each, the cell that the record names failed with all but that one.
least() {
    has .verdict MINIMUM && has .state "$1" || return
    shift
    has '[.necessity[].need] | join(", ")' "$(IFS=, && echo "$*" | sed 's/,/, /g')" || return
    # shellcheck disable=SC2016  # jq's variables
    has '[.necessity[].need] as $all | .cells as $cells | any($cells[]; .needs == $all and .pass) and
        all(.necessity[]; .need as $need | $cells[.cell] | .pass == false and .needs == $all - [$need])' true
}

# cache_for_measuring PROJECT: has npm work offline from the cached tarballs, and sets $LOCKFILE.
cache_for_measuring() {
    mkdir -p "$HOME/.npm/_cacache"
    ln -sfn "$REPO/.cache/real-packages/npm/_cacache/content-v2" "$HOME/.npm/_cacache/content-v2"
    echo offline=true >"$HOME/.npmrc"
    export LOCKFILE=$REPO/.cache/real-packages/$1.json
}

# works_under_record NAME VERSION SMOKE: in a fresh project with only that package, and with a catalog made of
# $RECORD, the package installs and passes its smoke test. The working directory has the project's other files.
works_under_record() {
    jq '{packages: {(.pkg): {default: .grant, measured: {(.version): {integrity, scripts}}}}}' <<<"$RECORD" \
        >"$BATS_TEST_TMPDIR/catalog.json"
    cp "$LOCKFILE" package-lock.json
    jq --arg name "$1" --arg version "$2" \
        '.dependencies |= with_entries(select(.key == "vue" and $name == "vue-demi" or
            .key == "svelte" and $name == "svelte-preprocess")) + {($name): $version}' package.json >manifest
    mv manifest package.json
    "$STOCKADE" install --catalog "$BATS_TEST_TMPDIR/catalog.json" -- --no-audit && node -e "$3"
}
