#include "scripts/job.h"

#include "base/path.h"
#include "base/str.h"
#include "cache/cache.h"
#include "managers/pristine.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "policy/granted_links.h"
#include "scripts/addon.h"
#include "scripts/built_marker.h"
#include "scripts/code_dirs.h"
#include "scripts/moved_caches.h"
#include "scripts/no_substitutes.h"
#include "scripts/pnp_launch.h"
#include "scripts/prebuilt.h"
#include "scripts/prepare.h"
#include "scripts/project/enclosed_marker.h"
#include "scripts/project/plain_call.h"
#include "scripts/project/project_scripts.h"
#include "scripts/remedy/expectation.h"
#include "scripts/remedy/inquiry.h"
#include "scripts/restarted.h"
#include "scripts/script_call.h"

#include <stdatomic.h>
#include <string.h>

static const struct {
    const char *name;
    int exit_code;
} statuses[JOB_STATUSES] = {
    [JOB_DUE] = {"not-run", 0},
    [JOB_RUNNING] = {"running", 0},
    [JOB_BUILT] = {"built", 0},
    [JOB_UP_TO_DATE] = {"up-to-date", 0},
    [JOB_SKIPPED] = {"skipped", 0},
    [JOB_BLOCKED] = {"blocked", ERROR_FAILED},
    [JOB_FAILED] = {"failed", ERROR_FAILED},
    [JOB_REFUSED] = {"refused", ERROR_REFUSED},
    [JOB_INTERRUPTED] = {"interrupted", ERROR_FAILED},
    [JOB_UNRESOLVED] = {"unresolved", ERROR_UNRESOLVED},
};

const char *job_status_name(enum job_status status)
{
    return statuses[status].name;
}

int job_exit_code(const struct job *job)
{
    return job->dropped ? 0 : statuses[job->status].exit_code;
}

bool job_exited_well(const struct job *job)
{
    return job->outcome.status == OUTCOME_SUCCEEDED || job->outcome.status == OUTCOME_VETOED;
}

const struct jail_events *job_denials(const struct job *job)
{
    return job_exited_well(job) ? &job->unexpected : &job->outcome.result.denials;
}

void job_end(struct job *job, enum job_status status, const char *reason)
{
    job->status = status;
    free(job->reason);
    job->reason = str_copy(reason);
}

void job_free(struct job *job)
{
    free(job->reason);
    free(job->abi);
    strv_free(&job->areas);
    strv_free(&job->caches);
    cache_report_free(&job->cache);
    decision_free(&job->decision);
    outcome_free(&job->outcome);
    jail_events_free(&job->unexpected);
    missed_free(&job->missed);
    *job = (struct job){0};
}

/* A script can rewrite its package.json. The commands stay those that the package came with. */
static void restore_scripts(struct tree_package *package, struct built_marker *marker)
{
    for (enum tree_event event = 0; event < TREE_EVENTS; event++) {
        free(package->scripts[event]);
        package->scripts[event] = TAKE(marker->scripts[event]);
    }
    tree_update_commands(package);
}

static struct hash fingerprint_of(const struct job *job, const struct permit *permit)
{
    auto_buffer struct buffer text = {0};
    buffer_adds(&text, permit_digest(permit).hex);
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        buffer_adds(&text, job->package->scripts[event] ? hash_text(job->package->scripts[event]).hex : "-");
    return hash_text(buffer_text(&text));
}

/*
 * A build whose marker lacks "linksChecked" may have had the catalog's `deps` scope. What it took from its
 * dependencies was not kept, so it cannot be repeated, and it counts as current.
 */
static bool is_current(const struct job *job, const struct built_marker *marker)
{
    const char *fingerprint = marker->fingerprint;
    struct permit wider = job->decision.permit;
    wider.write |= marker->note.links_checked ? 0 : SCOPE_DEPS;
    return str_equal(fingerprint, job->fingerprint.hex) ||
           (fingerprint && str_equal(fingerprint, fingerprint_of(job, &wider).hex));
}

/* Of the decision, only a denial counts. Returns whether a build stands, whatever its grant was. */
static bool plan_enclosed(struct job *job, const struct tree *tree, const struct built_marker *marker)
{
    const struct decision denial = {.skip = job->decision.skip, .denied_by = TAKE(job->decision.denied_by)};
    decision_free(&job->decision);
    job->decision = denial;
    job->start = START_BUILT;
    job->restarts = false;
    job->was_built = marker->fingerprint || (enclosed_marker_is_set(tree, job->package) &&
                                             !start_state_is_fresh(tree, job->package, job->terms->fetch));
    return job->was_built;
}

