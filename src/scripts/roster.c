#include "scripts/roster.h"

#include "base/mem.h"
#include "base/str.h"
#include "managers/approvals/apply.h"
#include "managers/manager.h"
#include "managers/own_tree.h"
#include "managers/tree_read.h"
#include "policy/restriction.h"
#include "scripts/project/project_marker.h"
#include "scripts/roster_failures.h"

#include <string.h>

const char *roster_state_name(enum roster_state state)
{
    static const char *const names[ROSTER_STATES] = {[ROSTER_BUILT] = "built",
                                                     [ROSTER_NOT_BUILT] = "not-built",
                                                     [ROSTER_DUE] = "due",
                                                     [ROSTER_FAILED] = "failed",
                                                     [ROSTER_SKIPPED] = "skipped",
                                                     [ROSTER_BLOCKED] = "blocked",
                                                     [ROSTER_NOT_INSTALLED] = "not-installed"};
    return names[state];
}

/* What is installed; else what is locked; else only the root and the workspaces. */
static bool read_tree(const struct project *project, struct tree *tree, struct error *err)
{
    static const enum tree_mode modes[] = {TREE_EITHER, TREE_LOCKED};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (tree_read(project, &(struct tree_options){.mode = modes[i]}, tree, err))
            return true;
        if (err->code != ENOENT)
            return false;
        tree_free(tree);
    }
    return own_tree_read(project, tree, err);
}

/* Takes the decision. */
static void add_entry(struct roster *roster, const struct tree_package *package, struct decision *decision,
                      enum roster_state state, const char *reason)
{
    decision_add_remark(decision);
    struct roster_entry *entry = MEM_APPEND(roster->entries, roster->count);
    *entry = (struct roster_entry){.package = package,
                                   .state = decision->blocked ? ROSTER_BLOCKED
                                            : decision->skip  ? ROSTER_SKIPPED
                                                              : state,
                                   .reason = decision->skip ? NULL : str_copy(reason),
                                   .decision = *decision};
    *decision = (struct decision){0};
    if (!package->identity.commands_unknown)
        entry->stale = roster->uninstalled.stale[package - roster->tree.packages];
    if (entry->stale.is_stale)
        free(TAKE(entry->decision.renewal));
}

static const char *why_due_again(const struct job *job, const struct built_marker *marker)
{
    if (!marker->fingerprint)
        return "some of what it built is gone";
    if (str_equal(marker->fingerprint, job->fingerprint.hex))
        return "its build met denials, and a policy requires --strict";
    return job->package->role == TREE_LINKED ? "its grant or its commands have changed"
                                             : "its grant has changed";
}

/* For a job that job_plan has found due. */
static enum roster_state judge_due(const struct tree *tree, const struct job *job, const char **reason)
{
    auto_built_marker struct built_marker marker = built_marker_read(tree, job->package);
    if (job->was_built) {
        *reason = why_due_again(job, &marker);
        return ROSTER_DUE;
    }
    if (str_equal(marker.failed.fingerprint.hex, job->fingerprint.hex))
        return ROSTER_FAILED;
    *reason = marker.failed.fingerprint.hex[0] ? "it failed under another grant, or with other commands"
              : job->start == START_UNKNOWN    ? "its scripts may have run outside Stockade"
                                               : NULL;
    return ROSTER_NOT_BUILT;
}

/* The checks of a build, in its order. Each leaves its cause with the jobs that it makes due. */
static void check_built(const struct roster_request *request, struct phase *phase,
                        struct script_context *context)
{
    for (struct job *job = phase->jobs; job < phase->jobs + phase->count; job++) {
        if (job->status != JOB_UP_TO_DATE || !job->abi)
            continue;
        if (!context->tree)
            script_context_open(context, request->project, phase->tree, INSTALL_FETCHED, request->user_dirs);
        job_check_abi(job);
        job->reason = str_copy(job->status == JOB_DUE ? "Node has changed" : NULL);
    }
    auto_free bool *was_due = mem_alloc(phase->count, sizeof *was_due);
    for (size_t i = 0; i < phase->count; i++)
        was_due[i] = phase->jobs[i].status == JOB_DUE;
    phase_add_writers(phase);
    for (size_t i = 0; i < phase->count; i++)
        if (phase->jobs[i].status == JOB_DUE && !was_due[i])
            job_end(&phase->jobs[i], JOB_DUE, "it wrote where another package's build will start afresh");
}

static bool add_jobs(const struct roster_request *request, struct roster *roster, struct error *err)
{
    auto_script_context struct script_context context = {0};
    const struct fetch_facts no_fetch = {0};
    const struct job_terms terms = {.context = &context,
                                    .catalog = request->catalog,
                                    .policy = request->policy,
                                    .fetch = &no_fetch,
                                    .strict = restriction_find_strict(request->policy) != NULL};
    auto_phase struct phase phase = {0};
    if (!phase_plan(&phase, &roster->tree, &terms, NULL, err))
        return false;
    check_built(request, &phase, &context);
    for (struct job *job = phase.jobs; job < phase.jobs + phase.count; job++) {
        if (job->package->identity.commands_unknown)
            continue;
        const char *reason = job->reason;
        const enum roster_state state = job->status == JOB_UP_TO_DATE ? ROSTER_BUILT
                                        : job->status == JOB_SKIPPED  ? ROSTER_SKIPPED
                                        : job->status != JOB_DUE      ? ROSTER_NOT_BUILT
                                        : reason                      ? ROSTER_DUE
                                                                      : judge_due(phase.tree, job, &reason);
        add_entry(roster, job->package, &job->decision, state, reason);
    }
    return true;
}

