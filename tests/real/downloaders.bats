# The real scripts of five downloaders, against origins with the real hosts' names and stand-in archives.
# shellcheck disable=SC2154,SC2088  # bats sets stderr; stockade reads the tildes
load ../support/common
load ../support/build
load ../support/real
load ../support/origin
load ../support/downloads

setup_file() {
    jq '{origins: {"mirror.test": {routes: {"/desktop/{version}": .origins["cdn.cypress.io"].routes[]}}}}' \
        "$REPO/src/measure/fixtures/cypress.json" >"$BATS_FILE_TMPDIR/mirror.json"
    origin_stand_ins "$BATS_FILE_TMPDIR/mirror.json"
    export HOME=$BATS_FILE_TMPDIR/home
    mkdir "$HOME" "$BATS_FILE_TMPDIR/fetched"
    cd "$BATS_FILE_TMPDIR/fetched" || return
    real_project downloaders
    npm ci --ignore-scripts
}

teardown_file() {
    origin_stop
}

setup() {
    common_setup
    origin_trust
    origin_forget
    downloads_trust_origin_checksums
    # With no compiler, better-sqlite3's fallback fails at once.
    export CC=false CXX=false
    CATALOG=$BATS_TEST_TMPDIR/empty.json
    echo '{"packages": {}}' >"$CATALOG"
    new_project "$PROJECT"
}

# The files are hard links, which a script's stage breaks.
new_project() {
    cp -al "$BATS_FILE_TMPDIR/fetched/." "$1"
    cd "$1" || return
}

@test "each downloads what it needs from its granted hosts, and a second project uses the home's caches" {
    downloads_allow
    build 0 --catalog "$CATALOG"
    same "$(jq -c '[.packages[].status] | unique' <<<"$output")" '["built"]'
    same "$(jq -c '[.packages[].denied[]]' <<<"$output")" '[]'
    same "$(result ffmpeg-static '[.connections[] | select(.received > 0).host] | unique | join(" ")')" \
        'github.com release-assets.githubusercontent.com'

    same "$("$(node -p 'require("puppeteer").executablePath()')")" 'stand-in chrome'
    same "$("$(node -p 'require("electron")')")" 'stand-in electron'
    same "$("$(node -p 'require("ffmpeg-static")')")" 'stand-in ffmpeg'
    same "$(sh node_modules/@prisma/engines/schema-engine-*)" \
        "stand-in $(node -p 'require("@prisma/engines-version").enginesVersion')"
    same "$(node -p 'require("better-sqlite3/build/Release/better_sqlite3.node")')" '{}'

    origin_forget
    new_project "$BATS_TEST_TMPDIR/second"
    cp "$PROJECT/stockade.json" .
    build 0 --catalog "$CATALOG" puppeteer electron
    lacks "$(origin_requests)" .zip
    same "$("$(node -p 'require("electron")')")" 'stand-in electron'
}

@test "each is told which host it lacks, a redirect's second host included" {
    stockade allow ffmpeg-static --host github.com
    build 1 --catalog "$CATALOG"
    contains "$stderr" 'stockade allow puppeteer --host storage.googleapis.com'
    contains "$stderr" 'stockade allow electron --host github.com'
    contains "$stderr" 'stockade allow ffmpeg-static --host release-assets.githubusercontent.com'
    contains "$stderr" 'stockade allow @prisma/engines --host binaries.prisma.sh'
    contains "$stderr" 'stockade allow better-sqlite3 --host github.com'
    same "$(origin_requests | jq -r .host | sort -u)" github.com
    [[ ! -e node_modules/ffmpeg-static/ffmpeg && ! -e node_modules/electron/dist ]]
}

@test "puppeteer finds its browser where PUPPETEER_CACHE_DIR has moved it" {
    local place
    downloads_allow
    for place in "$HOME/browsers" "$BATS_TEST_TMPDIR/opt/browsers"; do
        PUPPETEER_CACHE_DIR=$place build_clean --catalog "$CATALOG" --force puppeteer
        same "$("$(PUPPETEER_CACHE_DIR=$place node -p 'require("puppeteer").executablePath()')")" 'stand-in chrome'
    done
    [[ ! -e $HOME/.cache/puppeteer ]]
}

@test "cypress from a mirror is told that its binary was discarded, and has it once that is allowed" {
    real_slow
    mkdir "$BATS_TEST_TMPDIR/cypress" && cd "$BATS_TEST_TMPDIR/cypress"
    real_project cypress
    # Cypress prefers npm's certificates, which this machine's npmrc may name.
    export CYPRESS_DOWNLOAD_MIRROR=https://mirror.test npm_config_cafile=$SSL_CERT_FILE
    stockade allow cypress --env CYPRESS_DOWNLOAD_MIRROR
    if by_proxy; then
        run -0 stockade install --frozen --catalog "$CATALOG"
    else
        run -4 stockade install --frozen --strict --catalog "$CATALOG"
    fi
    contains "$output" "To allow it: stockade allow cypress --write '~/.cache/Cypress/'"
    stockade allow cypress --write '~/.cache/Cypress/'
    build_clean --catalog "$CATALOG"
    contains "$(node_modules/.bin/cypress version)" 'Cypress binary version: 13.17.0'

    origin_forget
    build_clean --catalog "$CATALOG" --force
    same "$(origin_requests)" ''
    CYPRESS_CACHE_FOLDER=.cache/cypress build_clean --catalog "$CATALOG" --force
    contains "$(CYPRESS_CACHE_FOLDER=.cache/cypress node_modules/.bin/cypress version)" 'Cypress binary version: 13.17.0'
}
