# Real packages under the built-in catalog, with no stockade.json.
# shellcheck disable=SC2154  # bats sets stderr
load ../support/common
load ../support/build
load ../support/real
load ../support/origin
load ../support/downloads

setup() {
    common_setup
}

teardown() {
    [[ -z ${ORIGIN_PID:-} ]] || origin_stop
}

# installs PROJECT
installs() {
    real_project "$1" offline=true
    run -0 --separate-stderr stockade install --frozen --json
    same "$(jq -c '[.packages[].status] | unique' <<<"$output")" '["built"]'
    real_smoke "$1"
    [[ ! -e stockade.json ]]
}

@test "packages that need no grant are known to it, and get no notice" {
    installs plain
    lacks "$stderr" 'no grant from the catalog'
    lacks "$stderr" "goes without the catalog's grant"
}

@test "packages that write outside their own directory work" {
    installs granted
}

@test "husky installs its hooks" {
    installs husky
}

@test "simple-git-hooks installs its hook" {
    installs simple-git-hooks
}

@test "lefthook installs its hook" {
    installs lefthook
}

@test "five downloaders' entries serve against stand-in origins, and an unseen host is marked as not verified" {
    origin_stand_ins
    cd "$PROJECT"
    real_project downloaders offline=true
    origin_trust
    downloads_trust_origin_checksums
    CC=false CXX=false run -0 --separate-stderr stockade install --frozen --json
    same "$(jq -c '[.packages[].status] | unique' <<<"$output")" '["built"]'
    same "$("$(node -p 'require("puppeteer").executablePath()')")" 'stand-in chrome'
    same "$("$(node -p 'require("electron")')")" 'stand-in electron'
    run -0 stockade explain puppeteer
    contains "${output,,}" 'not verified'
}
