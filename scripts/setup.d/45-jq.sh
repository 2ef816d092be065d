#!/usr/bin/env bash
# Installs conda-forge's jq in .cache/jq where the system has 1.6, which takes ten times as long to start.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $1 == check && ! -x .cache/jq/bin/jq && $(jq --version) == jq-1.6* ]] || exit 0
if command -v micromamba >/dev/null; then
    echo "Installing jq in .cache/jq"
    micromamba create --quiet --yes --prefix "$PWD/.cache/jq" -c conda-forge jq=1.8
fi
