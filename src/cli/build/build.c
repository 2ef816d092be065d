#include "cli/build/build.h"

#include "base/mem.h"
#include "base/str.h"
#include "cli/build/enclosed.h"
#include "cli/build/outside_tree.h"
#include "cli/build/session.h"
#include "cli/output/abilities.h"
#include "cli/output/build_report.h"
#include "cli/output/manager_output.h"
#include "cli/output/say.h"
#include "jail/host.h"
#include "managers/approvals/apply.h"
#include "managers/mismatch/find.h"
#include "managers/pristine.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/jailed.h"
#include "os/system.h"
#include "policy/restriction.h"
#include "scripts/bins.h"
#include "stage/built/marker.h"

enum {
    MOST_JOBS = 256,
    MOST_SECONDS = 7 * 24 * 3600,
};

/* A project's grants are for its own tree. What it denies is not to run from there by way of npx either. */
static bool load_policy(struct build_session *session, struct error *err)
{
    const struct project *project = session->project;
    struct policy *policy = &session->policy;
    if (!project->outside)
        return policy_load_all(policy, project->deployed_from ?: project->root, &session->user_dirs, err);
    if (project->around && !policy_load(policy, project->around, err))
        return false;
    policy_keep_denials(policy);
    return policy_load_outer(policy, project->root, &session->user_dirs, err);
}

static bool require_strict(struct build_session *session, struct error *err)
{
    const struct policy *requiring = restriction_find_strict(&session->policy);
    if (requiring) {
        session->terms.strict = true;
        session->terms.strict_cause = session->strict_cause =
            str_format("--strict (required by %s)", requiring->name);
    }
    return !session->terms.strict ||
           jail_host_require(&session->host, JAIL_CAN_SEE_DENIALS, session->terms.strict_cause, err);
}

static bool prepare_jail(struct build_session *session, const struct arguments *args, struct error *err)
{
    if (jailed_here())
        return build_enclosed_prepare(session, args, err);
    return user_dirs_find(&session->user_dirs, err) && load_policy(session, err) &&
           jail_host_choose(arguments_value(args, "tier"), &session->host, err) &&
           require_strict(session, err);
}

struct build_session *build_session_prepare(const struct arguments *args, struct project *project,
                                            struct error *err)
{
    auto_build_session struct build_session *session = mem_alloc(1, sizeof *session);
    session->project = project;
    session->own =
        (struct build_own){.project = project,
                           .user_dirs = &session->user_dirs,
                           .terms = &session->terms,
                           .hooks = {build_session_check_bins, build_run_open, build_enclosed_begin, session},
                           .entries = json_array(),
                           .kind = INSTALL_FETCHED};
    /* A job spends a part of its time waiting for the disk, or for its jail to start. */
    session->jobs = system_processors() + 1;
    session->json = arguments_has(args, "json");
    session->terms = (struct job_terms){.context = &session->context,
                                        .catalog = &session->catalog,
                                        .policy = &session->policy,
                                        .fetch = &session->fetch,
                                        .strict = arguments_has(args, "strict"),
                                        .strict_cause = "--strict",
                                        .force = arguments_has(args, "force"),
                                        .no_cache = arguments_has(args, "no-cache")};
    const bool ready = arguments_number(args, "jobs", 1, MOST_JOBS, &session->jobs, err) &&
                       arguments_number(args, "timeout", 1, MOST_SECONDS, &session->terms.seconds, err) &&
                       catalog_load(&session->catalog, arguments_value(args, "catalog"), err) &&
                       prepare_jail(session, args, err) &&
                       (build_enclosed_is_repeat(session) || build_session_lock(session, err));
    return ready ? TAKE(session) : NULL;
}

