#!/usr/bin/env bats
# allow, deny and explain, and the files that they read.
# shellcheck disable=SC2016,SC2088,SC2154  # anchors and ~ are Stockade's to expand; bats sets stderr
# shellcheck disable=SC2030,SC2031  # each test has its own variables

load ../support/common
load ../support/project

setup() {
    common_setup
    CATALOG=$BATS_TEST_TMPDIR/catalog.json
    echo '{"packages": {"a": {"default": {"network": true, "hosts": ["cdn.test"], "win": {"network": null}},
        "versions": {"<1.0.0": {"write": {"deps": true}}}}}}' >"$CATALOG"
}

one_package() {
    project_package a --postinstall true "$@"
    project_write
}

# Replaces the tree, and keeps stockade.json.
reinstall() {
    rm -r node_modules "$PROJECT.packages"
    project_package "$@" --postinstall true
    project_write
}

# answer PACKAGE FILTER [FLAG...]
answer() {
    stockade explain "$1" --json "${@:3}" | jq -cSr "$2"
}

@test "allow writes a sorted file, bound to the release, that explain reads" {
    project_package z --postinstall true
    one_package
    stockade allow z --any-host
    stockade allow a --host B.test:8443 --env MIRROR --write .git/hooks/ --read ./conf/../tool.yml
    stockade allow a --host a.test --write '~/.cache/a/' --write "$PROJECT/node_modules/.client/"
    same "$(jq -c '[.version, (.packages | keys_unsorted)]' stockade.json)" '[1,["a","z"]]'
    same "$(jq -r '.packages.a.allow[].checksum' stockade.json)" \
        "$(jq -r '.packages["node_modules/a"].integrity' package-lock.json)"
    same "$(answer a '[.name, .version, .source, .grant.hosts, .grant.env]')" \
        '["a","1.0.0","project",["a.test","b.test:8443"],["MIRROR"]]'
    same "$(answer a .grant.paths)" \
        '{"read":["$project/tool.yml"],"write":["$git/hooks/","$home/.cache/a/","$modules/.client/"]}'
    run -0 stockade allow a --host a.test
    contains "$output" 'is unchanged'
}

@test "a project's grant adds to the catalog's, and --remove takes it back without widening" {
    one_package
    stockade allow a --host m.test --write out/
    same "$(answer a '[.source, .grant.hosts]' --catalog "$CATALOG")" '["catalog+project",["cdn.test","m.test"]]'
    stockade allow a --remove --write out
    same "$(answer a .grant)" '{"hosts":["m.test"],"network":true}'
    stockade allow a --any-host
    same "$(answer a .grant)" '{"network":true,"userHosts":["m.test"]}'
    stockade allow a --remove --any-host --host m.test
    same "$(jq -c .packages stockade.json)" '{}'
    stockade allow a --env A
    stockade allow a --remove
    same "$(answer a '[.source, .grant]')" '["none",{}]'
}

@test "a path outside the project and the home goes in the user's settings, unless a flag says where" {
    local opt=$BATS_TEST_TMPDIR/opt mine=$HOME/.config/stockade/policy.json
    one_package
    mkdir -p "$opt/sdk"
    stockade allow a --read ../opt/sdk --write out/
    stockade allow a --project --write "$opt/log"
    stockade allow a --user --env MINE
    same "$(jq -cS '.packages.a.allow[].grant' "$mine")" "{\"env\":[\"MINE\"],\"paths\":{\"read\":[\"$opt/sdk/\"]}}"
    same "$(answer a '[.source, .grants.project.paths.write[]] | join(" ")')" "project+user \$project/out/ $opt/log"
    contains "$(stockade explain a 2>&1)" 'Of that, from ~/.config/stockade/policy.json'
    same "$(cd / && answer a@1.0.0 .source)" user

    stockade allow a --remove --project --read "$opt"
    same "$(answer a .grants.user.paths.read[])" "$opt/sdk/"
    stockade allow a --remove --write "$opt" --read "$opt"
    same "$(answer a '[.grant.paths[][]]')" '["$project/out/"]'
    stockade allow a --remove
    same "$(answer a .source)" none
}

@test "the user's grant is bound to its release, and that of a local package to its project" {
    one_package
    stockade allow a --read /no/sdk
    reinstall a@2.0.0
    same "$(answer a .source)" none
    contains "$(answer a .notices)" 'policy.json: that was written for another version'
    stockade allow a
    same "$(answer a .source)" user

    reinstall b --link lib
    stockade allow b --read /no/sdk
    same "$(answer b .source)" user
    cp -a . ../other
    same "$(cd ../other && answer b .source)" none
}

