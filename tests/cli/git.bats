# Git dependencies, against what each real manager makes of them. All but the first tests need $MANAGERS.
# shellcheck disable=SC2154,SC2030,SC2031,SC2016  # bats sets output; scripts expand their own variables
load ../support/common
load ../support/build
load ../support/managers
load ../support/registry
load ../support/git
load ../support/origin

EVENTS=(preinstall install postinstall prepublish preprepare prepare postprepare prepack postpack publish)

setup_file() {
    export ESCAPED=$BATS_FILE_TMPDIR/escaped
    # Unconfined, it leaves a line in $ESCAPED.
    export ESCAPE="try { require('fs').appendFileSync('$ESCAPED', __filename + '\n') } catch {}"
    registry_start
    git_host_start
    registry_package noisy --file run.js "$ESCAPE" --postinstall 'node run.js'
    registry_package locked@1.0.0
    cp -r "$REPO/.cache/tools/node_modules/yarn-1" "$REGISTRY/yarn"
}

teardown_file() {
    registry_stop
}

teardown() {
    origin_stop
}

setup() {
    common_setup
    : >"$ESCAPED"
}

# under MANAGERS FUNCTION: calls it with each of those that $MANAGERS lists too. MANAGERS is a pattern.
under() {
    local each ran=''
    [[ -n ${MANAGERS:-} ]] || skip "needs MANAGERS"
    for each in $(manager_list); do
        [[ $each =~ $1 ]] || continue
        echo "under $each"
        "$2" "$each"
        ran=yes
    done
    [[ -n $ran ]] || skip "not for $MANAGERS"
}

# builder NAME COMMAND [OPTION...]: a repository that runs the command under every manager, and publishes dist/.
builder() {
    repository "$1" --file build.sh "set -e; mkdir -p dist; $2" --prepare 'sh build.sh' "${@:3}"
    amend '.scripts.prepack = .scripts.prepare | .files = ["dist"]'
}

# amend FILTER: changes the last repository's package.json.
amend() {
    jq "$1" "$REPOSITORY/package.json" >"$TMPDIR/amended"
    mv "$TMPDIR/amended" "$REPOSITORY/package.json"
    repository_commit "$REPOSITORY"
}

# another_project: a copy of this one's own files, under the same HOME.
another_project() {
    mkdir ../another
    find . -maxdepth 1 -type f ! -name '*lock*' ! -name stockade.json -exec cp -t ../another {} +
    cd ../another || return
}

runs_events() {
    repository repo --manifest "$(events "${EVENTS[@]}")"
    # Bun installs no devDependencies for it.
    [[ $1 == bun-* ]] || amend '.files = ["dist"] | .devDependencies.compiler = "1" |
        (.scripts.prepare, .scripts.prepack) += " && compile"'
    as_plain "$1" --needs "repo=$SPEC"
    [[ $1 == bun-* ]] || same "$(<node_modules/repo/dist/a)" compiled
    run -0 --separate-stderr stockade install --json
    same "$(statuses)" repo:up-to-date
    same "$(find "$TMPDIR" -name 'stockade-p*')" ''
}

@test "a repository ends up as under the plain manager, and a second install runs nothing" {
    for each in $(MANAGERS=${MANAGERS:-pnpm-12 yarn-1 yarn-4 bun-1} manager_list); do
        echo "under $each"
        runs_events "$each"
    done
}

