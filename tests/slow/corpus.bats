#!/usr/bin/env bats
# The fleet at scale.

load ../support/common
load ../support/corpus
load ../support/registry

# shellcheck disable=SC2034  # bats reads it
BATS_TEST_TIMEOUT=3600

setup_file() {
    registry_start
    osv_start
}

teardown_file() {
    registry_stop
    osv_stop
}

@test "eight runners, three of them killed, drain 200 packages: no row lost, held twice or closed twice" {
    [[ $STOCKADE_TIER == landlock ]] || skip 'the tier has no part in this, so it runs in the other'
    common_setup
    registry_use
    local n script
    for n in {1..200}; do
        script='echo built >out'
        # shellcheck disable=SC2016  # the script expands it
        ((n % 10)) || script='echo hook >"$INIT_CWD/.git/hooks/pre-commit"'
        registry_package "p$n" --postinstall "$script"
    done
    seq -f 'p%g@1.0.0' 200 | corpus add --os linux --list -
    share
    drain 8 3 5
    audit_history 200
    corpus verify --signed --expect 200
    same "$(corpus status --json | jq -c .total.verdicts)" '{"MINIMUM":200}'
    same "$(corpus collate --out - | jq '[.packages[].default.paths | values] | length')" 20
}
