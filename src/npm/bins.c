#include "npm/bins.h"

#include "base/dir.h"
#include "base/path.h"
#include "base/str.h"
#include "npm/reading.h"

#include <limits.h>
#include <string.h>

/* Tools that a script may call, wherever they are installed and whether or not they are. */
static const char *const tools[] = {
    "ar",       "as",     "ash",   "awk",     "bash",  "bun",        "bunx",     "c++",  "cargo",  "cat",
    "cc",       "chmod",  "clang", "clang++", "cmake", "corepack",   "cp",       "cpp",  "curl",   "dash",
    "deno",     "docker", "env",   "find",    "g++",   "gcc",        "gh",       "git",  "gmake",  "go",
    "grep",     "gzip",   "ld",    "ln",      "ls",    "make",       "mkdir",    "mv",   "ninja",  "node",
    "node-gyp", "nodejs", "npm",   "npx",     "perl",  "pkg-config", "pnpm",     "pnpx", "python", "python2",
    "python3",  "rm",     "rustc", "sed",     "sh",    "ssh",        "stockade", "sudo", "tar",    "touch",
    "uname",    "unzip",  "wget",  "xargs",   "yarn",  "yarnpkg",    "zsh",
};

/* A tool that comes with another. */
static const char *const companions[][2] = {
    {"npx", "npm"}, {"pnpx", "pnpm"}, {"bunx", "bun"}, {"yarnpkg", "yarn"}};

/* Whether the system has a program of this name, other than a Node package that was installed globally. */
static bool is_system_program(const char *name)
{
    static const char *const dirs[] = {"/usr/bin", "/bin", "/usr/sbin"};
    for (size_t i = 0; i < COUNT_OF(dirs); i++) {
        auto_free char *path = path_join(dirs[i], name);
        auto_free char *real = access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;
        if (real && !strstr(real, "/node_modules/") && !strstr(real, "/nodejs/"))
            return true;
    }
    return false;
}

/* The name of a tarball, a repository or a directory is its own claim, unless the project wrote it too. */
static bool is_called(const struct tree_package *package, const char *name)
{
    return str_equal(package->alias, name) ||
           (package->identity.kind == SOURCE_REGISTRY && str_equal(package->identity.name, name));
}

bool bins_shadows(const struct tree_package *package, const char *name)
{
    if (!tree_is_dependency(package) || (package->direct && is_called(package, name)))
        return false;
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (package->direct && str_equal(name, companions[i][0]) && is_called(package, companions[i][1]))
            return false;
    /* The project chose a direct dependency, often for its command. Only the listed tools are kept from it.
     */
    return str_among(name, tools, COUNT_OF(tools)) || (!package->direct && is_system_program(name));
}

/* Adds the locations at which a package stands in a node_modules: its own, and its links. */
static void add_places(const struct tree_package *package, struct strv *places)
{
    if (package->role == TREE_INSTALLED)
        strv_add(places, package->location);
    strv_add_all(places, &package->links);
}

static char *bin_dir_of(const char *place)
{
    return str_format("%.*s.bin", (int)(location_alias(place) - place), place);
}

/* The package that a link in a .bin directory leads into, or NULL. */
static const struct tree_package *owner_of(const struct tree *tree, int dir, const char *bin_dir,
                                           const char *name)
{
    char target[PATH_MAX] = {0};
    if (readlinkat(dir, name, target, sizeof target - 1) < 0)
        return NULL;
    auto_free char *from = path_join(tree->root, bin_dir);
    auto_free char *path = path_join(from, target);
    path_clean(path);
    const char *inside = path_below(path, tree->root);
    auto_free char *location = str_copy(inside ? inside : "");
    for (char *slash; (slash = strrchr(location, '/'));) {
        *slash = '\0';
        const struct tree_package *package = tree_find(tree, location);
        if (package)
            return package;
        struct stat status;
        auto_free char *whole = path_join(tree->root, location);
        if (lstat(whole, &status) == 0 && S_ISLNK(status.st_mode))
            tree_foreach (linked, tree)
                if (strv_has(&linked->links, location))
                    return linked;
    }
    return NULL;
}

static bool offers(const struct tree_package *package, const char *name)
{
    for (size_t i = 0; i < package->bin_count; i++)
        if (str_equal(package->bins[i].name, name))
            return true;
    return false;
}

/*
 * Whether an entry of a .bin directory must go, and whose it is. Where it is a wrapper script, as pnpm
 * writes, any package that offers the name may be behind it.
 */
static bool must_go(const struct tree *tree, int dir, const char *bin_dir, const char *name,
                    const struct tree_package **owner)
{
    *owner = NULL;
    const bool listed = str_among(name, tools, COUNT_OF(tools));
    if (!listed && !is_system_program(name))
        return false;
    *owner = owner_of(tree, dir, bin_dir, name);
    if (*owner)
        return bins_shadows(*owner, name);
    bool claimed = false;
    tree_foreach (package, tree) {
        if (!offers(package, name))
            continue;
        claimed = true;
        if (bins_shadows(package, name)) {
            *owner = package;
            return true;
        }
    }
    return listed && !claimed;
}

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
        const struct tree_package *owner;
        if (!must_go(tree, dir, bin_dir, name, &owner))
            continue;
        if (!dir_remove(dir, name, err))
            return error_wrap(err, "unlink %s/%s, which shadows a tool", bin_dir, name);
        auto_free char *label = owner ? identity_label(&owner->identity) : str_copy("no installed package");
        strv_addf(notices, "unlinked %s/%s, a bin of %s: it would shadow the real %s", bin_dir, name, label,
                  name);
    }
    return true;
}

