/* The lines of catalog/toolchain.txt. docs/toolchain.md says what each kind means. */
#pragma once

#include <stdbool.h>

enum row_kind {
    ROW_END,
    /* Names of variables. */
    ROW_PLAIN,
    ROW_COMMAND,
    ROW_EXECUTABLE,
    ROW_DIRECTORIES,
    ROW_PREFIXES,
    ROW_PKGCONFIG,
    /* What holds for every tool. */
    ROW_FLAGS,
    ROW_SEARCHES,
    ROW_OPTION,
    ROW_PART,
    ROW_CHECKOUT,
    ROW_ENVIRONMENT,
    ROW_SECRET,
    ROW_PUBLIC,
    ROW_HIDDEN,
    ROW_SCREENED,
    ROW_CLOSED,
    ROW_SKIP,
    ROW_UNLISTED,
    ROW_LISTED,
    ROW_RESERVED,
    /* A tool, and how it is found. */
    ROW_TOOL,
    ROW_PROGRAM,
    ROW_VARIABLE,
    ROW_PRIVATE,
    ROW_HOME,
    ROW_MARKER,
    ROW_ENTRY,
    ROW_UNLESS,
    /* What a script gets of it. */
    ROW_SET,
    ROW_READ,
    ROW_MIRROR,
    ROW_PREFIX,
    ROW_PROGRAMS,
    ROW_MODULES,
    ROW_LOADER,
    ROW_CHOICE,
    ROW_KEYS,
    ROW_SETTINGS,
    ROW_ABOVE,
    ROW_REPLACE,
};

struct row {
    enum row_kind kind;
    const char *const *words; /* ends with NULL */
};

/* A place among the words of one kind. */
struct table_cursor {
    const struct row *row;
    const char *const *word;
    enum row_kind kind;
    bool in_tool;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `word` is a name to declare */
/* Each word of that kind in a tool's rows, or with NULL in all rows. */
#define table_foreach(word, tool, kind)                                                                      \
    for (struct table_cursor word##_at = table_start(tool, kind); word##_at.row; word##_at.row = NULL)       \
        for (const char *word; (word = table_next(&word##_at));)
/* NOLINTEND(bugprone-macro-parentheses) */

struct table_cursor table_start(const struct row *tool, enum row_kind kind);
const char *table_next(struct table_cursor *cursor);

/* The tool after this one, or with NULL the first. NULL after the last. */
const struct row *table_next_tool(const struct row *tool);
/* Whether a word of that kind, as a pattern, matches the text. `tool` is as for table_foreach. */
bool table_matches(const struct row *tool, enum row_kind kind, const char *text);
/* The same for the rows of that kind whose first word is `subject`, and their other words. */
bool table_matches_for(enum row_kind kind, const char *subject, const char *text);
/* Whether a file of that name usually holds a secret. */
bool table_is_secret(const char *name);

static inline bool table_row_ends_tool(const struct row *row)
{
    return row->kind == ROW_END || row->kind == ROW_TOOL;
}
