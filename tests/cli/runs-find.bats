# What an install records, and `runs find`, with a stand-in for npm. tests/slow/runs-find.bats has the real managers.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; the quoted text is for jq, or for a script
load ../support/common
load ../support/project

setup() {
    common_setup
    STATE=$HOME/.local/state/stockade RELEASE=$REPO/tests/fixtures/release-0.1.0
    mkdir "$BATS_TEST_TMPDIR/bin"
    printf '#!/bin/sh\n[ "$1" != --version ] || exec echo 11.0.0\nexit ${FETCH:-0}\n' >"$BATS_TEST_TMPDIR/bin/npm"
    chmod +x "$BATS_TEST_TMPDIR/bin/npm"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
    project_package plain@2.0.0
}

# found FILTER ARGUMENT...: a jq filter's value on the answer.
found() {
    stockade runs find "${@:2}" --json 2>/dev/null | jq -rc "$1" | paste -sd ' '
}

# points COMMAND...: the calls by which it changes files, a line each. LeakSanitizer does not work under ptrace.
points() {
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 "$REPO/build/tests/bin/inject" EIO 0 "$TMPDIR/points" "$STOCKADE" "$@" >&2
    cat "$TMPDIR/points"
}

@test "a package whose version is escaped is found once, with its run" {
    project_package $'odd@1.0.0-\e[2J' --postinstall true
    project_write
    stockade build
    same "$(found '.runs[].packages[].scripts' odd)" ran
}

@test "each install is found with what became of the scripts, and an unchanged tree is stored once" {
    project_package real@1.2.0 --as nick --postinstall 'echo built >out; touch "$INIT_CWD/escaped" || true' --needs inner
    project_package inner --under nick --bundled
    project_package remote --from $'https://me:hunter2@example.com/tok-123456/\e[2Jr.tgz'
    project_write
    export NPM_TOKEN=tok-123456
    run -1 stockade runs find real
    contains "$output" 'No install is on record, so it is unknown'
    stockade install -- --ignore-scripts
    # The inventory is on the disk before the journal is, and so before a script starts.
    same "$(points build | grep -E '^f(data)?sync .*/(inventories/[0-9a-f]+|runs/.*jsonl)$' | grep -om2 'inventories\|runs' | xargs)" 'inventories runs'
    lacks "$(points install)" 'sync '
    run -0 --separate-stderr stockade install --json
    same "$(jq -r '"\(.run) \(.record)"' <<<"$output")" "null $(found '.runs[-1].id' plain)"
    same "$(stockade build --json | jq -c '[.run, .record]')" '[null,null]'
    same "$(found '.runs[].packages[].scripts' nick)" 'skipped ran up-to-date up-to-date'
    same "$(found '.runs[1].packages[] | .name, .alias, (.calls[] | .wrote.own, .denied[].target)' 'real@^1')" "real nick 1 $PROJECT/escaped"
    same "$(found '.complete, (.runs[0].packages[] | .origin, .scripts)' inner)" 'true bundled:real@1.2.0 none'
    same "$(find "$STATE/inventories" -type f | wc -l)" 1
    run -1 grep -r 'hunter2\|tok-123456' "$STATE"

    run -0 stockade runs find real
    contains "$output" 'real was in 4 of the 4 installs'
    contains "$output" 'ran in 1; had already run in 2; skipped in 1'
    contains "$output" "$PROJECT: 2 installs, succeeded"
    run -0 stockade runs find remote
    contains "$output" '(tarball:https://example.com/[secret]/\x1b[2Jr.tgz)'
    run -1 stockade runs find 'real@>=2'
    contains "$output" 'real@>=2 was not in the 4 installs'
    run -2 stockade runs find real@latest
}

@test "a package is found by what its package.json calls it, with what its scripts did" {
    project_package front@2.0.0 --postinstall true --manifest '{"name": "behind", "version": "1.0.0"}' --lock '{"name": null, "version": "2.0.0"}'
    project_write
    sed -i 's/2\.0\.0/3.0.0/' node_modules/plain/package.json
    stockade build
    run -0 stockade runs find behind@1
    contains "$output" 'behind@1.0.0 by its package.json) ran, and succeeded'
    run -1 stockade runs find behind@2
    run -1 stockade runs find front@1
    local word
    for word in plain plain@2 plain@3; do
        same "$(found '.runs[].packages[] | .version, .claims.version, .alias' "$word")" '2.0.0 3.0.0 null'
    done
}

@test "a failed install is on record, and so is a build of a tree that is not; with no record, both are refused" {
    project_write
    FETCH=1 run -1 stockade install
    same "$(found '.runs[].outcome' plain)" failed
    stockade runs prune --older-than 0
    same "$(find "$STATE/inventories" ! -type d)" ''
    stockade build
    stockade runs prune
    same "$(found '.complete, .runs[].outcome' plain)" 'true succeeded'

    rm -r "$STATE/inventories"
    touch "$STATE/inventories"
    run -4 stockade build
    contains "$output" 'cannot keep a record'
    run -4 stockade install
    rm "$STATE/inventories"
    stockade build
    echo '{' >node_modules/.package-lock.json
    mv package-lock.json "$TMPDIR"
    FETCH=1 run -1 stockade install
    run -1 stockade runs find other
    contains "$output" 'does not rule it out'
    contains "$output" 'It is unknown what 3 installs held'
}

