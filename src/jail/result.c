#include "jail/result.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "jail/limits.h"

static void events_free(struct jail_events *events)
{
    for (size_t i = 0; i < events->count; i++)
        free(events->items[i].target);
    free(events->items);
    json_decref(events->seen);
}

void jail_result_free(struct jail_result *result)
{
    buffer_free(&result->output);
    events_free(&result->denials);
    events_free(&result->uses);
    json_decref(result->trace.paths);
    json_decref(result->connections);
    json_decref(result->resolved);
    strv_free(&result->layers);
    *result = (struct jail_result){0};
}

void jail_events_add(struct jail_events *events, enum jail_action action, const char *target)
{
    auto_free char *key = str_format("%d%s", action, target);
    if (!events->seen)
        events->seen = json_object();
    if (json_object_get(events->seen, key))
        return;
    if (events->count == JAIL_MOST_EVENTS) {
        events->overflowed = true;
        return;
    }
    json_object_set_new_nocheck(events->seen, key, json_true());
    *MEM_APPEND(events->items, events->count) = (struct jail_event){action, str_copy(target)};
}

bool jail_events_write_in(const struct jail_events *events, size_t first, const char *dir)
{
    for (size_t i = first; i < events->count; i++)
        if (events->items[i].action == JAIL_ACTION_WRITE && path_below(events->items[i].target, dir))
            return true;
    return events->overflowed;
}

json_t *jail_events_to_json(const struct jail_events *events)
{
    json_t *array = json_array();
    for (size_t i = 0; i < events->count; i++)
        json_array_append_new(array, json_pack("{ssso}", "access", jail_action_name(events->items[i].action),
                                               "target", json_from_bytes(events->items[i].target)));
    return array;
}

json_t *jail_result_names(const struct jail_result *result)
{
    json_t *names = json_array();
    for (size_t i = 0; i < result->uses.count; i++)
        if (result->uses.items[i].action == JAIL_ACTION_RESOLVE)
            json_array_append_new(names, json_from_bytes(result->uses.items[i].target));
    return names;
}

const char *jail_action_name(enum jail_action action)
{
    static const char *const names[] = {
        [JAIL_ACTION_READ] = "read",
        [JAIL_ACTION_WRITE] = "write",
        [JAIL_ACTION_RESOLVE] = "resolve",
        [JAIL_ACTION_CONNECT] = "connect",
    };
    return names[action];
}

const char *jail_end_name(enum jail_end end)
{
    static const char *const names[] = {
        [JAIL_EXITED] = "exited",
        [JAIL_TIMED_OUT] = "timed-out",
        [JAIL_INTERRUPTED] = "interrupted",
        [JAIL_TOO_MUCH_OUTPUT] = "too-much-output",
        [JAIL_TOO_MANY_FILES] = "too-many-files",
        [JAIL_TOO_MANY_PROCESSES] = "too-many-processes",
        [JAIL_OUT_OF_MEMORY] = "out-of-memory",
    };
    return names[end];
}
