#include "policy/project_entry.h"

#include "base/path.h"
#include "base/str.h"
#include "policy/edit.h"
#include "policy/shape.h"

static bool check_entry(const json_t *entry, const char *place, struct error *err)
{
    auto_free char *inner = shape_place(place, "grant");
    const json_t *grant = json_object_get(entry, "grant");
    return shape_keys(entry, "unconfined, grant, notes", place, err) &&
           shape_optional(entry, "unconfined", JSON_TRUE, place, err) &&
           shape_optional(entry, "notes", JSON_STRING, place, err) &&
           (!grant || grant_check(grant, GRANT_BY_USER, inner, err));
}

bool project_entry_read(struct policy *policy, const json_t *file, struct error *err)
{
    policy->project = json_deep_copy(json_object_get(file, "project"));
    policy->projects = json_deep_copy(json_object_get(file, "projects"));
    if ((policy->project && !check_entry(policy->project, ".project", err)) ||
        !shape_optional(file, "projects", JSON_OBJECT, "", err))
        return false;
    const char *root;
    const json_t *entry;
    json_object_foreach (policy->projects, root, entry) {
        auto_free char *place = shape_place(".projects", root), *clean = str_copy(root);
        path_clean(clean);
        if (root[0] != '/' || !str_equal(clean, root))
            return error_input(err, "%s: the key must be a project's root, as `pwd -P` prints it", place);
        if (!check_entry(entry, place, err))
            return false;
    }
    return true;
}

static json_t *find(const struct policy *policy)
{
    return policy->base ? json_object_get(policy->projects, policy->base) : policy->project;
}

const json_t *project_entry_find(const struct policy *policy)
{
    return find(policy);
}

/* NULL if the root is not UTF-8. */
static json_t *add(struct policy *policy)
{
    if (!policy->base)
        return policy->project = json_object();
    policy->projects = policy->projects ?: json_object();
    json_object_set_new(policy->projects, policy->base, json_object());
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
    json_t *entry = find(policy) ?: add(policy);
    if (!entry)
        return error_input(err, "%s cannot name %s, which is not UTF-8", policy->name, policy->base);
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
