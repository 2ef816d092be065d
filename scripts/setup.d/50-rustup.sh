#!/usr/bin/env bash
# Copies the machine's rustup, if it has one, to where an ordinary user's tests reach it. Debian 12 has none.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $1 == check && ! -x .cache/rustup ]] || exit 0
if rustup=$(command -v rustup); then
    mkdir -p .cache
    install -m 755 "$rustup" .cache/rustup
fi
