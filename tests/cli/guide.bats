#!/usr/bin/env bats
# docs/guide.md, under npm. MANAGERS names others.

load ../support/common
load ../support/registry
load ../support/managers
load ../support/shims
load ../support/guide

setup() {
    common_setup
    guide_registry
}

teardown() {
    registry_stop
}

@test "each command of the guide gives the output and the exit code that it shows" {
    each_of npm-11 'npm-10 npm-12 pnpm-9 pnpm-10 pnpm-11 pnpm-12 yarn-1 yarn-3 yarn-4 bun-1' follows_the_guide
}
