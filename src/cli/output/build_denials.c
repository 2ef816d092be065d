#include "cli/output/build_denials.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "cli/output/say.h"
#include "jail/limits.h"
#include "os/disk_path.h"
#include "policy/outside.h"
#include "policy/remedy.h"
#include "policy/sensitive.h"
#include "scripts/remedy/expectation.h"

#include <string.h>

enum {
    MOST_OF_A_KIND = 10, /* groups for each access, and as many again that call for caution */
    MOST_IN_GROUP = 3,
    MOST_ODD_BYTES = 120,
};

/* Not a directory that merely holds a sensitive path. */
static bool is_sensitive(const char *anchored, enum sensitivity kind)
{
    const struct sensitive_path *row = sensitive_find(anchored, kind);
    return row && strncmp(anchored, row->path, strcspn(row->path, "*")) == 0;
}

static const char *caution_for(const struct wants *wants, const struct jail_event *event)
{
    const struct anchors *anchors = &wants->found.anchors;
    if (event->target[0] != '/' || (missed_has(wants->trouble.missed, MISSED_ROUTINE, event->target) &&
                                    expectation_reads_plain_npmrc(wants->trouble.context, event)))
        return NULL;
    auto_free char *absolute = str_copy(event->target);
    path_clean(absolute);
    auto_free char *anchored = anchor_from_absolute(anchors, absolute);
    const bool is_secret = anchored ? is_sensitive(anchored, SENSITIVE_SECRET)
                                    : outside_is_sensitive(anchors, absolute, SENSITIVE_SECRET);
    const bool writes = event->action == JAIL_ACTION_WRITE;
    if (!wants->trouble.package && writes &&
        (is_secret || (anchored && is_sensitive(anchored, SENSITIVE_CODE))))
        return "What is written there takes effect later, outside the jail. Allow it only if you expected "
               "that.";
    if (!wants->trouble.package)
        return is_secret ? "That may hold secrets. Unless you expected this, it is how an attack looks."
                         : NULL;
    if (is_secret)
        return "That holds secrets. An install script rarely needs them, and this is how an attack looks.";
    if (anchored && writes && is_sensitive(anchored, SENSITIVE_CODE))
        return "What is written there runs later, unconfined. Allow it only if that is the package's job.";
    return NULL;
}

void build_denials_read(struct build_denials *denials, const struct wants *wants)
{
    const struct outcome *outcome = wants->trouble.outcome;
    const struct jail_events *events = &outcome->result.denials;
    *denials = (struct build_denials){.list = jail_events_to_json(events),
                                      .unsaid = events->count - wants->trouble.denials->count,
                                      .overflowed = events->overflowed,
                                      .context = wants->trouble.context};
    for (size_t i = 0; i < events->count; i++) {
        if (!jail_events_has(wants->trouble.unexpected, &events->items[i]))
            json_object_set_new(json_array_get(denials->list, i), "expected", json_true());
        if (strv_has(&outcome->discarded, events->items[i].target))
            json_object_set_new(json_array_get(denials->list, i), "discarded", json_true());
        auto_strv struct strv words = {0};
        const char *why_not = wants_for_denial(wants, &events->items[i], &words);
        auto_free char *line = why_not ? NULL : wants_allow_line(wants, &words);
        json_object_set_new(json_array_get(denials->list, i), line ? "allow" : "unallowable",
                            json_from_bytes(line ? line : why_not));
        const char *caution = caution_for(wants, &events->items[i]);
        if (caution)
            json_object_set_new(json_array_get(denials->list, i), "caution", json_string(caution));
    }
}

/* Gives an object from each remedy to the array of its denials, in the order of first sight. */
static json_t *group(const struct build_denials *denials)
{
    json_t *groups = json_object();
    size_t index;
    json_t *denial;
    json_array_foreach (denials->list, index, denial) {
        if (denials->unsaid && json_object_get(denial, "expected"))
            continue;
        const char *remedy = json_text(denial, json_text(denial, "allow") ? "allow" : "unallowable");
        if (!json_object_get(groups, remedy))
            json_object_set_new(groups, remedy, json_array());
        json_array_append(json_object_get(groups, remedy), denial);
    }
    return groups;
}

