#!/usr/bin/env bash
# Installs two of conda-forge's programs in .cache/toolchain, for the toolchain's tests. Debian 12 has no mise, and
# its sccache now and then misses its own server's start.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $1 == check && ! -x .cache/toolchain/bin/mise ]] || exit 0
if command -v micromamba >/dev/null; then
    echo "Installing mise and sccache in .cache/toolchain"
    micromamba create --quiet --yes --prefix "$PWD/.cache/toolchain" -c conda-forge mise=2026.4.3 sccache=0.11
fi
