#include "toolchain/table.h"

#include "base/auto.h"
#include "os/file_names.h"

#include <fnmatch.h>
#include <string.h>

#define ROW(kind, ...)                                                                                       \
    {                                                                                                        \
        kind, (const char *const[])                                                                          \
        {                                                                                                    \
            __VA_ARGS__, NULL                                                                                \
        }                                                                                                    \
    }

static const struct row rows[] = {
#include "toolchain.inc"
    {ROW_END, NULL},
};

struct table_cursor table_start(const struct row *tool, enum row_kind kind)
{
    return (struct table_cursor){.row = tool ? tool + 1 : rows, .kind = kind, .in_tool = tool != NULL};
}

/* What holds for every tool stands before the first. */
static bool is_past(const struct table_cursor *cursor, const struct row *row)
{
    return cursor->in_tool || cursor->kind < ROW_TOOL ? table_row_ends_tool(row) : row->kind == ROW_END;
}

const char *table_next(struct table_cursor *cursor)
{
    while (!cursor->word || !*cursor->word) {
        if (is_past(cursor, cursor->row))
            return NULL;
        cursor->word = cursor->row->kind == cursor->kind ? cursor->row->words : NULL;
        cursor->row++;
    }
    return *cursor->word++;
}

const struct row *table_next_tool(const struct row *tool)
{
    const struct row *row = tool ? tool + 1 : rows;
    while (!table_row_ends_tool(row))
        row++;
    return row->kind == ROW_TOOL ? row : NULL;
}

/* Most words differ in their first letter or their last, and fnmatch is slow to find that. */
static bool matches(const char *pattern, const char *text)
{
    if (*pattern != '*')
        return *pattern == *text && fnmatch(pattern, text, 0) == 0;
    const char last = pattern[strlen(pattern) - 1];
    return (strchr("*?]", last) || (*text && last == text[strlen(text) - 1])) &&
           fnmatch(pattern, text, 0) == 0;
}

bool table_matches(const struct row *tool, enum row_kind kind, const char *text)
{
    const struct table_cursor start = table_start(tool, kind);
    for (const struct row *row = start.row; !is_past(&start, row); row++)
        for (const char *const *pattern = row->words; row->kind == kind && *pattern; pattern++)
            if (matches(*pattern, text))
                return true;
    return false;
}

bool table_matches_for(enum row_kind kind, const char *subject, const char *text)
{
    for (const struct row *row = rows; !table_row_ends_tool(row); row++)
        for (size_t i = 1; row->kind == kind && strcmp(row->words[0], subject) == 0 && row->words[i]; i++)
            if (matches(row->words[i], text))
                return true;
    return false;
}

bool table_is_secret(const char *name)
{
    auto_free char *key = file_names_key(name);
    return table_matches(NULL, ROW_SECRET, key) && !table_matches(NULL, ROW_PUBLIC, key);
}
