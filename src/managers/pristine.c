#include "managers/pristine.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/manager.h"
#include "os/dir.h"
#include "os/dir_copy.h"
#include "os/interrupt.h"
#include "os/nofollow.h"
#include "stage/delta.h"
#include "stage/discard.h"
#include "tree/manifest.h"

#include <string.h>

char *pristine_top(const struct tree_package *package)
{
    return tree_private_dir(package) ?: str_copy(package->location);
}

static char *aside_path(const char *root, size_t index)
{
    return str_format("%s/" PRISTINE_DIR "/%zu.aside", root, index);
}

static void list_all(const struct tree *tree, struct strv *locations)
{
    tree_foreach (owner, tree) {
        auto_free char *modules = tree_location_in(owner->location, "node_modules"),
                       *dir = path_join(tree->root, modules);
        auto_strv struct strv names = {0};
        struct error absent; /* a workspace may have no node_modules */
        if (!tree_is_dependency(owner))
            dir_list(AT_FDCWD, dir, &names, &absent);
        strv_foreach (name, &names)
            if (name[0] != '.' || str_equal(name, ".bin"))
                strv_take(locations, path_join(modules, name));
    }
}

/* A bundled package comes back only with the one whose tarball holds it. */
static void list_aside(const struct manager *manager, const struct tree *tree, const struct strv *wanted,
                       struct strv *aside)
{
    auto_strv struct strv all = {0};
    if (manager->unpack_again.resets_all)
        list_all(tree, &all);
    for (const char *const *file = manager->unpack_again.records; *file; file++)
        strv_add(&all, *file);
    strv_foreach (location, wanted) {
        const struct tree_package *package = tree_find(tree, location);
        while (package->identity.kind == SOURCE_BUNDLED && tree_holder(tree, package))
            package = tree_holder(tree, package);
        strv_take(&all, pristine_top(package));
    }
    strv_sort_unique(&all);
    strv_foreach (location, &all)
        if (!walk_is_excluded(aside, location))
            strv_add(aside, location);
}

/* A directory in an overlay's lower layer cannot be renamed. */
static bool move(const char *from, const char *to, struct error *err)
{
    if (nofollow_rename(from, to, FILE_REPLACE) || errno == ENOENT)
        return true;
    if (errno != EXDEV)
        return error_errno(err, "move %s", from);
    return dir_copy_over(from, to, &(struct replace_options){.temp_name = ".stockade-moving"}, err) &&
           nofollow_remove(from, err);
}

static bool set_aside(const char *root, const struct strv *aside, struct error *err)
{
    auto_free char *list = path_join(root, PRISTINE_DIR "/list");
    if (!nofollow_make_parents(list, err) || !delta_save(list, aside, true, err))
        return false;
    for (size_t i = 0; i < aside->count; i++) {
        auto_free char *from = path_join(root, aside->items[i]), *to = aside_path(root, i);
        if (!move(from, to, err))
            return false;
    }
    return true;
}

static bool has_other_manifest(const char *dir, const char *other)
{
    auto_free char *file = path_join(dir, "package.json"), *twin = path_join(other, "package.json");
    return path_exists(file) && path_exists(twin) && !delta_is_same_content(file, twin);
}

/* After a crash, the user may have installed or worked there since, so whichever of the two goes is saved. */
static bool put_back(const char *root, bool crashed, const struct user_dirs *user_dirs, struct error *err)
{
    auto_free char *list = path_join(root, PRISTINE_DIR "/list");
    auto_strv struct strv aside = {0};
    if (!delta_load(list, &aside, err))
        return false;
    for (size_t i = 0; i < aside.count; i++) {
        const char *location = aside.items[i];
        auto_free char *old = aside_path(root, i), *place = path_join(root, location);
        /* Anybody can ship a list. */
        if (!path_exists(old) ||
            !(str_starts(location, "node_modules/") || strstr(location, "/node_modules/") ||
              (str_starts(location, UNPLUGGED_DIR "/") && path_stays_inside(location))))
            continue;
        const bool superseded = crashed && has_other_manifest(old, place);
        const struct discard discard = {root, superseded ? old : place, crashed ? place : NULL,
                                        superseded ? place : old};
        if (!discard_directory(&discard, user_dirs, err) ||
            (!superseded && !(nofollow_make_parents(place, err) && move(old, place, err))))
            return error_wrap(err, "put %s back", location);
    }
    return nofollow_remove(list, err);
}

static bool take_copies(const struct tree *tree, const struct strv *wanted, struct strv *copied,
                        struct error *err)
{
    strv_foreach (location, wanted) {
        auto_free char *top = pristine_top(tree_find(tree, location));
        auto_free char *from = path_join(tree->root, top), *to = pristine_path(tree->root, top);
        /* A nested package has come with its holder. */
        if (!path_exists(to) && !(nofollow_make_parents(to, err) && move(from, to, err)))
            return false;
        auto_free char *copy = pristine_path(tree->root, location),
                       *manifest = path_join(copy, "package.json");
        if (path_exists(manifest))
            strv_add(copied, location);
    }
    return true;
}

static char *version_in(const char *dir)
{
    struct error unreadable; /* the reading of the tree reports that */
    auto_free char *file = path_join(dir, "package.json");
    auto_json json_t *manifest = manifest_read_leniently(file, &unreadable);
    return str_copy(json_text(manifest, "version"));
}

/* With no lockfile, the manager takes the newest version. */
static bool check_versions(const struct tree *tree, struct strv *copied, struct error *err)
{
    strv_foreach (location, copied) {
        auto_free char *copy = pristine_path(tree->root, location), *dir = path_join(tree->root, location);
        auto_free char *unpacked = version_in(copy), *installed = version_in(dir);
        if (unpacked && !str_equal(unpacked, installed) &&
            !str_equal(unpacked, tree_find(tree, location)->identity.version)) {
            error_set(err,
                      "the package manager unpacked another version of %s, %s. Remove node_modules, and "
                      "install again",
                      location, unpacked);
            strv_free(copied);
            return false;
        }
    }
    return true;
}

bool pristine_fetch(struct project *project, const struct tree *tree, const struct strv *wanted,
                    struct fetch_request request, const struct user_dirs *user_dirs, struct strv *copied,
                    struct error *err)
{
    const char *cache_variable = project->manager->unpack_again.cache_variable;
    auto_strv struct strv aside = {0}, env = {0};
    list_aside(project->manager, tree, wanted, &aside);
    if (cache_variable)
        strv_addf(&env, "%s=%s/" PRISTINE_DIR "/cache", cache_variable, tree->root);
    if (request.env)
        strv_add_all(&env, request.env);
    request.env = &env;
    struct timespec began;
    struct error later;
    interrupt_defer();
    const bool fetched = set_aside(tree->root, &aside, err) && fetch_run(project, &request, &began, err) &&
                         take_copies(tree, wanted, copied, err);
    if (put_back(tree->root, false, user_dirs, &later))
        return fetched && check_versions(tree, copied, err);
    *err = later;
    return false;
}

bool pristine_clear(const char *root, const struct user_dirs *user_dirs, struct error *err)
{
    auto_free char *dir = path_join(root, PRISTINE_DIR);
    return !path_exists(dir) || (put_back(root, true, user_dirs, err) && nofollow_remove(dir, err));
}
