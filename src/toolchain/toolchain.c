#include "toolchain/toolchain.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"
#include "os/system_dirs.h"
#include "toolchain/version_manager.h"

#include <string.h>

static const struct version_manager_tool node_tool = {"node", {"-p", "process.execPath"}};
static const struct version_manager_tool python_tool = {"python",
                                                        {"-IS", "-c", "import sys; print(sys.executable)"}};

static const char *const system_path[] = {"/usr/local/sbin", "/usr/local/bin", "/usr/sbin",
                                          "/usr/bin",        "/sbin",          "/bin"};
static const char *const build_tools[] = {"cc",      "c++",  "gcc",   "g++", "clang",
                                          "clang++", "make", "cmake", "git"};
static const char *const tool_variables[] = {"CC", "CXX", "PYTHON", "npm_config_python"};

/* What is readable of a prefix that holds only tools, and of a prefix that holds the user's own files too. */
static const char *const whole_parts[] = {"bin",         "lib",   "lib64",           "libexec",
                                          "include",     "share", "ssl/openssl.cnf", "ssl/cacert.pem",
                                          "ssl/cert.pem"};
static const char *const narrow_parts[] = {"include/node", "lib/node_modules/npm"};

/* Where a tool's libraries lie outside its own prefix. */
static const struct {
    const char *root, *part;
} library_roots[] = {
    {"/nix/store", ""},
    {"/gnu/store", ""},
    {"/home/linuxbrew/.linuxbrew", "Cellar"},
    {"/home/linuxbrew/.linuxbrew", "opt"},
    {"/home/linuxbrew/.linuxbrew", "lib"},
};

struct search {
    struct toolchain *toolchain;
    const struct user_dirs *user_dirs;
    const char *dir;
    const struct toolchain_manager *manager;
    struct strv user_path, system;
    struct strv wanted; /* NAME=PROGRAM */
};

static char *prefix_of(const char *program)
{
    auto_free char *bin = path_parent(program);
    return path_parent(bin);
}

static bool prefix_holds_only_tools(const struct search *search, const char *bin, const char *prefix)
{
    return str_equal(path_name(bin), "bin") && !path_below(search->user_dirs->home, prefix) &&
           !path_below(search->dir, prefix) && !str_equal(path_name(prefix), ".local");
}

static void add_existing(struct strv *list, const char *dir, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        auto_free char *path = path_join(dir, names[i]);
        if (path_exists(path))
            strv_add_once(list, path);
    }
}

/* With no name, the program is only made readable. */
static void use_tool(struct search *search, const char *name, const char *program)
{
    struct toolchain *toolchain = search->toolchain;
    if (name)
        strv_setenv(&search->wanted, name, program);
    if (system_dirs_cover(program))
        return;
    auto_free char *bin = path_parent(program);
    auto_free char *prefix = path_parent(bin);
    if (prefix_holds_only_tools(search, bin, prefix)) {
        add_existing(&toolchain->readable, prefix, whole_parts, COUNT_OF(whole_parts));
        if (name)
            strv_add_once(&toolchain->path, bin);
    } else {
        auto_free char *library = str_format("lib/%s", path_name(program)); /* lib/python3.12 */
        strv_add_once(&toolchain->readable, program);
        add_existing(&toolchain->readable, prefix, narrow_parts, COUNT_OF(narrow_parts));
        add_existing(&toolchain->readable, prefix, (const char *[]){library}, 1);
    }
    for (size_t i = 0; i < COUNT_OF(library_roots); i++)
        if (path_below(program, library_roots[i].root))
            add_existing(&toolchain->readable, library_roots[i].root, &library_roots[i].part, 1);
}

static char *find_interpreter(struct search *search, const char *name,
                              const struct version_manager_tool *tool)
{
    strv_foreach (dir, &search->user_path) {
        auto_free char *found = process_find(name, dir);
        char *real = found ? version_manager_resolve(found, tool, search->user_dirs, search->dir) : NULL;
        if (real) {
            use_tool(search, name, real);
            return real;
        }
    }
    return NULL;
}

