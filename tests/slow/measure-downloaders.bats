# Real downloaders, measured against origins with the real hosts' names and stand-in archives.
# shellcheck disable=SC2016  # anchors are not variables
load ../support/common
load ../support/real
load ../support/origin
load ../support/measure

GITHUB=('host github.com' 'host release-assets.githubusercontent.com')

setup_file() {
    origin_stand_ins
}

teardown_file() {
    origin_stop
}

setup() {
    common_setup
    origin_trust
    real_project downloaders offline=true
}

@test "a browser goes to a home cache" {
    measure_real downloaders puppeteer 24.23.0 some 'assert(fs.existsSync(require("puppeteer").executablePath()))'
    least network 'cache .cache/puppeteer' 'host storage.googleapis.com'
    has '[.standIns.requests[].host] | unique' '["storage.googleapis.com"]'
}

@test "a release on GitHub takes two hosts" {
    measure_real downloaders ffmpeg-static 5.3.0 some 'child_process.execFileSync(require("ffmpeg-static"))'
    least network "${GITHUB[@]}"
}

@test "a prebuilt addon needs its download, though it would compile without" {
    measure_real downloaders better-sqlite3 12.4.1 some 'require("better-sqlite3/build/Release/better_sqlite3.node")'
    least network "${GITHUB[@]}"
    has '[.cells[.necessity[].cell].why] | unique' '["it fell back to compiling"]'
}

@test "a downloader that exits 0 with no engine still needs its host" {
    measure_real downloaders @prisma/engines 6.16.2 some \
        'assert(fs.readdirSync("node_modules/@prisma/engines").some(name => /^schema-engine/.test(name)))'
    has '[.state, .grant.hosts]' '["network",["binaries.prisma.sh"]]'
}
