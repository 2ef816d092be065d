# Real packages, installed with no network from what scripts/setup.d/30-real-packages.sh has cached.
# tests/real/packages.tsv has a row for each: its version, the project of tests/real/projects/ that holds it,
# what it needs of `stockade allow`, and a smoke test for `node -e`.

# real_rows PROJECT
real_rows() {
    awk -F '\t' -v project="$1" '$3 == project' "$REPO/tests/real/packages.tsv"
}

# real_files PROJECT: makes the working directory that project, in a repository with a commit, and no lockfile.
real_files() {
    cp -R "$REPO/tests/real/projects/$1/." .
    rm package-lock.json
    git init -q .
    git -c user.name=test -c user.email=test@example.test commit -q --allow-empty -m first
}

# real_project PROJECT [SETTING...]: the same with npm's lockfile, all of whose tarballs npm finds in its cache.
# offline=true is no default: it reaches the scripts, and hides a fallback's download from a test.
real_project() {
    local cache=$REPO/.cache/real-packages
    [[ -e $cache/$1.json ]] || fail "the packages are not cached: run scripts/setup.sh check" || return
    real_files "$1"
    cp "$cache/$1.json" package-lock.json
    mkdir -p "$HOME/.npm/_cacache"
    ln -sfn "$cache/npm/_cacache/content-v2" "$HOME/.npm/_cacache/content-v2"
    printf '%s\n' audit=false fund=false update-notifier=false "${@:2}" >"$HOME/.npmrc"
}

# real_allow PROJECT: allows each package what its row names.
real_allow() {
    local name flags _
    while IFS=$'\t' read -r name _ _ flags _; do
        # shellcheck disable=SC2086  # the flags are words
        [[ $flags == - ]] || "$STOCKADE" allow "$name" $flags || return
    done < <(real_rows "$1")
}

# real_smoke PROJECT: runs each row's smoke test, and names all that fail.
real_smoke() {
    local name smoke passed=0 failed=() _
    while IFS=$'\t' read -r name _ _ _ smoke; do
        if node -e "$smoke" </dev/null; then passed=$((passed + 1)); else failed+=("$name"); fi
    done < <(real_rows "$1")
    ((passed && !${#failed[@]})) || fail "$passed smoke tests passed; these failed: ${failed[*]}"
}

# real_slow: leaves the test to `make check-slow`.
real_slow() {
    [[ ${MANAGERS:-} == all ]] || skip 'MANAGERS=all runs it'
}

# real_tarball PROJECT NAME: the path of a locked package's tarball in the cache.
real_tarball() {
    local cache=$REPO/.cache/real-packages digest
    digest=$(jq -r --arg name "$2" '.packages["node_modules/" + $name].integrity[7:]' "$cache/$1.json" |
        base64 -d | od -An -v -tx1 | tr -d ' \n')
    echo "$cache/npm/_cacache/content-v2/sha512/${digest:0:2}/${digest:2:2}/${digest:4}"
}

# real_publish PROJECT NAME: gives the registry a package's real tarball, and those of its optional ones for this machine.
real_publish() {
    local dir=$REGISTRY/${2//\//+} tarball name absent=()
    tarball=$(real_tarball "$1" "$2")
    mkdir "$dir"
    cp "$tarball" "$dir/.tarball"
    tar -xzOf "$tarball" package/package.json >"$dir/package.json"
    for name in $(jq -r '.optionalDependencies // {} | keys[]' "$dir/package.json"); do
        if [[ $name == *"$(node -p 'process.platform + "-" + process.arch')" && -f $(real_tarball "$1" "$name") ]]; then
            real_publish "$1" "$name"
        else
            absent+=("$name")
        fi
    done
    jq '{optionalDependencies: (.optionalDependencies // {} | delpaths($ARGS.positional | map([.])))}' \
        "$dir/package.json" --args "${absent[@]}" >"$dir/.registry.json"
}

# real_publish_all PROJECT: gives the registry every package of its lockfile that was cached for this machine.
real_publish_all() {
    node "${BASH_SOURCE[0]%/*}/real-publish.js" "$REPO/.cache/real-packages" "$1" "$REGISTRY"
}
