#include "scripts/remedy/past_denials.h"

#include "base/path.h"
#include "base/str.h"
#include "call/last_run.h"
#include "call/outcome.h"
#include "jail/limits.h"
#include "scripts/remedy/expectation.h"

struct search {
    const struct past_denials_scene *scene;
    const struct tree_package *package;
};

static bool is_place(const void *context, const char *project)
{
    const struct search *search = context;
    return search->scene->project ? str_equal(project, search->scene->project->root)
                                  : path_below(search->package->location, project) != NULL;
}

/* In a project a release may have moved, as to another manager's layout. Outside one, its place is on record.
 */
static bool is_call(const void *context, const struct activity *activity, const struct activity_call *call)
{
    const struct search *search = context;
    if (!search->package)
        return call->kind == ACTIVITY_PROJECT && call->confinement == ACTIVITY_PROFILE &&
               call->execution == ACTIVITY_RAN;
    const struct identity *identity = &search->package->identity;
    if (call->kind != ACTIVITY_PACKAGE || call->execution < ACTIVITY_RAN || !call->path ||
        !str_equal(call->name, identity->name) || !str_equal(call->version, identity->version))
        return false;
    auto_free char *origin = identity_origin(identity), *dir = path_join(activity->project, call->path);
    return search->scene->project ? str_equal(call->source, origin)
                                  : str_equal(dir, search->package->location);
}

static void add_call(struct past_denials *past, struct expectation *expectation,
                     const struct activity_call *call)
{
    const struct jail_events *denials = &call->denied;
    const bool full = denials->overflowed || (denials->partial && denials->count == JAIL_MOST_EVENTS);
    past->cut_short |= full;
    past->partial |= !full && denials->partial && call->execution == ACTIVITY_RAN;
    past->failed |= str_equal(call->status, outcome_status_name(OUTCOME_FAILED));
    AUTO(jail_events_free) struct jail_events left = {0};
    for (size_t i = 0; !full && i < denials->count; i++) {
        const struct jail_event *denial = &denials->items[i];
        if (expectation_covers(expectation, denial))
            past->held++;
        else if (expectation_propose(expectation, denial, &past->items))
            jail_events_add(&left, denial->action, denial->target);
    }
    /* The item of one denial may cover another, which has none of its own. */
    auto_expectation struct expectation after;
    expectation_open(&after, expectation->context, expectation->package, &past->items);
    for (const struct jail_event *denial = left.items; left.items && denial < left.items + left.count;
         denial++) {
        const char *why_not = expectation_covers(&after, denial)
                                  ? NULL
                                  : expectation_propose(expectation, denial, &past->items);
        if (why_not && !past->refused)
            past->refused = json_array();
        if (why_not)
            json_array_append_new(past->refused,
                                  json_pack("{ss so ss}", "access", jail_action_name(denial->action),
                                            "target", json_from_bytes(denial->target), "reason", why_not));
    }
}

static void add_calls(struct past_denials *past, const struct search *search, const struct activity *activity,
                      const struct script_context *context, const struct tree_package *package)
{
    auto_expectation struct expectation expectation;
    expectation_open(&expectation, context, package, search->scene->held);
    activity_foreach (call, activity) {
        /* Scripts that failed may be run once more in the same run. */
        bool is_last = is_call(search, activity, call);
        activity_foreach (later, activity)
            is_last = is_last && !(later > call && package && str_equal(later->path, call->path) &&
                                   is_call(search, activity, later));
        if (is_last)
            add_call(past, &expectation, call);
    }
}

/* Where no tree was read, or it may be gone, one that has only the package or the root stands in. */
static void add_without_tree(struct past_denials *past, const struct search *search,
                             const struct activity *activity)
{
    const struct tree_package *recalled = search->package;
    auto_free char *location = recalled ? path_relative(activity->project, recalled->location) : str_copy("");
    struct tree_package only = {.location = location,
                                .identity.version = recalled ? recalled->identity.version : NULL};
    const struct project outside = {.root = activity->project, .outside = true};
    const struct tree tree = {.root = activity->project, .packages = &only, .count = 1};
    const struct script_context context = {
        .project = search->scene->project ?: &outside, .tree = &tree, .user_dirs = search->scene->user_dirs};
    add_calls(past, search, activity, &context, recalled ? &only : NULL);
}

bool past_denials_add(struct past_denials *past, const struct past_denials_scene *scene,
                      const struct tree_package *package, bool *found, struct error *err)
{
    const struct search search = {scene, package};
    auto_last_run struct last_run run = {0};
    if (!last_run_find(scene->user_dirs, &(struct last_run_query){is_place, is_call, &search}, &run, err))
        return false;
    *found = run.id != NULL;
    if (!run.id)
        return true;
    strv_add_once(&past->runs, run.id);
    if (!scene->project || !package) {
        add_without_tree(past, &search, &run.activity);
        return true;
    }
    auto_script_context struct script_context context;
    script_context_open(&context, scene->project, scene->tree, INSTALL_PLAIN, scene->user_dirs);
    add_calls(past, &search, &run.activity, &context, package);
    return true;
}

void past_denials_free(struct past_denials *past)
{
    strv_free(&past->runs);
    expected_free(&past->items);
    json_decref(past->refused);
    *past = (struct past_denials){0};
}
