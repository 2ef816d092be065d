# Real packages whose harmless probes the built-in catalog expects, under each manager.
# shellcheck disable=SC2154  # bats sets stderr
load ../support/common
load ../support/real
load ../support/registry
load ../support/managers
load ../support/strict

# shellcheck disable=SC2034  # bats reads it
BATS_TEST_TIMEOUT=3600

setup() {
    common_setup
    registry_start
}

teardown() {
    registry_stop
}

# under PROJECT MANAGER. With "+pnp", Yarn uses Plug'n'Play.
under() {
    manager_project "${2%+pnp}"
    local settings
    settings=$(<package.json)
    real_files "$1"
    merge "$settings"
    # On a busy machine the registry closes an idle connection just as the manager takes it up.
    sed -i /fetch-retries/d "$HOME/.npmrc"
    echo save-exact=true >>.npmrc
    [[ $PM != pnpm || ! -d apps ]] || echo 'packages: [apps/*]' >>pnpm-workspace.yaml
    [[ $2 != *+pnp ]] || sed -i /nodeLinker/d .yarnrc.yml
    strict_holds "$1" --pm "$PM"
}

@test "measured releases pass --strict" {
    real_publish_all probes
    each_manager under probes
}

@test "they do under Plug'n'Play, where msw is denied nothing" {
    real_publish_all probes
    QUIET=msw MANAGERS=yarn-4+pnp each_manager under probes
}

@test "nearby releases that were not measured pass it in a workspace" {
    real_publish_all nearby
    each_manager under nearby
}
