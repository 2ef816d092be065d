#include "cli/shim/global/build.h"

#include "base/str.h"
#include "cli/build/session.h"
#include "cli/output/say.h"
#include "managers/global/npm.h"
#include "managers/manager.h"
#include "managers/tree_read.h"
#include "scripts/bins.h"
#include "tree/releases.h"

bool global_build_open(const struct shim_call *call, const char *dir, struct project *project,
                       struct error *err)
{
    if (!project_open_outside(dir, call->typed.shim->manager, project, err))
        return false;
    strv_add_all(&project->flags, &call->typed.flags);
    /* Bun's list here is only what `--trust` has added to its built-in one, and that flag is never passed on.
     */
    json_object_del(project->manifest, "trustedDependencies");
    return true;
}

/* The refusal has a line for `stockade allow`, which needs to know the release. */
static bool check_commands(const struct build_session *session, const struct tree *tree,
                           const struct global_part *part, struct error *err)
{
    if (global_bins_check(tree, part, err))
        return true;
    struct error later; /* `allow` then says what it lacks */
    strv_foreach (location, &part->roots)
        releases_remember(tree, tree_find(tree, location), true, &session->user_dirs, &later);
    return false;
}

static bool choose(const struct global_build *build, struct build_session *session, struct global_part *part,
                   struct error *err)
{
    struct project *project = session->project;
    auto_tree struct tree whole = {0};
    if (!tree_read(project, &(struct tree_options){.fetch_began = build->request.began}, &whole, err)) {
        if (build->request.aim == GLOBAL_INSTALL)
            build_run_note_refused(session, NULL, err, NULL);
        return false;
    }
    releases_mark(&whole);
    bins_allow(&whole, &session->policy);
    if (build->npm_record)
        global_npm_choose(project, &whole, part);
    else
        global_part_choose(project, &whole, &build->request, part);
    global_part_narrow(project, &whole, part);
    if (build->bins && build->bins->held.count)
        manager_forget_program(project); /* it may be about to be replaced */
    if ((!build->bins || global_bins_release(build->bins, &whole, err)) &&
        (build->request.aim == GLOBAL_REBUILD || check_commands(session, &whole, part, err)))
        return true;
    build_run_note_refused(session, &whole, err, NULL);
    return false;
}

/* Only npm takes a package away again. */
static void warn_of_unbuilt(const struct tree *tree, const struct global_part *part)
{
    auto_strv struct strv names = {0};
    strv_foreach (location, &part->roots)
        if (tree_find(tree, location))
            strv_add(&names, tree_find(tree, location)->alias);
    auto_free char *list = strv_join(&names, ", ");
    if (names.count)
        say(SAY_WARNING,
            "Installed, but not all built, so the commands may not work: %s. Mend the cause and repeat this "
            "command, or remove the package.",
            list);
}

/* It comes before the tree is narrowed: the manager has installed all of it. */
static bool check_blocks(struct global_build *build, struct build_session *session, struct error *err)
{
    struct build_block *block = &session->block;
    block->global = true;
    session->fetch.began = build->request.began;
    if (build->places) {
        /* From pnpm 11 on, each install has a directory of its own. */
        block->disposable = !manager_has_file(build->places->packages, "node_modules");
        strv_add(&block->link_dirs, build->places->commands);
        strv_add(&block->link_dirs, build->places->packages);
    }
    block->inputs = build->inputs;
    build->inputs = (struct block_inputs){0};
    session->terms.relink = true;
    return build_block_check_disk(session, err);
}

int global_build_run(struct global_build *build, struct project *project, struct error *err)
{
    auto_build_session struct build_session *session =
        build_session_prepare(&build->call->options, project, err);
    auto_global_part struct global_part part = {0};
    if (!session)
        return -1;
    if (!check_blocks(build, session, err) || !choose(build, session, &part, err))
        return build_session_end(session, -1, err);
    if (!part.roots.count)
        return 0;
    build->found += part.due.count;
    /* With these taken as unpacked, no package is fetched a second time. */
    strv_add_all(&session->fetch.built_before, &part.unpacked);
    session->terms.force |= build->request.aim == GLOBAL_REBUILD;
    session->terms.scripts_off = lifecycle_dependency_scripts_are_off(project);
    const int code = build_session_run(session, &part.due, err);
    if (!build->bins || code < 0)
        return code;
    if (code != 0)
        warn_of_unbuilt(&session->tree, &part);
    return global_bins_mend(build->bins, &session->tree, &part, err) ? code : -1;
}
