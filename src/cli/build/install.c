#include "base/str.h"
#include "cli/build/approve.h"
#include "cli/build/enclosed.h"
#include "cli/build/session.h"
#include "cli/output/say.h"
#include "managers/manager.h"
#include "managers/settings.h"
#include "stage/built/marker.h"

/* Only this fetch is reported: a second one is for copies. */
static bool run_manager(struct build_session *session, struct timespec *began, struct error *err)
{
    session->packing = (struct packing_fetch){session->project, &session->user_dirs, &session->terms,
                                              &session->host, .json = session->json};
    session->request.report = &session->own.report;
    const bool fetched =
        packing_fetch_run(&session->packing, session->project, &session->request, began, err);
    session->request.report = NULL;
    return fetched;
}

/* A setting that Stockade does not know may have sent the install elsewhere, where it would stay unbuilt. */
static bool check_installed(const struct project *project, struct error *err)
{
    const struct lifecycle_command *command = lifecycle_find_command(project);
    const bool expected = command->name && command->repeatable && command->kind != INSTALL_CHANGE &&
                          !manager_setting(project, "filter") &&
                          !str_equal(command->name, project->manager->other_install) &&
                          json_object_size(json_object_get(project->manifest, "dependencies"));
    return !project->typed || !expected || manager_has_file(project->root, "node_modules") ||
           manager_has_file(project->root, ".pnp.cjs") ||
           error_input(err,
                       "%s installed nothing in %s, so nothing was built. If a setting sent it elsewhere, "
                       "run `stockade build` there",
                       project->manager->command, project->root);
}

/* What it unpacks is then known not to be built. */
static bool fetch(struct build_session *session, struct error *err)
{
    if (!build_session_tidy(session, err) || !build_block_keep_inputs(session, err))
        return false;
    marker_list_built(session->project->root, &session->fetch.built_before);
    const bool fetched = run_manager(session, &session->fetch.began, err);
    struct error refusal = {0};
    if (!fetched && session->fetch.began.tv_sec && !build_block_guard(session, &refusal) &&
        refusal.kind == ERROR_REFUSED)
        *err = refusal;
    return fetched && check_installed(session->project, err) && build_own_note_pending(&session->own, err);
}

/* Such as a dry run. */
static int install_no_tree(struct build_session *session, struct error *err)
{
    struct timespec began;
    const bool fetched = run_manager(session, &began, err);
    /* `pnpm fetch` unpacks packages, and links none. */
    if ((lifecycle_find_command(session->project)->no_tree && !build_block_check_disk(session, err)) ||
        !fetched)
        return -1;
    const bool done = build_own_run_without_tree(&session->own, err);
    build_session_say_early_result(session);
    return done ? 0 : -1;
}

static int install(struct build_session *session, struct error *err)
{
    struct project *project = session->project;
    if (!build_enclosed_admit(session, err) || !build_block_check_lockfile(session, err))
        return -1;
    if (!build_own_run_early(&session->own, err)) {
        if (json_array_size(session->own.entries))
            build_session_say_early_result(session);
        return -1;
    }
    if (!project->locked &&
        !(fetch_check(project, &session->request, err) && build_session_lock(session, err)))
        return -1;
    if (lifecycle_leaves_tree(project) && lifecycle_find_command(project)->no_fetch)
        return 0;
    if (lifecycle_leaves_tree(project))
        return install_no_tree(session, err);
    const bool named = session->own.kind == INSTALL_REBUILD && project->specs.count;
    if ((!lifecycle_find_command(project)->no_fetch && !fetch(session, err)) || !build_approve(session, err))
        return -1;
    return build_session_run(session, named ? &project->specs : NULL, err);
}

static enum install_kind kind_of(const struct project *project, const struct fetch_request *request)
{
    const struct lifecycle_command *command = lifecycle_find_command(project);
    if (request->specs->count || manager_has_operands(project))
        return command->with_operands;
    return request->frozen && command->kind == INSTALL_PLAIN ? INSTALL_FROZEN : command->kind;
}

/* A failed script's exit code is the manager's too. */
static int pass_on_status(const struct build_session *session, int code, struct error *err)
{
    const int status = session->own.failed_with;
    if (!status || session->project->manager->lifecycle->hides_status ||
        (code < 0 ? (int)err->kind : code) != ERROR_FAILED)
        return code;
    if (code < 0)
        say_error(err);
    return status;
}

static void point_to_upgrade(const struct project *project)
{
    const struct rcfile_setting *earlier = init_find_earlier(project);
    if (earlier)
        say(SAY_WARNING,
            "With %s in %s, a plain install ends unbuilt. To have it built in the jail: stockade init",
            earlier->key, earlier->file);
}

int build_session_install(struct build_session *session, struct fetch_request request, struct error *err)
{
    struct project *project = session->project;
    point_to_upgrade(project);
    session->own.kind = kind_of(project, &request);
    session->request = request;
    session->terms.relink = true;
    session->terms.any_names = true;
    session->terms.force |= lifecycle_find_command(project)->forces && !manager_option(project, "pending");
    session->terms.force |=
        project->manager->lifecycle->rebuilds_if_forced && json_is_true(manager_option(project, "force"));
    session->terms.scripts_off = lifecycle_dependency_scripts_are_off(project);
    const int code = build_session_end(session, install(session, err), err);
    return project->typed ? pass_on_status(session, code, err) : code;
}
