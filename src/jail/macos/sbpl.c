#include "jail/macos/sbpl.h"

#include "base/str.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_VALUE_BYTES = 1023, /* a path's, on macOS */
    /* The profile's compiler builds one automaton a rule, whose size is limited. */
    MOST_FILTERS = 32,
};

struct sbpl_parameter sbpl_parameter(struct sbpl *sbpl, const char *value)
{
    const bool is_new = strset_add(&sbpl->values, value);
    const size_t index = strset_find(&sbpl->values, value);
    if (is_new) {
        strv_addf(&sbpl->profile->parameters, "P%zu", index);
        strv_add(&sbpl->profile->parameters, value);
    }
    if (strlen(value) > MOST_VALUE_BYTES)
        sbpl->too_long = sbpl->values.list.items[index];
    struct sbpl_parameter parameter;
    snprintf(parameter.text, sizeof parameter.text, "(param \"P%zu\")", index);
    return parameter;
}

static void close_rule(struct sbpl *sbpl)
{
    static const char *const errors[] = {
        [SBPL_DENY_FILE] = "EACCES", [SBPL_ABSENT] = "ENOENT", [SBPL_ELSEWHERE] = "EXDEV"};
    if (!TAKE(sbpl->operations))
        return;
    struct buffer *text = &sbpl->profile->text;
    if (sbpl->verdict == SBPL_DENY || sbpl->verdict == SBPL_DENY_FILE)
        buffer_addf(text, " (with message \"%s\")", sbpl->tag);
    if (errors[sbpl->verdict])
        buffer_addf(text, " (with errno %s)", errors[sbpl->verdict]);
    buffer_adds(text, ")\n");
}

static void open_rule(struct sbpl *sbpl, enum sbpl_verdict verdict, const char *operations)
{
    close_rule(sbpl);
    sbpl->operations = operations;
    sbpl->verdict = verdict;
    sbpl->filters = 0;
    buffer_addf(&sbpl->profile->text, "(%s %s", verdict == SBPL_ALLOW ? "allow" : "deny", operations);
}

void sbpl_add_text(struct sbpl *sbpl, const char *text)
{
    close_rule(sbpl);
    buffer_adds(&sbpl->profile->text, text);
}

void sbpl_add_all(struct sbpl *sbpl, enum sbpl_verdict verdict, const char *operations)
{
    open_rule(sbpl, verdict, operations);
    close_rule(sbpl);
}

void sbpl_add(struct sbpl *sbpl, enum sbpl_verdict verdict, const char *operations, const char *filter, ...)
{
    if (!str_equal(sbpl->operations, operations) || sbpl->verdict != verdict || sbpl->filters == MOST_FILTERS)
        open_rule(sbpl, verdict, operations);
    va_list args;
    va_start(args, filter);
    auto_free char *text = str_vformat(filter, args);
    va_end(args);
    buffer_addf(&sbpl->profile->text, "\n  %s", text);
    sbpl->filters++;
}

void sbpl_add_path(struct sbpl *sbpl, enum sbpl_verdict verdict, const char *operations, const char *kind,
                   const char *path)
{
    sbpl_add(sbpl, verdict, operations, "(%s %s)", kind, sbpl_parameter(sbpl, path).text);
}

bool sbpl_finish(struct sbpl *sbpl, struct error *err)
{
    close_rule(sbpl);
    return !sbpl->too_long || error_refuse(err, "%.200s...: a path on macOS has at most %d bytes",
                                           sbpl->too_long, MOST_VALUE_BYTES);
}

void sbpl_free(struct sbpl *sbpl)
{
    strset_free(&sbpl->values);
}
