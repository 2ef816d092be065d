#include "scripts/bins.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/workspaces.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/file_names.h"
#include "policy/decide.h"
#include "policy/remedy.h"
#include "scripts/bin_names.h"
#include "scripts/bin_target.h"
#include "tree/bin_links.h"

#include <limits.h>
#include <string.h>

enum {
    MOST_WRAPPER_BYTES = 1 << 20
};

void bins_allow(struct tree *tree, const struct policy *policy)
{
    tree_foreach (package, tree) {
        if (!package->bin_count)
            continue;
        auto_permit struct permit permit = {0};
        decide_project(policy, &package->identity, grant_os_here(), &permit);
        strv_add_all(&package->allowed_bins, &permit.bins);
    }
}

static bool offers(const struct tree_package *package, const char *name)
{
    for (size_t i = 0; i < package->bin_count; i++)
        if (file_names_equal(package->bins[i].name, name))
            return true;
    return false;
}

/* Bun links some packages' commands straight to the program in their optional dependency for this machine. */
static const struct tree_package *declaring_package(const struct tree *tree, const struct tree_package *owner,
                                                    const char *name)
{
    if (!owner || offers(owner, name))
        return owner;
    tree_foreach (package, tree)
        for (size_t i = 0; package->direct && offers(package, name) && i < package->edge_count; i++)
            if (package->edges[i].to == owner && package->edges[i].kind == TREE_EDGE_OPTIONAL)
                return package;
    return owner;
}

static bool is_beside(const struct tree_package *package, const char *bin_dir)
{
    auto_strv struct strv places = {0};
    bin_links_places(package, &places);
    strv_foreach (place, &places) {
        auto_free char *dir = bin_links_dir(place);
        if (str_equal(dir, bin_dir))
            return true;
    }
    return false;
}

/* A direct dependency of `owner` that offers the name, `claimant` for preference. Else NULL. */
static const struct tree_package *direct_provider(const struct tree_package *owner,
                                                  const struct tree_package *claimant, const char *name)
{
    const struct tree_package *found = NULL;
    for (size_t i = 0; i < owner->edge_count; i++) {
        const struct tree_package *to = owner->edges[i].to;
        if (to && to->direct && (to == claimant || (!found && offers(to, name))))
            found = to;
    }
    return found;
}

/* The package whose command the project's own scripts mean by a name in this directory, or NULL. */
static const struct tree_package *rightful_owner(const struct tree *tree, const char *bin_dir,
                                                 const struct tree_package *claimant, const char *name)
{
    auto_free char *modules = path_parent(bin_dir), *location = path_parent(modules);
    if (tree_is_in_store(modules) || tree_installed_at(tree, location))
        return NULL;
    const struct tree_package *owner = tree_find(tree, location) ?: tree->packages;
    const struct tree_package *rightful =
        direct_provider(owner, claimant, name) ?: direct_provider(tree->packages, claimant, name);
    if (rightful || (claimant && (claimant->direct || !tree_is_dependency(claimant))))
        return rightful;
    tree_foreach (package, tree)
        if ((package->direct || package->role == TREE_WORKSPACE) && offers(package, name) &&
            is_beside(package, bin_dir))
            return package;
    return NULL;
}

/* A bin that would shadow another command. */
struct conflict {
    const struct tree_package *claimant; /* the bin's package; NULL if it has none */
    const struct tree_package *rightful; /* the package whose command it would shadow; NULL for a program */
};

static bool is_registry_release_of(const struct tree_package *package, const char *name)
{
    return package && package->identity.kind == SOURCE_REGISTRY && str_equal(package->identity.name, name);
}

/* A workspace's own .bin may hold another release of a package than the root's does. */
static bool is_nested_release(const struct tree_package *claimant, const struct tree_package *rightful,
                              const char *bin_dir)
{
    return rightful && rightful->identity.kind == SOURCE_REGISTRY &&
           is_registry_release_of(claimant, rightful->identity.name) && !is_beside(rightful, bin_dir);
}

static bool has_conflict(const struct tree *tree, const char *bin_dir, const struct tree_package *claimant,
                         const char *name, struct conflict *conflict)
{
    const struct tree_package *rightful = rightful_owner(tree, bin_dir, claimant, name);
    const bool same = rightful == claimant || is_nested_release(claimant, rightful, bin_dir);
    *conflict = (struct conflict){claimant, same ? NULL : rightful};
    return conflict->rightful || bin_names_program(tree, claimant, name);
}

/*
 * A wrapper script, as pnpm writes, holds text that its package chose. So the wrapper is checked for each
 * package that it may belong to: each that offers the name, and whose directory the wrapper mentions.
 */
