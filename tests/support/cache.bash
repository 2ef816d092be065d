# For tests of the build cache. Load build first, and set $TEMPLATE to the project and $BUILDS to the cache.
# shellcheck disable=SC2154  # bats sets output

# package SCRIPT [OPTION...]: adds `a`, and writes the project.
package() {
    project_package a --postinstall "echo fixed >token; $1" "${@:2}"
    project_write
}

# checkout [NAME]: makes the working directory a new copy of the project, which is never built itself.
checkout() {
    PROJECT=$(mktemp -d "$BATS_TEST_TMPDIR/${1:-checkout}.XXXXXX")
    cp -a "$TEMPLATE/." "$PROJECT"
    cd "$PROJECT" || return
}

# uses USE [FLAG...]: builds, and `a` must have that use of the cache.
uses() {
    build 0 "${@:2}"
    [[ $output == *"\"use\":"*"\"$1\""* ]] || fail "expected the use $1" "$output"
}

# runs COMMAND [NAME]: in a new checkout in which that has run, the script runs, as if for the first time.
runs() {
    checkout "${2:-}"
    eval "$1"
    uses none || fail "after: $1"
    contains "$output" 'one run does not show'
}

# misses COMMAND [NAME]: the same, and a second run like it makes an entry.
misses() {
    runs "$@"
    checkout "${2:-}"
    eval "$1"
    uses stored || fail "after: $1"
}

hits() {
    checkout
    eval "${1:-}"
    uses replayed || fail "after: ${1:-}"
}

# declined REASON
declined() {
    checkout "${2:-}"
    uses none
    contains "$output" "$1"
    [[ -z $(compgen -G "$BUILDS/*/*") ]]
}
