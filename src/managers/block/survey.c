#include "managers/block/survey.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/global/npm.h"
#include "managers/workspaces.h"
#include "os/dir.h"
#include "os/nofollow.h"
#include "stage/metadata.h"

#include <string.h>

static const char *const stores[] = {"node_modules/.pnpm", "node_modules/.bun", "node_modules/.store",
                                     TREE_OUTER_STORE, UNPLUGGED_DIR};

struct walk {
    struct block_survey *survey;
    int root;
    const json_t *only; /* NULL; or an object, whose keys are the top-level packages to look at */
    struct error *err;
};

/* What is absent, or is reached through a link, has no names. */
static bool list(const struct walk *walk, const char *location, struct strv *names)
{
    auto_fd int dir = path_open_beneath(walk->root, location, OPEN_HANDLE | O_DIRECTORY, 0);
    if (dir < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == EXDEV ||
               error_errno(walk->err, "%s", location);
    return dir_list(dir, ".", names, walk->err) || error_wrap(walk->err, "%s", location);
}

static bool add_bins(const struct walk *walk, const char *location)
{
    auto_strv struct strv names = {0};
    if (!list(walk, location, &names))
        return false;
    strv_foreach (name, &names)
        strv_take(&walk->survey->links, path_join(location, name));
    return true;
}

static bool walk_modules(const struct walk *walk, const char *location, int depth);

static bool visit(const struct walk *walk, const char *location, int depth)
{
    const char *name = path_name(location);
    struct stat status;
    if (str_equal(name, ".bin"))
        return add_bins(walk, location);
    if (name[0] == '.' || fstatat(walk->root, location, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return true;
    if (S_ISLNK(status.st_mode))
        strv_add(&walk->survey->links, location);
    if (!S_ISDIR(status.st_mode))
        return true;
    if (name[0] == '@')
        return walk_modules(walk, location, depth + 1);
    if (walk->only && tree_location_alias(location) == str_after(location, "node_modules/") &&
        !json_object_get(walk->only, location))
        return true;
    strv_add(&walk->survey->packages, location);
    auto_free char *modules = path_join(location, "node_modules");
    return walk_modules(walk, modules, depth + 1);
}

/* `location` is a node_modules, or a scope in one. */
static bool walk_modules(const struct walk *walk, const char *location, int depth)
{
    auto_strv struct strv names = {0};
    if (depth > 2 * DIR_MOST_DEPTH)
        return error_input(walk->err, "%s: packages are nested too deeply", location);
    bool walked = list(walk, location, &names);
    strv_foreach (name, &names) {
        auto_free char *child = path_join(location, name);
        walked &= visit(walk, child, depth);
    }
    return walked;
}

static bool walk_store(const struct walk *walk, const char *store)
{
    auto_strv struct strv entries = {0};
    bool walked = list(walk, store, &entries);
    strv_foreach (entry, &entries) {
        auto_free char *modules = str_equal(entry, "node_modules")
                                      ? path_join(store, entry)
                                      : str_format("%s/%s/node_modules", store, entry);
        walked &= walk_modules(walk, modules, 0);
    }
    return walked;
}

bool block_survey_take(struct block_survey *survey, const struct project *project, const struct tree *tree,
                       struct error *err)
{
    auto_fd int root = open(project->root, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return error_errno(err, "%s", project->root);
    const struct walk walk = {survey, root, json_object_get(global_npm_record(project), "packages"), err};
    auto_strv struct strv owners = {0};
    strv_add(&owners, "");
    workspaces_list(project->root, &project->workspaces, &owners);
    /* npm installs for a linked directory too, in that directory. */
    for (size_t i = 0; tree && i < tree->count; i++) {
        const struct tree_package *package = &tree->packages[i];
        if (package->role == TREE_INSTALLED && !tree_is_in_store(package->location) && !tree->mapped) {
            const char *modules = strstr(package->location, "/node_modules/");
            if (modules && !str_starts(package->location, "node_modules/"))
                strv_take(&owners, str_copy_n(package->location, (size_t)(modules - package->location)));
        }
    }
    strv_sort_unique(&owners);
    bool walked = true;
    strv_foreach (owner, &owners) {
        auto_free char *modules = tree_location_in(owner, "node_modules");
        walked &= walk_modules(&walk, modules, 0);
    }
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        walked &= walk_store(&walk, stores[i]);
    strv_sort_unique(&survey->packages);
    return walked;
}

void block_survey_free(struct block_survey *survey)
{
    strv_free(&survey->packages);
    strv_free(&survey->links);
}
