# What every bats file loads. tests/run.sh sets REPO, STOCKADE, STOCKADE_TIER and TEST_HOSTS.
# shellcheck disable=SC2154  # bats sets status and output
bats_require_minimum_version 1.5.0

if [[ -z ${TEST_HOSTS:-} ]]; then
    echo "Run these tests with tests/run.sh: they need its network namespace." >&2
    exit 1
fi

# For STOCKADE_WITHHOLD: the abilities that macOS's jail lacks.
# shellcheck disable=SC2034  # the tests read it
LIKE_MACOS=bind,denials,tracing,substitutes,transparent-egress

# jail_lacks ABILITY: macOS has none of those that a test asks about.
jail_lacks() {
    [[ $STOCKADE_TIER == seatbelt || ${STOCKADE_WITHHOLD:-} == *"$1"* ]]
}

needs_cache() {
    ! jail_lacks tracing || skip 'this jail cannot trace, so there is no cache'
}

# The flag, where the jail has what it takes.
STRICT=(--strict)
# shellcheck disable=SC2034  # the tests read it
! jail_lacks denials || STRICT=()

# Gives the test a throw-away HOME and TMPDIR, and an empty $PROJECT to stand in.
common_setup() {
    export HOME=$BATS_TEST_TMPDIR/home TMPDIR=$BATS_TEST_TMPDIR/tmp PROJECT=$BATS_TEST_TMPDIR/project
    mkdir -p "$HOME" "$TMPDIR" "$PROJECT"
    rm -f "${TEST_HOSTS%/*}/machine/policy.json"
    [[ -z ${SEATBELT_SWITCHES:-} ]] || rm -f "$SEATBELT_SWITCHES"/*
    remember_self_test
    cd "$PROJECT" || return
}

# The self-test runs once for a file, and each test's home gets the pass.
remember_self_test() {
    local state=$BATS_RUN_TMPDIR/state
    [[ -e $state ]] || XDG_STATE_HOME=$state XDG_CACHE_HOME=$state/cache "$STOCKADE" run true </dev/null >/dev/null 2>&1 || true
    [[ -s $state/stockade/self-test ]] || return 0
    (umask 077 && mkdir -p "$HOME/.local/state/stockade")
    printf '%s\n' "$(<"$state/stockade/self-test")" >"$HOME/.local/state/stockade/self-test"
}

# machine_policy JSON: for the rest of the test. The directory is the test's own: see run-file.sh.
machine_policy() {
    printf '%s\n' "$1" >"${TEST_HOSTS%/*}/machine/policy.json"
}

stockade() {
    "$STOCKADE" "$@"
}

# Whether the jail's only way out is its proxy, as under `tests/run.sh --tier proxy`. It then sees no other denial.
by_proxy() {
    jail_lacks transparent-egress
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# contains TEXT PART, lacks TEXT PART, same ACTUAL EXPECTED
contains() {
    [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

lacks() {
    [[ $1 != *"$2"* ]] || fail "did not expect: $2" "in: $1"
}

same() {
    [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# eventually COMMAND...: waits up to 30 seconds for it to succeed.
eventually() {
    local _
    for _ in {1..1500}; do
        "$@" && return
        sleep 0.02
    done
    fail "never became true: $*"
}

# snapshot DIR...: a listing with types, modes, link targets and hashes, to compare before and after.
snapshot() {
    find "$@" -printf '%p %y %m %l\n' | sort
    find "$@" -type f -exec sha256sum {} + | sort
}