static bool wrapper_has_conflict(const struct tree *tree, int dir, const char *bin_dir, const char *name,
                                 struct conflict *conflict)
{
    auto_buffer struct buffer text = {0};
    struct error unreadable; /* an empty text is checked for every package beside the directory */
    struct stat status;
    if (fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode))
        file_read(dir, name, MOST_WRAPPER_BYTES, &text, &unreadable);
    const struct tree_package *offerer = NULL;
    bool known = false;
    tree_foreach (package, tree) {
        if (!offers(package, name))
            continue;
        auto_free char *entry = tree_private_dir(package);
        auto_free char *named = entry ? str_format("/%s/", path_name(entry)) : NULL;
        offerer = offerer && !offerer->direct ? offerer : package;
        auto_free char *beside = str_format("/../%s/", package->alias);
        const bool from_beside =
            (!text.length || strstr(buffer_text(&text), beside)) && is_beside(package, bin_dir);
        const bool from_store = named && (strstr(buffer_text(&text), named) || path_below(bin_dir, entry));
        if (!from_beside && !from_store)
            continue;
        known = true;
        if (has_conflict(tree, bin_dir, package, name, conflict))
            return true;
    }
    return !known && has_conflict(tree, bin_dir, offerer, name, conflict);
}

/*
 * Most trees have such a bin, and it is no disguise: it has its package's name, or its package is what the
 * rightful command runs.
 */
static bool is_routine(const struct conflict *conflict, const char *name)
{
    const struct tree_package *claimant = conflict->claimant, *rightful = conflict->rightful;
    if (!claimant || claimant->direct)
        return false;
    for (size_t i = 0; rightful && i < rightful->edge_count; i++)
        if (rightful->edges[i].to == claimant)
            return true;
    return is_registry_release_of(claimant, name);
}

/* A sentence to append, which is empty unless the package is a direct dependency. */
static char *how_to_allow(const struct tree_package *claimant, const char *name)
{
    auto_strv struct strv words = {0};
    strv_add(&words, "--bin");
    strv_add(&words, name);
    auto_free char *line = claimant && claimant->direct ? remedy_command(&claimant->identity, &words) : NULL;
    return str_format("%s%s", line ? ". To allow it: " : "", line ?: "");
}

static char *describe_conflict(const struct conflict *conflict, const char *bin_dir, const char *name)
{
    const struct tree_package *claimant = conflict->claimant;
    auto_free char *label = claimant ? identity_label(&claimant->identity) : str_copy("no installed package");
    auto_free char *start =
        str_format("unlinked %s/%s, a bin of %s: it would shadow the", bin_dir, name, label);
    if (conflict->rightful) {
        auto_free char *rightful = identity_label(&conflict->rightful->identity);
        return str_format("%s %s of %s, which the project depends on", start, name, rightful);
    }
    auto_free char *remedy = how_to_allow(claimant, name);
    return str_format("%s real %s%s", start, name, remedy);
}

static bool link_package(const struct tree *tree, int root, const struct tree_package *package,
                         struct error *err);

static bool guard_directory(const struct tree *tree, int root, const char *bin_dir, struct strv *notices,
                            struct error *err)
{
    auto_fd int dir = path_open_beneath(root, bin_dir, O_RDONLY | O_DIRECTORY, 0);
    if (dir < 0 && (errno == ENOENT || errno == EXDEV))
        return true;
    if (dir < 0)
        return error_of(err, ERROR_INPUT, errno, "%s/%s must be a plain directory", tree->root, bin_dir);
    auto_strv struct strv names = {0};
    if (!dir_list(dir, ".", &names, err))
        return error_wrap(err, "%s", bin_dir);
    strv_foreach (name, &names) {
        const struct tree_package *owner =
            declaring_package(tree, bin_links_owner(tree, dir, bin_dir, name), name);
        struct conflict conflict;
        if (!(owner ? has_conflict(tree, bin_dir, owner, name, &conflict)
                    : wrapper_has_conflict(tree, dir, bin_dir, name, &conflict)))
            continue;
        if (!dir_remove(dir, name, err))
            return error_wrap(err, "unlink %s/%s, which shadows another command", bin_dir, name);
        if (!is_routine(&conflict, name))
            strv_take(notices, describe_conflict(&conflict, bin_dir, name));
        if (conflict.rightful && !link_package(tree, root, conflict.rightful, err))
            return false;
    }
    return true;
}

/* Adds each .bin directory that a manager fills or puts in a script's PATH. */
static void add_bin_dirs(const struct tree *tree, struct strv *dirs)
{
    strv_add(dirs, "node_modules/.bin");
    tree_foreach (package, tree) {
        auto_strv struct strv places = {0};
        bin_links_places(package, &places);
        strv_foreach (place, &places) {
            auto_free char *dir = bin_links_dir(place);
            if (!str_equal(dir, dirs->items[0]) && !str_equal(dir, dirs->items[dirs->count - 1]))
                strv_add(dirs, dir);
        }
        auto_free char *private = tree_private_dir(package);
        if (package->location[0] && (private || package->has_scripts || package->role == TREE_WORKSPACE))
            strv_addf(dirs, "%s/node_modules/.bin", package->location);
    }
    strv_sort_unique(dirs);
}

