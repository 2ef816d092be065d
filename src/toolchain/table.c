#include "toolchain/table.h"

#include <fnmatch.h>
#include <stddef.h>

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

const char *table_next(struct table_cursor *cursor)
{
    while (!cursor->word || !*cursor->word) {
        if (cursor->in_tool ? table_row_ends_tool(cursor->row) : cursor->row->kind == ROW_END)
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

bool table_matches(const struct row *tool, enum row_kind kind, const char *text)
{
    table_foreach (pattern, tool, kind)
        if ((*pattern == *text || *pattern == '*') && fnmatch(pattern, text, 0) == 0)
            return true;
    return false;
}

bool table_is_secret(const char *name)
{
    return table_matches(NULL, ROW_SECRET, name) && !table_matches(NULL, ROW_PUBLIC, name);
}
