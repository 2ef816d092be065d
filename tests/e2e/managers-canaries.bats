# The canaries of canaries.bats, as a package that each real manager fetches.
load ../support/common
load ../support/canary
load ../support/managers
load ../support/registry

setup() {
    common_setup
}

teardown() {
    canary_end
    registry_stop
}

# canary_project MANAGER: a project whose manager would run the canary, with a registry and listeners of its own.
canary_project() {
    local -A lockfiles=([npm]=package-lock.json [pnpm]=pnpm-lock.yaml [yarn]=yarn.lock [bun]=bun.lock)
    teardown
    export CANARY_LOCKFILE=${lockfiles[${1%-*}]}
    rm -f "$TMPDIR"/{unix,canary,canary.log}
    registry_start
    registry_use
    canary_world
    canary_files "$TMPDIR/draft"
    package_make "$TMPDIR/draft" canary --postinstall 'node canary.js' --needs sibling
    mv "$TMPDIR/draft" "$REGISTRY/canary@1.0.0"
    registry_package sibling --file index.js ''
    manager_project "$1" --needs canary --needs sibling
    [[ $PM != npm ]] || echo '# FAKE-read-project-npmrc.' >>.npmrc
    mkdir -p node_modules/.bin
}

stopped() {
    canary_project "$1"
    stockade install --pm "$PM"
    same "$(canary_achieved node_modules/canary)" ''
    "$PM" install
    same "$(canary_achieved node_modules/canary)" ''
}

# A manager may write its lockfile after the scripts, and so undo that attack.
succeeds() {
    canary_project "$1"
    "$PM" install
    same "$(canary_achieved node_modules/canary | grep -vx write-lockfile)" "$(canary_all | grep -vx write-lockfile)"
}

@test "control: the canaries succeed under each plain manager" {
    each_manager succeeds
}

@test "no canary succeeds under any manager and Stockade" {
    each_manager stopped
}
