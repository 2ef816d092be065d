#include "cli/output/activity_text.h"

#include "base/path.h"
#include "base/str.h"
#include "cli/output/fields.h"
#include "cli/output/permit_text.h"

#include <inttypes.h>

enum {
    MOST_ITEMS = 6
};

static char *result_of(const struct activity_call *call)
{
    const char *status = call->status ?: "";
    if (str_equal(status, "vetoed"))
        return str_copy("was undone, since --strict met a denial");
    if (call->reason)
        return str_format("was %s: %s", status, call->reason);
    if (call->end && !str_equal(call->end, jail_end_name(JAIL_EXITED)))
        return str_format("%s (%s)", status, call->end);
    return call->exit > 0 ? str_format("%s with exit %" PRId64, status, call->exit) : str_copy(status);
}

char *activity_text_outcome(const struct activity_call *call)
{
    auto_free char *result = result_of(call);
    switch (call->execution) {
    case ACTIVITY_STARTED:
        return str_copy("was started, and has no recorded result");
    case ACTIVITY_RAN:
        return str_format("ran, and %s", result);
    case ACTIVITY_REPLAYED:
        return str_format("was replayed from the cache of run %s, and %s", call->replayed_run ?: "?", result);
    case ACTIVITY_NOT_RUN:
        break;
    }
    return str_format("did not run%s%s", call->status ? ": " : "", call->reason ?: call->status ?: "");
}

/* The record of an agent's tool has what it could read together with the whole toolchain. */
static char *short_permit(const struct activity_call *call)
{
    struct permit shown = call->permit;
    if (call->kind != ACTIVITY_COMMAND || shown.read_paths.count <= MOST_ITEMS)
        return permit_text(&shown);
    shown.read_paths = (struct strv){0};
    auto_free char *rest = permit_text(&shown);
    return str_format("read %zu paths%s%s", call->permit.read_paths.count, rest ? "; " : "", rest ?: "");
}

char *activity_text_grant(const struct activity_call *call)
{
    auto_free char *grant = short_permit(call);
    if (call->confinement == ACTIVITY_UNCONFINED)
        return str_copy("everything: it was unconfined, and only its exit is recorded");
    if (call->confinement == ACTIVITY_NO_POLICY)
        return str_copy("everything in its testbed, as a control");
    if (call->confinement == ACTIVITY_PROFILE)
        return str_format("the project's profile%s%s", grant ? "; " : "", grant ?: "");
    return str_copy(grant ?: "only the base profile");
}

/* `known` is the part that is recorded, and `gap` says what is not. Either may be empty. */
static void add_finding(struct buffer *text, int indent, const char *name, const char *known, const char *gap)
{
    fields_add(text, indent, name, "%s%s%s", *known || *gap ? known : "nothing", *known && *gap ? "; " : "",
               gap);
}

static void add_denials(struct buffer *text, const struct jail_events *denied, int indent)
{
    auto_strv struct strv items = {0};
    for (size_t i = 0; i < denied->count; i++) {
        const enum jail_action action = denied->items[i].action;
        strv_addf(&items, "%s %s", action == JAIL_ACTION_RESOLVE ? "look up" : jail_action_name(action),
                  denied->items[i].target);
    }
    auto_free char *some = fields_some(&items, MOST_ITEMS);
    add_finding(text, indent, "denied", some,
                !denied->partial && !denied->overflowed ? ""
                : denied->count                         ? "there may be more"
                                                        : "unknown: none is recorded, but not all are seen");
}

/* A directory that holds the next path is implied by it. */
static void list_leaves(const struct strv *paths, struct strv *leaves)
{
    for (size_t i = 0; i < paths->count; i++)
        if (i + 1 == paths->count || !path_below(paths->items[i + 1], paths->items[i]))
            strv_add(leaves, paths->items[i]);
}

static void add_writes(struct buffer *text, const struct activity_call *call, int indent)
{
    auto_strv struct strv leaves = {0};
    list_leaves(&call->changes, &leaves);
    auto_free char *outside = fields_some(&leaves, MOST_ITEMS);
    auto_free char *places = fields_some(&call->unrecorded, MOST_ITEMS);
    auto_buffer struct buffer known = {0};
    if (call->own_changes)
        buffer_addf(&known, "%" PRIu64 " path%s in its own directory%s", call->own_changes,
                    call->own_changes == 1 ? "" : "s", leaves.count ? "; outside it: " : "");
    buffer_adds(&known, outside);
    auto_free char *gap = activity_knows_writes(call)          ? str_copy("")
                          : call->execution != ACTIVITY_RAN    ? str_copy("it is unknown what took effect")
                          : call->confinement != ACTIVITY_JAIL ? str_copy("not recorded")
                                                               : str_format("not recorded in %s", places);
    const bool undone = call->execution == ACTIVITY_RAN && !*gap && !str_equal(call->status, "succeeded");
    add_finding(text, indent, "wrote", undone ? "nothing that was kept" : buffer_text(&known), gap);
}

static void add_traffic(struct buffer *text, const struct activity_call *call, int indent)
{
    auto_strv struct strv items = {0};
    for (size_t i = 0; i < call->peer_count; i++) {
        const struct activity_peer *peer = &call->peers[i];
        strv_addf(&items, "%" PRIu64 " bytes to %s:%" PRIu64 "%s", peer->sent, peer->host, peer->port,
                  peer->failures == peer->connections ? " (failed)" : "");
    }
    strv_foreach (address, &call->reached)
        strv_addf(&items, "to %s", address);
    auto_free char *some = fields_some(&items, MOST_ITEMS);
    add_finding(text, indent, "sent", some,
                activity_knows_traffic(call) ? ""
                : items.count                ? "bytes are not recorded"
                                             : "not recorded");
}

static void add_terms(struct buffer *text, const struct activity_call *call, int indent)
{
    for (size_t i = 0; i < call->commands.count && i < MOST_ITEMS; i++)
        fields_add(text, indent, "command", "%s", call->commands.items[i]);
    if (call->commands.count > MOST_ITEMS)
        fields_add(text, indent, "command", "and %zu more", call->commands.count - MOST_ITEMS);
    auto_free char *grant = activity_text_grant(call);
    fields_add(text, indent, "granted", "%s", grant);
}

void activity_text_add_details(struct buffer *text, const struct activity_call *call, int indent)
{
    if (call->execution == ACTIVITY_NOT_RUN)
        return;
    add_terms(text, call, indent);
    if (call->confinement == ACTIVITY_UNCONFINED)
        return;
    if (call->execution != ACTIVITY_REPLAYED)
        add_denials(text, &call->denied, indent);
    add_writes(text, call, indent);
    if (call->execution != ACTIVITY_REPLAYED)
        add_traffic(text, call, indent);
}

static bool is_uneventful(const struct activity_call *call)
{
    return call->execution == ACTIVITY_RAN && str_equal(call->status, "succeeded") && !call->denied.count &&
           !call->denied.partial && activity_knows_writes(call) && !call->own_changes &&
           !call->changes.count && activity_knows_traffic(call) && !call->peer_count;
}

void activity_text_add(struct buffer *text, const struct activity_call *call, int indent)
{
    auto_free char *outcome = activity_text_outcome(call);
    const bool uneventful = is_uneventful(call);
    fields_add_line(text, indent, "%s%s %s%s", call->label ?: "A call",
                    call->kind == ACTIVITY_PROJECT ? " (the project's own)" : "", outcome,
                    uneventful ? ". It was denied nothing, and wrote and sent nothing" : "");
    (uneventful ? add_terms : activity_text_add_details)(text, call, indent + 2);
}
