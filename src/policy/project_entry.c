#include "policy/project_entry.h"

#include "policy/edit.h"

static json_t *find(const struct policy *policy)
{
    return policy->base ? json_object_get(policy->projects, policy->base) : policy->project;
}

const json_t *project_entry_find(const struct policy *policy)
{
    return find(policy);
}

static json_t *find_or_add(struct policy *policy, struct error *err)
{
    if (find(policy))
        return find(policy);
    if (!policy->base)
        return policy->project = json_object();
    policy->projects = policy->projects ?: json_object();
    json_object_set_new(policy->projects, policy->base, json_object());
    if (!find(policy))
        error_input(err, "%s cannot name %s, which is not UTF-8", policy->name, policy->base);
    return find(policy);
}

static void drop(struct policy *policy)
{
    json_decref(TAKE(policy->project));
    if (policy->base)
        json_object_del(policy->projects, policy->base);
    if (!json_object_size(policy->projects))
        json_decref(TAKE(policy->projects));
}

static void unite(json_t *value, const struct grant *more)
{
    struct grant held[GRANT_OS_COUNT + 1];
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++) {
        grant_resolve(value, os, &held[os]);
        grant_unite(&held[os], more);
    }
    grant_rewrite(value, held);
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++)
        grant_free(&held[os]);
}

bool project_entry_allow(struct policy *policy, const struct project_change *change, struct error *err)
{
    if (!change->unconfined && grant_is_empty(&change->grant))
        return true;
    json_t *entry = find_or_add(policy, err);
    if (!entry)
        return false;
    if (change->unconfined)
        json_object_set_new(entry, "unconfined", json_true());
    if (grant_is_empty(&change->grant))
        return true;
    if (!json_object_get(entry, "grant"))
        json_object_set_new(entry, "grant", json_object());
    unite(json_object_get(entry, "grant"), &change->grant);
    return true;
}

void project_entry_revoke(struct policy *policy, const struct project_change *change)
{
    json_t *entry = find(policy), *grant = json_object_get(entry, "grant");
    if (change && change->unconfined)
        json_object_del(entry, "unconfined");
    if (change && grant && edit_revoke(&(struct policy_allowance){.grant = grant}, &change->grant) &&
        !json_object_size(grant))
        json_object_del(entry, "grant");
    if (!change || !json_object_size(entry))
        drop(policy);
}

bool project_entry_set_ignored(struct policy *policy, json_t *ignored, struct error *err)
{
    auto_json json_t *value = ignored;
    json_t *entry = find_or_add(policy, err);
    if (!entry)
        return false;
    if (value)
        json_object_set(entry, "ignore", value);
    else
        json_object_del(entry, "ignore");
    if (!json_object_size(entry))
        drop(policy);
    return true;
}
