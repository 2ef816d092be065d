#!/usr/bin/env bash
# The GitHub Action's first step: gets Stockade, and puts it and its shims in the PATH of later steps.
set -euo pipefail
prefix=$RUNNER_TEMP/stockade system=$(uname -s | tr '[:upper:]' '[:lower:]')
[[ $system != darwin ]] || sha256sum() { shasum -a 256 "$@"; }

refuse() {
    echo "::error title=Stockade::$1"
    exit 1
}

build() {
    cd "$(dirname "$0")/../.."
    scripts/setup.sh build
    make -s -j"$(getconf _NPROCESSORS_ONLN)" install PREFIX="$prefix"
}

# The checksums come from the same place as the file. The provenance is what ties it to the tagged source.
download() {
    local tag=$1 repository=$2 file work
    [[ $tag =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]] || refuse "release must be a tag such as v1.2.3."
    [[ -n $repository ]] || refuse "release needs the action to be named by its repository, not by a path."
    file=stockade-${tag#v}-$system-$(uname -m)
    work=$(mktemp -d "$RUNNER_TEMP/release.XXXXXX")
    cd "$work"
    gh release download "$tag" --repo "$repository" --pattern "$file" --pattern SHA256SUMS ||
        refuse "$file could not be downloaded from the release $tag of $repository."
    [[ -f $file ]] || refuse "The release $tag of $repository has no $file."
    grep -qxF "$(sha256sum "$file")" SHA256SUMS || refuse "$file does not have the checksum in SHA256SUMS."
    gh attestation verify "$file" --repo "$repository" --source-ref "refs/tags/$tag" --deny-self-hosted-runners \
        --signer-workflow "$repository/.github/workflows/release.yml" ||
        refuse "$file has no provenance from the release workflow of $repository at $tag."
    mkdir -p "$prefix/bin"
    install -m 755 "$file" "$prefix/bin/stockade"
}

[[ $system == linux || $system == darwin ]] || refuse "There is no jail for $system. Use a Linux or macOS runner."
[[ ${INPUT_INSTALL-true} =~ ^(true|false)$ ]] || refuse "install must be true or false."
if [[ -n ${INPUT_RELEASE:-} ]]; then
    download "$INPUT_RELEASE" "${ACTION_REPOSITORY:-}"
else
    unset GH_TOKEN
    build
fi
shims=$("$prefix/bin/stockade" shims install --json | jq -er .directory)
# The runner puts each line ahead of those before it.
printf '%s\n' "$prefix/bin" "$shims" >>"$GITHUB_PATH"
