#include "scripts/bin_names.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file_names.h"
#include "toolchain/shims.h"
#include "toolchain/table.h"

#include <glob.h>
#include <string.h>

enum {
    MOST_WRAPPER_BYTES = 8192
};

/* A tool that comes with another. */
static const char *const companions[][2] = {
    {"npx", "npm"}, {"pnpx", "pnpm"}, {"bunx", "bun"}, {"yarnpkg", "yarn"}};

static const char system_path[] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/* Signs of a Node package's program: in its path, and in a script that starts it. */
static const char *const node_places[] = {"/node_modules/", "/nodejs/", "/volta-shim"};
static const char *const node_wrappers[] = {"/node_modules/", "asdf-plugin: nodejs", "NODENV_ROOT"};

/* A tarball, repository or directory can claim any name, so only its alias in the project counts. */
static bool is_called(const struct tree_package *package, const char *name)
{
    return str_equal(package->alias, name) ||
           (package->identity.kind == SOURCE_REGISTRY && str_equal(package->identity.name, name));
}

static bool is_entitled(const struct tree_package *package, const char *name)
{
    if (!tree_is_dependency(package) || strv_has(&package->allowed_bins, name) ||
        (package->direct && is_called(package, name)))
        return true;
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (package->direct && str_equal(name, companions[i][0]) && is_called(package, companions[i][1]))
            return true;
    return false;
}

bool bin_names_tool(const struct tree_package *package, const char *name)
{
    auto_free char *key = file_names_key(name);
    return table_matches(NULL, ROW_RESERVED, key) && !(package && is_entitled(package, name));
}

static bool has_any(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(text, parts[i]))
            return true;
    return false;
}

/*
 * Each of mise's shims is a link to mise. A Node tool lies in a Node, or in an npm package, that mise
 * installed.
 */
static bool is_mise_node_tool(const char *program)
{
    static const char *const homes[] = {"node", "npm-*"};
    auto_free char *shims = path_parent(program);
    /* To glob, these would make the name a pattern. */
    if (!str_ends(shims, "/mise/shims") || strpbrk(path_name(program), "*?[\\"))
        return false;
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(homes); i++) {
        auto_free char *pattern =
            str_format("%s/../installs/%s/*/bin/%s", shims, homes[i], path_name(program));
        glob_t matches;
        found = glob(pattern, GLOB_NOSORT, NULL, &matches) == 0;
        globfree(&matches);
    }
    return found;
}

static bool is_node_tool(const char *program)
{
    if (is_mise_node_tool(program))
        return true;
    auto_free char *real = realpath(program, NULL);
    if (!real || has_any(real, node_places, COUNT_OF(node_places)))
        return real != NULL;
    char start[MOST_WRAPPER_BYTES + 1] = "";
    auto_fd int fd = open(real, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || read(fd, start, MOST_WRAPPER_BYTES) < 0 || !str_starts(start, "#!"))
        return false;
    const bool wraps = has_any(start, node_wrappers, COUNT_OF(node_wrappers));
    start[strcspn(start, "\r\n")] = '\0';
    return wraps || str_ends(start, " node") || str_ends(start, "/node");
}

bool bin_yields_to(const struct tree_package *package, bool declared, const char *program)
{
    return !(declared && is_called(package, path_name(program))) && !is_node_tool(program);
}

/* The program that the name means outside the project's own bins, or NULL. The caller frees. */
static char *find_program(const struct tree *tree, const char *name)
{
    auto_strv struct strv dirs = {0};
    strv_split(&dirs, getenv("PATH") ?: "", ':');
    strv_split(&dirs, system_path, ':');
    strv_foreach (dir, &dirs) {
        auto_free char *path = path_join(dir, name);
        if (dir[0] != '/' || access(path, X_OK) < 0 || path_is_directory(path) || shims_are_in(dir))
            continue;
        auto_free char *real = realpath(dir, NULL);
        if (real && !(path_below(real, tree->root) && str_ends(real, "/node_modules/.bin")))
            return TAKE(path);
    }
    return NULL;
}

bool bin_names_program(const struct tree *tree, const struct tree_package *package, const char *name)
{
    if (package && is_entitled(package, name))
        return false;
    if (bin_names_tool(package, name))
        return true;
    auto_free char *program = find_program(tree, name);
    return program && !(package && package->direct && is_node_tool(program));
}