@test "a stored variable that allow refuses is reported, and can be removed" {
    one_package
    echo '{"version": 1, "packages": {"a": {"allow": [{"anyVersion": true, "grant": {"env": ["PATH"]}}]}}}' >stockade.json
    contains "$(answer a .notices)" 'does not see your $PATH'
    stockade allow a --remove --env PATH
    same "$(answer a .source)" none
}

@test "the user's file may have a byte-order mark and CRLF, and a broken one is named" {
    local mine=$HOME/.config/stockade/policy.json
    one_package
    mkdir -p "${mine%/*}"
    printf '\xef\xbb\xbf{"version": 1,\r\n"packages": {"a": {"deny": "scripts"}}}\r\n' >"$mine"
    same "$(answer a .source)" denied
    echo '{"version": 2}' >"$mine"
    run -2 stockade build
    contains "$output" "$mine"
}

@test "a grant ends with its release until it is renewed; --any-version outlives it" {
    one_package
    stockade allow a --env A
    reinstall a@1.0.1
    same "$(answer a .grant)" '{}'
    contains "$(answer a .notices)" 'To renew it: stockade allow a'
    stockade allow a
    same "$(answer a .grant)" '{"env":["A"]}'
    same "$(jq -c '[.packages.a.allow[].version]' stockade.json)" '["1.0.1"]'
    stockade allow a --any-version
    reinstall a@2.0.0
    same "$(answer a .grant)" '{"env":["A"]}'
    reinstall a@2.0.0 --from https://elsewhere.test/a.tgz
    same "$(answer a .grant)" '{}'
    run -2 stockade allow a --any-version --env A
    contains "$output" "registry's packages"
}

@test "a package that only calls itself by a name gets neither its entry nor its allowance" {
    project_package a --as fake --from file:fake.tgz --postinstall true
    project_package b --needs a
    project_package a --under b --bundled --postinstall true
    project_package a --as real --postinstall true
    project_write
    run -0 stockade allow a --env A
    contains "$output" 'left out. To mean that one, write node_modules/'
    same "$(answer real '[.name, .alias, .source]' --catalog "$CATALOG")" '["a","real","catalog+project"]'
    same "$(answer a '[.others[].grant]' --catalog "$CATALOG")" '[{},{}]'
    stockade allow node_modules/b/node_modules/a --env B
    same "$(answer node_modules/b/node_modules/a .grant)" '{"env":["B"]}'
    same "$(answer fake .grant)" '{}'
    stockade allow fake --env C
    stockade deny fake
    same "$(answer a '[.grant.env, [.others[].skipped]]')" '[["A"],[false,true]]'
    stockade allow fake --remove
    same "$(answer a '[.grant.env, [.others[] | .skipped, .grant.env]]')" '[["A"],[false,["B"],false,null]]'
}

@test "two strangers under one name must be told apart" {
    project_package b --needs a=file:other.tgz
    project_package a --under b --from file:other.tgz
    one_package --from file:a.tgz
    run -2 stockade allow a --env A
    contains "$output" node_modules/b/node_modules/a
    [[ ! -e stockade.json ]]
}

@test "deny skips scripts or withholds the entry, and allow undoes it" {
    one_package
    stockade deny a
    same "$(answer a '[.source, .skipped, .grant]' --catalog "$CATALOG")" '["denied",true,{}]'
    stockade deny a --catalog-grant
    stockade allow a --env A
    same "$(answer a '[.skipped, .grant]' --catalog "$CATALOG")" '[false,{"env":["A"]}]'
    stockade allow a
    same "$(answer a .source --catalog "$CATALOG")" catalog+project
    run -0 stockade deny later
    contains "$output" 'later is not installed'
    same "$(answer later@1.0.0 .source)" denied
}

@test "explain needs no project for a version, and resolves bands and systems" {
    same "$(answer a@0.9.0 '[.source, .grant]' --catalog "$CATALOG")" '["catalog",{"write":{"deps":true}}]'
    same "$(answer a@1.0.0 .grant --catalog "$CATALOG" --os macos)" '{"hosts":["cdn.test"],"network":true}'
    same "$(answer a@1.0.0 .grant --catalog "$CATALOG" --os windows)" '{}'
    same "$(answer @s/unknown@1.0.0 '[.name, .source, .grant]')" '["@s/unknown","none",{}]'
    run -2 stockade explain a
    run -2 stockade explain a@latest
    run -2 stockade explain a@1.0.0 --os beos
}

