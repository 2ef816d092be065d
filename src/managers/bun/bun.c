#include "managers/bun/bun.h"

#include "managers/git/triggers.h"
#include "managers/refusals.h"

static const struct refusal_list refusal_lists[] = {
    {"package.json", NULL, "trustedDependencies", REFUSAL_EXCLUSIVE},
    {0},
};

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
    .refusal_lists = refusal_lists,
    .init = {.setting = {"bunfig.toml", RCFILE_TOML, "install", "ignoreScripts", "true"},
             .bypass = "bun install --config=empty.toml, with an empty file of that name"},
    .prepares = git_triggers_bun,
    .check = bun_check,
    .read = bun_read,
};