/* Adds each .bin directory that a manager fills or puts in a script's PATH. */
static void add_bin_dirs(const struct tree *tree, struct strv *dirs)
{
    strv_add(dirs, "node_modules/.bin");
    tree_foreach (package, tree) {
        auto_strv struct strv places = {0};
        add_places(package, &places);
        strv_foreach (place, &places) {
            auto_free char *dir = bin_dir_of(place);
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
    const int root = open(tree->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        error_errno(err, "%s", tree->root);
    return root;
}

bool bins_guard(const struct tree *tree, struct strv *notices, struct error *err)
{
    auto_fd int root = open_root(tree, err);
    if (root < 0)
        return false;
    auto_strv struct strv dirs = {0};
    add_bin_dirs(tree, &dirs);
    strv_foreach (dir, &dirs)
        if (!guard_directory(tree, root, dir, notices, err))
            return false;
    return true;
}

/* False unless the target is a regular file of the package. A file shared with a store keeps its mode. */
static bool make_executable(const struct tree *tree, const struct tree_package *package, const char *target)
{
    auto_free char *path = tree_path(tree, package);
    auto_fd int dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    auto_fd int file = dir < 0 ? -1 : path_open_beneath(dir, target, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    struct stat status;
    if (file < 0 || fstat(file, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    const mode_t mode = (status.st_mode & 0777) | (status.st_mode & 0444) >> 2;
    return (status.st_mode & S_IXUSR) || status.st_nlink > 1 || fchmod(file, mode) == 0;
}

static bool link_bin(const struct tree *tree, int root, const struct tree_package *package, const char *place,
                     const struct tree_bin *bin, struct error *err)
{
    auto_free char *bin_dir = bin_dir_of(place);
    auto_free char *link = path_join(bin_dir, bin->name);
    struct stat status;
    if (fstatat(root, link, &status, AT_SYMLINK_NOFOLLOW) == 0 || bins_shadows(package, bin->name) ||
        !make_executable(tree, package, bin->target))
        return true;
    auto_free char *modules = path_parent(bin_dir);
    auto_fd int parent = path_open_beneath(root, modules, O_PATH | O_DIRECTORY, 0);
    if (parent < 0 || (mkdirat(parent, ".bin", 0777) < 0 && errno != EEXIST))
        return error_errno(err, "make %s/%s", tree->root, bin_dir);
    auto_fd int dir = dir_open(parent, ".bin");
    auto_free char *target = str_format("../%s/%s", location_alias(place), bin->target);
    if (dir < 0 || (symlinkat(target, dir, bin->name) < 0 && errno != EEXIST && errno != ENAMETOOLONG))
        return error_errno(err, "link %s/%s", tree->root, link);
    return true;
}

static bool link_package(const struct tree *tree, int root, const struct tree_package *package,
                         struct error *err)
{
    auto_strv struct strv places = {0};
    add_places(package, &places);
    strv_foreach (place, &places) {
        /* In a store such as pnpm's, no one looks for bins beside the package. */
        if (str_starts(place, "node_modules/."))
            continue;
        for (size_t i = 0; i < package->bin_count; i++)
            if (!link_bin(tree, root, package, place, &package->bins[i], err))
                return false;
    }
    return true;
}

bool bins_link(const struct tree *tree, const struct tree_package *package, struct error *err)
{
    /* A script may have replaced the target of a bin that is linked already. */
    for (size_t i = 0; i < package->bin_count; i++)
        make_executable(tree, package, package->bins[i].target);
    auto_fd int root = open_root(tree, err);
    return root >= 0 && link_package(tree, root, package, err);
}

bool bins_link_all(const struct tree *tree, struct error *err)
{
    auto_fd int root = open_root(tree, err);
    if (root < 0)
        return false;
    for (int direct = 1; direct >= 0; direct--)
        tree_foreach (package, tree)
            if (package->bin_count && package->direct == direct && !link_package(tree, root, package, err))
                return false;
    return true;
}

bool bins_unlink(const struct tree *tree, const struct tree_package *package, struct error *err)
{
    auto_fd int root = open_root(tree, err);
    if (root < 0)
        return false;
    auto_strv struct strv places = {0};
    add_places(package, &places);
    strv_foreach (place, &places) {
        auto_free char *bin_dir = bin_dir_of(place);
        auto_fd int dir = path_open_beneath(root, bin_dir, O_PATH | O_DIRECTORY, 0);
        for (size_t i = 0; dir >= 0 && i < package->bin_count; i++) {
            const char *name = package->bins[i].name;
            if (owner_of(tree, dir, bin_dir, name) == package && unlinkat(dir, name, 0) < 0)
                return error_errno(err, "unlink %s/%s/%s", tree->root, bin_dir, name);
        }
    }
    return true;
}