@test "explain shows the mark of an entry that is not verified, and a package's text stays text" {
    project_package a --postinstall $'echo \e[2J'
    project_write
    echo '{"packages": {"a": {"default": {"hosts": ["cdn.test"]}, "unverified": "read in its source"}}}' >"$CATALOG"
    run -0 --separate-stderr stockade explain a --catalog "$CATALOG"
    same "$output" ''
    contains "$stderr" 'not verified: read in its source'
    contains "$stderr" 'postinstall: echo \x1b[2J'
    same "$(answer a .catalog.unverified --catalog "$CATALOG")" 'read in its source'
}

@test "bad arguments get exit 2 and the cause, and change nothing" {
    one_package
    stockade allow a --env A
    mkdir -p "$HOME/.local/state/stockade"
    ln -s "$HOME/.local/state/stockade" link
    local before cause words
    before=$(snapshot .)
    while IFS='|' read -r cause words; do
        read -ra words <<<"$words"
        run -2 stockade "${words[@]}"
        contains "$output" "$cause"
        lacks "$output" hunter2
    done <<'END'
missing the package|allow
is not installed|allow absent --env A
The project has 1.0.0|allow a@2.0.0 --env A
own code|deny project
not a version or a range|deny a@latest
the kernel's files|allow a --env B --read /proc/self/environ
the kernel's files|allow a --write /dev/sda
Stockade's own|allow a --write ~/.config/stockade/policy.json
either --user or --project|allow a --user --project --env B
cannot pass PATH|allow a --env PATH
the package manager sets it|allow a --env npm_package_name
Stockade's own|allow a --write stockade.json
Stockade's own|allow a --read link/key
Stockade's own|allow a --write node_modules/.stockade/x
all of it|allow a --write node_modules
installed dependency|allow a --write $dep/absent/
not a URL: write m.test|allow a --host https://u:hunter2@m.test/x
no wildcards|allow a --host *.test
1 to 65535|allow a --host m.test:99999
only the name|allow a --env B=hunter2
END
    same "$(snapshot .)" "$before"
}

@test "a broken policy or catalog gets exit 2 with file, place and cause, and is left alone" {
    one_package
    local cause text
    while IFS='|' read -r cause text; do
        echo "$text" >stockade.json
        run -2 stockade allow a --env A
        contains "$output" "stockade.json$cause"
        same "$(<stockade.json)" "$text"
    done <<'END'
:1:15: string or '}' expected|{"version": 1,}
:1:24: duplicate object key|{"version": 1, "version": 1}
: .version: the file is of version 2|{"version": 2, "new": true}
: .packages["a@next"]: "next" is not a version|{"version": 1, "packages": {"a@next": {"deny": "scripts"}}}
: .packages["a@"]: "" is not a version|{"version": 1, "packages": {"a@": {"block": true}}}
: .packages["a b"]: "a b" is not a package's name|{"version": 1, "packages": {"a b": {"block": true}}}
: .packages["a@1"]: a key with a version only|{"version": 1, "packages": {"a@1": {"allow": []}}}
: .packages.a.block: must be|{"version": 1, "packages": {"a": {"block": "1.0.0"}}}
: .packages["@a/*"]: a pattern|{"version": 1, "packages": {"@a/*": {"block": true}}}
: .strict: must be|{"version": 1, "strict": "yes"}
:1:1: the file is empty|
:1:1: JSON has no comments|// mine
: .version: must be the whole number 1|{"packages": {}}
: .packages.a.deny: must be|{"version": 1, "packages": {"a": {"deny": true}}}
: .packages.a.allow[0].source: is missing|{"version": 1, "packages": {"a": {"allow": [{"grant": {}}]}}}
END
    rm stockade.json
    echo '{"packages": {"b": {"default": {"network": false}}}}' >"$CATALOG"
    run -2 stockade explain a --catalog "$CATALOG"
    contains "$output" 'catalog.json: .packages.b.default.network: must be true'
    ln -s gone stockade.json
    run -2 stockade explain a
}

