#!/usr/bin/env bash
# Installs conda-forge's mise in .cache/mise, for the toolchain's tests. Debian 12 has none.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $1 == check && ! -x .cache/mise/bin/mise ]] || exit 0
if command -v micromamba >/dev/null; then
    echo "Installing mise in .cache/mise"
    micromamba create --quiet --yes --prefix "$PWD/.cache/mise" -c conda-forge mise=2026.4.3
fi
