#!/usr/bin/env bash
# Measures corpus/packages.txt afresh, or just the named packages of it, and replaces their rows and records in corpus/.
#
#   [OSV_DUMP=DIR] [JOBS=N] scripts/measure-corpus.sh BINARY [NAME...]
#
# The packages are downloaded first, with scripts off. The scripts then run in a network namespace that has only
# loopback, so OSV's service is out of reach: without a dump the screen is skipped, and each record says so.
set -euo pipefail
binary=$(realpath "$1")
cd "$(dirname "$0")/.."
cache=$PWD/.cache/corpus
work=$(mktemp -d /tmp/stockade-corpus.XXXXXX)
trap 'rm -rf --one-file-system "$work"' EXIT

# download SPEC: with whatever a fixture installs beside it.
download() {
    local marker=$cache/done/${1//\//+} project=$work/download
    [[ ! -e $marker ]] || return 0
    echo "Downloading $1, with scripts off"
    rm -rf "$project"
    mkdir -p "$project" "$cache/done"
    jq -s --arg name "${1%@*}" --arg version "${1##*@}" '{dependencies: ([.[]
        | select(.packages // [$name] | index($name)) | .manifest.dependencies] + [{($name): $version}] | add)}' \
        src/measure/fixtures/*.json >"$project/package.json"
    npm install --prefix "$project" --cache "$cache/npm" --ignore-scripts --no-audit --no-fund --loglevel=error >/dev/null
    touch "$marker"
}

for name in "${@:2}"; do
    sed 's/@[^@]*$//' corpus/packages.txt | grep -xF -- "$name" >/dev/null ||
        { echo "$name is not in corpus/packages.txt" >&2 && exit 2; }
done
while read -r spec; do
    (($# == 1)) || [[ " ${*:2} " == *" ${spec%@*} "* ]] || continue
    download "$spec"
    echo "$spec" >>"$work/packages.txt"
done <corpus/packages.txt

# Journals name the paths of a run, so all of them lie in the throw-away directory. So does the signing key.
mkdir "$work/home" "$work/tmp" "$work/npm"
cp -R "$cache/npm/_cacache" "$work/npm"
screen=(--no-screen)
[[ -z ${OSV_DUMP:-} ]] || screen=(--osv-dump "$(realpath "$OSV_DUMP")")
isolated=(unshare --net --uts)
((EUID == 0)) || isolated+=(--map-current-user --keep-caps)
# shellcheck disable=SC2016  # the inner shell expands it
isolated+=(sh -c 'hostname localhost && ip link set lo up && exec "$@"' sh
    env -i "HOME=$work/home" "TMPDIR=$work/tmp" LANG=C.UTF-8
    "PATH=$(dirname "$(command -v node)"):/usr/local/bin:/usr/bin:/bin" "npm_config_cache=$work/npm"
    npm_config_offline=true)

"$binary" corpus -C "$work/corpus" add --os linux --list "$work/packages.txt"
seq "${JOBS:-$(nproc)}" | xargs -P 0 -I {} "${isolated[@]}" \
    "$binary" corpus -C "$work/corpus" run --slice 1 --chain --name 'runner{}' "${screen[@]}" 2>&1 |
    grep --line-buffered -v -e '^stockade-record/' -e '^Rows claimed' || true

(($# > 1)) || rm -rf corpus/{records,keys}
cp -R "$work/corpus/"{records,keys} corpus
jq -cs --rawfile list corpus/packages.txt 'INDEX("\(.pkg)@\(.version)")[$list | splits("\n")] | values' \
    corpus/queue.ndjson "$work/corpus/queue.ndjson" >"$work/queue.ndjson"
cp "$work/queue.ndjson" corpus
"$binary" corpus -C corpus verify --signed --expect "$(wc -l <corpus/packages.txt)"
