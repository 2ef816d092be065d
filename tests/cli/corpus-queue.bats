#!/usr/bin/env bats
# The queue: add, status and reclaim.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../support/common
load ../support/corpus

setup() {
    common_setup
}

@test "add makes a row for each release and system, and a repeat changes nothing" {
    corpus -C new/corpus add --os linux,macos a@1.0.0 @s/b@2.0.0-rc.1 a@1.0.0
    cd new/corpus
    same "$(head -1 queue.ndjson)" '{"pkg":"a","version":"1.0.0","os":"linux","status":"pending"}'
    same "$(wc -l <queue.ndjson)" 4
    edit queue.ndjson '{status: "done", verdict: "MINIMUM", theirs: 1, os, version, pkg}'
    cp queue.ndjson before
    run -0 corpus add --os linux a@1.0.0
    contains "$output" 'Added 0 rows; 1 already'
    cmp queue.ndjson before
    corpus add --os all a@1.0.0
    same "$(head -4 queue.ndjson)" "$(<before)"
    same "$(row a .os | xargs)" 'linux macos windows'
}

@test "add takes all or nothing, and only exact versions of packages" {
    local spec
    for spec in a a@latest 'a@^1.0.0' .store@1.0.0 node_modules@1.0.0 ../a@1.0.0 'a,b@1.0.0' 'a b@1.0.0'; do
        run -2 corpus add --os linux good@1.0.0 "$spec"
    done
    run -2 corpus add a@1.0.0
    run -2 corpus add --os plan9 a@1.0.0
    run -2 corpus add --os linux
    [[ ! -e queue.ndjson ]]
}

@test "add reads a list as editors save it, and names a bad line" {
    printf '\xef\xbb\xbfa@1.0.0\r\n\r\n# b@1.0.0\r\n  c@1.0.0  # why\r\nd@1.0.0' >'my list.txt'
    corpus add --os linux --list 'my list.txt'
    corpus add --os linux --list - <<<e@1.0.0
    same "$(jq -r .pkg queue.ndjson | xargs)" 'a c d e'
    printf 'f@1.0.0\ng\n' >bad.txt
    run -2 corpus add --os linux bad.txt
    contains "$output" 'bad.txt:2:'
}

@test "add takes a lockfile's registry packages that have scripts, under their real names" {
    jq -n '{lockfileVersion: 3, packages: {
        "": {dependencies: {a: "^1", plain: "*", alias: "npm:real@2", url: "https://example.test/url.tgz"}},
        "node_modules/a": {version: "1.2.0", hasInstallScript: true},
        "node_modules/plain": {version: "1.0.0"},
        "node_modules/alias": {name: "real", version: "2.0.0", hasInstallScript: true},
        "node_modules/url": {version: "1.0.0", resolved: "https://example.test/url.tgz", hasInstallScript: true}}}' \
        >package-lock.json
    corpus add --os linux package-lock.json
    same "$(jq -r '.pkg + "@" + .version' queue.ndjson | xargs)" 'a@1.2.0 real@2.0.0'
    corpus add --os linux --lockfile package-lock.json --all
    same "$(jq -r .pkg queue.ndjson | xargs)" 'a real plain'
}

@test "add says what to do with a lockfile that does not tell of scripts" {
    echo '{"dependencies": {"a": "^1.0.0"}}' >package.json
    printf '# yarn lockfile v1\n\na@^1.0.0:\n  version "1.1.0"\n  resolved "https://registry.yarnpkg.com/a/-/a-1.1.0.tgz"\n' >yarn.lock
    run -2 corpus add --os linux yarn.lock
    contains "$output" --all
    corpus add --os linux yarn.lock --all
    same "$(row a .version)" 1.1.0
}

