/* The guards on a session's tree. */
#include "base/str.h"
#include "cli/build/session.h"
#include "cli/output/say.h"
#include "managers/link_sweep.h"
#include "managers/local_specs.h"
#include "managers/manager.h"
#include "managers/tree_read.h"
#include "scripts/bins.h"
#include "scripts/built_marker.h"
#include "stage/built/marker.h"
#include "tree/releases.h"

/* Links go first: a record that is brought up to date takes the package as it finds it. */
bool build_session_tidy(struct build_session *session, struct error *err)
{
    auto_strv struct strv notices = {0};
    const bool swept = link_sweep(session->project, &notices, err);
    build_session_notify(session, &notices);
    return swept &&
           (session->terms.enclosed || marker_refresh(session->project->root, &session->user_dirs, err));
}

/*
 * Reads the tree, and takes out what a package has put there to gain by. Whatever fails, no bin that shadows
 * a tool stays: a package must not keep one by failing the install.
 */
bool build_session_guard(struct build_session *session, struct error *err)
{
    struct tree *tree = &session->tree;
    const struct timespec *began = &session->fetch.began;
    const struct tree_options options = {.fetch_began = *began, .pristine = &session->fetch.pristine};
    struct error later;
    const bool read = build_session_tidy(session, err) && tree_read(session->project, &options, tree, err);
    build_run_note_tree(session, read ? tree : NULL, err);
    if (!read) {
        if (began->tv_sec && !(bins_unlink_new(session->project, began, &later) &&
                               local_specs_remove_copies(session->project, &later)))
            say_error(&later);
        return false;
    }
    if (session->project->outside)
        releases_mark(tree);
    if (!session->terms.enclosed)
        built_marker_untrack(tree);
    tree->without_bins = lifecycle_links_no_bins(session->project);
    const bool permitted = local_specs_enforce(tree, err);
    auto_strv struct strv notices = {0};
    strv_add_all(&notices, &tree->warnings);
    bins_allow(tree, &session->policy);
    const bool guarded = bins_guard(tree, &notices, permitted ? err : &later);
    build_session_notify(session, &notices);
    if (!guarded && !permitted)
        say_error(&later);
    return permitted && guarded;
}

void build_session_forget_tree(struct build_session *session)
{
    script_context_free(&session->context);
    tree_free(&session->tree);
}

/* A plain install may have linked a bin that shadows a tool. */
bool build_session_check_bins(void *context)
{
    struct build_session *session = context;
    struct error ignored; /* the fetch may mend the tree, and it is read again after that */
    const bool guarded =
        manager_has_file(session->project->root, "node_modules") && build_session_guard(session, &ignored);
    build_session_forget_tree(session);
    return guarded;
}