void build_session_free(struct build_session **session)
{
    if (!*session)
        return;
    invocation_free(&(*session)->invocation);
    strv_free(&(*session)->notices);
    packing_fetch_free(&(*session)->packing);
    strv_free(&(*session)->fetch.built_before);
    strv_free(&(*session)->fetch.pristine);
    build_own_free(&(*session)->own);
    build_consent_free(&(*session)->consent);
    build_block_free(&(*session)->block);
    script_context_free(&(*session)->context);
    tree_free(&(*session)->tree);
    enclosing_free(&(*session)->enclosing);
    policy_free(&(*session)->policy);
    catalog_free(&(*session)->catalog);
    user_dirs_free(&(*session)->user_dirs);
    build_record_free(&(*session)->record);
    free((*session)->run_id);
    free((*session)->strict_cause);
    free(TAKE(*session));
}

static void open_context(struct build_session *session)
{
    if (!session->context.tree)
        script_context_open(&session->context, session->project, &session->tree, session->own.kind,
                            &session->user_dirs);
    session->context.policy = &session->policy;
}

/* A staged copy is its maker's. Left as root's, it would lock the tree's owner out of the next install. */
static void give_back(const struct project *project, const struct phase *phase)
{
    auto_fd int root = geteuid() == 0 ? open(project->root, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC) : -1;
    struct stat owner;
    if (root < 0 || fstatat(root, "node_modules", &owner, AT_SYMLINK_NOFOLLOW) < 0 || owner.st_uid == 0)
        return;
    dir_give(root, METADATA_DIR, owner.st_uid, owner.st_gid);
    for (const struct job *job = phase->jobs; job < phase->jobs + phase->count; job++) {
        auto_fd int dir = job->package->role == TREE_INSTALLED
                              ? path_open_beneath(root, job->package->location, OPEN_HANDLE | O_DIRECTORY, 0)
                              : -1;
        if (dir >= 0)
            dir_give(dir, ".", owner.st_uid, owner.st_gid);
    }
}

/* Nobody can mend the jail's lacks, so they are said only where they may explain a failure. JSON has them. */
static void tell_what_is_left_out(struct build_session *session, bool failed)
{
    auto_strv struct strv notices = {0};
    abilities_explain(&session->host, session->terms.no_cache ? ~(unsigned)JAIL_CAN_TRACE : ~0U, &notices);
    if (failed)
        build_session_notify(session, &notices);
    strv_foreach (notice, &notices)
        strv_add_once(&session->notices, notice);
}

/* Runs what is due. The run stays open if the project's own scripts may follow. */
static bool build_dependencies(struct build_session *session, struct phase *phase,
                               struct build_report *report, struct error *err)
{
    open_context(session);
    if (!bins_link_all(&session->tree, err))
        return false;
    struct invocation *invocation = session->terms.invocation = build_run_open(session, err);
    if (!invocation)
        return false;
    const struct phase_observer observer = build_report_observer(report);
    const bool ran =
        build_report_record(report, invocation, err) && phase_run(phase, session->jobs, &observer, err);
    session->terms.invocation = NULL;
    progress_clear(&report->progress);

    const int code = ran ? phase_exit_code(phase) : -1;
    tell_what_is_left_out(session, phase_count(phase, JOB_FAILED) > 0);
    return (code == 0 && build_own_has_scripts(&session->tree)) || build_run_close(session, code, err) >= 0;
}

static bool build_enclosed_dependencies(struct build_session *session, struct phase *phase,
                                        struct build_report *report, struct error *err)
{
    if (!report->due)
        return true;
    if (!build_enclosed_admit(session, err))
        return false;
    build_enclosed_begin(session);
    open_context(session);
    const struct phase_observer observer = build_report_observer(report);
    return bins_link_all(&session->tree, err) && phase_run(phase, session->jobs, &observer, err);
}

/* Node is looked for only if some addon depends on its version. */
static void check_abis(struct build_session *session, struct phase *phase)
{
    for (size_t i = 0; i < phase->count; i++) {
        if (phase->jobs[i].abi) {
            open_context(session);
            job_check_abi(&phase->jobs[i]);
        }
    }
}