@test "damage is told of, and then nothing found is no all-clear" {
    project_write
    local id inventory
    id=$(stockade build --json | jq -r .record)
    inventory=$(find "$STATE/inventories" -type f)
    sed -i s/2.0.0/3.0.0/ "$inventory"
    run -3 --separate-stderr stockade runs find plain@2
    contains "$output" 'does not rule it out'
    contains "$stderr" "run $id: its inventory: inventories/${inventory##*/}: its bytes are not those that were signed"
    run -1 stockade runs export "$id" --out bundle
    contains "$output" 'has changed since it was signed'
    rm "$inventory"
    run -3 stockade runs find plain
    # The next install of that tree mends it.
    stockade install
    same "$(found '.complete, (.runs | length)' plain)" 'true 2'
    sed -i 2d "$STATE/runs/$id.jsonl"
    run -0 stockade runs find plain
    contains "$output" 'the chain is broken'
    run -3 stockade runs find other
}

@test "bundles from other machines are searched once each, with their commit and job, and verified on request" {
    project_write
    local commit=0123456789012345678901234567890123456789 id all=$TMPDIR/all
    mkdir -p .git/{refs,objects} "$all/deep"
    echo 'ref: refs/heads/main' >.git/HEAD
    echo "$commit refs/heads/main" >.git/packed-refs
    id=$(GITHUB_ACTIONS=true GITHUB_REPOSITORY=team/app GITHUB_RUN_ID=4242 stockade build --json | jq -r .record)
    stockade runs export "$id" --out "$all/deep/job"
    stockade key >key.pub
    cp -r "$all/deep/job" "$all/copy"
    cp -r "$RELEASE/bundle" "$all/release"
    same "$(found '.searched.installs, (.runs[] | .own, (.bundles | length))' plain --in "$all")" '2 true 2'

    export XDG_STATE_HOME=$TMPDIR/elsewhere
    run -0 stockade runs find plain --in "$all/deep"
    contains "$output" "team/app ($PROJECT): 1 install"
    contains "$output" 'commit 012345678901, CI run 4242'
    contains "$output" "in $all/deep/job (signatures not checked)"
    same "$(found '.runs[].signatures, .problems[].bundle' plain --in "$all" --key key.pub)" "verified $all/release"
    same "$(found .searched.verifiedBundles plain --in "$all" --key key.pub --key "$RELEASE/key.pub")" 3
    echo | tee -a "$all"/copy/attachments/stockade-inventories/*
    run -1 stockade verify "$all/copy" --key key.pub
    run -3 stockade runs find plain --in "$all/copy" --key key.pub
    contains "$output" 'it does not verify'
    run -2 stockade runs find plain --key key.pub
    run -2 stockade runs find plain --in key.pub
    run -3 stockade runs find plain --in .git
    contains "$output" 'there is no bundle in it'

    local name journal=runs/$id/journal.jsonl
    mkdir bad
    for name in cut fifo link lost unlisted; do cp -r "$all/deep/job" "bad/$name"; done
    sed -i '$d' "bad/cut/$journal"
    rm "bad/fifo/$journal" bad/lost/manifest.json*
    mkfifo "bad/fifo/$journal"
    ln -sf "$all"/deep/job/attachments/stockade-inventories/* bad/link/attachments/stockade-inventories/
    cp -r "$all"/release/runs/* bad/unlisted/runs
    ln -s "$all" bad/way
    run -3 stockade runs find other --in bad
    contains "$output" "bad/cut: run $id: its journal does not end where the manifest says"
    contains "$output" "bad/fifo: run $id: $journal: not a regular file"
    contains "$output" "bad/link: run $id: its inventory: "
    contains "$output" 'bad/lost: manifest.json: No such file'
    contains "$output" 'the manifest does not list it'
    contains "$output" 'bad/way: the link is not followed'
}

@test "the release's bundle verifies, and its journal tells of packages with scripts and says that it knows no others" {
    stockade verify "$RELEASE/bundle" --key "$RELEASE/key.pub"
    local run=("$RELEASE"/bundle/runs/*)
    mkdir -p "$STATE/runs"
    cp "${run[0]}/journal.jsonl" "$STATE/runs/${run[0]##*/}.jsonl"
    same "$(found '.runs[] | .project, .outcome, (.packages[] | .name, .scripts, .calls[].denied[].target)' nickname@1.2)" \
        '/home/ci/app succeeded scripted ran /home/ci/.npmrc'
    run -1 stockade runs find plain
    contains "$output" 'does not rule it out'
    contains "$output" '1 install from an older Stockade can tell only of the packages whose scripts were due.'
}
