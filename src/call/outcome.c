#include "call/outcome.h"

#include "base/str.h"
#include "base/text.h"

void outcome_free(struct outcome *outcome)
{
    free(outcome->step);
    free(outcome->reason);
    jail_result_free(&outcome->result);
    json_decref(outcome->changes);
    json_decref(outcome->replayed);
    *outcome = (struct outcome){0};
}

const char *outcome_status_name(enum outcome_status status)
{
    static const char *const names[] = {
        [OUTCOME_SUCCEEDED] = "succeeded", [OUTCOME_FAILED] = "failed",   [OUTCOME_REJECTED] = "rejected",
        [OUTCOME_VETOED] = "vetoed",       [OUTCOME_SKIPPED] = "skipped", [OUTCOME_REFUSED] = "refused",
    };
    return names[status];
}

static json_t *events_to_json(const struct jail_events *events)
{
    json_t *items = json_array();
    for (size_t i = 0; i < events->count; i++)
        json_array_append_new(
            items, json_pack("[io]", (int)events->items[i].action, json_from_bytes(events->items[i].target)));
    return json_pack("[bo]", events->overflowed, items);
}

json_t *outcome_to_json(const struct outcome *outcome)
{
    const struct jail_result *result = &outcome->result;
    auto_free char *output = text_escape(buffer_text(&result->output), result->output.length, TEXT_UTF8);
    return json_pack("{si so so sO? si si sI ss so so sO? so}", "status", (int)outcome->status, "step",
                     json_from_bytes(outcome->step), "reason", json_from_bytes(outcome->reason), "changes",
                     outcome->changes, "end", (int)result->end, "exit", result->status, "milliseconds",
                     (json_int_t)result->milliseconds, "output", output, "denials",
                     events_to_json(&result->denials), "uses", events_to_json(&result->uses), "connections",
                     result->connections, "layers", json_from_strv(&result->layers));
}

static bool read_number(const json_t *value, json_int_t most, json_int_t *number)
{
    *number = json_integer_value(value);
    return json_is_integer(value) && *number >= 0 && *number <= most;
}

static bool events_from_json(const json_t *json, struct jail_events *events)
{
    size_t index;
    const json_t *item;
    json_array_foreach (json_array_get(json, 1), index, item) {
        const char *target = json_string_value(json_array_get(item, 1));
        json_int_t action;
        if (!target || !read_number(json_array_get(item, 0), JAIL_ACTION_CONNECT, &action))
            return false;
        jail_events_add(events, (enum jail_action)action, target);
    }
    events->overflowed = json_is_true(json_array_get(json, 0));
    return true;
}

static json_t *array_or_null(json_t *value)
{
    return json_is_array(value) ? json_incref(value) : NULL;
}

bool outcome_from_json(const json_t *json, struct outcome *outcome)
{
    *outcome = (struct outcome){.status = OUTCOME_FAILED};
    json_int_t status, end;
    if (!read_number(json_object_get(json, "status"), OUTCOME_REFUSED, &status) ||
        !read_number(json_object_get(json, "end"), JAIL_OUT_OF_MEMORY, &end) || !json_text(json, "output"))
        return false;
    struct jail_result *result = &outcome->result;
    outcome->status = (enum outcome_status)status;
    outcome->step = str_copy(json_text(json, "step"));
    outcome->reason = str_copy(json_text(json, "reason"));
    outcome->changes = array_or_null(json_object_get(json, "changes"));
    result->end = (enum jail_end)end;
    result->status = (int)json_integer_value(json_object_get(json, "exit"));
    result->milliseconds = json_integer_value(json_object_get(json, "milliseconds"));
    result->connections = array_or_null(json_object_get(json, "connections"));
    buffer_adds(&result->output, json_text(json, "output"));
    json_to_strv(json_object_get(json, "layers"), &result->layers);
    return events_from_json(json_object_get(json, "denials"), &result->denials) &&
           events_from_json(json_object_get(json, "uses"), &result->uses);
}
