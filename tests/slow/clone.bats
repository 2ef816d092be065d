#!/usr/bin/env bats
# Installing from source.

setup() {
    load ../support/common
    load ../support/registry
    load ../support/dist
    common_setup
    registry_start
    registry_use
}

teardown() {
    registry_stop
}

@test "the main job runs after git clone and make install, and make uninstall leaves no file" {
    git config --global safe.directory '*'
    git clone -q "file://$REPO" "$TMPDIR/source"
    make -s -j2 -C "$TMPDIR/source" install 'PREFIX=~/my tools' CFLAGS=-O0
    mv "$TMPDIR/source" "$TMPDIR/moved"
    main_job "$HOME/my tools/bin/stockade"
    make -s -C "$TMPDIR/moved" uninstall PREFIX="$HOME/my tools"
    same "$(find "$HOME/my tools" -type f)" ''
}
