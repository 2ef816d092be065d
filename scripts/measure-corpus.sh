#!/usr/bin/env bash
# Measures the versions in corpus/packages.txt, and replaces their rows and records in corpus/.
#
#   [OSV_DUMP=DIR] [JOBS=N] scripts/measure-corpus.sh BINARY [--missing] [NAME | NAME@VERSION]...
#
# Names narrow it to those, and --missing to the versions that have no record. What the list no longer has is dropped.
#
# The packages are downloaded first, with scripts off. The scripts then run in a network namespace that has only
# loopback, so OSV's service is out of reach: without a dump the screen is skipped, and each record says so.
set -euo pipefail
binary=$(realpath "$1")
shift
missing=
[[ ${1:-} != --missing ]] || { missing=1 && shift; }
cd "$(dirname "$0")/.."
cache=$PWD/.cache/corpus
work=$(mktemp -d /tmp/stockade-corpus.XXXXXX)
trap 'rm -rf --one-file-system "$work"' EXIT
declare -A node_bin=([usual]=$(dirname "$(command -v node)") [recent]=$PWD/.cache/node-recent/bin)

# record_of SPEC: the directory of its record, for each platform that has one.
record_of() {
    local name=${1%@*}
    compgen -G "corpus/records/runs/*/${name/\//+}/${1##*@}"
}

# install_with NODE FLAG
install_with() {
    rm -rf "$work/download/"{node_modules,package-lock.json}
    PATH=${node_bin[$1]}:$PATH npm install --prefix "$work/download" --cache "$cache/npm" --ignore-scripts --no-audit \
        --no-fund --loglevel=error "$2" >"$work/download.log" 2>&1 && echo "$1"
}

# download SPEC: with whatever a fixture installs beside it. Prints the first Node that its whole tree supports.
# A package for another system is forced, so that its record can say so.
download() {
    local marker=$cache/done/${1//\//+} manifest node
    manifest=$(jq -cs --arg name "${1%@*}" --arg version "${1##*@}" '{dependencies: ([.[]
        | select(.packages // [$name] | index($name)) | .manifest.dependencies] + [{($name): $version}]
        | add | map_values(if . == "{version}" then $version else . end))}' \
        src/measure/fixtures/*.json)
    if [[ ! -e $marker || $(tail -n 1 "$marker") != "$manifest" ]]; then
        echo "Downloading $1, with scripts off" >&2
        mkdir -p "$work/download" "$cache/done"
        echo "$manifest" >"$work/download/package.json"
        node=$(install_with usual --engine-strict || install_with recent --engine-strict || install_with usual --force) ||
            { cat "$work/download.log" >&2 && return 1; }
        printf '%s\n' "$node" "$manifest" >"$marker"
    fi
    head -n 1 "$marker"
}

# measure NODE: the versions that were downloaded for it.
measure() {
    local screen=(--no-screen) isolated=(unshare --net --uts)
    [[ -z ${OSV_DUMP:-} ]] || screen=(--osv-dump "$(realpath "$OSV_DUMP")")
    ((EUID == 0)) || isolated+=(--map-current-user --keep-caps)
    # shellcheck disable=SC2016  # the inner shell expands it
    isolated+=(sh -c 'hostname localhost && ip link set lo up && exec "$@"' sh
        env -i "HOME=$work/home" "TMPDIR=$work/tmp" LANG=C.UTF-8 "PATH=${node_bin[$1]}:/usr/local/bin:/usr/bin:/bin"
        "npm_config_cache=$work/npm" npm_config_offline=true "npm_config_registry=$(npm config get registry)")
    "$work/stockade" corpus -C "$work/corpus" add --os linux --list "$work/$1.txt"
    seq "${JOBS:-$(nproc)}" | xargs -P 0 -I {} "${isolated[@]}" \
        "$work/stockade" corpus -C "$work/corpus" run --slice 1 --chain --name 'runner{}' "${screen[@]}" 2>&1 |
        grep --line-buffered -v -e '^stockade-record/' -e '^Rows claimed' || true
}

# Takes in the new rows, records and keys, and drops those of versions that are not listed.
merge() {
    local directory name key
    mkdir -p "$work/corpus"
    touch "$work/corpus/queue.ndjson"
    [[ ! -d $work/corpus/records ]] || cp -R "$work/corpus/"{records,keys} corpus
    jq -cs --rawfile list corpus/packages.txt 'INDEX("\(.pkg)@\(.version)")[$list | splits("\n")] | values' \
        corpus/queue.ndjson "$work/corpus/queue.ndjson" >"$work/queue.ndjson"
    cp "$work/queue.ndjson" corpus
    for directory in corpus/records/runs/*/*/*; do
        name=$(basename "${directory%/*}")
        grep -qxF -- "${name/+//}@${directory##*/}" corpus/packages.txt || rm -r "$directory"
    done
    find corpus/records -type d -empty -delete
    for key in corpus/keys/*.pub; do
        grep -rqF -- "$(cut -d ' ' -f 2 "$key")" corpus/records || rm "$key"
    done
}

for name; do
    sed 'p; s/@[^@]*$//' corpus/packages.txt | grep -xF -- "$name" >/dev/null ||
        { echo "$name is not in corpus/packages.txt" >&2 && exit 2; }
done
# Journals name the paths of a run, so all of them lie in the throw-away directory. So does the signing key.
cp "$binary" "$binary-corpus" "$work"
mapfile -t listed <corpus/packages.txt
for spec in "${listed[@]}"; do
    (($# == 0)) || [[ " $* " == *" ${spec%@*} "* || " $* " == *" $spec "* ]] || continue
    [[ -z $missing ]] || ! record_of "$spec" >/dev/null || continue
    node=$(download "$spec")
    echo "$spec" >>"$work/$node.txt"
done
if [[ -e $work/usual.txt || -e $work/recent.txt ]]; then
    mkdir "$work/home" "$work/tmp" "$work/npm"
    cp -R "$cache/npm/_cacache" "$work/npm"
fi
if [[ -e $work/recent.txt ]]; then
    cp -R "${node_bin[recent]%/bin}/" "$work/node"
    node_bin[recent]=$work/node/bin
fi
for node in usual recent; do
    [[ ! -e $work/$node.txt ]] || measure "$node"
done
merge
"$work/stockade" corpus -C corpus verify --signed --expect "${#listed[@]}"
