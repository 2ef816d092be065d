#!/usr/bin/env bats
# Trees far past the stage's limits end in a clear failure and a whole rollback, under a cap on memory and time.
# shellcheck disable=SC2154  # bats sets stderr
load ../support/common
load ../support/project

setup() {
    common_setup
}

# refused PERL MESSAGE: for a package that is exchanged, and for one that is restored entry by entry.
refused() {
    project_package a --postinstall "perl -e '$1'"
    project_package holder --postinstall "perl -e '$1'" --needs b
    project_package b --under holder
    project_write
    local before name
    before=$(snapshot node_modules/{a,holder})
    for name in "${@:3}"; do
        run -1 --separate-stderr timeout 280 prlimit --data=$((256 << 20)) "$STOCKADE" build "$name"
        contains "$stderr" "$2"
        same "$(snapshot node_modules/{a,holder})" "$before"
        same "$(ls node_modules/.stockade/stages)$(ls "$TMPDIR")" ''
    done
}

@test "a million files" {
    # shellcheck disable=SC2016  # Perl's variables
    refused 'for $d (1..1000) { mkdir $d; for (1..1000) { open F, ">$d/$_" or die $! } }' 'limit of 200000' a
}

@test "more changes than a record takes" {
    # shellcheck disable=SC2016  # Perl's variables
    refused 'for (1..100001) { open F, ">$_" or die $! }' 'limit of 100000' holder
}

@test "a million links in TMPDIR" {
    # shellcheck disable=SC2016  # Perl's variables
    refused 'chdir $ENV{TMPDIR}; for (1..1e6) { symlink "a", $_ or die $! }' 'limit of 200000' a
}

@test "a directory 10,000 deep" {
    refused 'for (1..10000) { mkdir "d" and chdir "d" or last }' 'limit of 100' a holder
}

@test "a directory 10,000 deep, built from the bottom so that no path is long" {
    refused 'mkdir "d"; for (1..10000) { mkdir "t"; rename "d", "t/d" or die $!; rename "t", "d" }' 'limit of 100' a holder
}
