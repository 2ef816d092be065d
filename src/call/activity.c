#include "call/activity.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "call/outcome.h"

#include <string.h>

static void set_text(char **field, const json_t *object, const char *key)
{
    free(*field);
    *field = str_copy(json_text(object, key));
}

/* Every number in a record is at least 0, so -1 stands for none. */
static int64_t number_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) && json_integer_value(value) >= 0 ? json_integer_value(value) : -1;
}

/* The sum stays within what JSON can hold. */
static void add_number(uint64_t *sum, const json_t *object, const char *key)
{
    const int64_t more = number_of(object, key);
    if (more > 0)
        *sum = (uint64_t)more > INT64_MAX - *sum ? INT64_MAX : *sum + (uint64_t)more;
}

static void add_command(struct activity_call *call, const json_t *step)
{
    auto_strv struct strv argv = {0}, words = {0};
    json_to_strv(json_object_get(step, "argv"), &argv);
    if (call->kind != ACTIVITY_COMMAND && argv.count == 3 && str_equal(argv.items[1], "-c")) {
        strv_add(&call->commands, argv.items[2]);
    } else if (argv.count) {
        strv_foreach (word, &argv)
            strv_take(&words, text_shell_word(word));
        strv_take(&call->commands, strv_join(&words, " "));
    }
}

/* Only the label has it: see identity_label. */
static char *alias_of(const struct activity_call *call)
{
    auto_free char *own = str_format(" (%s%s%s)", call->name, call->version ? "@" : "", call->version ?: "");
    return call->label && str_ends(call->label, own)
               ? str_copy_n(call->label, strlen(call->label) - strlen(own))
               : NULL;
}

static void read_subject(struct activity_call *call, const json_t *subject)
{
    if (json_is_true(json_object_get(subject, "own"))) {
        call->kind = ACTIVITY_PROJECT;
        set_text(&call->event, subject, "event");
    } else if (json_text(subject, "name") || json_text(subject, "path")) {
        call->kind = ACTIVITY_PACKAGE;
        set_text(&call->name, subject, "name");
        set_text(&call->version, subject, "version");
        set_text(&call->source, subject, "source");
        set_text(&call->checksum, subject, "checksum");
        call->alias = call->name ? alias_of(call) : NULL;
    }
    set_text(&call->path, subject, "path");
}

/* NULL if the record is out of order, since the calls must stay sorted. */
static struct activity_call *open_call(struct activity *activity, const json_t *record,
                                       const json_t *prepared)
{
    const int64_t seq = number_of(record, "seq");
    if (seq < 0 || (activity->count && seq <= activity->calls[activity->count - 1].seq))
        return NULL;
    struct activity_call *call = MEM_APPEND(activity->calls, activity->count);
    *call = (struct activity_call){.seq = seq, .kind = ACTIVITY_COMMAND, .exit = -1};
    set_text(&call->label, prepared, "label");
    set_text(&call->time, record, "time");
    read_subject(call, json_object_get(prepared, "subject"));
    return call;
}

/* The plan's hosts are the grant's, and the mirrors that its variables named. */
static void read_network(struct permit *permit, const json_t *network)
{
    if (!json_object_size(network))
        return;
    strv_free(&permit->public_hosts);
    strv_free(&permit->user_hosts);
    permit->any_public_host = json_is_true(json_object_get(network, "anyPublicHost"));
    json_to_strv(json_object_get(network, "hosts"), &permit->public_hosts);
    json_to_strv(json_object_get(network, "userHosts"), &permit->user_hosts);
}

static void read_access(const struct activity *activity, struct activity_call *call, const json_t *prepared)
{
    const json_t *paths = json_object_get(prepared, "paths");
    const json_t *grant = json_object_get(json_object_get(prepared, "subject"), "grant");
    call->confinement = json_object_get(prepared, "policy")    ? ACTIVITY_NO_POLICY
                        : json_object_get(prepared, "profile") ? ACTIVITY_PROFILE
                                                               : ACTIVITY_JAIL;
    json_to_strv(json_object_get(paths, "writeInPlace"), &call->unrecorded);
    permit_from_json(grant, &call->permit);
    read_network(&call->permit, json_object_get(prepared, "network"));
    if (grant)
        return;
    /* The request of `run` has what was asked for, and its plan has the toolchain too. */
    const json_t *asked = str_equal(activity->command, "run") ? activity->request : paths;
    json_to_strv(json_object_get(asked, "read"), &call->permit.read_paths);
    json_to_strv(json_object_get(asked, "env"), &call->permit.env);
    strv_add_all(&call->permit.write_paths, &call->unrecorded);
}

