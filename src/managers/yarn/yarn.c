#include "managers/yarn/yarn.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/git/triggers.h"
#include "managers/mismatch/caches.h"
#include "managers/yarn/git_plugin.h"
#include "managers/yarn/lifecycle.h"
#include "os/file.h"
#include "os/tempdir.h"
#include "os/user_dirs.h"

#include <string.h>

#define SETTINGS_FILE ".yarnrc.yml"

static const char plugin[] =
#include "yarn_plugin.inc"
    ;

bool yarn_add_plugins(struct strv *env, struct tempdir *dir, struct error *err)
{
    auto_user_dirs struct user_dirs user_dirs = {0};
    if (!user_dirs_find(&user_dirs, err) ||
        !tempdir_make(dir, user_dirs.temporary, USER_DIRS_WORK_PREFIX "yarn.", err))
        return false;
    auto_free char *path = path_join(dir->path, "plugin.cjs");
    const char *others = strv_getenv(env, "YARN_PLUGINS");
    auto_free char *all = others && others[0] ? str_format("%s;%s", others, path) : str_copy(path);
    strv_setenv(env, "YARN_PLUGINS", all);
    return file_replace(path, plugin, strlen(plugin), 0600, FILE_UNSYNCED, err) &&
           yarn_git_plugin_add(env, dir->path, err);
}

static bool set_up_fetch(const struct project *project, struct strv *env, struct tempdir *files,
                         struct error *err)
{
    (void)project;
    return yarn_add_plugins(env, files, err);
}

static bool edit_classic_record(const struct project *project, bool fetching, struct error *err)
{
    return (!fetching || yarn1_note_artifacts(project, err)) && yarn1_edit_record(project, fetching, err);
}

static void list_scope_files(const char *root, const char *home, struct strv *paths)
{
    strv_take(paths, path_join(home, SETTINGS_FILE));
    auto_free char *dir = str_copy(root);
    for (char *slash = strchr(dir, '\0'); slash; slash = strrchr(dir, '/')) {
        *slash = '\0';
        strv_addf(paths, "%s/" SETTINGS_FILE, dir);
    }
}

const struct manager yarn1_manager = {
    .command = "yarn",
    .name = "Yarn 1",
    .lockfiles = {"yarn.lock"},
    .traits = {.paths_from_root = true},
    /* The two Yarns share a command, and neither honours the other's flag for "no scripts". */
    .program = {.known = "^1.22",
                .assumed = "1.22.22",
                .must_answer = true,
                .remedy = "Set \"packageManager\" in package.json to yarn@1.22.22, and run: corepack enable"},
    .commands = &yarn_command_table,
    .read_settings = yarn1_read_settings,
    .lifecycle = &yarn1_lifecycle,
    .install = {"install"},
    .frozen = {"install", "--frozen-lockfile"},
    .add = {"add"},
    .scripts_off = {"--ignore-scripts"},
    .scripts_off_anywhere = {"--ignore-scripts"},
    .environment = {"YARN_IGNORE_SCRIPTS=true"},
    .restrained = true,
    .unpack_again = {.records = {YARN1_INTEGRITY_FILE}, .resets_all = true},
    .overrides = {.resolutions = true},
    .init = &init_yarn1,
    .prepares = git_triggers_yarn1,
    .check = yarn1_check,
    .edit_record = edit_classic_record,
    .read = yarn1_read,
};

const struct manager yarn4_manager = {
    .command = "yarn",
    .name = "Yarn 4",
    .lockfiles = {"yarn.lock"},
    .program = {.known = "3 - 4",
                .assumed = "4.19.0",
                .must_answer = true,
                .remedy = "Set \"packageManager\" in package.json to one of those, and run: corepack enable"},
    .commands = &yarn_command_table,
    .read_settings = yarn4_read_settings,
    .lifecycle = &yarn4_lifecycle,
    .roots.lockfile_marks_one = true,
    .other_install = YARN_FOCUS,
    .install = {"install"},
    .frozen = {"install", "--immutable"},
    .add = {"add"},
    .scripts_off = {"--mode=skip-build"},
    .environment = {"YARN_ENABLE_SCRIPTS=false"},
    .restrained = true,
    .overrides = {.resolutions = true, .file = SETTINGS_FILE},
    .manifest_cache = &yarn4_manifest_cache,
    .init = &init_yarn4,
    .scopes_field = "npmScopes",
    .list_scope_files = list_scope_files,
    .check = yarn4_check,
    .set_up_fetch = set_up_fetch,
    .read = yarn4_read,
    .read_approvals = yarn4_read_approvals,
};

const struct manager *yarn_choose(const struct project *project, const char *version)
{
    const struct manager *old = &yarn1_manager, *new = &yarn4_manager;
    const char *root = project->root;
    if (version[0])
        return str_starts(version, "1.") ? old : new;
    if (manager_has_file(root, SETTINGS_FILE) || manager_lockfile_has(new, root, "__metadata:"))
        return new;
    return project->untrusted || manager_lockfile_has(old, root, "yarn lockfile v1") ||
                   manager_major("yarn", root) < 2
               ? old
               : new;
}
