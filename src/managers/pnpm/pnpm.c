#include "managers/pnpm/pnpm.h"

#include "base/path.h"
#include "managers/git/triggers.h"
#include "managers/refusals.h"
#include "os/disk_path.h"
#include "tree/spec.h"

#include <stdlib.h>

enum {
    PNPM_WITHOUT_NPMRC = 11 /* from this version on, pnpm ignores ignore-scripts in .npmrc */
};

static const struct refusal_list refusal_lists[] = {
    {"package.json", "pnpm", "allowBuilds", REFUSAL_VERDICTS},
    {"package.json", "pnpm", "neverBuiltDependencies", REFUSAL_REFUSED},
    {"package.json", "pnpm", "ignoredBuiltDependencies", REFUSAL_REFUSED},
    {"package.json", "pnpm", "onlyBuiltDependencies", REFUSAL_EXCLUSIVE},
    {PNPM_SETTINGS_FILE, NULL, "allowBuilds", REFUSAL_VERDICTS},
    {PNPM_SETTINGS_FILE, NULL, "neverBuiltDependencies", REFUSAL_REFUSED},
    {PNPM_SETTINGS_FILE, NULL, "ignoredBuiltDependencies", REFUSAL_REFUSED},
    {PNPM_SETTINGS_FILE, NULL, "onlyBuiltDependencies", REFUSAL_EXCLUSIVE},
    {0},
};

/*
 * pnpm 9 fails on a pnpm-workspace.yaml that lists no packages, so one is made only for a pnpm that needs it.
 */
static bool needs_settings_file(const struct project *project)
{
    auto_free char *path = path_join(project->root, PNPM_SETTINGS_FILE);
    const char *declared = json_text(project->manifest, "packageManager"), *version = "";
    if (declared)
        free(spec_split(declared, &version));
    const long major = version[0] ? strtol(version, NULL, 10) : manager_major("pnpm", project->root);
    return path_exists(path) || !major || major >= PNPM_WITHOUT_NPMRC;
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
    .install = {"install"},
    .frozen = {"install", "--frozen-lockfile"},
    .add = {"add"},
    .scripts_off = {"--ignore-scripts", "--config.enable-global-virtual-store=false",
                    "--config.side-effects-cache=false"},
    .scripts_off_too = "--config.ignore-scripts=true",
    .refuses_local = "ERR_PNPM_LOCAL_SUBDEP_NOT_ALLOWED",
    .restrained = true,
    .unpack_again.records = {"node_modules/.pnpm-workspace-state.json",
                             "node_modules/.pnpm-workspace-state-v1.json"},
    .overrides = {.resolutions = true, .section = "pnpm", .file = PNPM_SETTINGS_FILE},
    .refusal_lists = refusal_lists,
    .init = {.npmrc = true,
             .setting = {PNPM_SETTINGS_FILE, RCFILE_YAML, NULL, "ignoreScripts", "true"},
             .needs_setting = needs_settings_file,
             .bypass = "pnpm install --config.ignore-scripts=false"},
    .scopes_field = "registries",
    .list_scope_files = list_scope_files,
    .prepares = git_triggers_pnpm,
    .check = pnpm_check,
    .edit_record = pnpm_edit_record,
    .read = pnpm_read,
};
