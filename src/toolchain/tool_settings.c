#include "toolchain/tool_settings.h"

#include "base/buffer.h"
#include "base/str.h"

#include <fnmatch.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The end of the string that starts at `at`. One that is not closed takes the rest of the text. */
static const char *skip_string(const char *at)
{
    const size_t quotes = at[1] == *at && at[2] == *at ? 3 : 1;
    const char *end = at + quotes;
    while (*end && strncmp(end, at, quotes) != 0)
        end += *at == '"' && *end == '\\' && end[1] ? 2 : 1;
    return *end ? end + quotes : end;
}

/* Reads one header or assignment, less its comments. It goes on over lines while a bracket is open. */
static const char *read_statement(const char *at, struct buffer *statement)
{
    at += strspn(at, " \t\r\n");
    for (int depth = 0; *at && (*at != '\n' || depth > 0);) {
        const char *next = *at == '"' || *at == '\'' ? skip_string(at)
                           : *at == '#'              ? at + strcspn(at, "\n")
                                                     : at + 1;
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (*at != '#' && *at != '\r')
            buffer_add(statement, at, (size_t)(next - at));
        at = next;
    }
    return at;
}

/* Where a key ends: at the first `sign` that is in no string. NULL if there is none. */
static const char *end_of_key(const char *at, char sign)
{
    while (*at && *at != sign)
        at = *at == '"' || *at == '\'' ? skip_string(at) : at + 1;
    return *at ? at : NULL;
}

static void add_key(struct buffer *name, const char *start, const char *end)
{
    for (; start < end; start++)
        if (!strchr(" \t\"'[", *start))
            buffer_add(name, start, 1);
}

static bool is_listed(const struct strv *keys, const char *name)
{
    strv_foreach (key, keys)
        if (fnmatch(key, name, 0) == 0)
            return true;
    return false;
}

char *tool_settings_filter(const char *text, const struct strv *keys, bool (*is_plain)(const char *value),
                           struct strv *values)
{
    struct buffer kept = {0};
    auto_free char *header = NULL, *table = str_copy("");
    for (const char *at = str_after(text, BYTE_ORDER_MARK) ?: text; *at;) {
        auto_buffer struct buffer statement = {0}, name = {0};
        at = read_statement(at, &statement);
        const char *start = buffer_text(&statement), *end = end_of_key(start, *start == '[' ? ']' : '=');
        if (*start == '[') {
            /* No key is listed under a table with no name. */
            add_key(&name, start, end && !end[strspn(end, "] \t")] ? end : start);
            buffer_adds(&name, ".");
            free(table);
            free(header);
            table = buffer_take(&name);
            header = str_copy(start);
            continue;
        }
        buffer_adds(&name, table);
        add_key(&name, start, end ?: start);
        auto_free char *assignment = end ? str_format("%s=%s", buffer_text(&name), end + 1) : NULL;
        if (!end || !is_listed(keys, buffer_text(&name)) || !is_plain(assignment))
            continue;
        if (header)
            buffer_addf(&kept, "%s\n", header);
        free(TAKE(header));
        buffer_addf(&kept, "%s\n", start);
        strv_add(values, end + 1);
    }
    return buffer_take(&kept);
}
