#include "cli/build/packing_fetch.h"

#include "cli/output/build_report.h"
#include "cli/output/manager_output.h"
#include "cli/output/say.h"
#include "managers/yarn/yarn.h"
#include "os/interrupt.h"
#include "scripts/prepare.h"

/* Of repositories whose scripts need other repositories. */
enum {
    MOST_DEPTH = 4
};

static bool run_job(const struct packing_fetch *packing, struct job_terms *terms, struct phase *phase,
                    struct build_report *report, struct error *err)
{
    auto_json json_t *asked =
        json_pack("{so so sb so}", "project", json_from_bytes(packing->project->root), "catalog",
                  json_from_bytes(terms->catalog->path), "strict", terms->strict, "pack",
                  json_from_bytes(phase->jobs->package->identity.name));
    const struct invocation_request request = {
        .command = "build", .request = asked, .project = packing->project->root, .host = *packing->host};
    auto_invocation struct invocation *invocation =
        terms->enclosed ? NULL : invocation_open(&request, packing->user_dirs, err);
    if (terms->enclosed)
        interrupt_defer();
    else if (!invocation)
        return false;
    terms->invocation = invocation;
    const struct phase_observer observer = build_report_observer(report);
    const bool ran = phase_run(phase, 1, &observer, err);
    terms->invocation = NULL;
    const int code = ran ? phase_exit_code(phase) : (int)err->kind;
    return (!invocation || invocation_close(invocation, code, ran ? NULL : err->text, err)) && ran &&
           (code == 0 || error_of(err, (enum error_kind)code, interrupt_pending() ? EINTR : 0,
                                  "it was not packed, and Yarn installs nothing without it"));
}

static bool fetch_again(void *context, struct project *project, struct fetch_request *request,
                        struct timespec *began, struct error *err)
{
    struct packing_fetch *packing = context;
    if (packing->depth == MOST_DEPTH)
        return error_set(err, "its git dependencies are nested too deeply, or in a cycle");
    struct packing_fetch inner = {packing->project, packing->user_dirs, packing->terms, packing->host,
                                  .depth = packing->depth + 1};
    const bool fetched = packing_fetch_run(&inner, project, request, began, err);
    packing_fetch_free(&inner);
    return fetched;
}

static bool pack_one(struct packing_fetch *packing, const struct yarn_pack *pack, struct error *err)
{
    auto_tree struct tree tree = {0};
    if (!yarn_pack_tree(pack, packing->project, &tree, err))
        return false;
    auto_script_context struct script_context context;
    script_context_open(&context, packing->project, &tree, INSTALL_PLAIN, packing->user_dirs);
    context.policy = packing->terms->policy;
    const struct fetch_facts no_fetch = {0};
    struct job_terms terms = *packing->terms;
    terms.context = &context;
    terms.fetch = &no_fetch;
    terms.force = terms.no_cache = true;
    terms.scripts_off = false; /* Yarn packs in every mode */
    auto_phase struct phase phase = {0};
    auto_prepare struct prepare prepare = {0};
    if (!phase_plan(&phase, &tree, &terms, NULL, err))
        return false;
    phase.jobs->pack = &prepare;
    auto_build_report struct build_report report;
    build_report_begin(&report, &phase, packing->json);
    const struct git_fetcher fetcher = {fetch_again, packing};
    const bool delivered = !report.due ? yarn_pack_deliver_unprepared(pack, err)
                                       : prepare_open_pack(&prepare, &context, pack, &fetcher, err) &&
                                             run_job(packing, &terms, &phase, &report, err) &&
                                             prepare_deliver_pack(&prepare, pack, err);
    struct error later;
    if ((phase.jobs->status == JOB_FAILED || phase.jobs->status == JOB_REFUSED) && !terms.enclosed &&
        !yarn_pack_note_failure(pack, packing->project, packing->user_dirs, &later))
        say_error(&later);
    if (delivered && report.denied && !packing->depth)
        say(SAY_PLAIN, "  To have it packed again after that, remove its checksum from yarn.lock.");
    if (packing->json) {
        packing->entries = packing->entries ?: json_array();
        auto_json json_t *entries = build_report_packages(&report);
        json_object_set_new(json_array_get(entries, 0), "packed", json_true());
        json_array_extend(packing->entries, entries);
    }
    return delivered;
}

/* `count` is how many Yarn was waiting for. */
static bool pack_all(struct packing_fetch *packing, size_t *count, struct error *err)
{
    for (*count = 0; packing->dir.path && !interrupt_pending(); ++*count) {
        auto_yarn_pack struct yarn_pack pack = {0};
        if (!yarn_pack_next(packing->dir.path, &pack, err))
            return false;
        if (!pack.dir)
            break;
        if (!pack_one(packing, &pack, err))
            return error_wrap(err, "%s", pack.name);
    }
    return true;
}

static bool fetch_once(struct project *project, struct fetch_request request, struct timespec *began,
                       struct error *err)
{
    if (request.output)
        return fetch_run(project, &request, began, err);
    struct manager_output output;
    manager_output_begin(&output, request.words != NULL);
    request.output = output.relay;
    request.errors = output.error_relay;
    const bool fetched = fetch_run(project, &request, began, err);
    manager_output_end(&output);
    return fetched;
}

bool packing_fetch_run(struct packing_fetch *packing, struct project *project, struct fetch_request *request,
                       struct timespec *began, struct error *err)
{
    if (project->manager == &yarn4_manager) {
        if (!tempdir_make(&packing->dir, packing->user_dirs->temporary, USER_DIRS_WORK_PREFIX "packs.",
                          err) ||
            !(packing->terms->enclosed ||
              yarn_pack_note_failure(NULL, packing->project, packing->user_dirs, err)))
            return false;
        if (request->env)
            strv_add_all(&packing->env, request->env);
        strv_setenv(&packing->env, YARN_PACKS_VARIABLE, packing->dir.path);
        request->env = &packing->env;
    }
    size_t packed;
    while (!fetch_once(project, *request, began, err))
        if (!pack_all(packing, &packed, err) || !packed)
            return false;
    return true;
}

void packing_fetch_free(struct packing_fetch *packing)
{
    json_decref(TAKE(packing->entries));
    tempdir_free(&packing->dir);
    strv_free(&packing->env);
}
