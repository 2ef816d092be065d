#include "cli/output/review_report.h"

#include "base/str.h"
#include "base/text.h"
#include "cli/output/markdown.h"

#include <string.h>

enum {
    MOST_NAME = 256,
    MOST_DETAIL = 1000,
    MOST_DETAILS = 30,
    MOST_WARNINGS = 5,
    MOST_UNKNOWN = 20, /* with no network, that can be the whole lockfile */
    /* For what follows the changes. A byte can take four, escaped. */
    MARKDOWN_RESERVE = (MOST_WARNINGS * 4 * (MOST_NAME + 32)) + 2000,
};

static const char *const kind_names[CHANGE_KINDS] = {
    [CHANGE_BLOCKED] = "blocked",         [CHANGE_CODE] = "code",         [CHANGE_ORIGIN] = "origin",
    [CHANGE_SCRIPT] = "script",           [CHANGE_COMMANDS] = "commands", [CHANGE_GRANT] = "grant",
    [CHANGE_RESTRICTION] = "restriction", [CHANGE_IGNORE] = "ignore",     [CHANGE_LAPSE] = "lapse",
    [CHANGE_UNKNOWN] = "unknown",         [CHANGE_RENEWED] = "renewed",   [CHANGE_NAMED_HOST] = "host",
    [CHANGE_UPDATED] = "updated",         [CHANGE_ADDED] = "added",       [CHANGE_REMOVED] = "removed",
    [CHANGE_POLICY] = "policy",
};

/* How one of the two forms for people differs from the other. */
struct style {
    void (*quote)(struct buffer *out, const char *text, size_t most);
    const char *heading, *item, *detail;
    size_t most_bytes;
};

static void add_plainly(struct buffer *out, const char *text, size_t most)
{
    (void)most;
    auto_free char *line = text_escape(text, strlen(text), TEXT_LINE);
    buffer_adds(out, line);
}

static void add_subject(struct buffer *out, const struct style *style, const struct change *change)
{
    auto_free char *label =
        str_format("%s%s%s", change->name, change->version ? "@" : "", change->version ?: "");
    if (str_equal(label, "."))
        buffer_adds(out, "The project");
    else
        style->quote(out, label, MOST_NAME);
    if (change->previous) {
        buffer_adds(out, " (was ");
        style->quote(out, change->previous, MOST_NAME);
        buffer_adds(out, ")");
    }
}

/* A calm one takes one line. */
static void add_change(struct buffer *out, const struct style *style, const struct change *change)
{
    const bool gain = change_is_gain(change);
    const size_t most = style->most_bytes < SIZE_MAX ? MOST_DETAILS : SIZE_MAX;
    buffer_adds(out, style->item);
    add_subject(out, style, change);
    buffer_addf(out, " %s", change->summary);
    for (size_t i = 0; i < change->detail_count && i < most; i++) {
        buffer_addf(out, "%s%s%s",
                    gain ? style->detail
                    : i  ? ", "
                         : ": ",
                    change->details[i].label, gain ? ": " : " ");
        style->quote(out, change->details[i].text, MOST_DETAIL);
    }
    if (change->detail_count > most)
        buffer_addf(out, "%sand %zu more, cut here", gain ? style->detail : ", ",
                    change->detail_count - most);
    if (change->remedy) {
        buffer_addf(out, "%sto renew it: ", style->detail);
        style->quote(out, change->remedy, MOST_DETAIL);
    }
    buffer_adds(out, "\n");
}

static void add_heading(struct buffer *out, const struct style *style, const struct review *review,
                        const size_t counts[CHANGE_KINDS])
{
    const size_t unknown = counts[CHANGE_UNKNOWN], gains = changes_count_gains(&review->changes) - unknown;
    buffer_adds(out, style->heading);
    if (gains)
        buffer_addf(out, "%zu gain%s%s", gains, gains == 1 ? "" : "s", unknown ? " and " : "");
    if (unknown)
        buffer_addf(out, "%zu unknown", unknown);
    buffer_adds(out, gains || unknown ? " over " : "Nothing is gained over ");
    const bool is_hash = str_starts(review->commit, review->revision);
    auto_free char *commit = str_copy_n(review->commit, 12);
    style->quote(out, is_hash ? commit : review->revision, MOST_NAME);
    if (!is_hash)
        buffer_addf(out, " (%s)", commit);
    buffer_adds(out, "\n");
}

