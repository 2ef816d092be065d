# Made-up repositories behind a stand-in for ssh, for tests of git dependencies. Load managers and registry first.
#
#   git_host_start                  in setup_file; sets $GIT_HOST, the directory that git.test serves
#   git_host_use                    gives $HOME a key for it, and has git use the stand-in
#   repository NAME [OPTION...]     commits a package (see package_make) there, and sets $SPEC. Its `compile`
#                                   tool, if it asks for "compiler", turns src/a into dist/a
#   events EVENT...                 JSON for --manifest: scripts that each add their name to dist/events
#   git_project MANAGER [OPTION...] a new HOME and project (see manager_project), which trust every repository
#   installed NAME...               the lockfile, and the files of those packages with their contents
#   as_plain MANAGER OPTION...      installs such a project twice, with the manager and with Stockade, and
#                                   compares `installed $PACKAGES`. It stays in Stockade's, and sets $PLAIN
# shellcheck disable=SC2154  # bats sets output

git_host_start() {
    export GIT_HOST=$BATS_FILE_TMPDIR/git.test
    mkdir "$GIT_HOST"
    cat >"$GIT_HOST/ssh" <<'END'
#!/bin/bash
# It runs the last word as the server would, for whoever has the key.
[[ $1 != -G ]] || exit 0
grep -qs throw-away-key "$HOME/.ssh/id_test" || { echo 'Permission denied (publickey).' >&2 && exit 255; }
cd "${0%/*}" && exec sh -c "$(sed "s,'/,'," <<<"${!#}")"
END
    chmod +x "$GIT_HOST/ssh"
    registry_package compiler --bin compile=run --file run $'#!/usr/bin/env node\nrequire("fs").cpSync("src/a", "dist/a")'
}

git_host_use() {
    mkdir -p "$HOME/.ssh"
    echo throw-away-key >"$HOME/.ssh/id_test"
    export GIT_SSH_COMMAND=$GIT_HOST/ssh
}

repository() {
    local dir=$GIT_HOST/${1//[@\/]/}-$BATS_TEST_NUMBER.git
    rm -rf "$dir"
    package_make "$dir" "$1" --file src/a compiled --file .gitignore $'dist\nnode_modules' "${@:2}"
    repository_commit "$dir"
    # shellcheck disable=SC2034  # for the caller
    REPOSITORY=$dir SPEC=git+ssh://git@git.test/${dir##*/}
}

repository_commit() {
    git -C "$1" init -q
    git -C "$1" add .
    git -C "$1" -c user.name=test -c user.email=test@example.test commit -q -m "next"
}

events() {
    jq -n '{scripts: ($ARGS.positional | map({(.): "mkdir -p dist && echo \(.) >>dist/events"}) | add)}' --args "$@"
}

git_project() {
    manager_afresh
    git_host_use
    PATH=${GIT_PATH:=$PATH}
    manager_project "$@"
    [[ $PM != bun ]] || merge '{"trustedDependencies": ["repo", "@s/repo", "inner"]}'
    [[ $1 != pnpm-1[12] ]] || echo 'blockExoticSubdeps: false' >>pnpm-workspace.yaml
}

installed() {
    local name dir
    # For a repository on GitHub, npm notes a hash of the files that it packed, and never checks it.
    sed '/"resolved": "git+.*github/{n;/integrity/d}' ./*lock*
    for name; do
        dir=$(find node_modules -name .stockade -prune -o -path "*node_modules/$name" -type d -print -quit)
        (cd "${dir:-$name is missing}" && find . -name node_modules -prune -o -type f -printf '%p %m\n' -exec cat {} \; |
            sort)
    done
}

# shellcheck disable=SC2086,SC2034  # PACKAGES is a list, and PLAIN is for the caller
as_plain() {
    local expected
    git_project "$@"
    run -0 "$PM" install
    PLAIN=$PROJECT expected=$(installed ${PACKAGES:-repo})
    git_project "$@"
    run -0 stockade install --pm "$PM"
    diff <(echo "$expected") <(installed ${PACKAGES:-repo})
}
