# Small stand-ins for what the packages of tests/real/projects/downloaders and cypress fetch. Load origin first.

DOWNLOAD_HOSTS=(github.com release-assets.githubusercontent.com storage.googleapis.com binaries.prisma.sh download.cypress.io
    mirror.test)

# For setup_file: starts the origins under the real hosts' names. GitHub redirects to its second host.
downloads_start() {
    local assets=release-assets.githubusercontent.com work=$BATS_FILE_TMPDIR/stand-ins arch=x64 browser
    [[ $(uname -m) != aarch64 ]] || arch=arm64
    origin_start "${DOWNLOAD_HOSTS[@]}"
    origin_redirect github.com/ "$assets/"
    mkdir -p "$work"
    cd "$work" || return

    for browser in chrome chrome-headless-shell; do
        _downloads_program "$browser-linux64/$browser"
        zip -qr - "$browser-linux64" |
            origin_file "storage.googleapis.com/chrome-for-testing-public/141.0.7390.54/linux64/$browser-linux64.zip"
    done

    _downloads_program electron
    echo 38.2.0 >version
    zip -q electron.zip electron version
    origin_file "$assets/electron/electron/.any" <electron.zip
    echo "$(sha256sum <electron.zip | cut -c -64) *electron-v38.2.0-linux-$arch.zip" |
        origin_file "$assets/electron/electron/releases/download/v38.2.0/SHASUMS256.txt"

    _downloads_program ffmpeg
    gzip <ffmpeg | origin_file "$assets/eugeneware/ffmpeg-static/.any"

    _downloads_program engine
    downloads_prisma_serve binaries.prisma.sh engine

    _downloads_program Cypress/Cypress
    mkdir -p Cypress/resources/app
    echo '{"version": "13.17.0"}' >Cypress/resources/app/package.json
    zip -qr - Cypress | origin_file download.cypress.io/.any
    zip -qr - Cypress | origin_file mirror.test/.any

    # prebuild-install loads what it has fetched, so this one is an addon, with no exports.
    mkdir -p build/Release
    cc -shared -fPIC -o build/Release/better_sqlite3.node -x c - \
        <<<'void *napi_register_module_v1(void *env, void *exports) { return exports; }'
    tar -cz build | origin_file "$assets/WiseLibs/better-sqlite3/.any"
}

# downloads_prisma_serve HOST FILE: serves the file as each of Prisma's engines.
downloads_prisma_serve() {
    gzip <"$2" | origin_file "$1/.any"
    sha256sum <"$2" | origin_file "$1/.any.sha256"
    gzip <"$2" | sha256sum | origin_file "$1/.any.gz.sha256"
}

# Allows each of the downloaders what it needs.
# shellcheck disable=SC2088  # stockade reads the tildes
downloads_allow() {
    local github=(--host github.com --host release-assets.githubusercontent.com)
    stockade allow puppeteer --host storage.googleapis.com --write '~/.cache/puppeteer/'
    stockade allow electron "${github[@]}" --write '~/.cache/electron/' --env electron_use_remote_checksums
    stockade allow ffmpeg-static "${github[@]}"
    stockade allow @prisma/engines --host binaries.prisma.sh
    stockade allow better-sqlite3 "${github[@]}"
}

# Electron's own checksums are those of the real archives: this has it ask the origin for them.
downloads_trust_origin_checksums() {
    export electron_use_remote_checksums=1
}

_downloads_program() {
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/sh\necho stand-in %s\n' "${1##*/}" >"$1"
    chmod +x "$1"
}