static void add_counts(struct buffer *out, const char *opening, const size_t counts[CHANGE_KINDS],
                       enum change_kind first, enum change_kind end)
{
    auto_strv struct strv parts = {0};
    for (enum change_kind kind = first; kind < end; kind++) {
        if (counts[kind] && kind == CHANGE_POLICY)
            strv_addf(&parts, "%zu changed in stockade.json", counts[kind]);
        else if (counts[kind])
            strv_addf(&parts, "%zu %s", counts[kind], kind_names[kind]);
    }
    auto_free char *text = strv_join(&parts, ", ");
    if (parts.count)
        buffer_addf(out, "\n%s: %s.\n", opening, text);
}

static void add_warnings(struct buffer *out, const struct style *style, const struct strv *warnings)
{
    for (size_t i = 0; i < warnings->count && i < MOST_WARNINGS; i++) {
        buffer_adds(out, "\nNote: ");
        style->quote(out, warnings->items[i], MOST_NAME);
        buffer_adds(out, "\n");
    }
    if (warnings->count > MOST_WARNINGS)
        buffer_addf(out, "\nAnd %zu more notes, cut here.\n", warnings->count - MOST_WARNINGS);
}

/* say_data then escapes a CI runner's commands, by three bytes each. */
static size_t printed_length(const struct buffer *text)
{
    size_t length = text->length;
    for (const char *at = buffer_text(text); (at = strchr(at, '[')); at++)
        length += 3;
    return length;
}

static char *report(const struct review *review, const struct style *style, bool with_warnings)
{
    struct buffer out = {0};
    size_t counts[CHANGE_KINDS] = {0}, cut[CHANGE_KINDS] = {0}, unknown = 0;
    const struct changes *changes = &review->changes;
    for (size_t i = 0; i < changes->count; i++)
        counts[changes->items[i].kind]++;
    add_heading(&out, style, review, counts);
    size_t used = printed_length(&out) + MARKDOWN_RESERVE;
    for (size_t i = 0; i < changes->count && changes->items[i].kind < CHANGE_UPDATED; i++) {
        const struct change *change = &changes->items[i];
        auto_buffer struct buffer text = {0};
        buffer_adds(&out, i ? "" : "\n");
        add_change(&text, style, change);
        if ((change->kind == CHANGE_UNKNOWN && ++unknown > MOST_UNKNOWN) ||
            printed_length(&text) > style->most_bytes - used) {
            cut[change->kind]++;
            continue;
        }
        used += printed_length(&text);
        buffer_add(&out, text.data, text.length);
    }
    add_counts(&out, "Cut here, and listed by `stockade review --json`", cut, 0, CHANGE_UPDATED);
    add_counts(&out, "Calm", counts, CHANGE_UPDATED, CHANGE_KINDS);
    if (with_warnings)
        add_warnings(&out, style, &review->warnings);
    return buffer_take(&out);
}

char *review_report_text(const struct review *review)
{
    static const struct style style = {add_plainly, "", "", "\n  ", SIZE_MAX};
    return report(review, &style, false);
}

char *review_report_markdown(const struct review *review)
{
    static const struct style style = {markdown_add_code, "### Stockade review: ", "- ", "\n  - ",
                                       REVIEW_MOST_MARKDOWN};
    return report(review, &style, true);
}

static json_t *change_to_json(const struct change *change)
{
    json_t *details = json_array();
    for (size_t i = 0; i < change->detail_count; i++)
        json_array_append_new(details, json_pack("{s:s, s:o}", "label", change->details[i].label, "text",
                                                 json_from_bytes(change->details[i].text)));
    return json_pack("{s:s, s:o, s:o, s:o, s:s, s:o, s:o}", "kind", kind_names[change->kind], "name",
                     json_from_bytes(change->name), "version", json_from_bytes(change->version), "previous",
                     json_from_bytes(change->previous), "summary", change->summary, "details", details,
                     "allow", json_from_bytes(change->remedy));
}

json_t *review_report_json(const struct review *review)
{
    json_t *gains = json_array(), *calm = json_array();
    for (size_t i = 0; i < review->changes.count; i++) {
        const struct change *change = &review->changes.items[i];
        json_array_append_new(change_is_gain(change) ? gains : calm, change_to_json(change));
    }
    return json_pack("{s:o, s:s, s:b, s:o, s:o, s:o}", "revision", json_from_bytes(review->revision),
                     "commit", review->commit, "gained", json_array_size(gains) > 0, "gains", gains, "calm",
                     calm, "warnings", json_from_strv(&review->warnings));
}
