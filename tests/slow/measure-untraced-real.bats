# Real packages, measured in a jail with only macOS's abilities, beside their traced records in corpus/.
# shellcheck disable=SC2016,SC2154  # jq has variables too; bats sets stderr
load ../support/common
load ../support/real
load ../support/measure

setup() {
    common_setup
    as_on_macos
}

# alike PROJECT NAME...: each of the project's packages has the state and the needs of its committed record.
alike() {
    local name version traced summary='"\(.state // .verdict) \([.necessity[]?.need])"' differ=()
    real_project "$1" offline=true
    (($# > 1))
    for name in "${@:2}"; do
        version=$(jq -r --arg name "$name" '.packages["node_modules/" + $name].version' package-lock.json)
        traced=$REPO/corpus/records/runs/linux-x64/${name/\//+}/$version/results.json
        measured "$name@$version" --lockfile package-lock.json
        # The committed record had a fixture's companion, which this project's cache lacks.
        if [[ $(field .provenance.withoutCompanions) == true ]]; then
            traced=$TMPDIR/traced.json
            STOCKADE_WITHHOLD='' "$STOCKADE" measure --json "$name@$version" --lockfile package-lock.json >"$traced"
        fi
        echo "# $name: $(field "$summary") in $(field '.cells | length') cells; traced, $(jq '.cells | length' "$traced")" >&3
        has "$summary" "$(jq -r "$summary" "$traced")" || differ+=("$name")
    done
    same "${differ[*]}" ''
}

# table PROJECT: the same for its rows of tests/real/packages.tsv.
table() {
    local names
    mapfile -t names < <(real_rows "$1" | cut -f 1)
    cd "$(mktemp -d "$PROJECT/XXXXXX")" && alike "$1" "${names[@]}"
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

@test "downloaders, against stand-ins" {
    alike downloaders puppeteer ffmpeg-static better-sqlite3 @prisma/engines
}

@test "downloaders with a cache in the home" {
    alike downloaders electron
    cd "$(mktemp -d "$PROJECT/XXXXXX")" && alike cypress cypress
}

@test "a generator that downloads, reads its schema and writes beside itself" {
    alike prisma @prisma/client
}
