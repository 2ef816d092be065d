#!/usr/bin/env bash
# Gives the tests their Node.js, with npm and headers:
#   .cache/node         only if the machine has no Node 20 or later of its own
#   .cache/node-recent  for the package managers that need a recent one (`make check` only)
set -euo pipefail
cd "$(dirname "$0")/../.."
version=24.16.0

has_usable_node() {
    command -v npm >/dev/null && node -e '
        const headers = path.join(process.execPath, "../../include/node/node.h")
        process.exit(parseInt(process.versions.node) >= 20 && fs.existsSync(headers) ? 0 : 1)' 2>/dev/null
}

download() {
    local base=https://nodejs.org/dist/v$version machine archive
    machine=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
    archive=node-v$version-linux-$machine.tar.gz
    mkdir "$1"
    curl -fsSL -o "$1/$archive" "$base/$archive"
    curl -fsSL "$base/SHASUMS256.txt" | grep -F " $archive" | (cd "$1" && sha256sum --check --quiet)
    tar -xzf "$1/$archive" -C "$1" --strip-components=1 --no-same-owner
    rm "$1/$archive"
}

provide_recent() {
    [[ ! -e .cache/node-recent/.complete ]] || return 0
    echo "Installing Node.js $version in .cache/node-recent"
    mkdir -p .cache
    rm -rf .cache/node-recent
    if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$PWD/.cache/node-recent" -c conda-forge "nodejs=$version"
    else
        download .cache/node-recent
    fi
    touch .cache/node-recent/.complete
}

if ! has_usable_node; then
    provide_recent
    ln -sfn node-recent .cache/node
elif [[ $1 == check ]]; then
    provide_recent
fi