void build_session_say_result(const struct build_session *session, struct build_report *report)
{
    auto_json json_t *result = json_pack(
        "{ss ss? ss? so sO so so}", "tier", session->host.tier, "run", session->run_id, "record",
        session->record.id, "packages", build_report_packages(report), "own", session->own.entries, "notices",
        json_from_strv(&session->notices), "mismatches", mismatches_list(&session->tree));
    if (session->terms.enclosed)
        json_object_set_new(result, "enclosed", json_true());
    if (session->block.refused)
        json_object_set(result, "blocked", session->block.refused);
    json_array_extend(json_object_get(result, "packages"), session->packing.entries);
    say_json(result);
}

void build_session_say_early_result(const struct build_session *session)
{
    if (session->json)
        build_session_say_result(session, &(struct build_report){.phase = &(struct phase){0}});
}

int build_session_end(struct build_session *session, int code, struct error *err)
{
    code = build_run_close(session, code, err);
    if (session->block.refused)
        build_session_say_early_result(session);
    json_decref(TAKE(session->block.refused));
    return code;
}

/*
 * A run may have been cut short after it published a package, and before it linked the bins that came of it.
 */
static bool link_built(const struct phase *phase, struct error *err)
{
    for (const struct job *job = phase->jobs; job < phase->jobs + phase->count; job++)
        if (job->status == JOB_UP_TO_DATE && job->package->bin_count &&
            !bins_link(phase->tree, job->package, err))
            return false;
    return true;
}

static bool plan(struct build_session *session, const struct strv *only, struct phase *phase,
                 struct strv *restarts, struct error *err)
{
    if (!build_block_guard(session, err) || !phase_plan(phase, &session->tree, &session->terms, only, err))
        return false;
    check_abis(session, phase);
    phase_add_writers(phase);
    if (session->fetch.began.tv_sec && !session->terms.enclosed && session->own.kind != INSTALL_REBUILD &&
        phase_find_restarts(phase, &session->user_dirs)) {
        open_context(session);
        phase_list_restarts(phase, restarts);
    }
    return true;
}

static bool fetch_pristine(struct build_session *session, const struct strv *locations, struct error *err)
{
    say(SAY_PLAIN, "Scripts may have run in %s%s outside Stockade. Unpacking %s again.", locations->items[0],
        locations->count > 1 ? ", and in others," : "", locations->count > 1 ? "them" : "it");
    struct manager_output output;
    manager_output_begin(&output, false);
    const struct strv none = {0};
    struct fetch_request request =
        lifecycle_find_command(session->project)->repeatable
            ? session->request
            : (struct fetch_request){.specs = &none, .flags = &none, .env = session->request.env};
    request.output = output.relay;
    const bool fetched = pristine_fetch(session->project, &session->tree, locations, request,
                                        &session->user_dirs, &session->fetch.pristine, err);
    manager_output_end(&output);
    return fetched || error_wrap(err, "start from the tarballs (`stockade build` goes without)");
}

/* The second fetch links bins again, so the tree is guarded again whether or not it succeeds. */
static bool plan_from_known_files(struct build_session *session, const struct strv *only, struct phase *phase,
                                  struct error *err)
{
    auto_strv struct strv restarts = {0};
    if (!plan(session, only, phase, &restarts, err))
        return false;
    if (!restarts.count || session->refetched)
        return true;
    session->refetched = true;
    const bool fetched = fetch_pristine(session, &restarts, err);
    struct error later;
    phase_free(phase);
    build_session_forget_tree(session);
    return plan(session, only, phase, &restarts, fetched ? err : &later) && fetched;
}

