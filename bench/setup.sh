#!/usr/bin/env bash
# Fetches what only the benchmark needs, with scripts off: the starters, and the peers in .cache/peers.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/fetch-starters.sh
! cmp -s bench/peers/package-lock.json .cache/peers/installed.json || exit 0
echo 'Installing in .cache/peers: @anthropic-ai/sandbox-runtime'
mkdir -p .cache/peers
cp bench/peers/package.json bench/peers/package-lock.json .cache/peers
PATH=$PWD/.cache/node-recent/bin:$PATH
env -C .cache/peers npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
cp bench/peers/package-lock.json .cache/peers/installed.json
