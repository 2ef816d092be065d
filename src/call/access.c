#include "call/access.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file_names.h"
#include "os/process.h"
#include "os/system_dirs.h"
#include "policy/policy.h"

#include <string.h>

/* A project's stockade.json stays out of reach, in the directory and in those above it, wherever it leads.
 * False if `written` is that very file. */
static bool keep_policies(struct call *call, const char *written, const char *start)
{
    auto_free char *dir = str_copy(start);
    for (char *slash = strchr(dir, '\0'); slash; slash = strrchr(dir, '/')) {
        *slash = '\0';
        auto_free char *policy = str_format("%s/" POLICY_FILE, dir),
                       *manifest = path_join(dir, "package.json");
        auto_strv struct strv spellings = {0};
        path_clean(policy);
        strv_add(&spellings, policy);
        path_list_spellings(policy, &spellings);
        if (strv_has(&spellings, written))
            return false;
        bool reached = false;
        strv_foreach (spelling, &spellings)
            reached = reached || path_below(spelling, written);
        if (reached && (path_exists(policy) || path_exists(manifest)))
            jail_plan_add(&call->plan, JAIL_KEEP, policy);
    }
    return true;
}

/* Grants add up, but in a plan the narrower rule decides: a read must not be added below a write. */
static void add_rule(struct jail_plan *plan, enum jail_access access, const char *path)
{
    for (size_t i = 0; access == JAIL_READ && i < plan->rule_count; i++)
        if (plan->rules[i].access == JAIL_WRITE && path_below(path, plan->rules[i].path))
            return;
    jail_plan_add(plan, access, path);
}

bool access_grant_path(struct call *call, enum jail_access access, const char *path, struct error *err)
{
    if (access == JAIL_WRITE &&
        (file_names_equal(path_name(path), POLICY_FILE) || !keep_policies(call, path, call->cwd) ||
         (!path_below(call->cwd, path) && !keep_policies(call, path, path))))
        return error_refuse(err, "no call may write " POLICY_FILE);
    add_rule(&call->plan, access, path);
    return true;
}

void access_grant_program(struct call *call, const char *name)
{
    const bool is_path = strchr(name, '/') != NULL;
    if (strv_getenv(&call->links, name) ||
        (is_path && name[0] != '/' && (call->inputs.count || call->outputs.count)))
        return;
    auto_strv struct strv dirs = {0};
    toolchain_search_path(&dirs);
    auto_free char *search = is_path ? str_copy("/") : strv_join(&dirs, ":");
    auto_free char *whole = is_path ? path_join(call->cwd, name) : str_copy(name);
    auto_free char *found = process_find(whole, search);
    auto_free char *real = found ? realpath(found, NULL) : NULL;
    auto_free char *in_jail = is_path ? NULL : process_find(name, strv_getenv(&call->env, "PATH"));
    if (real && !system_dirs_cover(real))
        add_rule(&call->plan, JAIL_READ, real);
    if (real && !is_path && !in_jail)
        strv_setenv(&call->links, name, real);
}