char *build_denials_name(const char *name, const struct script_context *context)
{
    const char *in_project = name[0] == '/' ? path_below(name, context->project->root) : NULL;
    const char *in_home = name[0] == '/' ? path_below(name, context->user_dirs->home) : NULL;
    const char *rest = in_project ? (*in_project ? in_project : "./") : in_home ?: name;
    const bool cut = strlen(rest) > MOST_ODD_BYTES && wants_is_deceptive(rest);
    auto_free char *shown = text_escape(rest, cut ? MOST_ODD_BYTES : strlen(rest), TEXT_WORD);
    return str_format("%s%s%s", !in_project && in_home ? "~/" : "", shown, cut ? "..." : "");
}

char *build_denials_clause(const char *access, const char *target, const struct script_context *context)
{
    auto_free char *name = build_denials_name(target, context);
    const char *word = str_equal(access, "read") || str_equal(access, "resolve") ? "of" : "to";
    return str_format("was denied %s %s %s", access, word, name);
}

static void say_denial(const json_t *denial, const char *label, const struct script_context *context)
{
    const char *target = json_text(denial, "target");
    const bool discarded = json_is_true(json_object_get(denial, "discarded"));
    auto_free char *text = discarded ? build_denials_name(target, context)
                                     : build_denials_clause(json_text(denial, "access"), target, context);
    say(SAY_WARNING, discarded ? "  %s wrote %s in a private HOME, and that was discarded" : "  %s %s", label,
        text);
}

static void say_group(const json_t *members, const char *label, const struct script_context *context)
{
    const json_t *first = json_array_get(members, 0);
    const size_t count = json_array_size(members);
    const size_t most = json_text(first, "allow") ? MOST_IN_GROUP : MOST_OF_A_KIND;
    for (size_t i = 0; i < count && i < most; i++)
        say_denial(json_array_get(members, i), label, context);
    if (count > most)
        say(SAY_WARNING, "    and %zu more like these", count - most);
    if (json_text(first, "caution"))
        say(SAY_BAD, "    %s", json_text(first, "caution"));
    if (!json_text(first, "allow"))
        say(SAY_FAINT, "    This cannot be allowed: %s.", json_text(first, "unallowable"));
}

/* Each kind has a share of its own, so that a flood of one cannot hide another. */
static bool take_share(json_t *shown, const json_t *denial)
{
    auto_free char *kind =
        str_format("%s%s", json_text(denial, "access"), json_text(denial, "caution") ? "!" : "");
    const json_int_t count = json_integer_value(json_object_get(shown, kind));
    json_object_set_new(shown, kind, json_integer(count + 1));
    return count < MOST_OF_A_KIND;
}

void build_denials_say(const struct build_denials *denials, const char *label)
{
    auto_json json_t *groups = group(denials);
    auto_json json_t *shown = json_object();
    size_t hidden = 0;
    const char *remedy;
    json_t *members;
    if (denials->unsaid)
        say(SAY_FAINT, "  %zu expected denial%s", denials->unsaid, denials->unsaid == 1 ? "" : "s");
    json_object_foreach (groups, remedy, members) {
        if (take_share(shown, json_array_get(members, 0)))
            say_group(members, label, denials->context);
        else
            hidden += json_array_size(members);
    }
    if (hidden)
        say(SAY_WARNING, "  and %zu more denials, which --json and the run's record list", hidden);
    if (denials->overflowed)
        say(SAY_WARNING, "  Only the first %d denials were kept.", JAIL_MOST_EVENTS);
}

void build_denials_free(struct build_denials *denials)
{
    json_decref(denials->list);
    *denials = (struct build_denials){0};
}
