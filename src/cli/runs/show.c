#include "cli/runs/show.h"

#include "base/str.h"
#include "call/activity.h"
#include "call/runs.h"
#include "cli/output/activity_text.h"
#include "cli/output/fields.h"
#include "cli/output/outline.h"
#include "cli/output/say.h"
#include "cli/output/spending.h"
#include "journal/inventory_count.h"

enum {
    MOST_ITEMS = 6
};

struct reading {
    struct activity activity;
    json_t *records;        /* NULL if they are not wanted */
    json_t *held, *scripts; /* an install's last notes of its inventory and of its plan, or NULL */
};

static void reading_free(struct reading *reading)
{
    activity_free(&reading->activity);
    json_decref(reading->records);
    json_decref(reading->held);
    json_decref(reading->scripts);
}

static char *state_of(const json_t *summary)
{
    const json_t *code = json_object_get(summary, "exit");
    return json_is_integer(code)
               ? str_format("%s, exit %lld", json_text(summary, "state"), json_integer_value(code))
               : str_copy(json_text(summary, "state"));
}

static void say_row(const json_t *summary)
{
    auto_free char *state = state_of(summary);
    auto_buffer struct buffer line = {0};
    fields_add_line(&line, 0, "%-24s  %-24s  %-7s  %-18s  %s", json_text(summary, "id"),
                    json_text(summary, "started") ?: "-", json_text(summary, "command") ?: "-", state,
                    json_text(summary, "project") ?: "-");
    say_data(line.data);
}

bool runs_say_list(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err)
{
    auto_json json_t *runs = runs_list(user_dirs, err);
    if (!runs)
        return false;
    const bool json = arguments_has(args, "json");
    size_t index;
    json_t *summary;
    json_array_foreach (runs, index, summary)
        if (!json)
            say_row(summary);
    auto_json json_t *whole = json_pack("{sO}", "runs", runs);
    if (json)
        say_json(whole);
    else if (!json_array_size(runs))
        say(SAY_FAINT, "There are no runs.");
    return true;
}

static void say_record(const json_t *record)
{
    static const char *const envelope[] = {"seq", "type", "run", "time", "previous"};
    auto_json json_t *fields = json_deep_copy(record);
    for (size_t i = 0; i < COUNT_OF(envelope); i++)
        json_object_del(fields, envelope[i]);
    auto_buffer struct buffer text = {0};
    fields_add_line(&text, 0, "#%lld %s at %s", json_integer_value(json_object_get(record, "seq")),
                    json_text(record, "type") ?: "-", json_text(record, "time") ?: "-");
    outline_add(&text, fields, 2);
    say_data(text.data);
}

static void keep_note(json_t **kept, const json_t *record, const char *key)
{
    if (!str_equal(json_text(record, "type"), "note") || !json_object_get(record, key))
        return;
    json_decref(*kept);
    *kept = json_deep_copy(record);
}

/* {"packages", "withScripts"}, or {"unknown": why}. NULL for a run that says nothing of a tree. */
static json_t *count_held(const struct user_dirs *user_dirs, const json_t *note)
{
    const json_t *named = json_object_get(note, "inventory");
    struct inventory_ref ref;
    struct inventory_count count;
    struct error err;
    if (!named)
        return NULL;
    if (json_is_null(named))
        return json_pack("{ss}", "unknown", json_text(note, "reason") ?: "the tree was not read");
    if (!inventory_ref_from_json(named, &ref, &err) || !inventory_count(user_dirs, &ref, &count, &err))
        return json_pack("{so}", "unknown", json_from_bytes(err.text));
    return json_pack("{sI sI}", "packages", (json_int_t)count.packages, "withScripts",
                     (json_int_t)count.with_scripts);
}

static bool read_record(const json_t *record, void *context, struct error *err)
{
    struct reading *reading = context;
    (void)err;
    activity_add(&reading->activity, record);
    keep_note(&reading->held, record, "inventory");
    keep_note(&reading->scripts, record, "scripts");
    if (reading->records)
        json_array_append_new(reading->records, json_deep_copy(record));
    return true;
}

