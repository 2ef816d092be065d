#include "scripts/roster_failures.h"

#include "base/str.h"
#include "call/last_run.h"

static bool is_project(const void *root, const char *project)
{
    return str_equal(root, project);
}

static bool is_build(const void *root, const struct activity *activity, const struct activity_call *call)
{
    (void)root, (void)activity;
    return call->kind == ACTIVITY_PACKAGE && call->execution != ACTIVITY_NOT_RUN;
}

/* The last of them, since a build may try a package twice; or NULL. */
static const struct activity_call *call_of(const struct activity *activity,
                                           const struct tree_package *package)
{
    const struct identity *identity = &package->identity;
    const struct activity_call *last = NULL;
    activity_foreach (call, activity)
        if (call->execution != ACTIVITY_NOT_RUN && str_equal(call->path, package->location) &&
            str_equal(call->name, identity->name) && str_equal(call->version, identity->version) &&
            checksum_compare(call->checksum, identity->checksum) != CHECKSUM_DIFFERENT)
            last = call;
    return last;
}

static bool has_failed(const struct activity_call *call)
{
    return call && call->status && !str_equal(call->status, outcome_status_name(OUTCOME_SUCCEEDED)) &&
           !str_equal(call->end, jail_end_name(JAIL_INTERRUPTED));
}

static bool have_same_terms(const struct permit *one, const struct permit *other)
{
    auto_json json_t *first = permit_to_json(one), *second = permit_to_json(other);
    return json_equal(first, second);
}

static bool may_have_failed(const struct roster_entry *entry)
{
    return entry->state != ROSTER_BUILT && entry->state != ROSTER_SKIPPED && entry->state != ROSTER_BLOCKED;
}

void roster_failures_add(const struct roster_request *request, struct roster *roster)
{
    const struct last_run_query query = {is_project, is_build, request->project->root};
    auto_last_run struct last_run run = {0};
    struct error unreadable; /* then no failure is known */
    bool any = false;
    for (size_t i = 0; i < roster->count; i++)
        any |= may_have_failed(&roster->entries[i]);
    if (!any || !last_run_find(request->user_dirs, &query, &run, &unreadable))
        return;
    for (size_t i = 0; i < roster->count; i++) {
        struct roster_entry *entry = &roster->entries[i];
        const struct activity_call *call = call_of(&run.activity, entry->package);
        if (!may_have_failed(entry) || !has_failed(call))
            continue;
        entry->failed_in = str_copy(run.id);
        if (entry->state == ROSTER_NOT_BUILT && have_same_terms(&call->permit, &entry->decision.permit)) {
            entry->state = ROSTER_FAILED;
            free(TAKE(entry->reason));
        }
    }
}
