#include "managers/tree_read.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/approvals/apply.h"
#include "managers/global/part.h"
#include "managers/manager.h"
#include "managers/mismatch/find.h"
#include "managers/read/project_overrides.h"
#include "managers/read/reading.h"
#include "managers/workspaces.h"
#include "os/file.h"
#include "policy/semver.h"
#include "tree/impostors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool add_root_and_workspaces(struct reading *reading, struct error *err)
{
    workspaces_list(reading->project->root, &reading->project->workspaces, &reading->workspaces);
    if (!reading_add_directory(reading, "", TREE_ROOT, err))
        return false;
    strv_foreach (location, &reading->workspaces)
        if (!reading_add_directory(reading, location, TREE_WORKSPACE, err))
            return false;
    return true;
}

/* Whether the project has no dependencies. A manager then makes no node_modules. */
static bool needs_nothing(const struct tree *tree)
{
    tree_foreach (package, tree)
        if (package->edge_count || tree_is_dependency(package))
            return false;
    return true;
}

/* A package's own package.json can put it in doubt, but can never make it the registry's. */
static void check_claims(struct tree_package *package)
{
    const char *name = json_text(package->manifest, "name"),
               *version = json_text(package->manifest, "version");
    const struct identity *identity = &package->identity;
    struct semver claimed, locked;
    if (name && !str_equal(name, identity->name))
        tree_doubt(package, "its package.json has another name than the lockfile");
    else if (version && identity->version && semver_parse(version, &claimed) &&
             semver_parse(identity->version, &locked) && semver_compare(&claimed, &locked) != 0)
        tree_doubt(package, "its package.json has another version than the lockfile");
}

/* Strips the "file:" and "#hash" that each manager puts around a path in its own way. */
static void shorten_to_path(char *source)
{
    const char *path = str_after(source, "file:");
    if (path)
        memmove(source, path, strlen(path) + 1);
    source[strcspn(source, "#")] = '\0';
    path_clean(source);
}

/*
 * In a store, a package lies under the name that it claims. The project's name for the package is the name of
 * the project's link to it.
 */
static void take_alias_of_link(struct tree_package *package)
{
    const char *alias = NULL;
    if (!package->direct || !tree_is_in_store(package->location))
        return;
    strv_foreach (link, &package->links)
        if (!tree_is_in_store(link) && !str_equal(alias, package->identity.name))
            alias = tree_location_alias(link);
    if (alias) {
        free(package->alias);
        package->alias = str_copy(alias);
    }
}

static void complete_identity(struct tree_package *package, bool on_disk)
{
    struct identity *identity = &package->identity;
    if (identity->kind == SOURCE_REGISTRY)
        check_claims(package);
    if (identity->kind == SOURCE_FILE && identity->source)
        shorten_to_path(identity->source);
    take_alias_of_link(package);
    if (!identity->alias && !str_equal(package->alias, identity->name))
        identity->alias = str_copy(package->alias);
    identity->direct = package->direct;
    tree_update_commands(package);
    identity->commands_unknown = !on_disk && package->role == TREE_INSTALLED;
}

static bool read_locked(const struct project *project, struct tree *locked, struct error *err)
{
    return tree_read(project, &(struct tree_options){.mode = TREE_LOCKED}, locked, err);
}

static bool read_tree(const struct project *project, const struct tree_options *options, struct tree *tree,
                      struct error *err)
{
    tree->root = str_copy(project->root);
    tree->traits = project->manager->traits;
    tree->global = global_part_is_set(project);
    AUTO(reading_free)
    struct reading reading = {
        .project = project, .tree = tree, .fetch_began = options->fetch_began, .pristine = options->pristine};
    reading.root = open(project->root, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    if (reading.root < 0)
        return error_of(err, ERROR_INPUT, errno, "%s", project->root);
    struct stat modules;
    const bool installed = fstatat(reading.root, "node_modules", &modules, AT_SYMLINK_NOFOLLOW) == 0;
    reading.either = options->mode == TREE_EITHER;
    reading.on_disk = options->mode == TREE_ON_DISK || (reading.either && installed);
    if (reading.on_disk && installed && !S_ISDIR(modules.st_mode))
        return error_input(err, "%s/node_modules is a link or a file. Remove it, then run: stockade install",
                           project->root);
    if (!add_root_and_workspaces(&reading, err) || !project_overrides_read(project, &tree->overrides, err) ||
        (reading.on_disk && installed && !marker_list_builds(project->root, &reading.builds, err)))
        return false;
    if (!project->manager->read(&reading, err)) {
        /* A fetch may rightly leave nothing, as when it omits every dependency. */
        if (err->code != ENOENT || !(needs_nothing(tree) || (options->fetch_began.tv_sec && !installed)))
            return false;
        reading_connect(&reading);
    }
    reading_drop_planted(&reading);
    impostors_doubt_twins(tree);
    tree_foreach (package, tree)
        complete_identity(package, reading.on_disk);
    impostors_mark(tree);
    mismatches_find(&reading);
    return approvals_mark(project, tree, reading.on_disk ? read_locked : NULL, err);
}

/* The readers' advice is for a project. Outside one, it is the user's own command that installs. */
static void reword_advice(struct error *err)
{
    static const char *const endings[][2] = {{"run: stockade install", "repeat your command"},
                                             {"Run: stockade install", "Repeat your command"}};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const size_t length = strlen(endings[i][0]);
        if (str_ends(err->text, endings[i][0]))
            snprintf(err->text + strlen(err->text) - length, length + 1, "%s", endings[i][1]);
    }
}

bool tree_read(const struct project *project, const struct tree_options *options, struct tree *tree,
               struct error *err)
{
    const bool read = read_tree(project, options, tree, err);
    if (!read && project->outside)
        reword_advice(err);
    return read;
}
