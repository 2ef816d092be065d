#!/usr/bin/env bats
# A script that runs away is stopped and rolled back, with its limit named. tests/slow/stage_limits.bats has huge trees.
# shellcheck disable=SC2016,SC2154  # Perl's variables; bats sets stderr
load ../support/common
load ../support/project

setup() {
    common_setup
}

# stopped SCRIPT MESSAGE [FLAG...]: builds in a pid namespace, under caps on processes, memory and time.
# The sanitizers reserve more address space than any cap on memory allows.
stopped() {
    local memory=$((256 << 20)) before
    [[ $STOCKADE != */asan/* ]] || memory=unlimited
    project_package a --postinstall "echo half >written; $1"
    project_write
    before=$(snapshot node_modules/a)
    run -1 --separate-stderr timeout --signal KILL 120 \
        unshare --user --map-current-user --pid --kill-child --mount-proc prlimit --nproc=10000 --data="$memory" \
        bash -c '"$@"; status=$?; pgrep -l "perl|yes|sleep"; exit $status' - "$STOCKADE" build "${@:3}"
    contains "$stderr" "$2"
    same "$output" ''
    same "$(snapshot node_modules/a)" "$before"
    same "$(find node_modules/.stockade/stages "$TMPDIR" "$HOME/.local/state/stockade/pool" -mindepth 1)" ''
}

@test "a fork bomb, which would stop by itself at 2,048 processes" {
    ((EUID)) || skip "the kernel's cap on processes does not hold for root"
    stopped "perl -e 'for (1..11) { fork; setpgrp } sleep 100'" 'more than 1024 processes'
}

@test "endless output" {
    stopped yes 'more than 256 MiB'
    ((${#stderr} < 10000))
}

@test "endless output with no newline" {
    stopped 'cat /dev/zero >&2' 'more than 256 MiB'
    ((${#stderr} < 10000))
}

@test "a hang that ignores signals, with a stopped daemon beside it" {
    stopped 'trap "" TERM INT; setsid sleep 100 & kill -STOP $!; sleep 100' 'timed out after 1 s' --timeout 1
}