void job_plan(struct job *job, const struct job_terms *terms, const struct tree *tree,
              struct tree_package *package)
{
    auto_built_marker struct built_marker marker = built_marker_read(tree, package);
    *job = (struct job){.terms = terms, .package = package};
    start_state_check_tarball(package, &marker);
    job->was_built = marker.state == MARKER_BUILT;
    strv_add_all(&job->areas, &marker.areas);
    job->abi = TAKE(marker.note.abi);
    if (package->role == TREE_INSTALLED && marker.has_scripts)
        restore_scripts(package, &marker);
    decide(terms->catalog, terms->policy, &package->identity, grant_os_here(), &job->decision);
    prebuilt_permit_mirrors(package, &job->decision.permit);
    job->fingerprint = fingerprint_of(job, &job->decision.permit);
    const struct built_attempt next = {permit_digest(&job->decision.permit), job->fingerprint};
    job->start = start_state_find(tree, package, &marker, terms->fetch, &next);
    job->restarts = (job->start == START_UNKNOWN || job->start == START_EDITED) && terms->fetch->began.tv_sec;

    const bool current = terms->enclosed ? plan_enclosed(job, tree, &marker) : is_current(job, &marker);
    job->decision.relays &= !terms->scripts_off && !package->refusal;
    const bool again = !terms->scripts_off &&
                       (terms->force || job->restarts || (terms->relink && package->role == TREE_LINKED) ||
                        (terms->strict && !terms->enclosed &&
                         !built_marker_passes_strict(&marker, &job->decision.expected)));
    auto_free char *denial =
        job->decision.skip ? str_format("%s denies its scripts", job->decision.denied_by) : NULL;
    if (denial)
        job_end(job, JOB_SKIPPED, denial);
    else if (terms->scripts_off && !current)
        job_end(job, JOB_SKIPPED, "the package manager was told to run no scripts");
    else if (package->refusal)
        job_end(job, JOB_SKIPPED, package->refusal);
    else if (job->decision.relays)
        job_end(job, JOB_SKIPPED, DECIDE_RELAY_REASON);
    else if (package->archive)
        job_end(job, JOB_FAILED, PNP_STILL_ZIPPED);
    else if (!again && current)
        job->status = JOB_UP_TO_DATE;
    job->dropped = job->status == JOB_FAILED && package->optional;
}

void job_check_abi(struct job *job)
{
    const char *running = job->terms->context->node_abi;
    if (job->status != JOB_UP_TO_DATE || job->terms->scripts_off || !job->abi || !running ||
        str_equal(job->abi, running))
        return;
    job->status = JOB_DUE;
    strv_addf(&job->decision.notices, "Its addon was for Node's ABI %s, and this Node has %s.", job->abi,
              running);
}

void job_check_originals(struct job *job, const struct tree *tree, const struct user_dirs *user_dirs)
{
    auto_free char *dir = tree_path(tree, job->package);
    if (job->was_built && job->package->role == TREE_INSTALLED &&
        !marker_has_originals(tree->root, dir, user_dirs))
        job->restarts = true;
}

bool job_has_pristine(const struct job *job)
{
    return job->restarts && strv_has(&job->terms->fetch->pristine, job->package->location);
}

bool job_note_unbuilt(const struct tree *tree, const struct job *job, struct error *err)
{
    const struct built_attempt tried = {permit_digest(&job->decision.permit), job->fingerprint};
    return job->start != START_UNPACKED ||
           built_marker_set_unpacked(tree, job->package, job->status == JOB_FAILED ? &tried : NULL, err);
}

void job_describe_links(struct job *job)
{
    auto_script_anchors struct script_anchors found;
    script_anchors_find(&found, job->terms->context, job->package);
    auto_free char *label = identity_label(&job->package->identity);
    granted_links_describe(&found.anchors, &job->decision.permit, label, &job->decision.notices);
    code_dirs_announce(job->terms->context, &found.anchors, &job->decision.from_project, label,
                       &job->decision.notices);
}

/* What the hooks of a job's call share. */
struct attempt {
    struct job *job;
    struct cache *cache;
    struct expectation expectation;
    struct built_note note; /* it borrows the ABI */
};

static void attempt_free(struct attempt *attempt)
{
    expectation_free(&attempt->expectation);
    expected_free(&attempt->note.expected);
}

static void waiting_for_path(void *context, const char *path)
{
    const struct attempt *attempt = context;
    free(atomic_exchange(attempt->job->wait, str_format("another install or script that writes to %s",
                                                        *path ? path : "the project")));
}