static void find_build_tool(struct search *search, const char *name)
{
    strv_foreach (dir, &search->user_path) {
        auto_free char *found = str_ends(dir, "/shims") ? NULL : process_find(name, dir);
        if (!found)
            continue;
        auto_free char *real =
            str_among(dir, system_path, COUNT_OF(system_path)) ? NULL : realpath(found, NULL);
        /* A wrapper such as ccache stands in for a tool that the system's PATH has too. */
        auto_free char *usual = real && system_dirs_cover(real) ? strv_join(&search->system, ":") : NULL;
        auto_free char *shadowed = usual ? process_find(name, usual) : NULL;
        if (real && !shadowed)
            use_tool(search, path_name(name), real);
        return;
    }
}

static char *first_real(const char *dir, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        auto_free char *path = path_join(dir, names[i]);
        if (path_exists(path))
            return realpath(path, NULL);
    }
    return NULL;
}

/* npm as Node's own archive lays it out, as Debian does, or wherever PATH has it. */
static char *find_npm(const struct search *search, const char *prefix)
{
    static const char *const beside_node[] = {"lib/node_modules/npm/bin/npm-cli.js",
                                              "share/nodejs/npm/bin/npm-cli.js"};
    const char *entry = search->manager->entry;
    char *npm = entry && str_ends(entry, "/bin/npm-cli.js")
                    ? str_copy(entry)
                    : first_real(prefix, beside_node, COUNT_OF(beside_node));
    for (size_t i = 0; !npm && i < search->user_path.count; i++) {
        auto_free char *real = first_real(search->user_path.items[i], (const char *[]){"npm"}, 1);
        if (real && str_ends(real, "/npm/bin/npm-cli.js"))
            npm = TAKE(real);
    }
    return npm;
}

static void find_node_parts(struct search *search)
{
    static const char *const gyp_places[] = {"node_modules/node-gyp/bin/node-gyp.js",
                                             "../node-gyp/bin/node-gyp.js"};
    struct toolchain *toolchain = search->toolchain;
    auto_free char *prefix = prefix_of(toolchain->node);
    auto_free char *header = path_join(prefix, "include/node/node.h");
    toolchain->node_dir = path_exists(header) ? str_copy(prefix) : NULL;
    add_existing(&toolchain->hidden, prefix, (const char *[]){"etc/npmrc"}, 1);
    toolchain->npm = find_npm(search, prefix);
    if (!toolchain->npm)
        return;
    auto_free char *npm = prefix_of(toolchain->npm);
    auto_free char *npx = path_join(npm, "bin/npx-cli.js");
    if (!system_dirs_cover(npm))
        strv_add_once(&toolchain->readable, npm);
    strv_setenv(&search->wanted, "npm", toolchain->npm);
    strv_setenv(&search->wanted, "npx", npx);
    toolchain->node_gyp = first_real(npm, gyp_places, COUNT_OF(gyp_places));
    if (toolchain->node_gyp)
        strv_setenv(&search->wanted, "node-gyp", toolchain->node_gyp);
}

/* The directory of the package that a manager's program is a part of, or NULL if it is one file by itself. */
static char *package_of(const struct search *search, const char *entry)
{
    auto_free char *parent = path_parent(entry);
    const bool nested = str_equal(path_name(parent), "bin") || str_equal(path_name(parent), "dist");
    auto_free char *dir = nested ? path_parent(parent) : str_copy(parent),
                   *manifest = path_join(dir, "package.json");
    return path_exists(manifest) && !path_below(search->dir, dir) &&
                   !path_below(search->user_dirs->home, dir) && !str_equal(path_name(dir), ".local")
               ? TAKE(dir)
               : NULL;
}

