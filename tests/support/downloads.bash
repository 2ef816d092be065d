# For the packages of tests/real/projects/downloaders, which fetch from origin_stand_ins.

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
