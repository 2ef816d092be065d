# Some real packages, measured from the cache; tests/slow/measure.bats has them all.
load ../support/common
load ../support/real
load ../support/measure

setup() {
    common_setup
}

# row NAME: measures that row of tests/real/packages.tsv.
row() {
    local name version project allow smoke
    IFS=$'\t' read -r name version project allow smoke < <(awk -v name="$1" '$1 == name' "$REPO/tests/real/packages.tsv")
    measure_real "$project" "$name" "$version" "$allow" "$smoke"
}

@test "esbuild needs nothing, which takes at most three runs" {
    row esbuild
    has '.cells | length <= 3' true
}

@test "husky 4, which exits 0 when it is denied, needs the hooks" {
    row husky
    has '.cells[.necessity[0].cell].rc' 0
}
