#include "managers/bun/bun.h"

const struct manager bun_manager = {
    .command = "bun",
    .name = "Bun",
    .lockfiles = {"bun.lock", "bun.lockb"},
    .traits = {.store = ".bun"},
    .install = {"install"},
    .frozen = {"install", "--frozen-lockfile"},
    .add = {"add"},
    .scripts_off = {"--ignore-scripts"},
    .environment = {"BUN_INSTALL_GLOBAL_STORE=0"},
    .refuses_local = "error: refusing to resolve",
    .unpack_again.cache_variable = "BUN_INSTALL_CACHE_DIR",
    .overrides = {.nested = true, .resolutions = true},
    .init = {.setting = {"bunfig.toml", RCFILE_TOML, "install", "ignoreScripts", "true"},
             .bypass = "bun install --config=empty.toml, with an empty file of that name"},
    .check = bun_check,
    .read = bun_read,
    .read_approvals = bun_read_approvals,
};
