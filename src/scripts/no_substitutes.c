#include "scripts/no_substitutes.h"

#include "base/path.h"
#include "base/str.h"
#include "scripts/git_copies.h"
#include "scripts/gyp_scratch.h"

static void fit_git(const struct script_context *context, struct call *call)
{
    const struct project *project = context->project;
    auto_free char *config = project->git ? path_join(project->git, "config") : NULL;
    for (size_t i = 0; i < call->plan.substitute_count; i++)
        if (!call->plan.substitutes[i].reader && str_equal(call->plan.substitutes[i].path, config))
            git_copies_wrap(project, call->plan.substitutes[i].text, call);
    const bool has_real_home = strv_getenv(&call->env, "HOME") || stage_request_writes_home(&call->stage);
    if (has_real_home && !strv_getenv(&call->env, "GIT_CONFIG_GLOBAL"))
        strv_setenv(&call->env, "GIT_CONFIG_GLOBAL", "/dev/null");
}

void no_substitutes_fit(const struct script_context *context, const struct tree_package *package,
                        const struct jail_host *host, struct call *call)
{
    if (jail_host_can(host, JAIL_CAN_SUBSTITUTE))
        return;
    fit_git(context, call);
    gyp_scratch_make_real(context->tree, package, call);
}
