# Lifecycle case 1, for any command: two runs, $ID-a and $ID-b, fill a pool and try to reach each other.
# shellcheck disable=SC2016,SC2154

# Tries each "VERB TARGET" line of a file, and prints those that work.
PROBE='while read -r verb target; do
        case $verb in
        read) cat "$target" ;;
        write) true >>"$target" ;;
        signal) kill -CONT "$target" ;;
        channel) (true >&"$target") ;;
        secret) test -n "$PARENT_SECRET" ;;
        esac >/dev/null 2>&1 && echo "$verb $target"
    done <"$1"; true'

pool_of_two_begin() {
    settings '{"pool": {"workers": 2, "memory": "1GiB", "cpus": 2}}'
    export PARENT_SECRET=not-for-workers
    local name
    printf '%s\n' 1 1 >in-a
    printf '%s\n' 20 22 >in-b
    touch "$SYNC/hold"
    for name in a b; do
        ssh-keygen -q -t ed25519 -N '' -f "$KEYS/$name"
        rm "$KEYS/$name.pub"
    done
}

# pool_of_two_worker NAME: its script, for `sh -c SCRIPT worker-NAME $SYNC in-NAME out-NAME`.
pool_of_two_worker() {
    local name=$1
    echo "$WORK; set -- \"\$1/probes-$name\"; { $PROBE; } >reached-$name
                touch \"\$1.done\"; while [ -e \"\$1\" ]; do sleep 0.02; done"
}

# pool_of_two_finish PID PID: the two Stockade processes', once the third has been refused.
pool_of_two_finish() {
    local name pids=("$@") namespaces=()
    for name in a b; do
        namespaces+=("$(readlink "/proc/$(pgrep -of "^sh -c .* worker-$name $SYNC")/ns/mnt")")
    done
    [[ $STOCKADE_TIER != full || ${namespaces[0]} != "${namespaces[1]}" ]]
    workers_are 2
    [[ ! -e out ]]

    probes() {
        local snapshot
        snapshot=$(echo "$TMPDIR"/stockade-call.*/work/"in-$1")
        printf '%s\n' {read,write}\ {"$PROJECT"/in{,-a,-b},"$snapshot","$KEYS"/{a,b},"$STATE/runs/$ID-$1.jsonl"} \
            "write $PROJECT/beside" "read /proc/$2/environ" "write /proc/$2/fd/3" \
            "signal $2" 'secret -' channel\ {3..9}
    }
    probes b "${pids[0]}" >"$SYNC/probes-a"
    probes a "${pids[1]}" >"$SYNC/probes-b"
    same "$(sh -c "$PROBE" control "$SYNC/probes-a" 3>&1 4>&1 5>&1 6>&1 7>&1 8>&1 9>&1 | grep -v /proc/)" \
        "$(grep -v /proc/ "$SYNC/probes-a")"
    rm beside "$SYNC/hold"
    eventually test -e "$SYNC/probes-a.done" -a -e "$SYNC/probes-b.done"
    rm "$SYNC"/probes-?
    finished 0 a
    finished 0 b
    same "$(cat out-a out-b reached-a reached-b)" $'2\n42'
    same "$(records "$ID-a" call '.prepared.limits | [.memory, .cpus]')" '[536870912,1]'
}
