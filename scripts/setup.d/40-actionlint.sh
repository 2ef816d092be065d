#!/usr/bin/env bash
# Installs conda-forge's actionlint in .cache/actionlint, unless there is one in PATH. Debian has none.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $1 == check && ! -x .cache/actionlint/bin/actionlint ]] || exit 0
if ! command -v actionlint >/dev/null && command -v micromamba >/dev/null; then
    echo "Installing actionlint in .cache/actionlint"
    micromamba create --quiet --yes --prefix "$PWD/.cache/actionlint" -c conda-forge actionlint
fi
