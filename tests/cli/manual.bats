#!/usr/bin/env bats
# Help, man pages, completions and schemas.
# shellcheck disable=SC2016  # "$git" is an anchor, not a variable

setup() {
    load ../support/common
    load ../support/project
    common_setup
}

commands() {
    stockade --help | awk '/^  [a-z]/ { print $1 }'
}

# completes WORD...: what bash offers for the last word.
completes() {
    # shellcheck disable=SC1091
    source "$REPO/build/completion/stockade.bash"
    # shellcheck disable=SC2034
    COMP_WORDS=(stockade "$@") COMP_CWORD=$#
    _stockade
    echo "${COMPREPLY[*]}"
}

# fits SCHEMA FILE
fits() {
    /usr/bin/python3 -m jsonschema -i "$2" "$REPO/schemas/$1.schema.json" 2>/dev/null
}

@test "every command's help has an example, and the man page has its every option" {
    local command option page
    page=$(MANWIDTH=300 man --warnings -l "$REPO/build/man/stockade.1" 2>warnings)
    same "$(<warnings)" ''
    (($(commands | wc -l) > 8))
    for command in $(commands); do
        run -0 stockade "$command" --help
        contains "${output#*Examples:}" "stockade $command"
        contains "$page" "stockade $command"
        while read -r option; do
            contains "$page" "$option"
        done < <(grep -oP '^  \K--[a-z-]+' <<<"$output")
    done
}

@test "a mistyped command or option gets a suggestion" {
    local row words
    for row in 'instal:stockade install' 'build --stirct:--strict' '--verison:stockade --version' 'ci:install --frozen' \
        'runs lsit:stockade runs list' 'install --frozen-lockfile:mean --frozen?' 'install -D a:after --'; do
        read -ra words <<<"${row%%:*}"
        run -2 stockade "${words[@]}"
        contains "$output" "${row#*:}"
    done
    same "$(stockade help --help)" "$(stockade --help)"
}

@test "bash completes commands, verbs, options and their values" {
    same "$(completes ins)" install
    same "$(completes runs rec)" reconcile
    same "$(completes install --fr)" --frozen
    same "$(completes build --tier l)" landlock
    same "$(completes build --tier = l)" landlock
    same "$(completes build --tier =)" 'full landlock seatbelt'
    same "$(completes corpus -C dir coll)" collate
    same "$(completes corpus add --os m)" macos
    same "$(completes run -- ls --t)" ''
}

@test "zsh completes commands, verbs, options and their values" {
    mkdir functions
    cp "$REPO/build/completion/stockade.zsh" functions/_stockade
    cat >session.zsh <<'END'
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'fpath=(functions $fpath); autoload compinit; compinit -uD; stockade() { echo "$*" >>typed }'
for line in $'ins\t--fro\t' $'runs reco\t' $'build --tier l\t' $'corpus -C . coll\t--format=n\t'; do zpty -w shell "stockade $line"; done
zpty -w shell exit
zpty -r shell >/dev/null
END
    TERM=xterm timeout 60 zsh -f session.zsh || true
    same "$(<typed)" $'install --frozen\nruns reconcile\nbuild --tier landlock\ncorpus -C . collate --format=nub'
}

@test "the schemas accept what Stockade writes and ships" {
    project_package a --postinstall true
    project_package b --postinstall true
    project_write
    stockade allow a --write .git/hooks --read "$HOME/.cache/a/" --host example.test:8443 --env MIRROR
    stockade allow b --any-host --any-version
    stockade deny c
    stockade allow a --read /opt/sdk
    fits stockade "$HOME/.config/stockade/policy.json"
    fits stockade stockade.json
    fits catalog "$REPO/catalog/catalog.json"
    awk '/^```json/ { on = 1; next } /^```/ && on { exit } on' "$REPO/docs/catalog.md" >example.json
    fits catalog example.json
    stockade explain some-browser@2.1.0 --catalog example.json
}

@test "the schemas refuse what Stockade refuses" {
    local grant
    project_write
    for grant in '{"network": false}' '{"hosts": ["*.example.test"]}' '{"paths": {"write": ["etc"]}}' \
        '{"read": {"deps": true}}' '{"netwrok": true}' '{"linux": {"macos": {"network": true}}}' \
        "{\"paths\": {\"write\": [\"\$workspace/a\"]}}"; do
        echo "{\"packages\": {\"a\": {\"default\": $grant}}}" >catalog.json
        run -1 fits catalog catalog.json
        run -2 stockade explain a@1.0.0 --catalog catalog.json
        echo "{\"version\": 1, \"packages\": {\"a\": {\"allow\": [{\"anyVersion\": true, \"grant\": $grant}]}}}" >stockade.json
        run -1 fits stockade stockade.json
        run -2 stockade build
        rm stockade.json
    done
    echo '{"packages": {"a": {"default": {"paths": {"write": ["/etc"]}}}}}' >catalog.json
    run -1 fits catalog catalog.json
    run -2 stockade explain a@1.0.0 --catalog catalog.json
}

@test "the two schemas define a grant alike, but that only a policy grants bins and absolute paths" {
    same "$(jq '.definitions | del(.paths.items.pattern, .fields.properties.bins, (.[].propertyNames.enum[]? | select(. == "bins")))' \
        "$REPO/schemas/stockade.schema.json")" "$(jq '.definitions | del(.paths.items.pattern)' "$REPO/schemas/catalog.schema.json")"
}
