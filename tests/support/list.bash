# For tests of `stockade list`. Load common and build first.
# shellcheck disable=SC2154  # bats sets output

# list [ARGUMENT...]: runs `stockade list --json`. Sets $output and $stderr.
list() {
    run -0 --separate-stderr stockade list --json "$@"
}

# states: "NAME@VERSION:STATE:SCRIPTS ..." for all of $output.
states() {
    jq -r '[.packages[] | "\(.name)@\(.version):\(.state):\(.scripts)"] | join(" ")' <<<"$output"
}

unknown() {
    jq -r '[.unknown[] | "\(.name)@\(.version)"] | sort | join(" ")' <<<"$output"
}

own() {
    jq -r '[.own.packages[] | "\(.path):\(.state):\(.commands | keys | join(","))"] | join(" ")' <<<"$output"
}
