#!/usr/bin/env bash
# setup.sh build|demo|check|cross|bench [--packages-only]
# Installs what that needs and this machine lacks, and says what it installs.
set -euo pipefail
cd "$(dirname "$0")/.."

# Each file of scripts/packages/ lists Debian packages, one a line.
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

[[ ${2:-} != --packages-only ]] || exit 0

# Each executable of scripts/setup.d/ prepares one more thing under .cache/, once.
for step in scripts/setup.d/*.sh; do
    [[ ! -x $step ]] || "$step" "$1"
done
