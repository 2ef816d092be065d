#include "toolchain/tools.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"
#include "toolchain/libraries.h"
#include "toolchain/table.h"
#include "toolchain/tool_settings.h"

#include <string.h>

enum {
    MOST_SETTINGS_BYTES = 1 << 20
};

/* One tool, at one home. */
struct found {
    struct search *search;
    const struct row *tool;
    const char *home; /* may be NULL */
};

static const char *first_word(const struct row *tool, enum row_kind kind)
{
    struct table_cursor cursor = table_start(tool, kind);
    return table_next(&cursor);
}

static void substitute(struct toolchain *toolchain, const char *path, const char *text)
{
    for (size_t i = 0; i < toolchain->substitute_count; i++)
        if (str_equal(toolchain->substitutes[i].path, path))
            return;
    *MEM_APPEND(toolchain->substitutes, toolchain->substitute_count) =
        (struct toolchain_substitute){str_copy(path), str_copy(text)};
    strv_add_once(&toolchain->hidden, path);
}

/* Where a tool looks in a private HOME for a path of the table, or NULL. The caller frees. */
static char *place_of(const struct found *found, const char *path)
{
    const char *home = first_word(found->tool, ROW_HOME);
    auto_free char *whole = path[0] == '~' || !home ? str_copy(path) : path_join(home, path);
    return str_copy(str_after(whole, "~/"));
}

static void add_placed(struct strv *list, const char *place, const char *value)
{
    if (place && !strchr(place, '='))
        strv_setenv(list, place, value);
}

/* Gives the part of a settings file that a script may read, or NULL if there is no such file. */
static char *filter_settings(const struct found *found, const struct row *row, const char *path)
{
    struct search *search = found->search;
    auto_free char *real = realpath(path, NULL);
    auto_buffer struct buffer text = {0};
    struct error unreadable; /* the tool cannot read it either */
    if (!real || !file_read(AT_FDCWD, real, MOST_SETTINGS_BYTES, &text, &unreadable))
        return NULL;
    auto_strv struct strv keys = {0}, values = {0};
    for (const char *const *key = row->words + 1; *key; key++)
        strv_add(&keys, *key);
    table_foreach (key, found->tool, ROW_KEYS)
        strv_add(&keys, key);
    char *kept = tool_settings_filter(buffer_text(&text), &keys, search->request->is_plain, &values);
    substitute(search->toolchain, real, kept);
    /* A script with a wide grant could have left such a file in the project. */
    auto_free char *users = search_resolve(search, path);
    strv_foreach (value, &values)
        if (users)
            libraries_follow_command(search, value);
    return kept;
}

static void add_settings(const struct found *found, const struct row *row)
{
    auto_strv struct strv files = {0};
    search_glob(found->search, found->home, row->words[0], &files);
    auto_free char *kept = files.count ? filter_settings(found, row, files.items[0]) : NULL;
    auto_free char *place = kept ? place_of(found, row->words[0]) : NULL;
    add_placed(&found->search->toolchain->home.files, place, kept);
}

/* Adds the files of that name in the project's directory and in each above it. */
static void list_above(struct search *search, const char *name, struct strv *files)
{
    auto_free char *dir = str_copy(search->request->project);
    for (char *slash = strchr(dir, '\0'); slash; slash = strrchr(dir, '/')) {
        *slash = '\0';
        search_glob(search, *dir ? dir : "/", name, files);
    }
}

static void add_settings_above(const struct found *found, const struct row *row)
{
    auto_strv struct strv files = {0};
    list_above(found->search, row->words[0], &files);
    strv_foreach (file, &files)
        free(filter_settings(found, row, file));
}

/* Dotfiles are often links. One that leads to a file of another name could lead to anything. */
static void add_choice(struct search *search, const char *name)
{
    auto_strv struct strv files = {0};
    auto_free char *at_home = path_join(search->home, name);
    list_above(search, name, &files);
    search_glob(search, search->home, name, &files);
    strv_foreach (file, &files) {
        auto_free char *real = realpath(file, NULL);
        if (!real || !str_ends(real, name + (*name == '.')) || path_is_directory(real))
            continue;
        strv_add_once(&search->toolchain->readable, real);
        if (str_equal(file, at_home))
            add_placed(&search->toolchain->home.links, name, real);
    }
}

/* A script with a wide grant could leave a link among a cache's entries, so none is followed. */
static void add_mirror(const struct found *found, const char *pattern, const char *path)
{
    const char *name = pattern + strcspn(pattern, "*?[");
    while (name[-1] != '/')
        name--;
    auto_free char *usual = str_copy_n(pattern, (size_t)(name - pattern));
    auto_free char *dir = search_expand(found->search, found->home, usual);
    auto_free char *real_dir = realpath(dir, NULL), *real = realpath(path, NULL);
    const char *rest = real_dir && real ? path_below(real, real_dir) : NULL;
    if (!rest || !str_ends(path, rest) || !search_open(found->search, path))
        return;
    auto_free char *whole = path_join(usual, rest), *place = place_of(found, whole);
    path_clean(place);
    add_placed(&found->search->toolchain->home.links, place, real);
}

