#include "toolchain/toolchain.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"
#include "os/system_dirs.h"
#include "toolchain/libraries.h"
#include "toolchain/programs.h"
#include "toolchain/screen.h"
#include "toolchain/shims.h"
#include "toolchain/table.h"
#include "toolchain/tools.h"
#include "toolchain/version_manager.h"
#include "toolchain/xcode.h"

#include <string.h>

static const struct version_manager_tool node_tool = {"node", {"-p", "process.execPath"}};
static const struct version_manager_tool python_tool = {"python",
                                                        {"-IS", "-c", "import sys; print(sys.executable)"}};

static const char *const system_path[] = {"/usr/local/sbin", "/usr/local/bin", "/usr/sbin",
                                          "/usr/bin",        "/sbin",          "/bin"};

/* What Node needs of a prefix that holds the user's own files too. */
static const char *const node_parts[] = {"include/node", "lib/node_modules/npm"};

static char *prefix_of(const char *program)
{
    auto_free char *bin = path_parent(program);
    return path_parent(bin);
}

/* Node and Python run wherever they are: in the project too, or among the user's own files. */
static void use_interpreter(struct search *search, const char *program)
{
    if (system_dirs_cover(program))
        return;
    auto_free char *bin = path_parent(program), *prefix = path_parent(bin);
    const bool has_prefix = str_equal(path_name(bin), "bin") && !search_holds_too_much(search, prefix);
    if (has_prefix) {
        strv_add(&search->trusted, prefix);
        programs_follow_prefix(search, prefix);
    }
    auto_free char *library = str_format("lib/%s", path_name(program)); /* lib/python3.12 */
    auto_strv struct strv needed = {0};
    strv_add(&needed, program);
    search_glob(search, prefix, library, &needed);
    for (size_t i = 0; i < COUNT_OF(node_parts); i++)
        search_glob(search, prefix, node_parts[i], &needed);
    strv_foreach (path, &needed) {
        auto_free char *real = realpath(path, NULL);
        if (str_equal(real, path) && !search_covers(search, real))
            strv_add(&search->toolchain->readable, real);
    }
}

/* The real program's directory goes before the one that has its link or its shim. */
static void put_before(struct search *search, const char *program, size_t index)
{
    auto_free char *bin = path_parent(program);
    if (system_dirs_cover(bin) || !search_covers(search, bin))
        return;
    struct strv *path = &search->user_path;
    strv_add(path, bin);
    char *added = path->items[path->count - 1];
    memmove(path->items + index + 1, path->items + index, (path->count - 1 - index) * sizeof *path->items);
    path->items[index] = added;
}