@test "a file with a byte-order mark and CRLF, in a path with accents, keeps its notes" {
    PROJECT="$PROJECT/mon projet é" && mkdir "$PROJECT" && cd "$PROJECT"
    one_package
    printf '\xef\xbb\xbf{"$schema": "s", "version": 1,\r\n"packages": {"a": {"notes": "é", "allow": [%s]}}}\r\n' \
        '{"anyVersion": true, "grant": {"env": ["A"], "notes": "why"}}' >stockade.json
    stockade allow a --any-version --write 'dossier é/'
    same "$(jq -c '[."$schema", (.packages.a | .notes, .allow[].grant.notes)]' stockade.json)" '["s","é","why"]'
    same "$(answer a '[.grant.env, .grant.paths.write]')" '[["A"],["$project/dossier é/"]]'
}

@test "from a workspace, the root's policy is edited, with paths from the root" {
    project_package member --workspace packages/member
    one_package
    cd packages/member
    stockade allow a --write out/
    [[ ! -e stockade.json ]]
    same "$(jq -c '.packages.a.allow[].grant.paths.write' "$PROJECT/stockade.json")" '["$project/out/"]'
}

@test "edits at the same time all arrive" {
    one_package
    seq 12 | xargs -P 12 -I N "$STOCKADE" allow a --env VAR_N
    same "$(answer a '.grant.env | length')" 12
}

@test "the build indexes a catalog by name, and refuses a broken one" {
    local embed=${STOCKADE%/*}/gen/embed-catalog
    echo '{"packages": {"b": {"default": {"network": true, "notes": "é??/"}}, "a": {"default": {"env": ["A"]}}}}' >"$CATALOG"
    "$embed" "$CATALOG" >catalog.inc
    echo '#include <stdio.h>
        #include <string.h>
        #include "catalog.inc"
        int main(void) {
            for (const unsigned *at = built_in_names; *at; at++)
                printf("{\"%s\": %s}", built_in_text + *at, strchr(built_in_text + *at, 0) + 1);
        }' | cc -I. -x c -o list -
    same "$(./list | jq -cs add)" "$(jq -c '.packages | {a, b}' "$CATALOG")"
    echo '{"packages": {"a": {}}}' >"$CATALOG"
    run -2 "$embed" "$CATALOG"
    contains "$output" '.packages.a.default: is missing'
}

@test "a grant of a directory or a host is written as that alone, and a released file keeps its meaning" {
    one_package
    stockade allow a --write generated/ --read '~/.cache/a/' --host a.test
    stockade allow . --write '~/.bashrc'
    local paths='"paths":{"read":["$home/.cache/a/"],"write":["$project/generated/"]}' before
    same "$(jq -cS '.packages.a.allow[].grant' stockade.json)" "{\"hosts\":[\"a.test\"],$paths}"
    same "$(jq -c .project.grant stockade.json)" '{"paths":{"write":["$home/.bashrc"]}}'
    before=$(answer a .grant)

    jq '.packages.a.allow[0].grant += {read: {userHome: true}, write: {project: true}, network: true}' stockade.json >released
    cp released stockade.json
    same "$(answer a .grant)" "$before"
    stockade allow a
    cmp released stockade.json
    stockade deny other
    lacks "$(<stockade.json)" true
    same "$(answer a .grant)" "$before"
}

@test "a renewal changes one line, and goes by the lockfile while node_modules has the old release" {
    one_package
    stockade allow a --write generated/ --host a.test
    cp stockade.json before.json
    cp -a node_modules old
    reinstall a@1.1.0
    rm -r node_modules && mv old node_modules
    run -0 stockade allow a
    contains "$output" 'goes by the lockfile'
    stockade allow a
    run -1 diff before.json stockade.json
    same "${#lines[@]}" 4
    contains "${lines[3]}" '"source": "registry", "version": "1.1.0", "checksum": "sha512-'
}

@test "deny takes a range, prereleases included, and allow lifts it only for what it means" {
    one_package
    same "$(stockade deny 'a@>=1.5 <2' --json | jq -c '[.deny, .keys]')" '["scripts",["a@>=1.5 <2"]]'
    stockade allow a --env A
    stockade allow a
    same "$(answer a .skipped) $(answer a@1.5.0-rc.1 .skipped) $(answer a@2.0.0 .skipped)" 'false true false'
    run -0 stockade deny 'a@<=1.0.0'
    contains "$output" "stockade allow 'a@<=1.0.0'"
    run -0 stockade build
    contains "$output" 'stockade.json denies its scripts'
    stockade allow a
    same "$(jq -c '.packages | keys' stockade.json)" '["a","a@>=1.5 <2"]'
    stockade allow 'a@>=1.5 <2'
    same "$(jq -c '.packages | keys' stockade.json)" '["a"]'
}