static void waiting_for_pool(void *context)
{
    const struct attempt *attempt = context;
    free(atomic_exchange(attempt->job->wait, str_copy("a place in the pool of workers, which is full")));
}

static void denied(void *context, const struct jail_events *denials)
{
    struct attempt *attempt = context;
    AUTO(jail_events_free) struct jail_events unexpected = {0};
    /* This comes at each new denial, so a flood is not copied for nothing. */
    const bool expects = expected_count(&attempt->job->decision.expected);
    if (expects)
        expectation_sift(&attempt->expectation, denials, &unexpected);
    early_denials_post(attempt->job->early, expects ? &unexpected : denials);
}

static bool replay(void *context, struct stage *stage, json_t **origin, struct error *err)
{
    struct attempt *attempt = context;
    return cache_replay(attempt->cache, stage, !attempt->job->terms->force, origin, err);
}

static bool sealed(void *context, struct stage *stage, const json_t *changes, struct error *err)
{
    struct attempt *attempt = context;
    const struct job *job = attempt->job;
    cache_keep(attempt->cache, &job->outcome.result, changes);
    attempt->note.binds_abi = addon_is_left(stage, job->terms->context->tree->root, changes);
    auto_json json_t *note = attempt->note.binds_abi ? built_marker_note(job->package, &attempt->note) : NULL;
    return !note || stage_amend_note(stage, note, err);
}

static bool accept_result(void *context, const struct jail_result *result, json_t **note)
{
    struct attempt *attempt = context;
    const struct job *job = attempt->job;
    const bool all_expected = expectation_covers_all(&attempt->expectation, &result->denials);
    if (job->terms->strict && !all_expected)
        return false;
    auto_json json_t *used = all_expected ? expected_to_json(&attempt->expectation.used) : NULL;
    expected_add_json(&attempt->note.expected, used);
    /* Denials that may have gone unseen count, so that a later --strict runs the scripts again. */
    attempt->note.denials = result->denials.count ?: result->denials.partial;
    *note = built_marker_note(job->package, &attempt->note);
    return true;
}

static bool mark_built(const struct job *job, const struct built_note *note, struct error *err)
{
    return built_marker_set(job->terms->context->tree, job->package, job->fingerprint.hex, note, err);
}

static enum job_status status_of(const struct job *job)
{
    const struct outcome *outcome = &job->outcome;
    if (outcome->status == OUTCOME_SUCCEEDED)
        return JOB_BUILT;
    if (outcome->result.end == JAIL_INTERRUPTED || interrupt_pending())
        return JOB_INTERRUPTED;
    if (outcome->status == OUTCOME_REFUSED ||
        (job->terms->strict && (job->unexpected.count || job->unexpected.overflowed)) ||
        outcome->status == OUTCOME_VETOED)
        return JOB_REFUSED;
    return JOB_FAILED;
}

/* The stage marks the package as built, and starts it from its original files. */
static bool stage_from_start(const struct job *job, struct stage_request *request, struct error *err)
{
    const struct tree *tree = job->terms->context->tree;
    request->marked = tree_path(tree, job->package);
    request->fingerprint = str_copy(job->fingerprint.hex);
    stage_request_add_undo(request, &job->areas);
    if (job_has_pristine(job)) {
        auto_strv struct strv locations = {0};
        restarted_list(job->terms->context, job->package, &job->decision.permit, &locations);
        request->pristine = pristine_path(tree->root, "");
        for (size_t i = 0; i < locations.count; i++)
            if (i == 0 ||
                strv_has(&job->terms->fetch->pristine, tree_installed_at(tree, locations.items[i])->location))
                strv_take(&request->restarted, path_join(tree->root, locations.items[i]));
    }
    return job->was_built || job->start == START_EDITED || job->start == START_MENDED ||
           marker_forget(tree->root, request->marked, err);
}

/* For a git dependency, adds the steps that prepare or pack it. */
static bool add_preparation(struct job *job, struct prepare *prepare, struct call *call, struct error *err)
{
    if (job->pack)
        prepare_add_pack(job->pack, call);
    else if (job->package->needs_prepare &&
             !prepare_add(prepare, job->terms->context, job->package, call, err))
        return false;
    strv_add_all(&job->decision.notices, job->pack ? &job->pack->notices : &prepare->notices);
    return true;
}

static bool run_enclosed(struct job *job, struct error *err)
{
    const struct script_context *context = job->terms->context;
    auto_tempdir struct tempdir scratch = {0};
    auto_call struct call call = {0};
    auto_prepare struct prepare prepare = {0};
    if (!project_scripts_plain_call(context, job->package, &scratch, &call, err) ||
        !add_preparation(job, &prepare, &call, err) || !plain_call_run(&call, true, &job->outcome, err))
        return false;
    job_end(job, status_of(job), NULL);
    return job->pack || enclosed_marker_set(context->tree, job->package, job->status == JOB_BUILT, err);
}

