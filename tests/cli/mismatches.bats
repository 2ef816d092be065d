# Packages whose scripts are not those that the lockfile or the registry announces.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; reports quote with backticks
load ../support/common
load ../support/build
load ../support/managers
load ../support/registry

setup_file() {
    local silent='{"scripts": null, "hasInstallScript": null}'
    registry_start
    registry_package node-gyp
    registry_package honest --postinstall 'touch ran-honest'
    registry_package @s/hidden --postinstall 'touch ran-hidden' --claims "$silent"
    registry_package hidden-too --postinstall 'touch ran-too' --claims "$silent"
    registry_package promised --claims '{"scripts": {"install": "true"}, "hasInstallScript": true}'
    registry_package other --postinstall 'touch ran-other' --claims '{"scripts": {"postinstall": "true"}}'
    registry_package addon --file binding.gyp '{}' --postinstall 'touch ran-addon' --claims "$silent"
    # What publishing does to real packages.
    registry_package gyp --file binding.gyp '{}' --claims '{"scripts": {"install": "node-gyp rebuild"}}'
    registry_package gyp-unsaid --file binding.gyp '{}'
    registry_package prebuilt --manifest '{"scripts": {"build": "node-gyp build"}}' \
        --claims '{"scripts": {"install": "node-gyp rebuild"}, "hasInstallScript": true}'
    registry_package pathed --install ./node_modules/.bin/tool --claims '{"scripts": {"install": "tool"}}'
    export MANAGERS=${MANAGERS:-npm-11 pnpm-12 yarn-4 bun-1}
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
    registry_use
}

told() { jq -r '[.mismatches[] | "\(.name):\(.kind):\(.source)"] | sort | join(" ")' <<<"$output"; }
ran() { find . -name 'ran-*' -printf '%f\n' | cut -c5- | sort | xargs; }

# tells MANAGER
tells() {
    local expected='' scripts='hidden honest other' name
    manager_project "$1" --needs honest --needs @s/hidden --needs promised --needs other --needs gyp \
        --needs gyp-unsaid --needs prebuilt --needs pathed
    for name in gyp gyp-unsaid pathed; do
        stockade deny "$name" 2>/dev/null
    done
    case $1 in
    npm-*) expected='@s/hidden:unannounced:lockfile other:changed:registry promised:missing:registry' scripts='honest other' ;;
    pnpm-9 | pnpm-10 | yarn-4) expected='@s/hidden:unannounced:registry other:changed:registry promised:missing:registry' ;;
    pnpm-*) expected='@s/hidden:unannounced:registry promised:missing:registry' ;;
    bun-*) expected='@s/hidden:unannounced:lockfile promised:missing:lockfile' ;;
    esac
    run -0 --separate-stderr stockade install --pm "$PM" --json
    same "$(told)" "$expected"
    same "$(ran)" "$scripts"
    [[ -z $expected ]] || contains "$stderr" '@s/hidden@1.0.0 is not as announced'
}

@test "what differs is told as far as the manager keeps it, and what publishing does is no difference" {
    each_manager tells
}

@test "under npm a script that only the tarball has does not run, and is signed for although nothing runs" {
    manager_project npm-11 --needs @s/hidden
    npm install
    same "$(ran)" ''
    rm -rf node_modules "$HOME/.npm"
    run -0 --separate-stderr stockade install --frozen --json
    same "$(ran)" ''
    contains "$stderr" 'the lockfile has no install script, and the package has postinstall `touch ran-hidden`. As under npm'
    local id mismatches
    id=$(jq -r .run <<<"$output") mismatches=$(jq -c .mismatches <<<"$output")
    run -0 stockade runs show "$id" --json
    same "$(jq -c '.records[] | .mismatches // empty' <<<"$output")" "$mismatches"
    stockade key >key.pub
    stockade runs export "$id" --out evidence
    stockade verify evidence --key key.pub
    run -0 stockade explain @s/hidden
    contains "$output" 'is not as announced'
}

@test "under npm a binding.gyp hides no other script, and brings in none that the lockfile leaves out" {
    manager_project npm-11 --needs addon
    npm install --ignore-scripts
    run -0 stockade explain addon
    contains "$output" "the registry's manifest has no install script"
    sed -i '/hasInstallScript/d; s/\(=="\),$/\1/' package-lock.json node_modules/.package-lock.json
    run -0 stockade explain addon
    contains "$output" 'runs     install: node-gyp rebuild'
    lacks "$output" 'runs     postinstall'
    contains "$output" 'postinstall `touch ran-addon` and install `node-gyp rebuild`'
    # Where npm's record of the tree is lost, `npm rebuild` runs it, and it is still reported.
    rm node_modules/.package-lock.json
    run -0 stockade explain addon
    contains "$output" 'runs     postinstall'
    contains "$output" 'the lockfile has no install script'
    lacks "$output" 'is not run'
}

# excuses MANAGER: silence counts once the registry is seen to announce another package's scripts.
excuses() {
    manager_afresh
    manager_project "$1" --needs @s/hidden
    run -0 --separate-stderr stockade install --pm "$PM" --json
    same "$(told)" ''
    run -0 --separate-stderr stockade install honest hidden-too --json
    contains "$(told)" hidden-too:unannounced
}

@test "a registry that announces no package's scripts raises no alarm" {
    excuses pnpm-12
    excuses bun-1
}

@test "a lockfile from a Bun that kept no flag raises no alarm" {
    manager_project bun-1 --needs honest
    bun install --ignore-scripts
    sed -i 's/"hasInstallScript": true//' bun.lock
    run -0 --separate-stderr stockade install other --json
    same "$(told) $(ran)" ' honest other'
}

@test "the project's own patch of a script raises no alarm" {
    manager_project pnpm-12 --needs promised --needs honest
    printf '%s\n' 'diff --git a/binding.gyp b/binding.gyp' 'deleted file mode 100644' '--- a/binding.gyp' '+++ /dev/null' \
        '@@ -1 +0,0 @@' '-{}' >gyp.patch
    merge '{"dependencies": {"gyp-unsaid": "1"}}'
    echo 'patchedDependencies: {gyp-unsaid@1.0.0: gyp.patch}' >>pnpm-workspace.yaml
    run -0 --separate-stderr stockade install --pm pnpm --json
    same "$(told)" promised:missing:registry
}
