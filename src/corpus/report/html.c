#include "corpus/report/html.h"

#include "base/str.h"
#include "base/text.h"

#include <string.h>

static void add_text(struct buffer *page, const char *raw)
{
    auto_free char *text = text_escape(raw, strlen(raw), TEXT_LINES);
    for (const char *at = text; *at;) {
        const size_t plain = strcspn(at, "&<>\"'");
        buffer_add(page, at, plain);
        at += plain;
        if (*at)
            buffer_addf(page, "&#%d;", *at++);
    }
}

void html_add(struct buffer *page, const char *markup, ...)
{
    va_list args;
    va_start(args, markup);
    for (const char *at = markup; *at;) {
        if (str_starts(at, "%s")) {
            add_text(page, va_arg(args, const char *) ?: "");
            at += strlen("%s");
        } else if (str_starts(at, "%lld")) {
            buffer_addf(page, "%lld", va_arg(args, long long));
            at += strlen("%lld");
        } else {
            const size_t plain = 1 + strcspn(at + 1, "%");
            buffer_add(page, at, plain);
            at += plain;
        }
    }
    va_end(args);
}