static void add_paths(const struct found *found, enum row_kind kind, const char *pattern)
{
    struct search *search = found->search;
    auto_strv struct strv paths = {0};
    search_glob(search, found->home, pattern, &paths);
    strv_foreach (path, &paths) {
        if (kind == ROW_READ)
            search_open(search, path);
        else if (kind == ROW_MIRROR)
            add_mirror(found, pattern, path);
        else if (kind == ROW_LOADER)
            libraries_follow_loader(search, path);
        else
            search_follow(search,
                          kind == ROW_PREFIX    ? LEAD_PREFIX
                          : kind == ROW_MODULES ? LEAD_MODULES
                                                : LEAD_PROGRAMS,
                          path);
    }
}

static void add_replacement(const struct found *found, const struct row *row)
{
    auto_strv struct strv files = {0};
    search_glob(found->search, found->home, row->words[0], &files);
    auto_free char *real = files.count ? realpath(files.items[0], NULL) : NULL;
    if (real)
        substitute(found->search->toolchain, real, row->words[1]);
}

static void open_row(const struct found *found, const struct row *row)
{
    switch (row->kind) {
    case ROW_READ:
    case ROW_MIRROR:
    case ROW_PREFIX:
    case ROW_PROGRAMS:
    case ROW_MODULES:
    case ROW_LOADER:
        for (const char *const *pattern = row->words; *pattern; pattern++)
            add_paths(found, row->kind, *pattern);
        return;
    case ROW_CHOICE:
        for (const char *const *name = row->words; *name; name++)
            add_choice(found->search, *name);
        return;
    case ROW_SET:
        for (const char *const *entry = row->words; *entry; entry++)
            strv_putenv(&found->search->toolchain->env, *entry);
        return;
    case ROW_SETTINGS:
        return add_settings(found, row);
    case ROW_ABOVE:
        return add_settings_above(found, row);
    case ROW_REPLACE:
        return add_replacement(found, row);
    default:
        return;
    }
}

static void open_tool(struct search *search, const struct row *tool, const char *home)
{
    /* A home that is the user's own, or that holds the project, would give away its lib and its bin. */
    const bool usable =
        home && !path_below(search->home, home) && !path_below(search->request->project, home);
    const struct found found = {search, tool, usable ? home : NULL};
    auto_free char *key = str_format("%p", (const void *)tool);
    if (search_is_new(search, key, found.home ?: ""))
        for (const struct row *row = tool + 1; !table_row_ends_tool(row); row++)
            open_row(&found, row);
}

static bool has_program(const struct search *search, const struct row *tool)
{
    auto_free char *path = strv_join(&search->user_path, ":");
    table_foreach (name, tool, ROW_PROGRAM) {
        auto_free char *program = process_find(name, path);
        if (program)
            return true;
    }
    return false;
}

static bool is_in_path(const struct search *search, const char *home)
{
    strv_foreach (dir, &search->user_path)
        if (path_below(dir, home))
            return true;
    return false;
}

static bool open_by_variables(struct search *search, const struct row *tool, enum row_kind kind)
{
    bool any = false;
    table_foreach (name, tool, kind) {
        const char *value = strv_getenv(search->request->env, name);
        auto_free char *home = value ? search_resolve(search, value) : NULL;
        if (value && *value)
            open_tool(search, tool, home);
        any |= value && *value;
    }
    return any;
}

static bool open_by_default(struct search *search, const struct row *tool)
{
    const char *variable = first_word(tool, ROW_VARIABLE);
    table_foreach (usual, tool, ROW_HOME) {
        auto_free char *given = search_expand(search, "/", usual), *home = search_resolve(search, given);
        if (!home || !(is_in_path(search, given) || is_in_path(search, home) || has_program(search, tool)))
            continue;
        open_tool(search, tool, home);
        if (variable)
            strv_setenv(&search->toolchain->env, variable, home);
        return true;
    }
    return false;
}

static void find_tool(struct search *search, const struct row *tool)
{
    table_foreach (name, tool, ROW_UNLESS)
        if (strv_getenv(search->request->env, name))
            return;
    const char *private = first_word(tool, ROW_PRIVATE), *home = first_word(tool, ROW_HOME);
    const bool is_placed =
        home || first_word(tool, ROW_VARIABLE) || first_word(tool, ROW_MARKER) || first_word(tool, ROW_ENTRY);
    bool used = open_by_variables(search, tool, ROW_VARIABLE) ||
                open_by_variables(search, tool, ROW_PRIVATE) || open_by_default(search, tool);
    if (!used && (private || !is_placed) && (!first_word(tool, ROW_PROGRAM) || has_program(search, tool))) {
        open_tool(search, tool, NULL);
        used = true;
    }
    if (used && private && home)
        strv_setenv(&search->toolchain->home.variables, private, home + strlen("~/"));
}

void tools_find(struct search *search)
{
    for (const struct row *tool = NULL; (tool = table_next_tool(tool));)
        find_tool(search, tool);
}

void tools_recognise(struct search *search, const char *dir)
{
    for (const struct row *tool = NULL; (tool = table_next_tool(tool));) {
        table_foreach (marker, tool, ROW_MARKER) {
            auto_free char *path = path_join(dir, marker);
            if (path_exists(path))
                open_tool(search, tool, dir);
        }
    }
}

void tools_recognise_entry(struct search *search, const char *dir)
{
    auto_free char *home = path_parent(dir);
    for (const struct row *tool = NULL; (tool = table_next_tool(tool));)
        if (table_matches(tool, ROW_ENTRY, path_name(dir)))
            open_tool(search, tool, home);
}
