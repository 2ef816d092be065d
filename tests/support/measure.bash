# For tests of `stockade measure`. Load common first.
# shellcheck disable=SC2154,SC2016  # bats sets output and stderr; jq has variables too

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
    has '[.necessity[].need] | join(",")' "$(IFS=, && echo "$*")" || return
    has '[.necessity[].need] as $all | .cells as $cells | any($cells[]; .needs == $all and .pass) and
        all(.necessity[]; .need as $need | $cells[.cell] | .pass == false and .needs == $all - [$need])' true
}

# measure_real PROJECT NAME VERSION ALLOW SMOKE, with real.bash: measures a row of tests/real/packages.tsv
# offline. It needs something just if the row allows it something, and a fresh project, with a catalog made
# of the record, passes the smoke test.
measure_real() {
    cd "$(mktemp -d "$PROJECT/XXXXXX")" && real_project "$1" offline=true || return
    measured "$2@$3" --lockfile package-lock.json && has .verdict MINIMUM || return
    field '"# \(.pkg): \(.state) \([.necessity[].need]) in \(.cells | length) runs"' >&3
    has '.necessity == []' "$([[ $4 == - ]] && echo true || echo false)" || return
    field '{packages: {(.pkg): {default: .grant, measured: {(.version): {integrity, scripts}}}}}' >"$TMPDIR/catalog.json"
    # Of the project's other packages, those stay that have no scripts: they are there for one that has.
    jq --arg name "$2" --slurpfile lock package-lock.json '.dependencies |= with_entries(
        select(.key == $name or ($lock[0].packages["node_modules/" + .key].hasInstallScript | not)))' \
        "$REPO/tests/real/projects/$1/package.json" >package.json
    "$STOCKADE" install --catalog "$TMPDIR/catalog.json" --no-cache && node -e "$5"
}

# as_on_macos: takes from the jail the abilities that macOS's lacks. The simulated kernel's log is closed too.
as_on_macos() {
    export STOCKADE_WITHHOLD=$LIKE_MACOS
    [[ -z ${SEATBELT_SWITCHES:-} ]] || touch "$SEATBELT_SWITCHES/no-log"
}

# Starts a registry, and origins with a download, a redirect and a counter. Load registry and origin first.
measure_servers_start() {
    registry_start
    origin_start cdn.example.test files.example.test stats.example.test
    origin_redirect cdn.example.test/moved/ files.example.test/
    echo binary | origin_file cdn.example.test/tool
    echo binary | origin_file files.example.test/tool
    echo thanks | origin_file stats.example.test/hit
}
