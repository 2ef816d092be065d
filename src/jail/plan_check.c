#include "jail/plan_check.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/system_dirs.h"

#include <string.h>

static const char *resolve_once(const char *path, struct jail_resolved_paths *known, struct error *err)
{
    const size_t index = strset_find(&known->given, path);
    if (index < known->real.count)
        return known->real.items[index];
    char *real = path_is_resolved(path) ? str_copy(path) : path_resolve(path, err);
    if (!real)
        return NULL;
    path_clean(real);
    strset_add(&known->given, path);
    strv_take(&known->real, real);
    return real;
}

static bool grants(const struct jail_rule *rule)
{
    return rule->access == JAIL_READ || rule->access == JAIL_WRITE;
}

static bool add_resolved(struct jail_plan *plan, const struct jail_rule *rule,
                         struct jail_resolved_paths *known, struct error *err)
{
    if (rule->path[0] != '/')
        return error_refuse(err, "%s: the jail takes only absolute paths", rule->path);
    const char *path = resolve_once(rule->path, known, err);
    const char *source = rule->source ? resolve_once(rule->source, known, err) : NULL;
    if (rule->source && !source)
        return error_as(err, ERROR_REFUSED);
    /* A loop of links leads nowhere, so it gives nothing. */
    if (path)
        jail_plan_bind(plan, rule->access, path, source);
    auto_strv struct strv spellings = {0};
    if (!grants(rule) && !str_equal(path, rule->path))
        path_list_spellings(rule->path, &spellings);
    strv_foreach (spelling, &spellings)
        if (!str_equal(spelling, path))
            jail_plan_add(plan, rule->access, spelling);
    return true;
}

bool jail_plan_resolve(struct jail_plan *plan, struct jail_resolved_paths *known, struct error *err)
{
    auto_jail_plan struct jail_plan given = {.rules = TAKE(plan->rules), .rule_count = plan->rule_count};
    plan->rule_count = 0;
    for (size_t i = 0; i < given.rule_count; i++)
        if (!add_resolved(plan, &given.rules[i], known, err))
            return false;
    return true;
}

static bool takes_from(const struct jail_rule *inner, const struct jail_rule *outer)
{
    if (inner->access == JAIL_FORBID && grants(outer) && path_below(outer->path, inner->path))
        return true;
    const bool takes_reads = inner->access == JAIL_HIDE || inner->access == JAIL_FORBID;
    return inner->access != JAIL_WRITE && (takes_reads ? grants(outer) : outer->access == JAIL_WRITE) &&
           path_below(inner->path, outer->path);
}

static bool check_no_carve_out(const struct jail_plan *plan, const struct jail_host *host, struct error *err)
{
    auto_jail_plan struct jail_plan resolved;
    auto_jail_result struct jail_result memory = {0};
    jail_plan_copy(&resolved, plan);
    if (!jail_plan_resolve(&resolved, &memory.resolved, err))
        return false;
    const struct jail_rule *end = resolved.rules + resolved.rule_count;
    for (const struct jail_rule *inner = resolved.rules; inner < end; inner++) {
        bool is_carved = !grants(inner) && inner->access != JAIL_KEEP && system_dirs_cover(inner->path);
        for (const struct jail_rule *outer = resolved.rules; !is_carved && outer < end; outer++)
            is_carved = takes_from(inner, outer);
        auto_free char *what = is_carved ? str_format("protecting %s", inner->path) : NULL;
        if (what)
            return jail_host_require(host, JAIL_CAN_CARVE_OUT, what, err);
    }
    return true;
}

bool jail_plan_check(const struct jail_plan *plan, const struct jail_host *host, struct error *err)
{
    if (plan->policy != JAIL_POLICY_ON && !host->permits_policy_off)
        return error_refuse(err, "only a measurement may run with the policy off");
    if (plan->network.diversion && !host->permits_policy_off)
        return error_refuse(err, "only a measurement may put stand-ins in place of hosts");
    if (plan->policy != JAIL_POLICY_ON && plan->network.shared)
        return error_refuse(err, "a command that shares the network cannot run with the policy off");
    unsigned needs = 0;
    for (size_t i = 0; i < plan->rule_count; i++)
        needs |= plan->rules[i].source ? JAIL_CAN_BIND : 0;
    needs |= plan->uncopied ? JAIL_CAN_SEE_DENIALS : 0;
    needs |= plan->traced || plan->watched.count || plan->watches_writes || plan->logged.count
                 ? JAIL_CAN_TRACE
                 : 0;
    needs |= plan->substitute_count || plan->redirect_count || plan->shadow_count || plan->outline
                 ? JAIL_CAN_SUBSTITUTE
                 : 0;
    const bool has_egress = host->abilities & (JAIL_CAN_INTERCEPT | JAIL_CAN_PROXY);
    return jail_host_require(host, needs, "the command", err) &&
           (has_egress || !jail_network_is_open(&plan->network) ||
            jail_host_require(host, JAIL_CAN_INTERCEPT, "a grant of the network", err)) &&
           (jail_host_can(host, JAIL_CAN_CARVE_OUT) || check_no_carve_out(plan, host, err));
}
