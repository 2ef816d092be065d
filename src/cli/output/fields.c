#include "cli/output/fields.h"

#include "base/str.h"
#include "base/text.h"

#include <string.h>

void fields_add_line(struct buffer *text, int indent, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    auto_free char *raw = str_vformat(format, args);
    va_end(args);
    auto_free char *line = text_escape(raw, strlen(raw), TEXT_LINE);
    buffer_addf(text, "%*s%s\n", indent, "", line);
}

void fields_add(struct buffer *text, int indent, const char *name, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    auto_free char *value = str_vformat(format, args);
    va_end(args);
    fields_add_line(text, indent, "%-8s %s", name, value);
}

char *fields_some(const struct strv *items, size_t most)
{
    struct buffer text = {0};
    for (size_t i = 0; i < items->count && i < most; i++)
        buffer_addf(&text, "%s%s", i ? ", " : "", items->items[i]);
    if (items->count > most)
        buffer_addf(&text, ", and %zu more", items->count - most);
    return buffer_take(&text);
}