static void add_heading(struct buffer *text, const json_t *summary, const struct activity *activity)
{
    const json_t *budget = json_object_get(summary, "budget");
    auto_free char *state = state_of(summary), *spent = budget ? spending_text(budget) : NULL;
    auto_free char *children = fields_some(&activity->children, MOST_ITEMS);
    auto_free char *refusals = fields_some(&activity->refusals, MOST_ITEMS);
    const struct {
        const char *name, *value;
    } fields[] = {
        {"command", activity->command}, {"started", activity->started},  {"project", activity->project},
        {"in", activity->directory},    {"package", activity->measured}, {"verdict", activity->verdict},
        {"model", activity->model},     {"prompt", activity->prompt},    {"budget", spent},
        {"parent", activity->parent},   {"children", children},          {"refused", refusals},
        {"message", activity->message},
    };
    fields_add_line(text, 0, "Run %s: %s", json_text(summary, "id"), state);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].value && *fields[i].value)
            fields_add(text, 2, fields[i].name, "%s", fields[i].value);
}

static void add_held(struct buffer *text, const json_t *held)
{
    const json_int_t count = json_integer_value(json_object_get(held, "packages"));
    if (json_text(held, "unknown"))
        fields_add(text, 2, "held", "unknown: %s", json_text(held, "unknown"));
    else if (held)
        fields_add(text, 2, "held", "%lld package%s, %lld with scripts", count, count == 1 ? "" : "s",
                   json_integer_value(json_object_get(held, "withScripts")));
}

/* The packages with scripts that were not due, and so have no call. The largest group names none. */
static void add_not_due(struct buffer *text, const json_t *groups)
{
    size_t index;
    const json_t *group;
    json_array_foreach (groups, index, group) {
        const char *status = json_text(group, "status"), *reason = json_text(group, "reason");
        auto_strv struct strv labels = {0};
        json_to_strv(json_object_get(group, "packages"), &labels);
        auto_free char *some = fields_some(&labels, MOST_ITEMS);
        if (status && !str_equal(status, "due"))
            fields_add_line(text, 0, "%s: %s%s%s",
                            labels.count                  ? some
                            : json_array_size(groups) > 1 ? "Each other package with scripts"
                                                          : "Each package with scripts",
                            status, reason ? ": " : "", reason ?: "");
    }
}

/* A measurement repeats one script under many grants, so each of its calls gets one line. */
static void add_attempt(struct buffer *text, const struct activity_call *call)
{
    auto_free char *outcome = activity_text_outcome(call), *grant = activity_text_grant(call);
    fields_add_line(text, 0, "%s %s. Granted: %s", call->label ?: "A call", outcome, grant);
}

static void say_summary(const json_t *summary, const struct reading *reading, const json_t *held)
{
    const struct activity *activity = &reading->activity;
    auto_buffer struct buffer text = {0};
    add_heading(&text, summary, activity);
    add_held(&text, held);
    activity_foreach (call, activity) {
        if (activity->measured)
            add_attempt(&text, call);
        else
            activity_text_add(&text, call, 0);
    }
    add_not_due(&text, json_object_get(reading->scripts, "scripts"));
    if (!activity->count && json_is_integer(json_object_get(summary, "exit")))
        fields_add_line(&text, 0, "It ran nothing.");
    say_data(text.data);
}

bool runs_say_one(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err)
{
    const char *id = args->operands.items[1];
    const bool json = arguments_has(args, "json");
    AUTO(reading_free)
    struct reading reading = {.records = json || arguments_has(args, "records") ? json_array() : NULL};
    auto_json json_t *summary = runs_summary(user_dirs, id, read_record, &reading, err);
    if (!summary)
        return false;
    auto_json json_t *held = count_held(user_dirs, reading.held);
    if (json) {
        json_object_update_new(
            summary, json_pack("{so so sO}", "project", json_from_bytes(reading.activity.project), "summary",
                               activity_to_json(&reading.activity), "records", reading.records));
        json_object_set(json_object_get(summary, "summary"), "held", held ?: json_null());
        say_json(summary);
    } else {
        say_summary(summary, &reading, held);
        for (size_t i = 0; i < json_array_size(reading.records); i++)
            say_record(json_array_get(reading.records, i));
    }
    auto_strv struct strv labels = {0};
    json_to_strv(json_object_get(summary, "unresolved"), &labels);
    strv_foreach (label, &labels)
        say(SAY_WARNING, "%s was started, and has no recorded result.", label);
    if (str_equal(json_text(summary, "state"), run_state_name(RUN_UNRESOLVED)))
        say(SAY_PLAIN, "Once you know what it did: stockade runs reconcile %s \"WHAT YOU FOUND\"", id);
    return !json_text(summary, "problem") || error_set(err, "run %s: %s", id, json_text(summary, "problem"));
}
