#include "cli/output/markdown.h"

#include "base/text.h"

#include <string.h>

void markdown_add_code(struct buffer *out, const char *text, size_t most)
{
    const size_t length = strlen(text), shown = length < most ? length : most;
    auto_free char *line = text_escape(text, shown, TEXT_LINE);
    auto_buffer struct buffer inner = {0};
    size_t longest = 0, run = 0;
    for (const char *at = line; *at; at++) {
        run = *at == '`' ? run + 1 : 0;
        if (run > MARKDOWN_MOST_TICKS) {
            buffer_adds(&inner, "\\x60");
            run = 0;
        } else {
            buffer_add(&inner, at, 1);
        }
        longest = run > longest ? run : longest;
    }
    /* A renderer drops one blank at each end. */
    const char *pad = longest || !inner.length || line[0] == ' ' ? " " : "";
    const int fence = (int)longest + 1;
    buffer_addf(out, "%.*s%s%s%s%.*s", fence, "`````", pad, buffer_text(&inner), pad, fence, "`````");
    if (shown < length)
        buffer_addf(out, " (and %zu bytes more, cut here)", length - shown);
}
