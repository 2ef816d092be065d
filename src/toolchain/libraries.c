#include "toolchain/libraries.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "toolchain/screen.h"
#include "toolchain/table.h"

#include <string.h>

enum {
    MOST_FILE_BYTES = 64 << 10
};

static const struct {
    enum row_kind variables;
    enum lead_kind lead;
} lists[] = {{ROW_DIRECTORIES, LEAD_LIBRARY}, {ROW_PREFIXES, LEAD_PREFIX}, {ROW_PKGCONFIG, LEAD_MODULES}};

/* As a shell would, and at the commas of -Wl and the brackets of a list in a settings file too. */
static void split_command(const char *command, struct strv *words)
{
    auto_buffer struct buffer word = {0};
    char quote = '\0';
    for (const char *at = command;; at++) {
        if (*at && (quote ? *at == quote : *at == '"' || *at == '\''))
            quote = (char)(quote ? '\0' : *at);
        else if (*at == '\\' && at[1] && quote != '\'')
            buffer_add(&word, ++at, 1);
        else if (*at && *at != ',' && (quote || !strchr(" \t\n[]", *at)))
            buffer_add(&word, at, 1);
        else if (word.length)
            strv_take(words, buffer_take(&word));
        if (!*at)
            return;
    }
}

static const char *path_after_option(const char *word, const char *before)
{
    table_foreach (option, NULL, ROW_OPTION) {
        const char *rest = str_equal(before, option) ? word : str_after(word, option);
        if (rest && rest[*rest == '='] == '/')
            return rest + (*rest == '=');
    }
    return NULL;
}

static void follow_list(struct search *search, enum lead_kind kind, const char *list)
{
    auto_strv struct strv paths = {0};
    for (const char *at = list; *at; at += strspn(at, ":;")) {
        strv_take(&paths, str_copy_n(at, strcspn(at, ":;")));
        at += strcspn(at, ":;");
    }
    strv_foreach (path, &paths)
        search_follow(search, kind, path);
}

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !path_is_directory(path);
}

void libraries_follow_command(struct search *search, const char *command)
{
    auto_strv struct strv words = {0};
    split_command(command, &words);
    if (strchr(command, ' ') && command[0] == '/') /* a path with a space, and no quotes */
        strv_add(&words, command);
    const char *before = NULL;
    strv_foreach (word, &words) {
        const char *named = path_after_option(word, before), *path = named ?: word;
        if (path[0] == '/' && is_program(path))
            search_follow(search, LEAD_PROGRAM, path);
        if (named)
            follow_list(search, LEAD_LIBRARY, path);
        else if (path[0] == '/' && !path_is_directory(path) &&
                 (!is_program(path) || strstr(path, ".so") || str_ends(path, ".dylib")))
            search_follow(search, LEAD_LIBRARY, path);
        before = word;
    }
}

void libraries_follow_variables(struct search *search)
{
    strv_foreach (entry, search->request->env) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        const char *value = entry + strlen(name);
        if (!strchr(value, '/') || !search->request->is_plain(entry))
            continue;
        if (table_matches(NULL, ROW_COMMAND, name))
            libraries_follow_command(search, value + 1);
        if (table_matches(NULL, ROW_EXECUTABLE, name))
            search_follow(search, LEAD_PROGRAM, value + 1);
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            if (table_matches(NULL, lists[i].variables, name))
                follow_list(search, lists[i].lead, value + 1);
    }
}

/* Python and the loader look in each directory of their paths, and do without one that is closed. */
void libraries_open(struct search *search, const char *path)
{
    if (search_covers(search, path) || search_holds_too_much(search, path))
        return;
    if (table_matches(NULL, ROW_PART, path_name(path)) || screen_tree(search, path))
        search_open(search, path);
    else
        strv_add(&search->toolchain->unlisted, path);
}

static void read_lines(const char *file, struct strv *lines)
{
    auto_buffer struct buffer text = {0};
    struct error unreadable; /* the tool that would read it learns no more */
    if (file_read(AT_FDCWD, file, MOST_FILE_BYTES, &text, &unreadable))
        strv_split(lines, buffer_text(&text), '\n');
    for (size_t i = 0; i < lines->count; i++)
        lines->items[i][strcspn(lines->items[i], "#\r")] = '\0';
}

/* Puts each ${name}'s value in its place, and drops the spaces around. */
static char *expand(const char *text, const struct strv *variables)
{
    struct buffer expanded = {0};
    text += strspn(text, " \t");
    for (const char *start, *end;
         expanded.length < MOST_FILE_BYTES && (start = strstr(text, "${")) && (end = strchr(start, '}'));
         text = end + 1) {
        auto_free char *name = str_copy_n(start + 2, (size_t)(end - start - 2));
        buffer_add(&expanded, text, (size_t)(start - text));
        buffer_adds(&expanded, strv_getenv(variables, name) ?: "");
    }
    buffer_adds(&expanded, text);
    while (expanded.length && strchr(" \t", expanded.data[expanded.length - 1]))
        expanded.data[--expanded.length] = '\0';
    return buffer_take(&expanded);
}

static void follow_module(struct search *search, const char *file)
{
    auto_strv struct strv lines = {0}, variables = {0};
    auto_free char *dir = path_parent(file);
    read_lines(file, &lines);
    strv_setenv(&variables, "pcfiledir", dir);
    strv_foreach (line, &lines) {
        const char *sign = strpbrk(line, "=:");
        auto_free char *name = sign ? str_copy_n(line, strcspn(line, " \t=:")) : NULL,
                       *value = sign ? expand(sign + 1, &variables) : NULL;
        if (sign && *sign == '=')
            strv_setenv(&variables, name, value);
        else if (sign && (strncasecmp(name, "cflags", strlen("cflags")) == 0 || str_starts(name, "Libs")))
            libraries_follow_command(search, value);
    }
    search_follow(search, LEAD_PREFIX, strv_getenv(&variables, "prefix") ?: "");
    search_follow(search, LEAD_LIBRARY, strv_getenv(&variables, "libdir") ?: "");
    search_follow(search, LEAD_LIBRARY, strv_getenv(&variables, "includedir") ?: "");
}

void libraries_follow_modules(struct search *search, const char *dir)
{
    auto_strv struct strv files = {0};
    search_open(search, dir);
    search_glob(search, dir, "*.pc", &files);
    strv_foreach (file, &files) {
        auto_free char *real = search_resolve(search, file);
        if (real && str_ends(real, ".pc") && search_open(search, real))
            follow_module(search, real);
    }
}

void libraries_note_searches(struct search *search, const char *prefix)
{
    auto_strv struct strv files = {0}, lines = {0};
    table_foreach (pattern, NULL, ROW_SEARCHES)
        search_glob(search, prefix, pattern, &files);
    strv_foreach (file, &files)
        read_lines(file, &lines);
    strv_foreach (line, &lines) {
        char *real = line[0] == '/' ? realpath(line, NULL) : NULL;
        if (real)
            strv_take(&search->toolchain->unlisted, real);
    }
}

void libraries_follow_loader(struct search *search, const char *file)
{
    auto_strv struct strv lines = {0};
    read_lines(file, &lines);
    strv_foreach (line, &lines) {
        auto_free char *dir = expand(line, &(struct strv){0});
        search_follow(search, LEAD_LIBRARY, dir);
    }
}
