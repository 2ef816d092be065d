# Every real package of tests/real/packages.tsv: its measured needs, and its smoke test under them.
# shellcheck disable=SC2016,SC2154  # anchors are not variables; bats sets stderr
load ../support/common
load ../support/real
load ../support/measure

setup() {
    common_setup
}

# table PROJECT: measures each of its rows, and prints what was found.
table() {
    local name version allow smoke _ failed=()
    while IFS=$'\t' read -r -u 4 name version _ allow smoke; do
        measure_real "$1" "$name" "$version" "$allow" "$smoke" || failed+=("$name")
    done 4< <(real_rows "$1")
    [[ -n ${RECORD:-} ]] && same "${failed[*]}" ''
}

@test "packages that need nothing" {
    table plain
}

@test "packages that write outside their directory" {
    table granted
}

@test "hook installers" {
    table husky
    table simple-git-hooks
    table lefthook
}

@test "packages that compile" {
    table compiled
}
