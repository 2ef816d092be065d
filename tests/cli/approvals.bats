# The lists of approved packages, with each real manager beside Stockade. MANAGERS=all runs every version.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031  # bats sets output and stderr; scripts expand their own variables
load ../support/common
load ../support/build
load ../support/managers
load ../support/registry

setup_file() {
    local name fixtures=$BATS_FILE_TMPDIR/fixtures
    registry_start
    for name in a b inner real remote; do
        registry_package "$name" --postinstall "touch ran-$name"
    done
    registry_package holder --needs inner --manifest '{"trustedDependencies": ["inner"]}'
    registry_package foreign --postinstall 'touch ran-foreign' --manifest '{"os": ["win32"]}'
    registry_package tool@4.0.0 --bin allow-scripts=run --file run '#!/bin/sh'
    registry_package tool@5.0.0 --bin allow-scripts=run --file run '#!/bin/sh'
    package_make "$fixtures/package" a --postinstall 'touch ran-tgz'
    tar -czf "$fixtures/x.tgz" -C "$fixtures" package
    # npm also runs a repository's scripts in its clone, whatever the list says.
    repository "$fixtures/g.git" g --postinstall 'case $PWD in */node_modules/*) touch ran-git ;; esac'
    repository "$fixtures/p.git" p --prepare 'true'
    export FIXTURES=$fixtures MANAGERS=${MANAGERS:-npm-12 pnpm-12 yarn-4 bun-1}
}

teardown_file() {
    registry_stop
}

setup() {
    common_setup
}

repository() {
    package_make "$@"
    git -C "$1" init -q
    git -C "$1" add .
    git -C "$1" -c user.name=test -c user.email=test@example.test commit -q -m first
}

# project MANAGER: it has a, b, "inner" by way of another, and "real" under the name "nick".
project() {
    manager_afresh
    manager_use "$1"
    package_make . project --postinstall 'touch ran-own' --needs a --needs b --needs holder --needs nick=npm:real@1
    case $1 in
    npm-*) printf '%s\n' allow-git=all allow-remote=all >.npmrc ;;
    yarn-[34]) echo 'nodeLinker: node-modules' >.yarnrc.yml ;;
    esac
}

# sources: adds a tarball that claims to be "a", a directory, and except under Yarn a repository and a URL.
sources() {
    cp "$FIXTURES/x.tgz" .
    package_make dir d --postinstall 'touch ran-dir'
    merge '{"dependencies": {"t": "file:x.tgz", "dd": "file:dir"}}'
    [[ $PM == yarn ]] || merge "{\"dependencies\": {\"gg\": \"$(git_spec g)\", \"rr\": \"$(url)\"}}"
}

git_spec() { echo "git+file://$FIXTURES/$1.git"; }
url() { echo "$REGISTRY_URL/remote/-/remote-1.0.0.tgz"; }
field() { merge "{\"$1\": $2}"; }
npmrc() { printf '%s\n' "$@" >>.npmrc; }
yaml() { printf '%s\n' "$@" >>pnpm-workspace.yaml; }
yarnrc() { printf '%s\n' "$@" >>.yarnrc.yml; }
ran() { find . -name 'ran-*' -printf '%f\n' | cut -c5- | sort -u | xargs; }
settings() { jq -cS . package.json && find . -maxdepth 1 -name pnpm-workspace.yaml -exec cat {} +; }

# agree: reads rows of "MANAGERS | STATUS SCRIPT... | SET-UP | ARGUMENTS". The manager and Stockade must both end
# with that status, run those scripts, and leave the same settings. A row that starts with "+" needs MANAGERS=all.
agree() {
    local row rows patterns expected prepare arguments each pattern left words
    mapfile -t rows
    for row in "${rows[@]}"; do
        IFS='|' read -r patterns expected prepare arguments <<<"${row//||/¦}"
        read -ra patterns <<<"$patterns"
        read -ra words <<<"$arguments"
        [[ ${patterns[0]} != + || $MANAGERS == all ]] || continue
        for each in $(manager_list); do
            for pattern in "${patterns[@]}"; do
                # shellcheck disable=SC2053  # it is a pattern
                [[ $each == $pattern ]] || continue
                echo "under $each: $row"
                project "$each" && eval "${prepare//¦/||}"
                run "$PM" install "${words[@]}"
                same "$(xargs <<<"$PM: $status $(ran)")" "$(xargs <<<"$PM: $expected")" || fail "$output"
                left=$(settings)
                project "$each" && eval "${prepare//¦/||}"
                run stockade install --pm "$PM" -- "${words[@]}"
                same "$(xargs <<<"$status $(ran)")" "$(xargs <<<"$expected")" || fail "$output"
                same "$(settings)" "$left"
            done
        done
    done
}