static void add_call(struct activity *activity, const json_t *record)
{
    const json_t *prepared = json_object_get(record, "prepared"), *step;
    struct activity_call *call = open_call(activity, record, prepared);
    if (!call)
        return;
    size_t index;
    json_array_foreach (json_object_get(prepared, "steps"), index, step)
        add_command(call, step);
    read_access(activity, call, prepared);
}

static void add_note(struct activity *activity, const json_t *record)
{
    const json_t *script = json_object_get(record, "unconfined");
    if (json_text(record, "verdict"))
        set_text(&activity->verdict, record, "verdict");
    struct activity_call *call = activity->unconfined ? &activity->calls[activity->unconfined - 1] : NULL;
    if (json_object_get(script, "argv") && (call = open_call(activity, record, script))) {
        add_command(call, script);
        call->confinement = ACTIVITY_UNCONFINED;
        call->execution = ACTIVITY_STARTED;
        call->denied.partial = true;
        activity->unconfined = activity->count;
    } else if (call && str_equal(call->label, json_text(script, "label")) && number_of(script, "exit") >= 0) {
        call->execution = ACTIVITY_RAN;
        call->exit = number_of(script, "exit");
        call->status = str_copy(outcome_status_name(call->exit ? OUTCOME_FAILED : OUTCOME_SUCCEEDED));
        activity->unconfined = 0;
    }
}

const char *activity_project(const json_t *start)
{
    return json_text(start, "project") ?: json_text(json_object_get(start, "request"), "project");
}

static void add_start(struct activity *activity, const json_t *record)
{
    set_text(&activity->command, record, "command");
    set_text(&activity->started, record, "time");
    json_decref(activity->request);
    activity->request = json_incref(json_object_get(record, "request"));
    free(activity->project);
    activity->project = str_copy(activity_project(record));
    set_text(&activity->directory, activity->project ? NULL : activity->request, "cwd");
    set_text(&activity->measured, activity->request, "package");
    set_text(&activity->model, activity->request, "model");
    set_text(&activity->prompt, activity->request, "prompt");
    set_text(&activity->parent, activity->request, "parent");
}

static void add_child(struct activity *activity, const json_t *record)
{
    strv_add(&activity->children, json_text(record, "child") ?: "");
}

static void add_refusal(struct activity *activity, const json_t *record)
{
    strv_add(&activity->refusals, json_text(record, "reason") ?: "");
}

static void add_end(struct activity *activity, const json_t *record)
{
    set_text(&activity->message, record, json_text(record, "statement") ? "statement" : "message");
}

static void add_intent(struct activity_call *call, const json_t *record)
{
    (void)record;
    call->execution = ACTIVITY_STARTED;
    call->denied.partial = true;
}

static bool is_own(const struct activity_call *call, const char *path)
{
    const char *rest = call->kind == ACTIVITY_PACKAGE && call->path && path_stays_inside(call->path) &&
                               path_stays_inside(path)
                           ? path_below(path, call->path)
                           : NULL;
    return rest && !str_starts(rest, "node_modules/");
}

static void add_changes(struct activity_call *call, const json_t *record)
{
    size_t index;
    const json_t *change;
    json_array_foreach (json_object_get(record, "changes") ?: json_object_get(record, "outputs"), index,
                        change) {
        const char *path = json_text(change, "path");
        if (!path || str_equal(json_text(change, "change"), "dropped"))
            continue;
        if (is_own(call, path))
            call->own_changes++;
        else
            strv_add(&call->changes, path);
    }
}

static void read_denials(struct jail_events *denied, const json_t *record)
{
    const json_t *list = json_object_get(record, "denied"), *denial;
    denied->partial = !json_is_array(list) || json_object_get(record, "moreDenied");
    size_t index;
    json_array_foreach (list, index, denial) {
        enum jail_action action = JAIL_ACTION_READ;
        while (action < JAIL_ACTION_CONNECT &&
               !str_equal(json_text(denial, "access"), jail_action_name(action)))
            action++;
        if (str_equal(json_text(denial, "access"), jail_action_name(action)) && json_text(denial, "target"))
            jail_events_add(denied, action, json_text(denial, "target"));
        else
            denied->partial = true;
    }
}

static void read_connections(struct activity_call *call, const json_t *connections)
{
    auto_strset struct strset names = {0};
    size_t index;
    const json_t *connection;
    json_array_foreach (connections, index, connection) {
        struct activity_peer found = {0};
        add_number(&found.port, connection, "port");
        const char *host = json_text(connection, "host") ?: "";
        auto_free char *name = str_format("%llu %s", (unsigned long long)found.port, host);
        if (strset_add(&names, name)) {
            found.host = str_copy(host);
            *MEM_APPEND(call->peers, call->peer_count) = found;
        }
        struct activity_peer *peer = &call->peers[strset_find(&names, name)];
        peer->connections++;
        peer->failures += json_text(connection, "error") != NULL;
        add_number(&peer->sent, connection, "sent");
        add_number(&peer->received, connection, "received");
    }
}

