#include "managers/pnpm/pnpm.h"

#include "base/path.h"
#include "managers/git/triggers.h"
#include "managers/mismatch/caches.h"
#include "managers/pnpm/verify.h"
#include "managers/settings.h"
#include "os/platform.h"

#include <stdlib.h>

/* These versions take no setting from .npmrc but a registry's. */
#define WITHOUT_NPMRC ">=11"

static void read_settings(const struct project *project, json_t *settings)
{
    if (!manager_version(project) || !manager_satisfies(project, WITHOUT_NPMRC)) {
        settings_add_npmrc(settings, project);
    } else {
        auto_free char *usual = path_join(getenv("HOME") ?: project->root, this_platform.config);
        settings_add_yaml(settings, getenv("XDG_CONFIG_HOME") ?: usual, "pnpm/config.yaml");
    }
    if (manager_satisfies(project, ">=10.5"))
        settings_add_yaml(settings, project->root, PNPM_SETTINGS_FILE);
    if (manager_satisfies(project, WITHOUT_NPMRC))
        settings_add_variables(settings, "pnpm_config_");
}

static void list_scope_files(const char *root, const char *home, struct strv *paths)
{
    (void)home;
    strv_take(paths, path_join(root, PNPM_SETTINGS_FILE));
    strv_take(paths, path_join(root, PNPM_MODULES_FILE));
}

const struct manager pnpm_manager = {
    .command = "pnpm",
    .name = "pnpm",
    .lockfiles = {"pnpm-lock.yaml"},
    .traits = {.store = ".pnpm", .paths_from_root = true},
    .program =
        {.known = "9 - 12",
         .assumed = "12.30.0",
         .remedy =
             "To get one: npm install --global pnpm@10, and name it in \"packageManager\" if that is set",
         .native = ">=12",
         .describe = {"--config.verify-deps-before-run=false", "--config.ignore-scripts=true", "exec",
                      "/usr/bin/env"},
         .describe_variable = PNPM_VERIFY_VARIABLE "=false"},
    .commands = &pnpm_command_table,
    .read_settings = read_settings,
    .lifecycle = &pnpm_lifecycle,
    .install = {"install"},
    .frozen = {"install", "--frozen-lockfile"},
    .add = {"add"},
    .scripts_off = {"--ignore-scripts", "--config.enable-global-virtual-store=false",
                    "--config.side-effects-cache=false"},
    .scripts_off_too = "--config.ignore-scripts=true",
    .scripts_off_anywhere = {"--config.ignore-scripts=true", "--config.enable-global-virtual-store=false",
                             "--config.side-effects-cache=false"},
    .roots = {.modules_mark_one = true, .workspaces_file = PNPM_SETTINGS_FILE, .claims_all_below = "<11"},
    .amend = {.in_manifest = "pkg set --json", .in_settings = "config set --location=project --json"},
    .environment = {"pnpm_config_ignore_scripts=true"}, /* for a second pnpm that the first starts */
    .refuses_local = "ERR_PNPM_LOCAL_SUBDEP_NOT_ALLOWED",
    .restrained = true,
    .unpack_again.records = {"node_modules/.pnpm-workspace-state.json", PNPM_STATE_FILE},
    .overrides = {.resolutions = true, .section = "pnpm", .file = PNPM_SETTINGS_FILE},
    .manifest_cache = &pnpm_manifest_cache,
    .init = &init_pnpm,
    .scopes_field = "registries",
    .list_scope_files = list_scope_files,
    .prepares = git_triggers_pnpm,
    .check = pnpm_check,
    .edit_record = pnpm_edit_record,
    .read = pnpm_read,
    .read_approvals = pnpm_read_approvals,
};
