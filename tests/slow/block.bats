# Blocks, under every manager and layout. MANAGERS=all has each version.
# shellcheck disable=SC2016,SC2030,SC2031  # scripts have variables; helpers read output
load ../support/common
load ../support/block
load ../support/git
load ../support/global
load ../support/managers
load ../support/registry
load ../support/shims
load ../support/tools

setup() {
    common_setup
}

teardown() {
    registry_stop
}

# A scenario may publish, so each has a registry of its own.
in_world() {
    registry_stop
    block_registry
    registry_use
    "$@"
}

each_layout() {
    REGISTRY_URL=http://127.0.0.1:1 each_of 'npm-11 pnpm-12 yarn-1 yarn-4 yarn-4-pnp bun-1' \
        'npm-10 npm-12 npm-12-isolated pnpm-9 pnpm-10 pnpm-10-hoisted pnpm-11 yarn-3 yarn-3-pnp bun-1-isolated' in_world "$@"
}

@test "a release in the lockfile is refused before the fetch and before any script" {
    each_layout refuses_before_the_fetch
}

@test "every command that would keep it is refused, and fetches nothing" {
    each_layout refuses_what_would_keep_it
}

@test "an earlier install's copy goes, and comes back once the block is lifted" {
    each_layout clears_an_earlier_install
}

@test "a refused add leaves the project as it was" {
    each_layout takes_back_an_add
}

@test "the advised commands and audit fix work while the lockfile has the release, and never fetch it" {
    each_layout ways_out_work 'update remove audit'
}

@test "so does a plain install after package.json or an override is edited" {
    each_layout ways_out_work 'edit override'
}

@test "an upgrade leaves nothing of the blocked release, and keeps other builds" {
    each_layout upgrades_in_place
}

@test "with no lockfile it is refused after the fetch, with scripts off too" {
    each_layout refuses_with_no_lockfile
}

@test "a bundled copy is found, and goes with its holder" {
    each_layout finds_a_bundled_copy
}

@test "a package goes by its own package.json too" {
    each_layout finds_what_calls_itself_so
}

@test "a manager that fails leaves no blocked release" {
    each_layout refuses_after_a_failed_fetch
}

@test "a workspace is no release, and its refused add is taken back" {
    each_layout works_in_a_workspace
}

each_version() {
    REGISTRY_URL=http://127.0.0.1:1 each_of "$1" "$2" in_world "$3"
}

@test "a tool that holds a blocked release does not run, cached or not" {
    each_version 'npm-11 pnpm-12 yarn-1 yarn-4 bun-1' 'npm-10 npm-12 pnpm-9 pnpm-10 pnpm-11 yarn-3' refuses_a_tool
}

@test "a global install is refused, and leaves no command" {
    each_version 'npm-11 pnpm-10 pnpm-12 yarn-1 bun-1' 'npm-10 npm-12 pnpm-9 pnpm-11' refuses_a_global_package
}

@test "init's hook refuses too, and lets the release be removed" {
    each_version 'npm-11 pnpm-12 yarn-1 yarn-4 bun-1' 'npm-10 npm-12 pnpm-9 pnpm-10 pnpm-11 yarn-3' refuses_through_the_hook
}

@test "pnpm deploy and pnpm fetch are refused" {
    each_version pnpm-12 'pnpm-9 pnpm-10 pnpm-11' refuses_a_deploy
}

@test "a repository is refused for what it calls itself, and for what it needs to be prepared" {
    registry_start
    git_host_start
    each_version 'npm-11 pnpm-12 yarn-1 yarn-4 bun-1' 'npm-10 npm-12 pnpm-9 pnpm-10 pnpm-11 yarn-3' refuses_a_repository
}

@test "a map that would load it from the global cache is removed, even if the tree cannot be read" {
    each_version yarn-4-pnp yarn-3-pnp unloads_a_map_that_cannot_be_read
}