static void add_result(struct activity_call *call, const json_t *record)
{
    if (!json_text(record, "status"))
        return;
    set_text(&call->status, record, "status");
    set_text(&call->reason, record, "reason");
    set_text(&call->end, record, "end");
    set_text(&call->replayed_run, json_object_get(record, "replayed"), "run");
    call->exit = number_of(record, "exit");
    const bool turned_away = str_equal(call->status, outcome_status_name(OUTCOME_REFUSED)) ||
                             str_equal(call->status, outcome_status_name(OUTCOME_SKIPPED));
    call->execution = json_is_object(json_object_get(record, "replayed")) ? ACTIVITY_REPLAYED
                      : turned_away && !json_object_get(record, "step")   ? ACTIVITY_NOT_RUN
                                                                          : ACTIVITY_RAN;
    read_denials(&call->denied, record);
    call->denied.partial &= call->execution == ACTIVITY_RAN;
    read_connections(call, json_object_get(record, "connections"));
    call->traffic_recorded = json_is_array(json_object_get(record, "connections"));
    json_to_strv(json_object_get(record, "reached"), &call->reached);
    if (!str_equal(call->status, outcome_status_name(OUTCOME_SUCCEEDED))) {
        call->own_changes = 0;
        strv_free(&call->changes);
    }
}

static int by_seq(const void *seq, const void *call)
{
    const int64_t wanted = *(const int64_t *)seq, found = ((const struct activity_call *)call)->seq;
    return (wanted > found) - (wanted < found);
}

struct activity_call *activity_find_call(const struct activity *activity, int64_t seq)
{
    return activity->count ? bsearch(&seq, activity->calls, activity->count, sizeof *activity->calls, by_seq)
                           : NULL;
}

/* The call that a record belongs to, while that has no result. */
static struct activity_call *open_call_of(const struct activity *activity, const json_t *record)
{
    struct activity_call *call = activity_find_call(activity, number_of(record, "call"));
    return call && !call->status && call->confinement != ACTIVITY_UNCONFINED ? call : NULL;
}

void activity_add(struct activity *activity, const json_t *record)
{
    static const struct {
        const char *type;
        void (*of_run)(struct activity *activity, const json_t *record);
        void (*of_call)(struct activity_call *call, const json_t *record);
    } types[] = {
        {"start", .of_run = add_start},      {"call", .of_run = add_call},
        {"note", .of_run = add_note},        {"end", .of_run = add_end},
        {"reconcile", .of_run = add_end},    {"intent", .of_call = add_intent},
        {"changes", .of_call = add_changes}, {"sealed", .of_call = add_changes},
        {"result", .of_call = add_result},   {"delegate", .of_run = add_child},
        {"refusal", .of_run = add_refusal},
    };
    struct activity_call *call = open_call_of(activity, record);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (!str_equal(json_text(record, "type"), types[i].type))
            continue;
        if (types[i].of_run)
            types[i].of_run(activity, record);
        else if (call)
            types[i].of_call(call, record);
    }
}

static void free_call(struct activity_call *call)
{
    char *const texts[] = {call->label,  call->time,     call->name,        call->version, call->alias,
                           call->source, call->checksum, call->path,        call->event,   call->status,
                           call->reason, call->end,      call->replayed_run};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    for (size_t i = 0; i < call->peer_count; i++)
        free(call->peers[i].host);
    free(call->peers);
    strv_free(&call->commands);
    strv_free(&call->changes);
    strv_free(&call->unrecorded);
    strv_free(&call->reached);
    permit_free(&call->permit);
    jail_events_free(&call->denied);
}

void activity_free(struct activity *activity)
{
    for (size_t i = 0; i < activity->count; i++)
        free_call(&activity->calls[i]);
    free(activity->calls);
    char *const texts[] = {activity->command, activity->started,  activity->project, activity->directory,
                           activity->message, activity->measured, activity->verdict, activity->model,
                           activity->prompt,  activity->parent};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    strv_free(&activity->children);
    strv_free(&activity->refusals);
    json_decref(activity->request);
    *activity = (struct activity){0};
}

bool activity_knows_writes(const struct activity_call *call)
{
    return call->execution == ACTIVITY_NOT_RUN || call->execution == ACTIVITY_REPLAYED ||
           (call->execution == ACTIVITY_RAN && call->confinement == ACTIVITY_JAIL && !call->unrecorded.count);
}

bool activity_knows_traffic(const struct activity_call *call)
{
    return call->execution == ACTIVITY_NOT_RUN || call->execution == ACTIVITY_REPLAYED ||
           (call->traffic_recorded && call->confinement != ACTIVITY_PROFILE);
}
