#include "jail/result.h"

#include "base/mem.h"
#include "base/str.h"
#include "jail/limits.h"

void jail_result_free(struct jail_result *result)
{
    buffer_free(&result->output);
    jail_events_free(&result->denials);
    jail_events_free(&result->uses);
    jail_trace_free(&result->trace);
    jail_clues_free(&result->clues);
    for (size_t i = 0; i < result->connections.count; i++)
        free(result->connections.items[i].error);
    free(result->connections.items);
    strv_free(&result->layers);
    strset_free(&result->resolved.given);
    strv_free(&result->resolved.real);
    *result = (struct jail_result){0};
}

void jail_result_names(const struct jail_result *result, struct strv *names)
{
    for (size_t i = 0; i < result->uses.count; i++)
        if (result->uses.items[i].action == JAIL_ACTION_RESOLVE)
            strv_add(names, result->uses.items[i].target);
}

void jail_result_describe_network(const struct jail_result *result, json_t *object)
{
    auto_strv struct strv names = {0};
    jail_result_names(result, &names);
    json_t *connections = json_array();
    for (size_t i = 0; i < result->connections.count; i++) {
        const struct jail_connection *connection = &result->connections.items[i];
        json_array_append_new(connections,
                              json_pack("{ss si sI sI so*}", "host", connection->target.host, "port",
                                        connection->target.port, "sent", (json_int_t)connection->sent,
                                        "received", (json_int_t)connection->received, "error",
                                        connection->error ? json_from_bytes(connection->error) : NULL));
    }
    json_object_set_new(object, "resolved", json_from_strv(&names));
    json_object_set_new(object, "connections", connections);
    auto_strv struct strv reached = {0};
    for (size_t i = 0; i < result->uses.count; i++)
        if (result->uses.items[i].action == JAIL_ACTION_CONNECT)
            strv_add(&reached, result->uses.items[i].target);
    if (reached.count)
        json_object_set_new(object, "reached", json_from_strv(&reached));
}

bool jail_events_add(struct jail_events *events, enum jail_action action, const char *target)
{
    auto_free char *key = str_format("%d%s", action, target);
    if (events->overflowed || !strset_add(&events->seen, key))
        return false;
    if (events->count == JAIL_MOST_EVENTS)
        events->overflowed = true;
    else
        *MEM_APPEND(events->items, events->count) = (struct jail_event){action, str_copy(target)};
    return true;
}

bool jail_events_has(const struct jail_events *events, const struct jail_event *event)
{
    auto_free char *key = str_format("%d%s", event->action, event->target);
    return strset_has(&events->seen, key);
}

void jail_events_remove(struct jail_events *events, enum jail_action action, const char *target)
{
    if (events->overflowed)
        return;
    struct jail_events kept = {.partial = events->partial};
    for (const struct jail_event *event = events->items; event < events->items + events->count; event++)
        if (event->action != action || !str_equal(event->target, target))
            jail_events_add(&kept, event->action, event->target);
    jail_events_free(events);
    *events = kept;
}

void jail_events_free(struct jail_events *events)
{
    for (size_t i = 0; i < events->count; i++)
        free(events->items[i].target);
    free(events->items);
    strset_free(&events->seen);
    *events = (struct jail_events){0};
}

json_t *jail_events_to_json(const struct jail_events *events)
{
    json_t *array = json_array();
    for (size_t i = 0; i < events->count; i++)
        json_array_append_new(array, json_pack("{ssso}", "access", jail_action_name(events->items[i].action),
                                               "target", json_from_bytes(events->items[i].target)));
    return array;
}

void jail_trace_add(struct jail_trace *trace, const char *path, bool opened)
{
    const size_t index = strset_find(&trace->paths, path);
    size_t count = trace->paths.list.count;
    if (index != STRSET_ABSENT) {
        trace->opened[index] |= opened;
    } else if (count == JAIL_MOST_TRACED) {
        trace->overflowed = true;
    } else {
        *MEM_APPEND(trace->opened, count) = opened;
        strset_add(&trace->paths, path);
    }
}

void jail_trace_free(struct jail_trace *trace)
{
    strset_free(&trace->paths);
    free(trace->opened);
    *trace = (struct jail_trace){0};
}

void jail_clues_add(struct jail_clues *clues, enum jail_clue kind, const char *text)
{
    if (clues->of[kind].list.count < JAIL_MOST_CLUES)
        strset_add(&clues->of[kind], text);
}

void jail_clues_free(struct jail_clues *clues)
{
    for (enum jail_clue kind = 0; kind < JAIL_CLUES; kind++)
        strset_free(&clues->of[kind]);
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
        [JAIL_NEEDS_COPY] = "needs-copy",
    };
    return names[end];
}
