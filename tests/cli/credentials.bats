# The filtered settings, and the merge of a script's edits, against the real git and package managers.
# shellcheck disable=SC2016,SC2154  # the files name their own variables, and bats sets output
load ../support/common
load ../support/managers

setup() {
    common_setup
    export GIT_CONFIG_NOSYSTEM=1
    echo '{"name": "project"}' >package.json
}

settings() {
    "$REPO/build/tests/bin/settings" "$@"
}

# Puts the filtered text in the place of each of the test's files, as the jail does.
filter_in_place() {
    local listing path
    listing=$(settings list)
    while read -r path; do
        [[ $path != "$BATS_TEST_TMPDIR"/* ]] || jq -j "select(.path == \"$path\").text" <<<"$listing" >"$path"
    done < <(jq -r 'select(.withholds).path' <<<"$listing")
    run -1 grep -r hunter2 "$HOME" "$PROJECT"
}

repository() {
    git init -q .
    git remote add origin https://ada:hunter2@git.test/a.git
    git config http.https://git.test/.extraheader 'AUTHORIZATION: basic hunter2'
    git config tool.list one
    echo '# my note' >>.git/config
}

# as_script ARGUMENT...: runs git on the filtered config, and merges what it did.
as_script() {
    settings list | jq -j 'select(.editable).text' >"$TMPDIR/shown"
    mv .git/config "$TMPDIR/real"
    cp "$TMPDIR/shown" .git/config
    git "$@"
    mv .git/config "$TMPDIR/edited"
    mv "$TMPDIR/real" .git/config
    settings merge .git/config "$TMPDIR/shown" "$TMPDIR/edited"
}

@test "git reads the same settings, less the credentials" {
    repository
    printf '[user]\r\n\tname = " Ada \\"L\\"" \\\r\n x ; c\r\n[include]\r\n\tpath = more\r\n' >"$HOME/.gitconfig"
    printf '%s\n' '[Old.Style] bare' '[github]token=hunter2' '[url "https://x:hunter2@git.test/"]' 'insteadOf = g:' >"$HOME/more"
    local before
    before=$(git config -l)
    contains "$before" github.token=hunter2
    filter_in_place
    same "$(git config -l)" "$(sed -E 's/[a-z]+:hunter2@//; /hunter2/d' <<<"$before")"
}

@test "a merge leaves the file as git itself would have" {
    repository
    local command
    for command in 'config core.hooksPath .husky/_' 'config core.hooksPath other' 'config --add tool.list two' \
        'config --unset core.hooksPath' 'config new.Sub.someKey a#b' 'config --remove-section new.Sub' \
        'config --unset tool.list one' 'remote add second https://git.test/b.git' 'remote set-url second https://git.test/c.git'; do
        cp .git/config "$TMPDIR/before"
        # shellcheck disable=SC2086  # its words
        git $command
        mv .git/config "$TMPDIR/expected"
        cp "$TMPDIR/before" .git/config
        # shellcheck disable=SC2086
        as_script $command
        diff "$TMPDIR/expected" .git/config
    done
    same "$(grep -c hunter2 .git/config)" 2
}

@test "a script's set-url and remove-section neither lose a token nor move it" {
    repository
    as_script remote set-url origin https://other.test/a.git
    same "$(git config --get-all remote.origin.url)" https://other.test/a.git
    as_script config --remove-section http.https://git.test/
    contains "$(git config http.https://git.test/.extraheader)" hunter2
    contains "$(cat .git/config)" ada:hunter2@git.test
    filter_in_place
}

@test "npm, pnpm and Yarn read the same settings, less the credentials" {
    export NPM_TOKEN=hunter2
    printf '%s\n' 'registry=https://ada:hunter2@r.test/npm/' '//r.test/:_authToken=hunter2' 'save-prefix="~" ; mine' >"$HOME/.npmrc"
    printf '%s\n' '//o.test/:_authToken=${NPM_TOKEN}' '@org:registry=https://o.test/' >.npmrc
    printf '%s\n' '"//r.test/:_authToken" hunter2' 'network-timeout 4321' >.yarnrc
    printf '%s\n' 'httpRetry: 7' 'npmScopes:' '  org:' '    npmAuthToken: ${NPM_TOKEN}' \
        '    npmRegistryServer: "https://ada:hunter2@o.test"' >.yarnrc.yml
    manager_use yarn-4
    run -1 env -u NPM_TOKEN yarn config get httpRetry
    contains "$output" NPM_TOKEN
    filter_in_place
    NPM_TOKEN=''
    same "$(yarn config get httpRetry) $(yarn config get npmScopes --json | jq -r .org.npmRegistryServer)" '7 https://o.test'
    manager_use yarn-1
    same "$(yarn config get network-timeout)" 4321
    manager_use npm-11
    same "$(npm config get registry save-prefix @org:registry)" $'registry=https://r.test/npm/\nsave-prefix=~\n@org:registry=https://o.test/'
    manager_use pnpm-10
    same "$(pnpm config get @org:registry 2>&1 | tail -1)" https://o.test/
}