static int open_root(const struct tree *tree, struct error *err)
{
    const int root = open(tree->root, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        error_errno(err, "%s", tree->root);
    return root;
}

/* `yarn run` makes its PATH from the lockfile each time, so there is no link to remove. */
static void warn_of_mapped_bins(const struct tree *tree, struct strv *notices)
{
    tree_foreach (package, tree) {
        for (size_t i = 0; package->direct && tree_is_dependency(package) && i < package->bin_count; i++) {
            const char *name = package->bins[i].name;
            if (!bin_names_program(tree, package, name))
                continue;
            auto_free char *label = identity_label(&package->identity), *remedy = how_to_allow(package, name);
            strv_addf(
                notices,
                "%s has a bin that would shadow the real %s. Stockade's scripts do not get it, but under "
                "Plug'n'Play `yarn run` does%s",
                label, name, remedy);
        }
    }
}

bool bins_guard(const struct tree *tree, struct strv *notices, struct error *err)
{
    if (tree->global)
        return true;
    if (tree->mapped) {
        warn_of_mapped_bins(tree, notices);
        return true;
    }
    auto_fd int root = open_root(tree, err);
    if (root < 0)
        return false;
    auto_strv struct strv dirs = {0};
    add_bin_dirs(tree, &dirs);
    strv_foreach (dir, &dirs)
        if (!guard_directory(tree, root, dir, notices, err))
            return false;
    tree_foreach (package, tree)
        if (package->allowed_bins.count && !link_package(tree, root, package, err))
            return false;
    return true;
}

bool bins_unlink_new(const struct project *project, const struct timespec *since, struct error *err)
{
    auto_fd int root = open(project->root, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    auto_strv struct strv owners = {0};
    workspaces_list(project->root, &project->workspaces, &owners);
    strv_add(&owners, ".");
    strv_foreach (owner, &owners) {
        auto_free char *bin_dir = path_join(owner, "node_modules/.bin");
        auto_fd int dir = path_open_beneath(root, bin_dir, O_RDONLY | O_DIRECTORY, 0);
        auto_strv struct strv names = {0};
        if (dir >= 0 && !dir_list(dir, ".", &names, err))
            return error_wrap(err, "%s", bin_dir);
        strv_foreach (name, &names) {
            struct stat status;
            const bool old = fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                             status.st_ctim.tv_sec < since->tv_sec;
            if (!old && !dir_remove(dir, name, err))
                return error_wrap(err, "unlink %s/%s", bin_dir, name);
        }
    }
    return true;
}

static bool link_bin(const struct tree *tree, int root, const struct tree_package *package, const char *place,
                     const struct tree_bin *bin, struct error *err)
{
    auto_free char *bin_dir = bin_links_dir(place);
    auto_free char *link = path_join(bin_dir, bin->name);
    struct stat status;
    struct conflict conflict;
    const bool exists = fstatat(root, link, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if ((exists && !bin_target_has_stale_wrapper(tree, package, bin->target, place, root, link)) ||
        has_conflict(tree, bin_dir, package, bin->name, &conflict) ||
        !bin_target_make_executable(tree, package, bin->target))
        return true;
    auto_free char *modules = path_parent(bin_dir);
    auto_fd int parent = path_open_beneath(root, modules, OPEN_HANDLE | O_DIRECTORY, 0);
    if (parent < 0 || (mkdirat(parent, ".bin", 0777) < 0 && errno != EEXIST))
        return error_errno(err, "make %s/%s", tree->root, bin_dir);
    auto_fd int dir = dir_open(parent, ".bin");
    if (exists && unlinkat(dir, bin->name, 0) < 0 && errno != ENOENT)
        return error_errno(err, "replace %s/%s", tree->root, link);
    auto_free char *target = str_format("../%s/%s", tree_location_alias(place), bin->target);
    if (dir < 0 || (symlinkat(target, dir, bin->name) < 0 && errno != EEXIST && errno != ENAMETOOLONG))
        return error_errno(err, "link %s/%s", tree->root, link);
    return true;
}

static bool link_package(const struct tree *tree, int root, const struct tree_package *package,
                         struct error *err)
{
    auto_strv struct strv places = {0};
    if (!tree->without_bins && !tree->global)
        bin_links_places(package, &places);
    strv_foreach (place, &places) {
        /* In a store such as pnpm's, no one looks for bins beside the package. */
        if (tree_is_in_store(place))
            continue;
        for (size_t i = 0; i < package->bin_count; i++)
            if (!link_bin(tree, root, package, place, &package->bins[i], err))
                return false;
    }
    return true;
}

bool bins_link(const struct tree *tree, const struct tree_package *package, struct error *err)
{
    if (tree->mapped)
        return true;
    /* A script may have replaced the target of a bin that is linked already. */
    for (size_t i = 0; i < package->bin_count; i++)
        bin_target_make_executable(tree, package, package->bins[i].target);
    auto_fd int root = open_root(tree, err);
    return root >= 0 && link_package(tree, root, package, err);
}

bool bins_link_all(const struct tree *tree, struct error *err)
{
    auto_fd int root = open_root(tree, err);
    if (root < 0)
        return false;
    for (int direct = 1; !tree->mapped && direct >= 0; direct--)
        tree_foreach (package, tree)
            if (package->bin_count && package->direct == direct && !link_package(tree, root, package, err))
                return false;
    return true;
}
