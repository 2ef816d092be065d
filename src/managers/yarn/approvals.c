#include "managers/yarn/yarn.h"

#include "base/str.h"
#include "managers/approvals/list.h"
#include "managers/program.h"
#include "managers/settings.h"

#define LIST "dependenciesMeta in package.json"
#define BLOCKS_SINCE "4.14.0"

/* The lockfile's name: the real one of a registry package, and for any other the name that was asked for. */
static char *key_of(const struct approval_query *query)
{
    return str_copy(query->package->identity.name);
}

/* An entry for the exact version takes the place of the one for the name, even if it has no "built". */
static bool matches(const struct approval_query *query, const struct approval_entry *entry)
{
    auto_free char *exact = str_format("%s@%s", query->key, query->package->identity.version ?: "");
    if (!str_equal(entry->key, query->key))
        return str_equal(entry->key, exact);
    for (size_t i = 0; i < query->approvals->count; i++)
        if (str_equal(query->approvals->entries[i].key, exact))
            return false;
    return true;
}

/* With scripts off, the entries that are built all the same are a list. Without one, "off" is `init`'s. */
bool yarn4_read_approvals(const struct project *project, struct approvals *approvals, struct error *err)
{
    json_t *meta = json_object_get(project->manifest, "dependenciesMeta");
    bool decides = false, approves = false;
    const char *key;
    const json_t *entry;
    json_object_foreach (meta, key, entry) {
        decides |= json_is_boolean(json_object_get(entry, "built"));
        approves |= json_is_true(json_object_get(entry, "built"));
    }
    if (!decides)
        return true;
    const bool is_set = approves && manager_setting(project, "enable-scripts");
    if (approves && !is_set && !approvals_need_version(project, err))
        return false;
    approvals_set_home(approvals, LIST, APPROVAL_BUILT);
    approvals->exclusive = is_set ? !approvals_setting_is_on(project, "enable-scripts", false)
                                  : approves && manager_is_at_least(project, BLOCKS_SINCE);
    approvals->key_of = key_of;
    approvals->matches = matches;
    return approvals_add(approvals, LIST, meta, APPROVAL_BUILT, err);
}