/* Leaves the records as the next run needs them, and no more. */
static bool finish_phase(struct build_session *session, const struct phase *phase, bool ran,
                         struct error *err)
{
    if (session->terms.enclosed)
        return true;
    const bool finished = phase_note_unbuilt(phase, err) &&
                          (!ran || marker_refresh(session->project->root, &session->user_dirs, err));
    if (ran || session->fetch.began.tv_sec)
        give_back(session->project, phase);
    build_session_tell_of_saved(session);
    return finished;
}

/* What is left takes room, and the next run removes it. */
static void drop_pristine(struct build_session *session)
{
    struct error ignored;
    if (session->refetched && session->project->locked)
        pristine_clear(session->project->root, &session->user_dirs, &ignored);
}

static void note_outcomes(struct build_own *own, const struct phase *phase)
{
    own->failed_with = 0;
    for (const struct job *job = phase->jobs; job < phase->jobs + phase->count; job++) {
        if (job->status == JOB_BUILT)
            strv_add(&own->built, job->package->location);
        own->postinstall_asked |= job->decision.relays && job->terms->force;
        if (job->status == JOB_FAILED && !job->dropped && !own->failed_with)
            own->failed_with = job->script_status;
    }
}

static int run_phase(struct build_session *session, const struct strv *only, struct error *err)
{
    auto_phase struct phase phase = {0};
    if (!plan_from_known_files(session, only, &phase, err) || !build_run_note_plan(session, &phase, err) ||
        !link_built(&phase, err) || !build_outside_remember(session, &phase, err))
        return -1;
    if (build_outside_is_settled(session, &phase))
        return finish_phase(session, &phase, false, err) ? 0 : -1;

    auto_build_report struct build_report report;
    build_report_begin(&report, &phase, session->json);
    /* What types a manager's command may be an editor or an agent, with a terminal and nobody to answer. */
    const bool may_ask = !session->json && !session->project->typed && !session->project->outside;
    report.consent = may_ask && build_consent_is_possible() ? &session->consent : NULL;
    bool went_on = session->terms.enclosed ? build_enclosed_dependencies(session, &phase, &report, err)
                                           : !build_report_needs_run(&report) ||
                                                 build_dependencies(session, &phase, &report, err);
    if (went_on && (report.due || !session->project->typed))
        build_report_summary(&report);
    struct error later;
    went_on = finish_phase(session, &phase, report.due > 0, went_on ? err : &later) && went_on;
    const int code = phase_exit_code(&phase);
    note_outcomes(&session->own, &phase);
    if (went_on && code != ERROR_UNRESOLVED)
        went_on =
            build_consent_ask(&session->consent, &session->context, &session->host, &session->granted, err);
    if (!session->granted)
        drop_pristine(session);
    if (went_on && code == 0 && !session->granted && !interrupt_pending())
        went_on = (session->tree.halted ||
                   build_own_run(&session->own, &session->tree, only, session->terms.force, err)) &&
                  (session->terms.scripts_off || approvals_enforce(&session->tree, only, err));
    if (session->json)
        build_session_say_result(session, &report);
    return went_on ? code : -1;
}

/* What has just been built is not due again, unless its grant has changed. */
static bool start_over(struct build_session *session, struct error *err)
{
    session->granted = session->terms.force = session->terms.relink = false;
    build_session_forget_tree(session);
    policy_free(&session->policy);
    free(TAKE(session->run_id));
    return load_policy(session, err);
}

int build_session_run(struct build_session *session, const struct strv *only, struct error *err)
{
    session->only = only;
    session->record.building = true;
    if (session->own.kind == INSTALL_FETCHED && build_enclosed_is_repeat(session)) {
        say(SAY_PLAIN, "Nothing to build: the install that runs this script sees to the dependencies.");
        build_session_say_early_result(session);
        return 0;
    }
    int code = build_session_end(session, run_phase(session, only, err), err);
    while (code >= 0 && session->granted && !interrupt_pending())
        code = start_over(session, err) ? build_run_close(session, run_phase(session, only, err), err) : -1;
    drop_pristine(session);
    return code;
}
