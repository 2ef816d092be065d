#!/usr/bin/env bash
# Installs tests/tools/package.json, with scripts off, in .cache/tools: the real package managers that the
# tests drive, and the checkers for JavaScript.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $1 == check ]] || exit 0
! cmp -s tests/tools/package-lock.json .cache/tools/installed.json || exit 0

echo "Installing in .cache/tools: $(jq -r '.dependencies | keys | join(" ")' tests/tools/package.json)"
mkdir -p .cache/tools
cp tests/tools/package.json tests/tools/package-lock.json .cache/tools
PATH=$PWD/.cache/node-recent/bin:$PATH
npm ci --prefix .cache/tools --ignore-scripts --no-bin-links --no-audit --no-fund --loglevel=error
cp tests/tools/package-lock.json .cache/tools/installed.json
