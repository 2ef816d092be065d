#!/usr/bin/env bash
# Installs zig in .cache/zig, to build for macOS on Linux: conda-forge's, or else its makers' own from PyPI.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ ($1 == check || $1 == cross) && $(uname -s) == Linux && ! -x .cache/zig/bin/zig ]] || exit 0

version=0.13.0
echo "Installing zig $version in .cache/zig"
rm -rf .cache/zig
if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/.cache/zig" -c conda-forge "zig=$version"
else
    python3 -m pip install --quiet --only-binary :all: --no-deps --target .cache/zig "ziglang==$version"
    mkdir -p .cache/zig/bin .cache/zig/lib
    ln -s ../ziglang/lib .cache/zig/lib/zig
    chmod +x .cache/zig/ziglang/zig
    ln -s ../ziglang/zig .cache/zig/bin/zig
fi
