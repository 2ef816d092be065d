#include "policy/restriction.h"

#include "base/str.h"
#include "policy/package_range.h"

size_t restriction_list_policies(const struct policy *policy, const struct policy *list[RESTRICTION_POLICIES])
{
    size_t count = 0;
    if (policy->machine)
        list[count++] = policy->machine;
    if (policy->user)
        list[count++] = policy->user;
    list[count++] = policy;
    return count;
}

/* POLICY_NOT_DENIED asks for a block. */
static const struct policy_entry *find_entry(const struct policy *policy, const char *name,
                                             const char *version, enum policy_denial denial)
{
    size_t count;
    const struct policy_entry *entries = policy_find_all(policy, name, &count);
    for (size_t i = 0; i < count; i++)
        if ((denial ? entries[i].denial == denial : entries[i].blocked) &&
            package_range_covers(entries[i].range, version))
            return &entries[i];
    return NULL;
}

static struct restriction find(const struct policy *policy, const struct identity *identity,
                               const char *alias, enum policy_denial denial)
{
    const struct policy *policies[RESTRICTION_POLICIES];
    const size_t count = restriction_list_policies(policy, policies);
    for (size_t i = 0; i < count; i++) {
        const struct policy_entry *entry = find_entry(policies[i], identity->name, identity->version, denial)
                                               ?: find_entry(policies[i], alias, identity->version, denial);
        if (entry)
            return (struct restriction){policies[i], entry};
    }
    return (struct restriction){0};
}

struct restriction restriction_find_denial(const struct policy *policy, const struct identity *identity,
                                           enum policy_denial denial)
{
    return find(policy, identity, identity->alias, denial);
}

struct restriction restriction_find_block(const struct policy *policy, const struct identity *identity)
{
    if (identity->kind == SOURCE_LINK)
        return (struct restriction){0};
    return find(policy, identity, identity->kind == SOURCE_REGISTRY ? NULL : identity->alias,
                POLICY_NOT_DENIED);
}

bool restriction_has_blocks(const struct policy *policy)
{
    const struct policy *policies[RESTRICTION_POLICIES];
    const size_t count = restriction_list_policies(policy, policies);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < policies[i]->entry_count; j++)
            if (policies[i]->entries[j].blocked)
                return true;
    return false;
}

const struct policy *restriction_find_strict(const struct policy *policy)
{
    const struct policy *policies[RESTRICTION_POLICIES];
    const size_t count = restriction_list_policies(policy, policies);
    for (size_t i = 0; i < count; i++)
        if (policies[i]->strict)
            return policies[i];
    return NULL;
}
