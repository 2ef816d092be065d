#!/usr/bin/env bats
# What sets a Mac up, for a build and for the tests, with stand-ins for the Mac's own programs.
# shellcheck disable=SC2016  # the stand-ins' own shell expands these

setup() {
    load ../support/common
    common_setup
    mkdir fake
    PATH=$PWD/fake:$PATH
    export CALLS=$PWD/calls
}

# stand_in NAME [COMMANDS]: it notes how it was called.
stand_in() {
    printf '%s\n' '#!/bin/sh' "echo \"$1 \$*\" >>\"\$CALLS\"" "${2:-}" >"fake/$1"
    chmod +x "fake/$1"
}

@test "set-up has Homebrew install the formulae that are missing, and names a missing compiler or Homebrew" {
    stand_in uname 'echo Darwin'
    stand_in xcode-select 'exit 2'
    run -1 "$REPO/scripts/setup.sh" build --packages-only
    contains "$output" 'xcode-select --install'
    stand_in xcode-select
    run -1 "$REPO/scripts/setup.sh" build --packages-only
    contains "$output" 'Install Homebrew, or get these another way: jansson'
    stand_in brew '[ "$1" != list ] || printf "%s\n" jansson libyaml makedepend scdoc'
    "$REPO/scripts/setup.sh" build --packages-only
    same "$(grep '^brew install' calls)" 'brew install --quiet --formula libsodium make pkgconf'
}

@test "a Mac's own make hands over to gmake, or says how to get that" {
    local make
    make=$(command -v make)
    PATH=$PWD/fake run -2 "$make" -C "$REPO" MAKE_VERSION=3.81
    contains "$output" 'scripts/setup.sh build'
    stand_in gmake
    make -C "$REPO" MAKE_VERSION=3.81 all install
    same "$(<calls)" 'gmake --no-print-directory all install'
}

@test "the tests do not touch a Mac that is not said to be disposable" {
    stand_in uname 'echo Darwin'
    stand_in sudo
    run -4 "$REPO/tests/run.sh" tests/cli/absent.bats
    contains "$output" DISPOSABLE_MACHINE=yes
    lacks "$(<calls)" sudo
}

# The addresses are on this namespace's loopback.
close_with() {
    local name
    for name in dscl dseditgroup ifconfig; do stand_in "$name"; done
    stand_in pfctl '[ "$2" != -f ] || cat >>"$CALLS"'
    stand_in sudo "shift 2; $1"
    DISPOSABLE_MACHINE=yes bash -ec 'source "$REPO/tests/support/macos.bash"; macos_close node'
}

@test "the tests start on a Mac only once its filter is seen to stop their user, and nothing else does" {
    run -4 close_with 'exec "$@"'
    contains "$output" 'does not keep stockade-test to this machine'
    run -4 close_with 'echo no'
    run -4 close_with '[ "$4" != 203.0.113.2 ] || exit 1; exec "$@"'
    close_with '[ "$4" = 203.0.113.2 ] && echo no || exec "$@"'
    contains "$(<calls)" 'from any to ! <near> user stockade-test'
}
