#!/usr/bin/env bash
# Gives the tests their Node.js, with npm and headers:
#   .cache/node         only if the machine has no Node 20 or later of its own
#   .cache/node-recent  for the package managers that need a recent one (`make check` only)
#   .cache/node-old     the oldest that the proxy's preload is for (`make check-slow` only)
set -euo pipefail
cd "$(dirname "$0")/../.."
recent=24.16.0 old=14.20.1

has_usable_node() {
    command -v npm >/dev/null && node -e '
        const headers = path.join(process.execPath, "../../include/node/node.h")
        process.exit(parseInt(process.versions.node) >= 20 && fs.existsSync(headers) ? 0 : 1)' 2>/dev/null
}

# download DIR VERSION
download() {
    local version=$2 base=https://nodejs.org/dist/v$2 machine archive
    machine=$(uname -sm | sed 's/Linux /linux-/; s/Darwin /darwin-/; s/x86_64/x64/; s/aarch64/arm64/')
    [[ $machine != darwin-* ]] || sha256sum() { shasum -a 256 "$@"; }
    archive=node-v$version-$machine.tar.gz
    mkdir "$1"
    curl -fsSL -o "$1/$archive" "$base/$archive"
    curl -fsSL "$base/SHASUMS256.txt" | grep -F " $archive" | (cd "$1" && sha256sum --check --quiet)
    tar -xzf "$1/$archive" -C "$1" --strip-components=1 --no-same-owner
    rm "$1/$archive"
}

# provide DIR VERSION
provide() {
    [[ ! -e $1/.complete ]] || return 0
    echo "Installing Node.js $2 in $1"
    mkdir -p .cache
    rm -rf "$1"
    if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$PWD/$1" -c conda-forge "nodejs=$2"
    else
        download "$1" "$2"
    fi
    touch "$1/.complete"
}

if [[ $1 == old ]]; then
    provide .cache/node-old "$old"
elif ! has_usable_node; then
    provide .cache/node-recent "$recent"
    ln -sfn node-recent .cache/node
elif [[ $1 == check ]]; then
    provide .cache/node-recent "$recent"
fi
