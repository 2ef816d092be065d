# Real packages whose harmless probes the built-in catalog expects. tests/slow/strict.bats has every manager.
load ../support/common
load ../support/real
load ../support/managers
load ../support/strict

setup() {
    common_setup
}

@test "scarf, NestJS, nx and msw pass --strict with no stockade.json, and fail it without their entries" {
    real_project probes
    echo save-exact=true >.npmrc
    strict_holds probes --frozen
    [[ -e public/mockServiceWorker.js ]]
}
