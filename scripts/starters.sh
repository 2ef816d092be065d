#!/usr/bin/env bash
# Installs the Vite, Next.js and Angular starters, then builds and tests each under `stockade exec`, in both tiers.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/fetch-starters.sh
JOBS=1 tests/run.sh --tier full,landlock --user ordinary tests/real/starters/starters.bats