hides_keys() {
    builder repo "{ cat \"\$(cat key-path)\"; echo \"\$SSH_AUTH_SOCK \$GIT_SSH_COMMAND\"; grep -rh git.test .git; } \
        >dist/seen 2>/dev/null || true"
    git_project "$1" --needs "repo=$SPEC"
    echo "$HOME/.ssh/id_test" >"$REPOSITORY/key-path"
    repository_commit "$REPOSITORY"
    echo "yarn-offline-mirror \"$HOME/mirror\"" >>"$HOME/.yarnrc"
    git config --global core.sshCommand "$GIT_SSH_COMMAND"
    # npm and Yarn would put their own in the variable, which wins.
    [[ $1 != bun-* && $1 != pnpm-* ]] || unset GIT_SSH_COMMAND
    SSH_AUTH_SOCK=$TMPDIR/agent run -0 stockade install --pm "$PM"
    same "$(<node_modules/repo/dist/seen)" ' '

    # The control, which also shows that no cache has what the jail made, or the bare sources.
    another_project
    SSH_AUTH_SOCK=$TMPDIR/agent run -0 "$PM" install
    contains "$(<node_modules/repo/dist/seen)" throw-away-key
    contains "$(<node_modules/repo/dist/seen)" "$TMPDIR/agent"
    [[ $1 == yarn-1 || $1 == bun-* ]] || contains "$(<node_modules/repo/dist/seen)" 'url = '
}

@test "the script sees no key, agent or remote; a later plain install prepares anew, and its script does" {
    for each in $(MANAGERS=${MANAGERS:-pnpm-12 yarn-1 yarn-4} manager_list); do
        echo "under $each"
        hides_keys "$each"
    done
}

ignores_settings() {
    local leak=leak-$RANDOM
    builder repo 'cp src/a dist/a' --file hook.cjs "$ESCAPE; module.exports = {name: 'hook', factory: () => ({})}" \
        --file .pnpmfile.cjs "$ESCAPE" --file .yarnrc.yml 'plugins: [./hook.cjs]' \
        --file .npmrc "@leak:registry=$REGISTRY_URL/\${SECRET}/" --needs-optional @leak/a \
        --manifest '{"devDependencies": {"noisy": "1"}}'
    [[ $1 == npm-* ]] || amend 'del(.optionalDependencies)'
    [[ $1 != pnpm-* ]] || { echo "lockfileVersion: '9.0'" >"$REPOSITORY/pnpm-lock.yaml" && rm "$REPOSITORY/.npmrc" && amend .; }
    git_project "$1" --needs "repo=$SPEC"
    : >"$ESCAPED"
    SECRET=$leak run -0 stockade install --pm "$PM"
    same "$(<node_modules/repo/dist/a) $(<"$ESCAPED")" 'compiled '
    lacks "$(<"$REGISTRY/.requests")" "$leak"
    another_project
    SECRET=$leak run "$PM" install
    [[ -s $ESCAPED ]] || contains "$(<"$REGISTRY/.requests")" "$leak"
}

@test "the repository's settings, hooks and tools act only in the jail, and do outside it under the manager" {
    under 'npm|yarn' ignores_settings
}

@test "a repository cannot have a directory of the user's copied for it, by its package.json or its lockfile" {
    package_make "$TMPDIR/private" private --file index.js 'private-text'
    builder repo 'cat node_modules/*/index.js .npmrc node_modules/itself/.npmrc >dist/seen || true' \
        --manifest "{\"devDependencies\": {\"private\": \"file:$TMPDIR/private\", \"locked\": \"^1.0.0\",
            \"itself\": \"file:.\"}}"
    package_make "$TMPDIR/package" locked --file index.js 'private-archive'
    tar -czf "$TMPDIR/private.tgz" -C "$TMPDIR" package
    printf '%s\n' '# yarn lockfile v1' 'locked@^1.0.0:' '  version "1.0.0"' "  resolved \"file:$TMPDIR/private.tgz\"" \
        >"$REPOSITORY/yarn.lock"
    amend .
    git_project yarn-1 --needs "repo=$SPEC" --file .npmrc //other.test/:_authToken=private-token
    run -0 stockade install --pm yarn
    same "$(<node_modules/repo/dist/seen)" ''
    another_project
    run -0 yarn install
    same "$(<node_modules/repo/dist/seen)" $'private-archive\nprivate-text'
}

fails_and_is_denied() {
    builder repo 'echo half >dist/a; echo the-reason; exit 1'
    git_project "$1" --needs "repo=$SPEC"
    run -1 "$PM" install
    git_project "$1" --needs "repo=$SPEC"
    run -1 stockade install --pm "$PM"
    contains "$output" the-reason
    contains "$output" 'stockade deny repo'
    [[ ! -e node_modules/repo/dist ]]
    run -0 stockade deny repo
    run -0 --separate-stderr stockade install --pm "$PM" --json
    same "$(statuses)" repo:skipped
    [[ -e node_modules/repo/package.json && ! -e node_modules/repo/dist ]]
    [[ $1 != yarn-[34] ]] || lacks "$(<yarn.lock)" checksum
    another_project
    run -1 "$PM" install
}