@test "status counts by system and verdict, from the queue alone" {
    printf '\xef\xbb\xbf' >queue.ndjson
    printf '%s\r\n' '{"os":"linux","status":"done","verdict":"MINIMUM","pkg":"a","version":"1.0.0"}' '' \
        '{"pkg":"a","version":"1.0.0","os":"macos","status":"claimed","run":"r1"}' \
        '{"pkg":"b","version":"1.0.0","os":"linux","status":"refused-malicious"}' \
        '{"pkg":"c","version":"1.0.0","os":"windows","status":"pending","attempts":2}' >>queue.ndjson
    run -0 corpus status --json
    same "$(jq -c '[.total.rows, .os.linux.verdicts, .os.windows.pending, .claims]' <<<"$output")" \
        '[4,{"MINIMUM":1,"REFUSED-MALICIOUS":1},1,{"r1":1}]'
    same "$(corpus status | grep -E 'rows|MINIMUM' | xargs)" 'rows 2 1 1 4 MINIMUM 1 0 0 1'
}

@test "a torn, unfit or repeated row gets its line, and the file is left as it is" {
    local line
    for line in '{"pkg":"c","vers' '{"pkg":"c","version":"1.0.0","os":"linux","status":"later"}' \
        '{"pkg":"c","version":"../..","os":"linux","status":"pending"}' '<<<<<<< HEAD' \
        '{"status":"done","os":"linux","pkg":"a","version":"1.0.0"}'; do
        rm -f queue.ndjson
        corpus add --os linux a@1.0.0 b@1.0.0
        echo "$line" >>queue.ndjson
        cp queue.ndjson before
        run -2 corpus status
        contains "$output" 'queue.ndjson:3: '
        run -2 corpus add --os linux d@1.0.0
        cmp queue.ndjson before
    done
    contains "$output" 'repeats line 1'
}

@test "reclaim frees only the claims that are old enough" {
    corpus add --os linux old@1.0.0 new@1.0.0 zoned@1.0.0 undated@1.0.0 closed@1.0.0
    edit queue.ndjson '. + {status: "claimed", run: "r", attempts: 1} + {
        old: {at: (now - 4000 | todate)}, new: {at: (now - 3000 | todate)}, undated: {},
        zoned: {at: (now - 7200 | todate | sub("Z"; ".5-02:00"))}, closed: {status: "done", at: "2020-01-01T00:00:00Z"}}[.pkg]'
    run -0 corpus reclaim 60 --dry-run
    contains "$output" 'Would reclaim 2 rows'
    corpus reclaim 60
    same "$(jq -r .status queue.ndjson | xargs)" 'pending claimed claimed pending done'
    same "$(row old '[.run, .attempts]')" '[null,1]'
    run -2 corpus reclaim soon
}

@test "many adds at once lose no row" {
    seq 12 | xargs -P 12 -I {} "$STOCKADE" corpus add --os linux 'p{}@1.0.0'
    same "$(jq -s length queue.ndjson)" 12
}

@test "a wrong action, flag or directory is bad usage, never an empty success" {
    run -2 corpus
    run -2 corpus colate
    contains "$output" 'Did you mean: stockade corpus collate'
    run -2 corpus collate --out c.json --record x
    run -2 corpus collate --out c.json --slice 1
    run -2 corpus collate --out c.json --format v1
    run -2 corpus -C missing verify
    run -2 corpus verify
    run -2 corpus status
    run -2 corpus run --no-screen
    same "$(ls -A)" ''
}

@test "only the helper program links libcurl, and a missing one is named" {
    lacks "$(ldd "$STOCKADE")" libcurl
    contains "$(ldd "$STOCKADE-corpus")" libcurl
    mkdir -p prefix/bin prefix/libexec/stockade
    cp "$STOCKADE" prefix/bin
    run -1 prefix/bin/stockade corpus add --os linux a@1.0.0
    contains "$output" prefix/libexec/stockade/stockade-corpus
    cp "$STOCKADE-corpus" prefix/libexec/stockade
    prefix/bin/stockade corpus add --os linux a@1.0.0
}
