#include "scripts/no_substitutes.h"

#include "base/path.h"
#include "base/str.h"
#include "scripts/git_copies.h"

#include <string.h>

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

/*
 * A scratch directory is then a real one, where another script could load what this one has put. So a package
 * gets only those among the names of its own scope.
 */
static void stage_scratch_dirs(const struct tree_package *package, struct call *call)
{
    const struct identity *identity = &package->identity;
    const bool owns_scope = identity->kind == SOURCE_REGISTRY && str_equal(package->alias, identity->name) &&
                            identity->name[0] == '@';
    auto_free char *scope = path_parent(call->cwd);
    auto_strv struct strv all = call->scratch_dirs;
    call->scratch_dirs = (struct strv){0};
    strv_foreach (dir, &all) {
        const char *name = path_below(dir, scope);
        if (!owns_scope || !name || strchr(name, '/') || str_equal(name, "node_modules"))
            continue;
        strv_add(&call->scratch_dirs, dir);
        stage_request_add(&call->stage, STAGE_PATH, dir);
    }
}

void no_substitutes_fit(const struct script_context *context, const struct tree_package *package,
                        const struct jail_host *host, struct call *call)
{
    if (jail_host_can(host, JAIL_CAN_SUBSTITUTE))
        return;
    fit_git(context, call);
    stage_scratch_dirs(package, call);
}