@test "a failing prepare fails the install, and deny takes the package unprepared, in this project alone" {
    under . fails_and_is_denied
}

is_granted() {
    builder repo 'cat "$(cat path)" >dist/a'
    git_project "$1" --needs "repo=$SPEC"
    echo granted >"$HOME/input"
    echo "$HOME/input" >"$REPOSITORY/path"
    repository_commit "$REPOSITORY"
    run -1 stockade install --pm "$PM"
    run -0 eval "$(sed -n 's/^ *To allow it: //p' <<<"$output" | head -1)"
    run -0 stockade install --pm "$PM"
    same "$(<node_modules/repo/dist/a)" granted
}

@test "the line that the report prints lets the script through" {
    under . is_granted
}

nests() {
    builder inner 'cp src/a dist/a' --manifest '{"main": "dist/a"}'
    git -C "$REPOSITORY" tag v1.0.0
    local inner=$SPEC#semver:^1
    [[ $1 != bun-* ]] || inner=$SPEC#v1.0.0
    builder @s/repo 'node copy.js' --needs "inner=$inner" --file .npmrc allow-git=all \
        --file copy.js "fs = require('fs'); fs.writeFileSync('dist/a', fs.readFileSync(require.resolve('inner')))"
    [[ $1 != yarn-4 ]] || { echo 'approvedGitRepositories: ["**"]' >"$REPOSITORY/.yarnrc.yml" && amend .; }
    git -C "$REPOSITORY" branch other
    if [[ $1 == *-1 ]]; then # Yarn 1 and Bun prepare both at once, and fail
        git_project "$1" --needs "@s/repo=$SPEC#other"
        # Bun's list cannot approve an indirect repository.
        jq 'del(.trustedDependencies)' package.json >edited && mv edited package.json
        run -0 stockade install --pm "$PM"
    else
        PACKAGES='@s/repo inner' as_plain "$1" --needs "@s/repo=$SPEC#other"
    fi
    same "$(<node_modules/@s/repo/dist/a)" compiled
}

@test "a scoped repository on a branch, which needs another by its version" {
    under . nests
}

packs_without_scripts() {
    repository repo --file index.js one --bin tool=tool.js --file tool.js '#!/usr/bin/env node' \
        --manifest '{"files": ["index.js"], "devDependencies": {"absent": "1"}}'
    as_plain "$1" --needs "repo=${SPEC/git.test\//git.test:}"
}

@test "a repository with no scripts, at an address in the form of scp" {
    under . packs_without_scripts
}