static bool run_scripts(struct job *job, struct error *err)
{
    const bool installed = job->package->role == TREE_INSTALLED && !job->pack;
    auto_call struct call call = {0};
    if (!script_call(job->terms->context, job->package, &job->decision.permit, &call, err))
        return false;
    auto_prepare struct prepare prepare = {0};
    if (!add_preparation(job, &prepare, &call, err))
        return false;
    moved_caches_add(job->terms->context, job->package, &job->decision.permit, &call);
    for (size_t i = 0; i < call.stage.path_count; i++)
        if (call.stage.paths[i].kind == STAGE_HOME_WRITE)
            strv_add(&job->caches, call.stage.paths[i].path);
    no_substitutes_fit(job->terms->context, job->package, invocation_host(job->terms->invocation), &call);
    call.reports_home = true;
    call.plan.limits.seconds = job->terms->seconds;
    const struct script_context *context = job->terms->context;
    auto_cache struct cache cache = {0};
    AUTO(attempt_free)
    struct attempt attempt = {job, &cache, .note = {.links_checked = true, .abi = context->node_abi}};
    expectation_open(&attempt.expectation, context, job->package, &job->decision.expected);
    call.hooks = (struct call_hooks){.waiting_for_path = waiting_for_path,
                                     .waiting_for_pool = waiting_for_pool,
                                     .denied = denied,
                                     .replay = replay,
                                     .accept = accept_result,
                                     .sealed = sealed,
                                     .context = &attempt};
    if (installed && !stage_from_start(job, &call.stage, err))
        return false;
    const struct cache_subject subject = {context->tree, job->package, context->node_abi};
    if (!job->terms->no_cache)
        cache_begin(&cache, job->terms->invocation, context->user_dirs, &subject, &call, &job->cache);
    const bool recorded = call_run(job->terms->invocation, &call, &job->outcome, err);
    expectation_sift(&attempt.expectation, &job->outcome.result.denials, &job->unexpected);
    if (!recorded)
        return false;
    job_end(job, status_of(job), job->outcome.reason);
    inquiry_hold(&job->missed, context, job->package, &call, &job->outcome, job_denials(job));
    return installed || job->pack || job->status != JOB_BUILT || mark_built(job, &attempt.note, err);
}

static void keep_reported_changes(struct outcome *outcome)
{
    auto_json json_t *all = TAKE(outcome->changes);
    outcome->changes = json_array();
    size_t index;
    json_t *change;
    json_array_foreach (all, index, change)
        if (str_equal(json_text(change, "change"), "dropped"))
            json_array_append(outcome->changes, change);
}

/* What fails from its tarball as it did before may have been mended by hand. */
static bool run_as_mended(struct job *job, struct error *err)
{
    if (job->status != JOB_FAILED || job->start != START_EDITED || !job_has_pristine(job))
        return true;
    job->restarts = false;
    outcome_free(&job->outcome);
    jail_events_free(&job->unexpected);
    cache_report_free(&job->cache);
    strv_free(&job->caches);
    missed_free(&job->missed);
    return run_scripts(job, err);
}

void job_work(void *argument)
{
    struct job *job = argument;
    struct error err = {0};
    if (job->terms->enclosed ? !run_enclosed(job, &err)
                             : !run_scripts(job, &err) || !run_as_mended(job, &err)) {
        static const enum job_status by_kind[] = {[ERROR_FAILED] = JOB_FAILED,
                                                  [ERROR_INPUT] = JOB_REFUSED,
                                                  [ERROR_UNRESOLVED] = JOB_UNRESOLVED,
                                                  [ERROR_REFUSED] = JOB_REFUSED};
        /* What to do about an unresolved run is said once, when it ends. */
        if (err.kind == ERROR_UNRESOLVED)
            err.text[strcspn(err.text, "\n")] = '\0';
        job_end(job, err.code == EINTR ? JOB_INTERRUPTED : by_kind[err.kind], err.text);
    }
    if (job->status != JOB_BUILT || job->unexpected.count || job->unexpected.overflowed || job->missed.count)
        decision_add_remark(&job->decision);
    /* The journal has all the changes, and only a failure's output is shown. */
    keep_reported_changes(&job->outcome);
    if (job->status == JOB_BUILT)
        buffer_free(&job->outcome.result.output);
}
