#include "call/activity.h"

static json_t *wrote_to_json(const struct activity_call *call)
{
    return json_pack("{sI so so sb}", "own", (json_int_t)call->own_changes, "outside",
                     json_from_strv(&call->changes), "unrecorded", json_from_strv(&call->unrecorded),
                     "complete", activity_knows_writes(call));
}

static json_t *sent_to_json(const struct activity_call *call)
{
    json_t *hosts = json_array();
    for (size_t i = 0; i < call->peer_count; i++) {
        const struct activity_peer *peer = &call->peers[i];
        json_array_append_new(hosts,
                              json_pack("{so sI sI sI sI sI}", "host", json_from_bytes(peer->host), "port",
                                        (json_int_t)peer->port, "connections", (json_int_t)peer->connections,
                                        "failures", (json_int_t)peer->failures, "sent",
                                        (json_int_t)peer->sent, "received", (json_int_t)peer->received));
    }
    return json_pack("{so so sb}", "hosts", hosts, "reached", json_from_strv(&call->reached), "complete",
                     activity_knows_traffic(call));
}

struct text_member {
    const char *key, *text;
};

static json_t *object_of(const struct text_member *members, size_t count)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(object, members[i].key, json_from_bytes(members[i].text));
    return object;
}

json_t *activity_call_to_json(const struct activity_call *call)
{
    static const char *const kinds[] = {
        [ACTIVITY_PACKAGE] = "package", [ACTIVITY_PROJECT] = "project", [ACTIVITY_COMMAND] = "command"};
    static const char *const executions[] = {[ACTIVITY_NOT_RUN] = "not-run",
                                             [ACTIVITY_STARTED] = "started",
                                             [ACTIVITY_RAN] = "ran",
                                             [ACTIVITY_REPLAYED] = "replayed"};
    static const char *const confinements[] = {[ACTIVITY_JAIL] = "jail",
                                               [ACTIVITY_PROFILE] = "profile",
                                               [ACTIVITY_NO_POLICY] = "no-policy",
                                               [ACTIVITY_UNCONFINED] = "unconfined"};
    const struct text_member texts[] = {
        {"kind", kinds[call->kind]},
        {"label", call->label},
        {"time", call->time},
        {"name", call->name},
        {"version", call->version},
        {"alias", call->alias},
        {"origin", call->source},
        {"checksum", call->checksum},
        {"path", call->path},
        {"event", call->event},
        {"execution", executions[call->execution]},
        {"replayedFrom", call->replayed_run},
        {"status", call->status},
        {"reason", call->reason},
        {"end", call->end},
        {"confinement", confinements[call->confinement]},
    };
    json_t *value = object_of(texts, COUNT_OF(texts));
    json_object_set_new(value, "seq", json_integer(call->seq));
    const bool has_grant = call->confinement == ACTIVITY_JAIL || call->confinement == ACTIVITY_PROFILE;
    json_object_update_new(value, json_pack("{so? so so? so sb so so}", "exit",
                                            call->exit < 0 ? NULL : json_integer(call->exit), "commands",
                                            json_from_strv(&call->commands), "grant",
                                            has_grant ? permit_to_json(&call->permit) : NULL, "denied",
                                            jail_events_to_json(&call->denied), "moreDenied",
                                            call->denied.partial || call->denied.overflowed, "wrote",
                                            wrote_to_json(call), "sent", sent_to_json(call)));
    return value;
}

json_t *activity_to_json(const struct activity *activity)
{
    const struct text_member texts[] = {
        {"directory", activity->directory}, {"message", activity->message}, {"measured", activity->measured},
        {"verdict", activity->verdict},     {"model", activity->model},     {"prompt", activity->prompt},
        {"parent", activity->parent},
    };
    json_t *value = object_of(texts, COUNT_OF(texts)), *calls = json_array();
    activity_foreach (call, activity)
        json_array_append_new(calls, activity_call_to_json(call));
    json_object_update_new(value, json_pack("{so so so}", "children", json_from_strv(&activity->children),
                                            "refusals", json_from_strv(&activity->refusals), "calls", calls));
    return value;
}