# Each lockfile has an older version than the range would now give.
follows_lockfile() {
    local kind
    for kind in npm-11 yarn-1 yarn-4 pnpm-9; do
        case $1:$kind in
        npm-*:npm-* | pnpm-*:npm-* | yarn-[34]:npm-* | yarn-1:yarn-1) ;;
        pnpm-*:pnpm-* | yarn-[34]:yarn-4) kind=$1 ;;
        *) continue ;;
        esac
        echo "with the lockfile of $kind"
        local name=tool-$1-$kind
        registry_package "$name@1.0.0"
        git_project "$kind" --manifest "{\"name\": \"repo\", \"devDependencies\": {\"$name\": \"^1.0.0\"}}"
        run -0 "$PM" install
        registry_package "$name@1.1.0"
        builder repo 'exit 0' --file which.js "fs = require('fs'); fs.writeFileSync('dist/a', require('$name/package.json').version)" \
            --manifest "{\"devDependencies\": {\"$name\": \"^1.0.0\"}}"
        cp ./*lock* "$REPOSITORY"
        amend ".scripts.which = \"node which.js\" | (.scripts.prepare, .scripts.prepack) += \" && ${PM/pnpm/npm} run which\""
        as_plain "$1" --needs "repo=$SPEC"
        same "$(<node_modules/repo/dist/a)" 1.0.0
    done
}

@test "the repository's lockfile chooses the tools, and its scripts can call its manager" {
    under 'npm|yarn' follows_lockfile
}

takes_member() {
    repository top --manifest '{"private": true, "workspaces": ["packages/*"], "devDependencies": {"compiler": "1"}}'
    package_make "$REPOSITORY/packages/repo" repo --file src/a member --manifest "$(events "${EVENTS[@]}" |
        jq '.files = ["dist"] | .devDependencies.compiler = "1" | .scripts.prepack += " && compile"')"
    local part=workspace=repo
    if [[ $1 == pnpm-* ]]; then
        part=path:/packages/repo
        echo 'packages: [packages/*]' >"$REPOSITORY/pnpm-workspace.yaml"
        echo "lockfileVersion: '9.0'" >"$REPOSITORY/pnpm-lock.yaml"
    fi
    repository_commit "$REPOSITORY"
    as_plain "$1" --needs "repo=$SPEC#$part"
    same "$(<node_modules/repo/dist/a)" member
}

@test "a workspace of a repository" {
    under 'pnpm|yarn-[34]' takes_member
}

shares_lockfile() {
    builder repo 'cp src/a dist/a'
    git_project "$1" --needs "repo=$SPEC"
    run -0 "$PM" install
    local plain=$PROJECT
    git_project "$1" --needs "repo=$SPEC"
    cp "$plain"/*lock* .
    run -0 stockade install --frozen
    same "$(<node_modules/repo/dist/a)" compiled
    [[ $1 == yarn-[34] ]] || return 0

    git_project "$1" --needs "repo=$SPEC"
    sed -E 's/(checksum: ([0-9a-z]+\/)?)[0-9a-f]{8}/\100000000/' "$plain/yarn.lock" >yarn.lock
    run -1 stockade install --frozen
    contains "$output" checksum
    [[ ! -e node_modules/repo ]]
}

@test "--frozen takes the plain manager's lockfile, and Yarn holds the archive to its checksum" {
    under . shares_lockfile
}

is_hosted() {
    repository repo --file .gitattributes 'unwanted export-ignore' --file unwanted text --file .npmignore src \
        --manifest "$(events prepare prepack)"
    local commit tarball=$TMPDIR/hosted.tgz
    commit=$(git -C "$REPOSITORY" rev-parse HEAD)
    git -C "$REPOSITORY" archive "--prefix=owner-repo-${commit:0:7}/" -o "$tarball" HEAD
    origin_file "codeload.github.com/owner/repo/tar.gz/$commit" <"$tarball"
    origin_file "github.com/owner/repo/archive/$commit.tar.gz" <"$tarball"
    origin_file api.github.com/repos/owner/repo/tarball/.any <"$tarball"
    origin_file "raw.githubusercontent.com/owner/repo/$commit/package.json" <"$REPOSITORY/package.json"
    origin_file github.com/owner/.any <<<public
    local addresses=({https://,ssh://git@}github.com/owner/repo{.git,} git@github.com:owner/repo.git) i
    export GIT_CONFIG_COUNT=${#addresses[@]}
    for i in "${!addresses[@]}"; do
        export "GIT_CONFIG_KEY_$i=url.${SPEC#git+}.insteadOf" "GIT_CONFIG_VALUE_$i=${addresses[i]}"
    done
    as_plain "$1" --needs "repo=github:owner/repo#$commit"
    # Whatever the lockfile says of the bare sources, no cache answers with them.
    local expected
    expected=$(installed repo)
    rm -r node_modules
    run -0 "$PM" install
    diff <(echo "$expected") <(installed repo)
    unset GIT_CONFIG_COUNT
}

@test "a repository on GitHub, which comes as a tarball" {
    origin_start github.com codeload.github.com api.github.com raw.githubusercontent.com
    origin_trust
    export npm_config_cafile=$SSL_CERT_FILE
    under . is_hosted
}

uses_yarn1() {
    repository repo --file yarn.lock '# yarn lockfile v1' --file .npmignore src --manifest "$(events "${EVENTS[@]}")"
    amend '.devDependencies.compiler = "1" | .scripts.build = "compile" | .scripts.prepare += " && yarn build"'
    as_plain "$1" --needs "repo=$SPEC"
    same "$(<node_modules/repo/dist/a)" compiled
}

@test "Yarn 3 and 4 have Yarn 1 pack a repository that has its lockfile" {
    origin_start classic.yarnpkg.com repo.yarnpkg.com
    origin_trust
    origin_file classic.yarnpkg.com/latest.js <"$REGISTRY/yarn/lib/cli.js"
    origin_file repo.yarnpkg.com/tags <<<'{"latest": {"stable": "4.0.0"}, "tags": []}'
    under 'yarn-[34]' uses_yarn1
}

packs_again() {
    builder repo 'cat "$(cat path)" >dist/a || true'
    git_project "$1" --needs "repo=$SPEC"
    echo granted >"$HOME/input"
    echo "$HOME/input" >"$REPOSITORY/path"
    amend .
    run -0 stockade install
    contains "$output" 'remove its checksum'
    stockade allow repo --read "$HOME/input"
    sed -i /checksum/d yarn.lock
    run -0 stockade install
    same "$(<node_modules/repo/dist/a)" granted
}

@test "Yarn 3 and 4 pack again after a grant, once the checksum is out of the lockfile" {
    under 'yarn-[34]' packs_again
}

stays_prepared() {
    # pnpm prepares for `prepack` alone only where the main file is missing.
    builder repo 'cp src/a dist/a' --manifest '{"main": "./dist/a"}'
    [[ $1 != pnpm-* ]] || amend 'del(.scripts.prepare)'
    [[ $1 == yarn-[34] ]] || SPEC=git+file://$REPOSITORY
    git_project "$1" --needs "repo=$SPEC"
    run -0 stockade install --pm "$PM"
    run -0 stockade install locked
    same "$(<node_modules/repo/dist/a)" compiled
    run -0 stockade build --force
    same "$(<node_modules/repo/dist/a)" compiled
    echo changed. >"$REPOSITORY/src/a"
    amend .
    run -0 stockade install "repo@$SPEC#$(git -C "$REPOSITORY" rev-parse HEAD)"
    same "$(<node_modules/repo/dist/a)" changed.
}

@test "it stays prepared when a package is added or it is built again, and follows a new commit" {
    under . stays_prepared
}

refuses() {
    builder repo 'cp src/a dist/a' --file dist/a old --file .gitignore ''
    case $1 in
    yarn-1)
        git_project "$1" --needs "repo=$SPEC"
        run -1 stockade install --pm yarn -- --no-lockfile
        contains "$output" 'only if it is in yarn.lock'
        ;;
    yarn-*)
        git_project "$1" --needs "repo=$SPEC"
        amend '.packageManager = "pnpm@9.0.0"'
        run -1 stockade install
        contains "$output" 'its repository uses pnpm'
        # The last step writes the archive through the link, as it would any file of the jail's.
        amend 'del(.packageManager) | .scripts.prepack = "ln -s repository.tgz ../../package.tgz"'
        run -4 stockade install
        contains "$output" 'a link in its place'
        ;;
    pnpm-*)
        git_project "$1" --needs "repo=$SPEC"
        printf '%s\n' 'diff --git a/dist/a b/dist/a' '--- a/dist/a' '+++ b/dist/a' '@@ -1 +1 @@' -old +new >repo.patch
        merge '{"pnpm": {"patchedDependencies": {"repo@1.0.0": "repo.patch"}}}'
        [[ $1 == pnpm-9 ]] || echo 'patchedDependencies: {repo@1.0.0: repo.patch}' >>pnpm-workspace.yaml
        run -4 stockade install --pm pnpm
        contains "$output" 'patched its sources'
        ;;
    esac
}

@test "what cannot be prepared as the manager would is refused, with the cause" {
    under 'pnpm|yarn' refuses
}
