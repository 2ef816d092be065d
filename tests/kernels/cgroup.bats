#!/usr/bin/env bats
# Limits under a real cgroup. suite.sh delegates one to an ordinary user, as systemd does for a session.
# shellcheck disable=SC2016,SC2153,SC2154

load ../support/common
load ../support/project
load ../support/lifecycle

DELEGATED=/sys/fs/cgroup/delegated

setup() {
    [[ $(</proc/self/cgroup) == 0::/delegated/session ]] || skip 'this runs in the guests of make check-kernels'
    lifecycle_setup
}

teardown() {
    [[ -z ${SYNC:-} ]] || lifecycle_teardown
}

calls() {
    find "$DELEGATED" -mindepth 1 -maxdepth 1 -type d ! -name session
}

@test "a memory limit holds for the whole tree" {
    # Each dd keeps its block until the last has filled its own.
    local hog='dd if=/dev/zero bs=24M count=1 status=none | { head -c 1 >/dev/null; "$@" && wc -c; }'
    local one=(sh -c "$hog" hog) whole=$((24 * 1024 * 1024 - 1))
    same "$(stockade run --memory 48M -- "${one[@]}" true)" "$whole"
    same "$(stockade run -- "${one[@]}" "${one[@]}" "${one[@]}" true | uniq)" "$whole"
    run ! stockade run --id "$ID" --memory 48M -- "${one[@]}" "${one[@]}" "${one[@]}" true
    contains "$output" 'ran out of memory'
    same "$(records "$ID" intent .enforcement)" cgroup
    same "$(calls)" ''
}

@test "a package that runs out of memory fails and is rolled back, even if its script would exit 0" {
    project_package a --file index.js text \
        --postinstall 'echo half >index.js; dd if=/dev/zero of=/dev/null bs=96M count=1; true'
    project_write
    settings '{"call": {"memory": "48MiB"}}'
    run -1 stockade build
    contains "$output" 'ran out of memory'
    same "$(<node_modules/a/index.js)" text
    settings '{"call": {"memory": "256MiB"}}'
    stockade build
    same "$(<node_modules/a/index.js)" half
}

@test "a command cannot leave its cgroup or raise its limits" {
    local leave="echo 0 >$DELEGATED/session/cgroup.procs"
    local raise="for file in $DELEGATED/stockade-*/memory.max; do echo max >\$file || exit; done"
    mkdir "$DELEGATED/stockade-control"
    sh -c "$leave && $raise"
    rmdir "$DELEGATED/stockade-control"
    run ! stockade run --memory 48M -- sh -c "$leave"
    contains "$output" 'cgroup.procs'
    run ! stockade run --memory 48M --read "$DELEGATED" -- sh -c "$raise"
    contains "$output" 'memory.max'
}

@test "the processor limit is set, and a killed Stockade's cgroup goes with the next run" {
    touch "$SYNC/hold"
    "$STOCKADE" run --memory 48M --cpus 1 "${SUM[@]}" 3>&- &
    STARTED+=($!)
    eventually workers_are 1
    same "$(<"$(calls)/cpu.max")" '100000 100000'
    [[ -n $(<"$(calls)/cgroup.procs") ]]
    kill -KILL "${STARTED[0]}"
    eventually no_worker_lives
    stockade run -- true
    same "$(calls)" ''
}