static void use_manager(struct search *search)
{
    struct toolchain *toolchain = search->toolchain;
    const struct toolchain_manager *manager = search->manager;
    auto_free char *package = package_of(search, manager->entry);
    if (!system_dirs_cover(package ?: manager->entry))
        strv_add_once(&toolchain->readable, package ?: manager->entry);
    if (manager->node)
        use_tool(search, NULL, manager->node);
    char *gyp = package && manager->node_gyp ? first_real(package, &manager->node_gyp, 1) : NULL;
    if (!gyp)
        return;
    free(toolchain->node_gyp);
    toolchain->node_gyp = gyp;
    toolchain->gyp_is_managers = true;
    strv_setenv(&search->wanted, "node-gyp", gyp);
}

static void link_what_path_misses(const struct search *search)
{
    auto_free char *path = strv_join(&search->toolchain->path, ":");
    strv_foreach (entry, &search->wanted) {
        const char *program = strchr(entry, '=') + 1;
        auto_free char *name = str_copy_n(entry, (size_t)(program - 1 - entry));
        auto_free char *found = process_find(name, path);
        struct stat theirs, ours;
        if (stat(program, &ours) == 0 &&
            (!found || stat(found, &theirs) < 0 || !file_same_identity(&theirs, &ours)))
            strv_add(&search->toolchain->links, entry);
    }
}

void toolchain_search_path(struct strv *dirs)
{
    const char *path = getenv("PATH");
    auto_strv struct strv all = {0};
    strv_split(&all, path ? path : "", ':');
    for (size_t i = 0; i < COUNT_OF(system_path); i++)
        strv_add(&all, system_path[i]);
    for (size_t i = 0; i < all.count; i++) {
        path_clean(all.items[i]);
        if (all.items[i][0] == '/' && !strstr(all.items[i], "/node_modules/.bin"))
            strv_add_once(dirs, all.items[i]);
    }
}

void toolchain_find(struct toolchain *toolchain, const struct user_dirs *user_dirs, const char *dir)
{
    toolchain_find_for(toolchain, user_dirs, dir, &(struct toolchain_manager){0});
}

void toolchain_find_for(struct toolchain *toolchain, const struct user_dirs *user_dirs, const char *dir,
                        const struct toolchain_manager *manager)
{
    *toolchain = (struct toolchain){0};
    struct search search = {.toolchain = toolchain, .user_dirs = user_dirs, .dir = dir, .manager = manager};
    toolchain_search_path(&search.user_path);
    for (size_t i = 0; i < COUNT_OF(system_path); i++)
        strv_add(&search.system, system_path[i]);
    if (manager->script_node)
        use_tool(&search, "node", manager->script_node);
    toolchain->node = str_copy(manager->script_node) ?: find_interpreter(&search, "node", &node_tool);
    if (toolchain->node)
        find_node_parts(&search);
    if (manager->entry)
        use_manager(&search);
    toolchain->python = find_interpreter(&search, "python3", &python_tool);
    for (size_t i = 0; i < COUNT_OF(build_tools); i++)
        find_build_tool(&search, build_tools[i]);
    for (size_t i = 0; i < COUNT_OF(tool_variables); i++) {
        const char *value = getenv(tool_variables[i]);
        auto_free char *program = value ? str_copy_n(value, strcspn(value, " =")) : NULL;
        if (program && (program[0] == '/' || !strchr(program, '/')))
            find_build_tool(&search, program);
    }
    for (size_t i = 0; i < COUNT_OF(system_path); i++)
        strv_add_once(&toolchain->path, system_path[i]);
    link_what_path_misses(&search);
    strv_free(&search.user_path);
    strv_free(&search.system);
    strv_free(&search.wanted);
}

void toolchain_free(struct toolchain *toolchain)
{
    free(toolchain->node);
    free(toolchain->node_dir);
    free(toolchain->npm);
    free(toolchain->node_gyp);
    free(toolchain->python);
    strv_free(&toolchain->readable);
    strv_free(&toolchain->hidden);
    strv_free(&toolchain->path);
    strv_free(&toolchain->links);
    *toolchain = (struct toolchain){0};
}
