#include "cli/build/enclosed.h"

#include "base/str.h"
#include "cli/output/say.h"
#include "os/interrupt.h"
#include "policy/restriction.h"

/* The root whose scripts a Stockade in this jail is running. It can only make `build` do less. */
#define RUNNING_VARIABLE "STOCKADE_ENCLOSED_PROJECT"

bool build_enclosed_prepare(struct build_session *session, const struct arguments *args, struct error *err)
{
    struct enclosing *enclosing = &session->enclosing;
    const char *tier = arguments_value(args, "tier");
    if (!enclosing_read(enclosing, err))
        return false;
    if (tier && !str_equal(tier, enclosing->tier))
        return error_refuse(err, "--tier %s: this is already a jail of the %s tier, and can hold no other",
                            tier, enclosing->tier);
    session->host.tier = enclosing->tier;
    session->terms.enclosed = true;
    /* A task runner may have cleared it, and Stockade's directories in the shared one are closed here. */
    setenv("TMPDIR", enclosing->temporary, false);
    const struct project *project = session->project;
    if (!user_dirs_find(&session->user_dirs, err) ||
        !enclosing_load_policy(enclosing, project->outside ? project->around : project->root,
                               &session->policy, err))
        return false;
    if (project->outside)
        policy_keep_denials(&session->policy);
    return true;
}

bool build_enclosed_is_repeat(const struct build_session *session)
{
    const char *root = session->project->root;
    return session->terms.enclosed &&
           ((session->enclosing.installing && str_equal(session->enclosing.project, root)) ||
            str_equal(getenv(RUNNING_VARIABLE), root));
}

bool build_enclosed_admit(const struct build_session *session, struct error *err)
{
    /* With no shims, the manager would have run them there. But `exec` has no --strict to hold them to. */
    return !session->terms.enclosed || session->enclosing.installing ||
           (session->project->typed && !restriction_find_strict(&session->policy)) ||
           !str_equal(session->enclosing.project, session->project->root) ||
           error_refuse(err,
                        "under `stockade exec`, this project's dependencies would get its wide profile in "
                        "place of their own jails.\nFirst run, outside it: stockade install");
}

void build_enclosed_begin(void *context)
{
    struct build_session *session = context;
    const struct job_terms *terms = &session->terms;
    auto_free char *notice =
        str_format("The scripts of %s run in the enclosing %s jail, and are part of its record.%s",
                   session->project->root, session->enclosing.installing ? "script's" : "command's",
                   terms->strict || terms->seconds ? " Only that run's --strict and --timeout apply." : "");
    if (strv_has(&session->notices, notice))
        return;
    say(SAY_WARNING, "%s", notice);
    strv_take(&session->notices, TAKE(notice));
    setenv(RUNNING_VARIABLE, session->project->root, true);
    interrupt_defer();
}
