# `stockade init`. managers.bats shows that each real manager obeys what it writes.
load ../support/common
load ../support/managers

setup() {
    common_setup
    echo '{}' >package.json
}

@test "init keeps the file's comments, line ends, mode and link, and a second one changes nothing" {
    printf '\xef\xbb\xbf# ours\r\nignore-scripts = false ; for now\r\nfund=false\r\n' >shared
    chmod 600 shared
    ln -s shared .npmrc
    run -0 stockade init
    contains "$output" 'changed .npmrc: ignore-scripts=true'
    contains "$output" 'On macOS and Windows'
    same "$(<shared)" $'\xef\xbb\xbf# ours\r\nignore-scripts = true ; for now\r\nfund=false\r'
    [[ -L .npmrc && $(stat -c %a shared) == 600 ]]
    local before
    before=$(snapshot .)
    run -0 stockade init
    contains "$output" '.npmrc already has'
    same "$(snapshot .)" "$before"
}

@test "init finds the setting in a file whose lines end in a bare return" {
    printf '# ours\rnodeLinker: node-modules\renableScripts: true\r' >.yarnrc.yml
    run -0 stockade init
    same "$(<.yarnrc.yml)" $'# ours\rnodeLinker: node-modules\renableScripts: false\r'
}

@test "init from a workspace member writes at the root, and tells what the allow-lists mean" {
    manager_use pnpm-12
    mkdir -p p/a
    echo '{}' >p/a/package.json
    printf 'packages: [p/*]\nallowBuilds:\n  good: true\n  bad: false\n' >pnpm-workspace.yaml
    cd p/a
    run -0 stockade init
    contains "$output" 'These stay unbuilt: bad'
    contains "$output" 'with no extra capability: good'
    same "$(tail -n 1 "$PROJECT/pnpm-workspace.yaml")" 'ignoreScripts: true'
    same "$(ls -A)" package.json
}

@test "a file that cannot be edited safely is named, and no file changes" {
    echo '{packages: []}' >pnpm-workspace.yaml
    run -2 stockade init
    contains "$output" 'Set this in it by hand: ignoreScripts: true'
    [[ ! -e .npmrc ]]
    rm pnpm-workspace.yaml
    printf '\xff\xfea\0' >.npmrc
    run -2 stockade init
    contains "$output" 'Save it as UTF-8'
}

@test "init warns of a package that Yarn would build all the same" {
    echo '{"dependenciesMeta": {"a": {"built": true}}}' >package.json
    echo 'nodeLinker: node-modules' >.yarnrc.yml
    run -0 stockade init
    contains "$output" 'runs the scripts of a unconfined'
    contains "$output" 'All others stay unbuilt'
}