@test "npm's allowScripts" {
    agree <<'ROWS'
npm-12 | 0 a own real | sources; field allowScripts '{"a": true, "real@1.0.0 || 2.0.0": true, "b@^1": true, "nick": true, "remote": true, "g": true, "d": true, "inner": true, "inner@1.0.0": false}'
+ npm-12 | 0 dir git own remote tgz | sources; field allowScripts "{\"file:x.tgz\": true, \"any@./dir\": true, \"$(git_spec g)\": true, \"$(url)\": true}"
npm-1[12] | 1 | field allowScripts '{"a": true}'; npmrc strict-allow-scripts=true
+ npm-1[12] | 1 | npmrc strict-allow-scripts=true
+ npm-1[12] | 1 | field allowScripts '{"a": true}' | --strict-allow-scripts
+ npm-1[12] | 0 a own | field allowScripts '{"a": true, "b": false, "inner": false, "real": false}'; field optionalDependencies '{"foreign": "1"}'; npmrc strict-allow-scripts=true
+ npm-1[12] | 1 | field allowScripts '{"a": true, "b": false, "inner": false, "real": false}'; field devDependencies '{"remote": "1"}'; npmrc strict-allow-scripts=true | --omit=dev
+ npm-12 | 0 own | field allowScripts '{}'
+ npm-12 | 0 a b own | npmrc 'allow-scripts=a, b@1.0.0'
+ npm-12 | 0 b own | npmrc allow-scripts=a; field allowScripts '{"b": true}'
+ npm-12 | 0 a own | npmrc allow-scripts=a; field allowScripts '{"b@latest": true}'
+ npm-12 | 0 b own | npmrc omit-lockfile-registry-resolved=true; field allowScripts '{"a@2.0.0": true, "b": true}'
+ npm-12 | 0 b own | field allowScripts '{"a": true, "b": true}'; field bundleDependencies '["a"]'
+ npm-1[12] | 0 a b inner own real | field allowScripts '{"a": false}'; npmrc dangerously-allow-all-scripts=true strict-allow-scripts=true
npm-11 | 0 a dir git inner own remote tgz | sources; field allowScripts '{"a": true, "b": false, "real": false, "remote": false}'
npm-10 yarn-1 pnpm-9 | 0 a b inner own real | field allowScripts '{"a": false}'; npmrc strict-allow-scripts=true
ROWS
}

@test "pnpm's allowBuilds and permissions" {
    agree <<'ROWS'
pnpm-1[12] | 1 a own real remote | sources; yaml 'allowBuilds: {a: true, real@1.0.0 || 2.0.0: true, nick: true, "in*": true, g: true, d: true, t: true, remote: true, b: set this to true or false}'
+ pnpm-1[12] | 0 dir git own tgz | sources; yaml 'strictDepBuilds: false' "allowBuilds: {a@file:x.tgz: true, d@file:dir: true, g@$(git_spec g): true}"
+ pnpm-1[12] | 0 a own | yaml 'allowBuilds: {a: true, b: true, b@1.0.0: false, inner: false, real: false}'
pnpm-1? | 1 | yaml 'allowBuilds: {a: true}' 'strictDepBuilds: false'; field dependencies "{\"p\": \"$(git_spec p)\"}"
+ pnpm-1[12] | 0 b own | field pnpm '{"onlyBuiltDependencies": ["a"]}'; yaml 'onlyBuiltDependencies: [inner]' 'allowBuilds: {b: true}' 'strictDepBuilds: false'
pnpm-12 | 0 a inner own | yaml 'allowBuilds: {a: false, b: true, inner: true, real: no}' 'permissions: {a: {build: true}, b: {build: false}, inner: {skills: true}}'
pnpm-12 | 1 a own | yaml 'permissions: {rules: {a: {build: true}}, unused: ignore}'
pnpm-12 | 0 b inner own real | yaml 'allowBuilds: {a: false}' 'dangerouslyAllowAllBuilds: true'
pnpm-11 | 0 a b inner own real | yaml 'allowBuilds: {a: false}' 'dangerouslyAllowAllBuilds: true'
+ pnpm-12 | 1 b own | yaml 'allowBuilds: {}' | --allow-build=b
+ pnpm-1? | 1 own | yaml 'strictDepBuilds: true'
+ pnpm-1[12] | 0 a own | yaml 'allowBuilds: {a: true}' | --config.strict-dep-builds=false
+ pnpm-1[12] | 0 a b inner own real | yaml 'allowBuilds: {a: true}' | --dangerously-allow-all-builds
+ pnpm-1[12] | 1 a own | yaml 'allowBuilds: {a: true}' 'nodeLinker: hoisted'
+ pnpm-1[12] | 1 a b own | yaml 'allowBuilds: {a: true}'; echo 'exports.hooks = {updateConfig: (c) => ({...c, allowBuilds: {...c.allowBuilds, b: true}})}' >.pnpmfile.cjs
ROWS
}