static char *find_interpreter(struct search *search, const char *name,
                              const struct version_manager_tool *tool)
{
    const struct toolchain_request *request = search->request;
    for (size_t i = 0; i < search->user_path.count; i++) {
        auto_free char *found = process_find(name, search->user_path.items[i]);
        char *real =
            found ? version_manager_resolve(found, tool, request->user_dirs, request->project) : NULL;
        if (!real)
            continue;
        use_interpreter(search, real);
        auto_free char *direct = realpath(found, NULL);
        if (!str_equal(direct, real))
            put_before(search, real, i);
        return real;
    }
    return NULL;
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
    const char *entry = search->request->manager.entry;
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

static void find_node_parts(struct search *search, struct strv *wanted)
{
    static const char *const gyp_places[] = {"node_modules/node-gyp/bin/node-gyp.js",
                                             "../node-gyp/bin/node-gyp.js"};
    struct toolchain *toolchain = search->toolchain;
    auto_free char *prefix = prefix_of(toolchain->node);
    auto_free char *header = path_join(prefix, "include/node/node.h");
    toolchain->node_dir = path_exists(header) ? str_copy(prefix) : NULL;
    strv_setenv(wanted, "node", toolchain->node);
    screen_prefix(search, prefix);
    toolchain->npm = find_npm(search, prefix);
    if (!toolchain->npm)
        return;
    auto_free char *npm = prefix_of(toolchain->npm);
    auto_free char *npx = path_join(npm, "bin/npx-cli.js");
    if (!search_covers(search, npm))
        strv_add(&toolchain->readable, npm);
    strv_setenv(wanted, "npm", toolchain->npm);
    strv_setenv(wanted, "npx", npx);
    toolchain->node_gyp = first_real(npm, gyp_places, COUNT_OF(gyp_places));
    if (toolchain->node_gyp)
        strv_setenv(wanted, "node-gyp", toolchain->node_gyp);
}

/* The directory of the package that a manager's program is a part of, or NULL if it is one file by itself. */
static char *package_of(const struct search *search, const char *entry)
{
    auto_free char *parent = path_parent(entry);
    const bool nested = str_equal(path_name(parent), "bin") || str_equal(path_name(parent), "dist");
    auto_free char *dir = nested ? path_parent(parent) : str_copy(parent),
                   *manifest = path_join(dir, "package.json");
    return path_exists(manifest) && !search_holds_too_much(search, dir) ? TAKE(dir) : NULL;
}

static void use_manager(struct search *search, struct strv *wanted)
{
    struct toolchain *toolchain = search->toolchain;
    const struct toolchain_manager *manager = &search->request->manager;
    auto_free char *package = package_of(search, manager->entry);
    if (!search_covers(search, package ?: manager->entry))
        strv_add(&toolchain->readable, package ?: manager->entry);
    if (manager->node)
        use_interpreter(search, manager->node);
    char *gyp = package && manager->node_gyp ? first_real(package, &manager->node_gyp, 1) : NULL;
    if (!gyp)
        return;
    free(toolchain->node_gyp);
    toolchain->node_gyp = gyp;
    toolchain->gyp_is_managers = true;
    strv_setenv(wanted, "node-gyp", gyp);
}

static void link_what_path_misses(const struct search *search, const struct strv *wanted)
{
    auto_free char *path = strv_join(&search->toolchain->path, ":");
    strv_foreach (entry, wanted) {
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
        if (all.items[i][0] == '/' && !strstr(all.items[i], "/node_modules/.bin") &&
            !table_matches(NULL, ROW_SKIP, all.items[i]) && !shims_are_in(all.items[i]))
            strv_add_once(dirs, all.items[i]);
    }
}

/* Following one lead may add others. */
static void follow_leads(struct search *search)
{
    for (size_t i = 0; i < search->lead_count; i++) {
        const struct lead lead = search->leads[i];
        switch (lead.kind) {
        case LEAD_PROGRAM:
            programs_follow_program(search, lead.path);
            break;
        case LEAD_PROGRAMS:
            programs_follow_directory(search, lead.path);
            break;
        case LEAD_PREFIX:
            programs_follow_prefix(search, lead.path);
            break;
        case LEAD_LIBRARY:
            libraries_open(search, lead.path);
            break;
        case LEAD_MODULES:
            libraries_follow_modules(search, lead.path);
            break;
        }
    }
}

/* CMake takes what holds each bin of PATH for a prefix, be that the home. */
static void expect_searches(struct search *search)
{
    struct toolchain *toolchain = search->toolchain;
    auto_strv struct strv prefixes = {0};
    strv_foreach (dir, &toolchain->path)
        if (str_ends(dir, "bin") && !system_dirs_cover(dir))
            strv_take(&prefixes, path_parent(dir));
    table_foreach (searched, NULL, ROW_UNLISTED) {
        if (searched[0] == '/')
            strv_add(&toolchain->unlisted, searched);
        else
            strv_foreach (prefix, &prefixes)
                strv_take(&toolchain->unlisted, search_expand(search, prefix, searched));
    }
    table_foreach (dir, NULL, ROW_LISTED) {
        strv_add(&toolchain->unlisted, dir);
        search_glob(search, dir, "*", &toolchain->shown);
    }
}

void toolchain_find(struct toolchain *toolchain, const struct toolchain_request *request)
{
    const struct toolchain_manager *manager = &request->manager;
    *toolchain = (struct toolchain){0};
    auto_search struct search search;
    search_begin(&search, toolchain, request);
    toolchain_search_path(&search.user_path);
    xcode_find(&search);
    tools_find(&search);

    auto_strv struct strv wanted = {0}; /* NAME=PROGRAM */
    if (manager->script_node) {
        use_interpreter(&search, manager->script_node);
        put_before(&search, manager->script_node, 0);
    }
    toolchain->node = str_copy(manager->script_node) ?: find_interpreter(&search, "node", &node_tool);
    if (toolchain->node)
        find_node_parts(&search, &wanted);
    if (manager->entry)
        use_manager(&search, &wanted);
    toolchain->python = find_interpreter(&search, "python3", &python_tool);
    if (toolchain->python)
        strv_setenv(&wanted, "python3", toolchain->python);

    strv_foreach (dir, &search.user_path)
        programs_add_to_path(&search, dir);
    libraries_follow_variables(&search);
    follow_leads(&search);
    link_what_path_misses(&search, &wanted);
    expect_searches(&search);
}

bool toolchain_has_variable(const char *name)
{
    static const enum row_kind kinds[] = {ROW_PLAIN,    ROW_COMMAND,   ROW_EXECUTABLE, ROW_DIRECTORIES,
                                          ROW_PREFIXES, ROW_PKGCONFIG, ROW_VARIABLE};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (table_matches(NULL, kinds[i], name))
            return true;
    return false;
}

char *toolchain_keep_flags(const char *name, const char *value)
{
    if (value[0] != '-' && value[0] != ' ')
        return NULL;
    auto_strv struct strv flags = {0}, kept = {0};
    strv_split(&flags, value, ' ');
    strv_foreach (flag, &flags)
        if (!strpbrk(flag, "\"\\\t\n") && table_matches_for(ROW_FLAGS, name, flag))
            strv_add(&kept, flag);
    return kept.count ? strv_join(&kept, " ") : NULL;
}

void toolchain_home_copy(struct toolchain_home *copy, const struct toolchain_home *home)
{
    strv_add_all(&copy->links, &home->links);
    strv_add_all(&copy->files, &home->files);
    strv_add_all(&copy->variables, &home->variables);
}

void toolchain_home_free(struct toolchain_home *home)
{
    strv_free(&home->links);
    strv_free(&home->files);
    strv_free(&home->variables);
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
    strv_free(&toolchain->unlisted);
    strv_free(&toolchain->shown);
    strv_free(&toolchain->closed_path);
    strv_free(&toolchain->links);
    strv_free(&toolchain->wrappers);
    strv_free(&toolchain->env);
    for (size_t i = 0; i < toolchain->substitute_count; i++) {
        free(toolchain->substitutes[i].path);
        free(toolchain->substitutes[i].text);
    }
    free(toolchain->substitutes);
    toolchain_home_free(&toolchain->home);
    *toolchain = (struct toolchain){0};
}
