# For tests of `stockade corpus`, which work on the corpus in the working directory. Load common first.

PLATFORM=linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')

corpus() {
    "$STOCKADE" corpus "$@"
}

# row NAME FILTER: a part of that package's rows.
row() {
    jq -cr --arg name "$1" "select(.pkg == \$name) | $2" queue.ndjson
}

# record_of NAME [VERSION]: the path of its record for this machine.
record_of() {
    echo "records/runs/$PLATFORM/${1//\//+}/${2:-1.0.0}/results.json"
}

# nub_record NAME VERSION PLATFORM JSON: a MINIMUM as nub writes it, with the JSON merged in. It goes
# into $TREE, or records.
nub_record() {
    local dir=${TREE:-records}/runs/$3/${1//\//+}/$2
    mkdir -p "$dir"
    jq -n --arg pkg "$1" --arg version "$2" --arg platform "$3" --argjson more "$4" \
        '{$pkg, $version, verdict: "MINIMUM", provenance: {$platform}} * $more' >"$dir/results.json"
}

# edit FILE FILTER
edit() {
    jq -c "$2" "$1" >"$1.new" && mv "$1.new" "$1"
}

# osv_start in setup_file, osv_stop in teardown_file. osv_flag SPEC ID... gives a release advisories.
osv_start() {
    OSV=$(mktemp -d "$BATS_FILE_TMPDIR/osv.XXXXXX")
    node "${BASH_SOURCE[0]%/*}/osv.js" "$OSV" >"$OSV/log" 2>&1 3>&- &
    OSV_PID=$!
    eventually test -s "$OSV/url"
    STOCKADE_OSV_URL=$(<"$OSV/url")
    export OSV OSV_PID STOCKADE_OSV_URL
}

osv_stop() {
    kill "$OSV_PID"
}

osv_flag() {
    echo "$*" >>"$OSV/advisories"
}

as_tester() {
    git -c user.name=test -c user.email=test@example.test "$@"
}

# share: makes the working directory a repository, and pushes it to a new bare $REMOTE.
share() {
    REMOTE=$BATS_TEST_TMPDIR/remote.git
    git init -q --bare -b main "$REMOTE"
    git init -q -b main .
    git add -A
    as_tester commit -qm 'Start the corpus'
    git remote add origin "$REMOTE"
    git push -qu origin main
}

# checkout NAME: a fresh clone of $REMOTE, as the working directory.
checkout() {
    rm -rf "${BATS_TEST_TMPDIR:?}/$1"
    git clone -q "$REMOTE" "$BATS_TEST_TMPDIR/$1"
    cd "$BATS_TEST_TMPDIR/$1" || return
}

# runner_start NAME OPTION...: a runner with a clone and a key of its own. $! is its process and its group.
runner_start() {
    local dir=$BATS_TEST_TMPDIR/$1
    [[ -d $dir ]] || git clone -q "$REMOTE" "$dir"
    XDG_STATE_HOME=$dir.state setsid "$STOCKADE" corpus -C "$dir" run --name "$@" >>"$dir.log" 2>&1 3>&- &
}

# remote_has FILTER: whether it is true of the remote's rows, as an array.
remote_has() {
    git -C "$REMOTE" show main:queue.ndjson | jq -es "$1" >/dev/null
}

# kill_while_holding NAME PID: stops the runner, and kills it if the remote shows it with a row.
kill_while_holding() {
    local holds="any(.status == \"claimed\" and (.run | startswith(\"$1-\")))"
    remote_has "$holds" || return
    kill -STOP "$2"
    if remote_has "$holds"; then kill -KILL "$2"; else kill -CONT "$2" && return 1; fi
}

# audit_history ROWS: replays each commit of $REMOTE. Every queue has all the rows; a row is claimed only from
# pending, and closed only by its holder, once; and a record is written once, and never changed or removed.
audit_history() {
    local commit
    for commit in $(git -C "$REMOTE" rev-list --reverse main); do echo "$commit:queue.ndjson"; done |
        git -C "$REMOTE" cat-file --batch='"next"' | jq -nr --argjson rows "$1" '
            reduce inputs as $item ([]; if $item == "next" then . + [[]] else .[-1] += [$item] end)
            | . as $queues | range(1; length) as $n
            | ($queues[$n] | select(length != $rows) | "commit \($n) has \(length) rows"),
              ([$queues[$n - 1], $queues[$n]] | transpose[] | . as [$old, $new]
               | select($old.pkg != $new.pkg or
                    if $old.status == "pending" then $new.status != "pending" and $new.status != "claimed"
                    elif $old.status == "claimed" then $new.status != "pending" and $new.run != $old.run
                    else $new != $old end)
               | "commit \($n): \($old) became \($new)")' >"$BATS_TEST_TMPDIR/faults"
    same "$(<"$BATS_TEST_TMPDIR/faults")" '' &&
        same "$(git -C "$REMOTE" log --format= --name-status --no-renames main -- '*/results.json' | cut -f1 | sort | uniq -c | xargs)" "$1 A" &&
        same "$(git -C "$REMOTE" rev-list --merges --count main)" 0
}

# drain RUNNERS KILLED SLICE: the first KILLED of them die holding rows. Those are reclaimed, and measured by
# runners that start in the dead ones' checkouts. Ends in a fresh clone.
drain() {
    local n pids=()
    for ((n = 1; n <= $1; n++)); do
        runner_start "r$n" --slice "$3" --chain
        pids[n]=$!
        ((n > $2)) || eventually kill_while_holding "r$n" $!
    done
    for ((n = 1; n <= $1; n++)); do
        wait "${pids[n]}" || ((n <= $2)) || fail "r$n failed:" "$(grep -v ^stockade-record "$BATS_TEST_TMPDIR/r$n.log")"
    done
    remote_has "all(.status != \"pending\") and any(.status == \"claimed\") and
        all(.status != \"claimed\" or (.run | ltrimstr(\"r\") | split(\"-\")[0] | tonumber) <= $2)"
    corpus reclaim 0
    for ((n = 1; n <= $2; n++)); do
        runner_start "r$n" --slice "$3" --chain
        pids[n]=$!
    done
    for ((n = 1; n <= $2; n++)); do wait "${pids[n]}"; done
    checkout drained
}
