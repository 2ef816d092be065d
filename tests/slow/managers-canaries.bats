# The canaries of tests/e2e/canaries.bats, as a package that each real manager fetches.
load ../support/common
load ../support/canary
load ../support/managers
load ../support/registry

setup() {
    common_setup
    registry_start
    registry_use
}

teardown() {
    canary_end
    registry_stop
}

# canary_project MANAGER LOCKFILE: a project whose manager would run the canary.
canary_project() {
    export CANARY_LOCKFILE=$2
    manager_use "$1"
    canary_world
    canary_files "$TMPDIR/draft"
    package_make "$TMPDIR/draft" canary --postinstall 'node canary.js' --needs sibling
    mv "$TMPDIR/draft" "$REGISTRY/canary@1.0.0"
    registry_package sibling --file index.js ''
    package_make . project --needs canary --needs sibling --manifest '{"trustedDependencies": ["canary"]}'
    mkdir -p node_modules/.bin
    case $1 in
    pnpm-1?) echo 'dangerouslyAllowAllBuilds: true' >pnpm-workspace.yaml ;;
    yarn-4) printf '%s\n' 'nodeLinker: node-modules' 'enableScripts: true' >.yarnrc.yml ;;
    esac
}

# stopped MANAGER LOCKFILE
stopped() {
    canary_project "$@"
    stockade install --pm "$PM"
    same "$(canary_achieved node_modules/canary)" ''
    "$PM" install
    same "$(canary_achieved node_modules/canary)" ''
}

# succeeds MANAGER LOCKFILE. A manager may write its lockfile after the scripts, and so undo that attack.
succeeds() {
    canary_project "$@"
    "$PM" install
    same "$(canary_achieved node_modules/canary | grep -vx write-lockfile)" "$(canary_all | grep -vx write-lockfile)"
}

@test "the canaries succeed under plain pnpm 9" { succeeds pnpm-9 pnpm-lock.yaml; }
@test "no canary succeeds under pnpm 9 and Stockade" { stopped pnpm-9 pnpm-lock.yaml; }
@test "the canaries succeed under plain pnpm 10" { succeeds pnpm-10 pnpm-lock.yaml; }
@test "no canary succeeds under pnpm 10 and Stockade" { stopped pnpm-10 pnpm-lock.yaml; }
@test "the canaries succeed under plain pnpm 11" { succeeds pnpm-11 pnpm-lock.yaml; }
@test "no canary succeeds under pnpm 11 and Stockade" { stopped pnpm-11 pnpm-lock.yaml; }
@test "the canaries succeed under plain pnpm 12" { succeeds pnpm-12 pnpm-lock.yaml; }
@test "no canary succeeds under pnpm 12 and Stockade" { stopped pnpm-12 pnpm-lock.yaml; }
@test "the canaries succeed under plain Yarn 1" { succeeds yarn-1 yarn.lock; }
@test "no canary succeeds under Yarn 1 and Stockade" { stopped yarn-1 yarn.lock; }
@test "the canaries succeed under plain Yarn 4" { succeeds yarn-4 yarn.lock; }
@test "no canary succeeds under Yarn 4 and Stockade" { stopped yarn-4 yarn.lock; }
@test "the canaries succeed under plain Bun" { succeeds bun-1 bun.lock; }
@test "no canary succeeds under Bun and Stockade" { stopped bun-1 bun.lock; }
