#include "scripts/project/project_call.h"

#include "base/str.h"
#include "call/run.h"
#include "scripts/project/enclosing.h"

/*
 * Before each script, Yarn 1 looks for a directory of programs that it could write, and goes on without. The
 * record has these denials, but there is nothing to report. A write of a file in one has another target.
 */
static void drop_probes(struct jail_events *denials, const char *home)
{
    auto_free char *own = str_format("%s/.yarn/bin/", home);
    const char *const probes[] = {"/usr/local/bin/", "/usr/local/share/.yarn/", own};
    size_t kept = 0;
    for (const struct jail_event *denial = denials->items; denial < denials->items + denials->count;
         denial++) {
        if (denial->action == JAIL_ACTION_WRITE && str_among(denial->target, probes, COUNT_OF(probes)))
            free(denial->target);
        else
            denials->items[kept++] = *denial;
    }
    denials->count = kept;
}

bool project_call_run(const struct project_terms *terms, struct call *call, struct project_result *result,
                      struct error *err)
{
    *result = (struct project_result){.outcome.status = OUTCOME_REFUSED};
    auto_project_profile struct project_profile profile = {
        .project = terms->project, .user_dirs = terms->user_dirs, .permit = terms->permit};
    call->in_profile = true;
    json_object_set_new(call->subject, "grant", permit_to_json(terms->permit));
    if (!project_profile_apply(&profile, call, err))
        return false;
    call->plan.limits.seconds = terms->seconds ?: JAIL_NO_LIMIT;
    call->plan.limits.processes = JAIL_NO_LIMIT;
    strv_add_all(&result->withheld, &profile.withheld);
    strv_add_all(&result->filtered, &profile.filtered);
    strv_sort_unique(&result->withheld);
    enclosing_offer(call, terms->project->root, invocation_host(terms->invocation)->tier, terms->installing,
                    terms->user_policy);
    const bool ran = call_run(terms->invocation, call, &result->outcome, err);
    drop_probes(&result->outcome.result.denials, terms->user_dirs->home);
    return ran;
}

void project_result_free(struct project_result *result)
{
    outcome_free(&result->outcome);
    strv_free(&result->withheld);
    strv_free(&result->filtered);
}
