#include "scripts/project/project_call.h"

#include "call/run.h"
#include "scripts/project/enclosing.h"

bool project_call_run(const struct project_terms *terms, struct call *call, struct project_result *result,
                      struct error *err)
{
    *result = (struct project_result){.outcome.status = OUTCOME_REFUSED};
    auto_project_profile struct project_profile profile = {.project = terms->project,
                                                           .user_dirs = terms->user_dirs,
                                                           .permit = terms->permit,
                                                           .host = invocation_host(terms->invocation)};
    call->in_profile = true;
    json_object_set_new(call->subject, "grant", permit_to_json(terms->permit));
    if (!project_profile_apply(&profile, call, err))
        return false;
    call->plan.limits.seconds = terms->seconds ?: JAIL_NO_LIMIT;
    call->plan.limits.processes = JAIL_NO_LIMIT;
    strv_add_all(&result->withheld, &profile.withheld);
    strv_add_all(&result->filtered, &profile.filtered);
    strv_sort_unique(&result->withheld);
    enclosing_offer(call, terms->project->root, profile.host, terms->installing, terms->user_policy);
    return call_run(terms->invocation, call, &result->outcome, err);
}

void project_result_free(struct project_result *result)
{
    outcome_free(&result->outcome);
    strv_free(&result->withheld);
    strv_free(&result->filtered);
}
