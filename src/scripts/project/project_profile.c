#include "scripts/project/project_profile.h"

#include "base/str.h"

bool project_profile_apply(struct project_profile *profile, struct call *call, struct error *err)
{
    (void)err;
    jail_plan_add(&call->plan, JAIL_READ, "/");
    jail_plan_add(&call->plan, JAIL_WRITE, profile->project->root);
    call->plan.network.shared = true;
    return true;
}

void project_profile_free(struct project_profile *profile)
{
    strv_free(&profile->withheld);
}
