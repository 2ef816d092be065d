#include "managers/npm/npm.h"

#include "managers/git/triggers.h"
#include "managers/mismatch/caches.h"
#include "managers/settings.h"
#include "os/platform.h"

#define NO_SHELL ("--script-shell=" PLATFORM_BIN "/true")

static void read_settings(const struct project *project, json_t *settings)
{
    settings_add_npmrc(settings, project);
}

const struct manager npm_manager = {
    .command = "npm",
    .name = "npm",
    .lockfiles = {"npm-shrinkwrap.json", "package-lock.json"},
    .traits = {.drops_failed = true},
    .program = {.known = "9 - 12", .assumed = "11.0.0", .remedy = "To get one: npm install --global npm@10"},
    .commands = &npm_command_table,
    .read_settings = read_settings,
    .lifecycle = &npm_lifecycle,
    .install = {"install"},
    .frozen = {"ci"},
    .add = {"install"},
    .scripts_off = {"--ignore-scripts", NO_SHELL},
    .scripts_off_anywhere = {"--ignore-scripts", NO_SHELL},
    .roots = {.modules_mark_one = true, .names_exactly = true},
    .restrained = true,
    .unpack_again.records = {NPM_INSTALLED_LOCKFILE},
    .overrides = {.nested = true},
    .manifest_cache = &npm_manifest_cache,
    .init = &init_npm,
    .prepares = git_triggers_npm,
    .check = npm_check_layout,
    .set_up_fetch = npm_set_up_fetch,
    .read = npm_read_layout,
    .read_approvals = npm_read_approvals,
};
