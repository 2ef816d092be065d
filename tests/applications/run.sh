#!/usr/bin/env bash
# Installs and builds real applications in a closed network, with the plain manager and through the shims.
# See docs/applications.md.
#
#   [WAYS='plain full landlock'] [BUILDS='full landlock'] tests/applications/run.sh DIR [NAME...]
set -euo pipefail
checkouts=$(realpath "$1")
cd "$(dirname "$0")/../.."
((EUID == 0)) || exec sudo --preserve-env env "PATH=$PATH" tests/applications/run.sh "$checkouts" "${@:2}"
user=${SUDO_USER:-root}
[[ $user != root ]] || user=daemon
cache=.cache/applications results=build/applications
here=/opt/stockade/tests/applications

# make_world NAME WORLD: a copy of the checkout, in a home with fake secrets and whatever has been downloaded.
make_world() {
    local home=$2/home/user
    rm -rf --one-file-system "$2"
    mkdir -p "$home"/{src,.local,.ssh,.aws} "$2"/{home/out,opt/{bin,origins}}
    mkdir -m 1777 "$2/tmp"
    cp build/stockade "$2/opt/bin"
    [[ ! -d $cache/$1/home ]] || cp -a "$cache/$1/home/." "$home"
    cp -a "$checkouts/$1" "$home/src"
    [[ ! -f $checkouts/$1.env ]] || cp "$checkouts/$1.env" "$2/home/settings"
    printf '%s\n' audit=false update-notifier=false prefer-offline=true //npm.example.test/:_authToken=FAKE-token >"$home/.npmrc"
    printf '[user]\n\tname = Example\n\temail = example@example.test\n' >"$home/.gitconfig"
    echo FAKE-key | tee "$home/.ssh/id_ed25519" >"$home/.aws/credentials"
    chown -hR "$user:" "$2/home" "$2/opt/origins"
}

download() {
    local world=$results/$1/download key
    key=$(find "$checkouts/$1" -maxdepth 1 -type f -name '*lock*' -exec cat {} + | sha256sum)
    [[ $(cat "$cache/$1/key" 2>/dev/null) != "$key" ]] || return 0
    echo "$1: downloading, with scripts off" >&2
    make_world "$1" "$world"
    tests/applications/enter.sh open "$world" "$here/install.sh" download >"$world.log" 2>&1 </dev/null ||
        { echo "$1: the download failed. See $world.log" >&2 && return 1; }
    rm -rf "$world"/home/user/{src,.local/{managers,share/stockade,state},.cache/stockade,.config/stockade,.npm/_logs} "${cache:?}/$1"
    mkdir -p "$cache/$1"
    mv "$world/home/user" "$cache/$1/home"
    echo "$key" >"$cache/$1/key"
    rm -rf --one-file-system "$world"
}

# try NAME WAY: the world stays if something failed in it.
try() {
    local out=$results/$1/$2 build=''
    [[ " ${BUILDS-full landlock} " != *" $2 "* ]] || build=build
    echo "$1: $2" >&2
    rm -rf --one-file-system "$out"
    make_world "$1" "$out/world"
    sync
    tests/applications/enter.sh closed "$out/world" "$here/install.sh" "$2" "$build" </dev/null || return
    cp "$out"/world/home/out/* "$out"
    [[ $2 == plain || ! -e $results/$1/plain/files ]] || diff "$results/$1/plain/files" "$out/files" >"$out/differences" || true
    jq -e '.status == 0 and .lines <= 1 and .built != false' "$out/result.json" >/dev/null ||
        { echo "$1: $2 failed. See $out" >&2 && return 1; }
    rm -rf --one-file-system "$out/world"
}

names=("${@:2}") status=0
((${#names[@]})) || mapfile -t names < <(find "$checkouts" -mindepth 2 -maxdepth 2 -name package.json -printf '%h\n' | sed 's|.*/||' | sort -f)
for name in "${names[@]}"; do
    download "$name" || { status=1 && continue; }
    for way in ${WAYS-plain full landlock}; do
        try "$name" "$way" || status=1
    done
done
[[ -z ${WAYS-all} ]] || tests/applications/table.sh "${names[@]/#/$results/}" | tee "$results/table.md"
exit "$status"