@test "the lists of pnpm 9 and 10" {
    [[ $MANAGERS == all ]] || skip 'MANAGERS=all runs it'
    agree <<'ROWS'
+ pnpm-10 | 0 a b own real | sources; echo '["real"]' >list.json; yaml 'onlyBuiltDependencies: [a, g, d]' 'ignoredBuiltDependencies: [a]' 'allowBuilds: {b@1.0.0: true}' 'onlyBuiltDependenciesFile: list.json'
+ pnpm-9 | 0 a dir git own tgz | sources; field pnpm '{"onlyBuiltDependencies": ["a", "d", "g", "nick", "b@1.0.0"]}'
+ pnpm-9 pnpm-10 | 0 a own | field pnpm '{"onlyBuiltDependencies": ["a"]}'; yaml 'packages: [.]' 'onlyBuiltDependencies: [b]'
+ pnpm-9 pnpm-10 | 0 b own | echo '["b"]' >list.json; field pnpm '{"onlyBuiltDependenciesFile": "list.json"}'
+ pnpm-9 pnpm-10 | 0 own | field pnpm '{"onlyBuiltDependencies": []}'
+ pnpm-9 pnpm-10 | 0 a inner own real | field pnpm '{"neverBuiltDependencies": ["b"]}'
+ pnpm-9 pnpm-10 | 0 a own | npmrc only-built-dependencies=a
+ pnpm-9 | 0 a b inner own real | field pnpm '{"ignoredBuiltDependencies": ["a"], "allowBuilds": {"b": false}}'; yaml 'packages: [.]' 'onlyBuiltDependencies: [a]'
+ pnpm-10 | 0 own | yaml 'ignoredBuiltDependencies: [b]'
+ pnpm-10 | 0 b own | field pnpm '{"allowBuilds": {"b": true}}'; yaml 'onlyBuiltDependencies: [a]'
+ pnpm-10 | 1 a own | yaml 'onlyBuiltDependencies: [a]' 'strictDepBuilds: true'
+ pnpm-10 | 0 a own | yaml 'onlyBuiltDependencies: [a]' 'ignoredBuiltDependencies: [b, inner, real]' 'strictDepBuilds: true'
+ pnpm-10 | 1 a inner own real | yaml 'neverBuiltDependencies: [b]' 'strictDepBuilds: true'
+ pnpm-10 | 0 a inner own real | yaml 'neverBuiltDependencies: [b]' 'ignoredBuiltDependencies: [a, b]' 'strictDepBuilds: true'
ROWS
}

@test "Yarn's dependenciesMeta" {
    agree <<'ROWS'
yarn-4 | 0 a dir own real | sources; field dependenciesMeta '{"a": {"built": true}, "dd": {"built": true}, "real@1.0.0": {"built": true}, "b": {"built": true}, "b@1.0.0": {"unplugged": true}}'
+ yarn-[34] | 0 a inner own real | yarnrc 'enableScripts: true'; field dependenciesMeta '{"a": {"built": true}, "b": {"built": false}, "nick": {"built": false}}'
+ yarn-[34] | 0 b own | yarnrc 'enableScripts: false'; field dependenciesMeta '{"b": {"built": false}, "b@1.0.0": {"built": true}}'
yarn-[13] | 0 a b inner own real | field dependenciesMeta '{"a": {"built": true}}'
yarn-1 | 0 a b inner own real | field dependenciesMeta '{"a": {"built": false}}'
ROWS
}

@test "Bun's trustedDependencies" {
    agree <<'ROWS'
bun-1 | 0 a own real | sources; field trustedDependencies '["a", "real", "b@1.0.0", "in*", "holder", "d", "g", "remote"]'
bun-1 | 0 dir git own remote tgz | sources; field trustedDependencies '["t", "dd", "gg", "rr", "nick"]' | --linker=isolated
+ bun-1 | 0 own | field trustedDependencies '[]'
bun-1 | 0 a b own | package_make w w --manifest '{"trustedDependencies": ["b"]}'; field workspaces '["w"]'; field trustedDependencies '["a"]'
+ bun-1 | 0 a own | yaml 'onlyBuiltDependencies: [a]'
ROWS
}