static bool is_blocked(const struct roster_request *request, const struct tree_package *package)
{
    return restriction_find_block(request->policy, &package->identity).policy != NULL;
}

/* A block keeps out a package that has no script too. */
static void add_blocked(const struct roster_request *request, struct roster *roster)
{
    tree_foreach (package, &roster->tree) {
        if (!tree_is_dependency(package) || package->identity.commands_unknown ||
            script_presence_of(package) != SCRIPTS_NONE || !is_blocked(request, package))
            continue;
        struct decision decision;
        decide(request->catalog, request->policy, &package->identity, grant_os_here(), &decision);
        add_entry(roster, package, &decision, ROSTER_BLOCKED, NULL);
    }
}

static bool is_named(const struct roster_request *request, const struct identity *identity)
{
    const struct policy *policies[RESTRICTION_POLICIES];
    const size_t count = restriction_list_policies(request->policy, policies);
    auto_json json_t *entry = catalog_entry(request->catalog, identity->name);
    bool named = entry != NULL;
    for (size_t i = 0; i < count; i++)
        named |= policy_find(policies[i], identity->name) ||
                 policy_find(policies[i], identity_trusted_name(identity));
    return named || restriction_find_denial(request->policy, identity, POLICY_DENY_SCRIPTS).policy;
}

static bool add_uninstalled(const struct roster_request *request, struct roster *roster, struct error *err)
{
    const struct uninstalled *uninstalled = &roster->uninstalled;
    for (size_t i = 0; i < uninstalled->count; i++) {
        const struct tree_package *package = uninstalled->packages[i];
        const enum script_presence scripts = script_presence_of(package);
        if (scripts != SCRIPTS_SOME && !is_blocked(request, package) &&
            !(scripts == SCRIPTS_UNKNOWN && is_named(request, &package->identity)))
            continue;
        auto_free char *refusal = NULL;
        if (!approvals_ask(request->project, uninstalled->tree, package, &refusal, err))
            return false;
        struct decision decision;
        decide(request->catalog, request->policy, &package->identity, grant_os_here(), &decision);
        add_entry(roster, package, &decision, refusal ? ROSTER_SKIPPED : ROSTER_NOT_INSTALLED, refusal);
    }
    return true;
}

/* The steps of a first install at the root, wherever the user stands. */
static void list_own_steps(const struct project *project, const struct tree *tree,
                           struct lifecycle_steps *steps)
{
    struct project at_root = *project;
    at_root.start = project->root;
    at_root.member = NULL;
    auto_free enum own_state *states = mem_alloc(tree->count, sizeof *states);
    for (size_t i = 0; i < tree->count; i++)
        states[i] = tree_is_dependency(&tree->packages[i]) ? OWN_DONE : OWN_OWED;
    const struct fetch_report report = {.changed = true};
    project->manager->lifecycle->list(&(struct install_facts){&at_root, tree, INSTALL_PLAIN, &report, states},
                                      steps);
}

static void add_own(const struct project *project, struct roster *roster)
{
    const struct tree *tree = &roster->tree;
    auto_lifecycle_steps struct lifecycle_steps steps = {0};
    list_own_steps(project, tree, &steps);
    const struct hash digest = project_marker_tree_digest(tree);
    tree_foreach (package, tree) {
        struct strv events = {0};
        for (size_t i = 0; !tree_is_dependency(package) && i < steps.count; i++)
            if (steps.items[i].package == package)
                strv_add_once(&events, steps.items[i].event);
        if (!events.count)
            continue;
        auto_built_marker struct built_marker marker = built_marker_read(tree, package);
        const enum roster_state state = project_marker_is_current(tree, &digest, package) ? ROSTER_BUILT
                                        : marker.state == MARKER_BUILT                    ? ROSTER_DUE
                                                                                          : ROSTER_NOT_BUILT;
        *MEM_APPEND(roster->own, roster->own_count) = (struct roster_own){package, state, events};
    }
}

static int by_name(const void *a, const void *b)
{
    const struct tree_package *one = ((const struct roster_entry *)a)->package,
                              *other = ((const struct roster_entry *)b)->package;
    return strcmp(one->identity.name, other->identity.name)
               ?: one->identity.commands_unknown - other->identity.commands_unknown
               ?: strcmp(one->identity.version ?: "", other->identity.version ?: "")
               ?: strcmp(one->location, other->location);
}

bool roster_take(const struct roster_request *request, struct roster *roster, struct error *err)
{
    if (!read_tree(request->project, &roster->tree, err) ||
        !uninstalled_find(request->project, &roster->tree, &roster->uninstalled, err) ||
        !add_jobs(request, roster, err) || !add_uninstalled(request, roster, err))
        return false;
    add_blocked(request, roster);
    roster_failures_add(request, roster);
    add_own(request->project, roster);
    if (roster->count)
        qsort(roster->entries, roster->count, sizeof *roster->entries, by_name);
    return true;
}

void roster_free(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++) {
        free(roster->entries[i].reason);
        free(roster->entries[i].failed_in);
        decision_free(&roster->entries[i].decision);
    }
    for (size_t i = 0; i < roster->own_count; i++)
        strv_free(&roster->own[i].events);
    free(roster->entries);
    free(roster->own);
    uninstalled_free(&roster->uninstalled);
    tree_free(&roster->tree);
    *roster = (struct roster){0};
}
