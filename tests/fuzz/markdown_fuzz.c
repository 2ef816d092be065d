/* Read by CommonMark's rule for code spans, a review in Markdown has a package's text only inside them. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "base/text.h"
#include "cli/output/markdown.h"
#include "cli/output/review_report.h"

#include <string.h>

/* A span ends at the next run of as many backticks, on the same line. */
static const char *skip_span(const char *at)
{
    const size_t fence = strspn(at, "`");
    FUZZ_REQUIRE(fence <= MARKDOWN_MOST_TICKS + 1);
    for (at += fence;; at += strspn(at, "`")) {
        at += strcspn(at, "`\n");
        FUZZ_REQUIRE(*at == '`');
        if (strspn(at, "`") == fence)
            return at + fence;
    }
}

/* What is outside the spans, less the remarks on a text that is cut. */
static char *outside_spans(const char *markdown)
{
    struct buffer outside = {0};
    for (const char *at = markdown; *at;) {
        if (*at != '`') {
            buffer_add(&outside, at++, 1);
            continue;
        }
        at = skip_span(at);
        at += str_starts(at, " (and ") ? strcspn(at, ")") + 1 : 0;
    }
    return buffer_take(&outside);
}

static char *render(const char *text, size_t count)
{
    auto_review struct review review = {.revision = str_format("x%s", text),
                                        .commit = str_copy("0123456789abcdef")};
    for (size_t i = 0; i < count; i++) {
        struct change *change = changes_add(&review.changes, i % 2 ? CHANGE_RENEWED : CHANGE_LAPSE,
                                            (struct change_subject){text, text, text}, "changes");
        change_add_detail(change, "label", text);
        change->remedy = str_copy(text);
        strv_add(&review.warnings, text);
    }
    return review_report_markdown(&review);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_free char *hostile = render(text, 2), *harmless = render("a", 2);
    auto_free char *frame = outside_spans(hostile), *expected = outside_spans(harmless);
    auto_free char *escaped = text_escape(hostile, strlen(hostile), TEXT_LINES);
    FUZZ_REQUIRE(str_equal(frame, expected));
    FUZZ_REQUIRE(str_equal(escaped, hostile));
    auto_free char *many = render(text, size % 16 ? 1 : 300);
    FUZZ_REQUIRE(strlen(many) <= REVIEW_MOST_MARKDOWN);
    return 0;
}