# has_no_list MANAGER
has_no_list() {
    project "$1"
    stockade init --pm "$PM"
    run -0 stockade install --pm "$PM"
    same "$(ran)" 'a b inner own real'
}

@test "with no list every script runs, also after init and under a manager that would run none" {
    each_manager has_no_list
}

# takes_advice MANAGER: each line that the report gives approves its package, for the manager too.
takes_advice() {
    local lines
    project "$1"
    sources
    case $1 in
    npm-12) field allowScripts '{}' ;;
    pnpm-1?) yaml 'strictDepBuilds: false' 'allowBuilds: {}' ;;
    yarn-4) field dependenciesMeta '{"none": {"built": true}}' ;;
    bun-1) field trustedDependencies '[]' ;;
    *) return 0 ;;
    esac
    run -0 --separate-stderr stockade install --pm "$PM" --json
    same "$(ran)" own
    lines=$(jq -r '[.packages[].reason | capture("put (?<line>.*) there").line] | join(", ")' <<<"$output")
    case $PM in
    npm) field allowScripts "{$lines}" ;;
    pnpm) echo "allowBuilds: {$lines}" >pnpm-workspace.yaml ;;
    yarn) field dependenciesMeta "{$lines}" ;;
    bun) field trustedDependencies "[$lines]" ;;
    esac
    build 0
    same "$(jq -r '[.packages[].status] | unique[]' <<<"$output")" built
    lines=$(ran)
    rm -rf node_modules dir/ran-dir .yarn/install-state.gz
    "$PM" install
    same "$(ran)" "$lines"
}

@test "the line that the report gives approves the package" {
    [[ $MANAGERS == all ]] || MANAGERS='pnpm-12 bun-1'
    each_manager takes_advice
}

@test "a strict failure names the list and the lines, and build, explain, allow and init agree with it" {
    project pnpm-12
    yaml 'allowBuilds: {a: true, b: false, real: true}'
    local advice='allowBuilds in pnpm-workspace.yaml does not approve it. To build it in the jail, put "inner": true there'
    run -0 stockade explain inner@1.0.0
    contains "$output" "$advice"
    run -1 --separate-stderr stockade install --json
    same "$(statuses)" 'a:built b:skipped inner:skipped real:built'
    same "$(result inner .reason)" "$advice"
    contains "$(result b .reason)" 'put "b": true there in place of the entry "b"'
    contains "$stderr" 'does not approve 1 package with scripts, and strictDepBuilds fails the install'
    build 1
    build 0 a
    run -0 stockade explain inner --json
    same "$(jq -r '"\(.skipped) \(.reason)"' <<<"$output")" "true $advice"
    run -0 stockade allow inner --write out/
    contains "$output" "are still skipped: $advice"
    run -0 stockade init
    contains "$output" 'Any other with scripts fails the install, as under strictDepBuilds'
}

@test "a list that this version of the manager does not read is told of, and is no list" {
    project pnpm-12
    field pnpm '{"onlyBuiltDependencies": ["a"]}'
    run -0 stockade install --pm pnpm
    contains "$output" 'does not go by pnpm.onlyBuiltDependencies in package.json'
    same "$(ran)" 'a b inner own real'
}

@test "a list is not guessed at when the manager's version is unknown" {
    project pnpm-12
    yaml 'allowBuilds: {a: true}'
    pnpm install --ignore-scripts
    printf '#!/bin/sh\nexit 1\n' >"$(command -v pnpm)"
    run -2 stockade build
    contains "$output" '"pnpm --version" fails'
    same "$(ran)" ''
}

@test "LavaMoat's list goes by the way to a package, and nothing runs while one is missing" {
    project bun-1
    field devDependencies '{"tool": "5"}'
    field lavamoat '{"allowScripts": {"$root$": false, "a#1.0.0": true, "b": false, "inner#1.0.0": true, "nick": true}}'
    run -1 stockade install --pm bun
    same "$(ran)" ''
    contains "$output" '"holder>inner#1.0.0": true'
    contains "$output" '"nick#1.0.0": true'
    field lavamoat '{"allowScripts": {"holder>inner#1.0.0": true, "nick#1.0.0": false}}'
    run -0 stockade install
    same "$(ran)" 'a inner own'

    project bun-1
    field devDependencies '{"tool": "4"}'
    field lavamoat '{"allowScripts": {"a": false, "b": false, "holder>inner": true, "nick": true}}'
    run -0 stockade install --pm bun
    same "$(ran)" 'inner own real'
}
