#!/usr/bin/env bash
# setup.sh build|demo|check|cross|bench [--packages-only]
# Installs what that needs and this machine lacks, and says what it installs.
set -euo pipefail
cd "$(dirname "$0")/.."

# Each file of scripts/packages/ lists Debian packages, one a line.
use_apt() {
    lists=(scripts/packages/build.txt)
    [[ $1 == check ]] && lists=(scripts/packages/*.txt)
    [[ $1 == bench ]] && lists=(bench/packages.txt)
    [[ $1 == cross ]] && lists+=(scripts/packages/cross.txt)

    missing=()
    while read -r package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done < <(sort -u "${lists[@]}")

    if ((${#missing[@]})); then
        echo "Installing with apt-get: ${missing[*]}"
        as_root=()
        ((EUID == 0)) || as_root=(sudo)
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
    fi
}

# Each file of scripts/homebrew/ lists formulae. All of this script runs under a Mac's bash, 3.2.
use_homebrew() {
    if ! xcode-select -p >/dev/null 2>&1; then
        echo "Stockade needs Apple's compiler. Run: xcode-select --install" >&2
        exit 1
    elif ! command -v brew >/dev/null; then
        echo "Install Homebrew, or get these another way: $(xargs <scripts/homebrew/build.txt)" >&2
        exit 1
    fi
    lists=(scripts/homebrew/build.txt)
    [[ $1 != check ]] || lists=(scripts/homebrew/*.txt)
    installed=$(brew list --formula -1) missing=()
    while read -r formula; do
        grep -qxF "$formula" <<<"$installed" || missing+=("$formula")
    done < <(sort -u "${lists[@]}")
    if ((${#missing[@]})); then
        echo "Installing with Homebrew: ${missing[*]}"
        brew install --quiet --formula "${missing[@]}"
    fi
}

if [[ $(uname -s) == Darwin ]]; then use_homebrew "$1"; else use_apt "$1"; fi

[[ ${2:-} != --packages-only ]] || exit 0

# Each executable of scripts/setup.d/ prepares one more thing under .cache/, once.
for step in scripts/setup.d/*.sh; do
    [[ ! -x $step ]] || "$step" "$1"
done
