#include "cli/build/held.h"

#include "base/str.h"
#include "base/strset.h"
#include "call/secrets.h"

static bool is_listed(const struct tree_package *package)
{
    return tree_is_dependency(package) && !package->stray;
}

static bool has_job(const struct tree_package *package)
{
    return package->has_scripts || package->needs_prepare;
}

/* A script that the lockfile does not announce may have no job. */
static bool has_scripts(const struct tree_package *package)
{
    return has_job(package) || json_object_size(json_object_get(package->mismatch, "found"));
}

static const char *name_of(const struct tree_package *package)
{
    return package->identity.name ?: package->alias;
}

/* NULL unless its package.json tells of another release than the lockfile does. */
static const char *claimed_name_of(const struct tree_package *package)
{
    const char *name = package->claimed_name ?: name_of(package), *version = package->claimed_version;
    return str_equal(name, name_of(package)) && (!version || str_equal(version, package->identity.version))
               ? NULL
               : name;
}

static void add_package(struct inventory *inventory, const struct tree_package *package, const char *alias,
                        const struct strv *secrets)
{
    const struct identity *identity = &package->identity;
    auto_free char *origin = identity_origin(identity);
    auto_json json_t *plain = identity->kind == SOURCE_REGISTRY ? NULL : json_from_bytes(origin),
                     *masked = secrets_mask(plain, secrets);
    const struct inventory_package listed = {name_of(package),         identity->version,
                                             identity->alias,          json_string_value(masked) ?: origin,
                                             identity->checksum,       has_scripts(package),
                                             claimed_name_of(package), package->claimed_version};
    if (alias)
        inventory_add_alias(inventory, alias, &listed);
    else
        inventory_add(inventory, &listed);
}

/* In a store or a map, one copy of a package serves under every name that is asked for. */
static void add_tree(struct inventory *inventory, const struct tree *tree)
{
    auto_strv struct strv secrets = {0};
    secrets_gather(&secrets);
    tree_foreach (package, tree) {
        if (is_listed(package))
            add_package(inventory, package, NULL, &secrets);
        for (size_t i = 0; i < package->edge_count; i++) {
            const struct tree_edge *edge = &package->edges[i];
            if (edge->to && is_listed(edge->to) && !str_equal(edge->name, name_of(edge->to)))
                add_package(inventory, edge->to, edge->name, &secrets);
        }
    }
}

static bool shows(const struct tree *tree, const struct block_hit *hit)
{
    tree_foreach (package, tree)
        if (is_listed(package) &&
            (((str_equal(name_of(package), hit->name) || str_equal(package->identity.alias, hit->name)) &&
              str_equal(package->identity.version, hit->version)) ||
             (str_equal(package->claimed_name, hit->name) &&
              str_equal(package->claimed_version, hit->version))))
            return true;
    return false;
}

void held_list(const struct tree *tree, const struct block_findings *blocked, struct inventory *inventory)
{
    if (tree)
        add_tree(inventory, tree);
    for (size_t i = 0; blocked && i < blocked->count; i++) {
        const struct block_hit *hit = &blocked->hits[i];
        /* Nothing has looked for its scripts, so the record must not say that it has none. */
        if (hit->installed && !(tree && shows(tree, hit)))
            inventory_add(inventory,
                          &(struct inventory_package){hit->name, hit->version, .has_scripts = true});
    }
    inventory_finish(inventory);
}

struct plan {
    json_t *groups; /* by status and reason */
    struct strset labels;
};

static void add_to_group(struct plan *plan, const struct tree_package *package, const char *status,
                         const char *reason)
{
    auto_free char *label = inventory_label(name_of(package), package->identity.version),
                   *key = str_format("%s %s", status, reason ?: "");
    if (!strset_add(&plan->labels, label))
        return;
    if (!json_object_get(plan->groups, key))
        json_object_set_new_nocheck(plan->groups, key,
                                    json_pack("{ss so* s[]}", "status", status, "reason",
                                              reason ? json_from_bytes(reason) : NULL, "packages"));
    json_array_append_new(json_object_get(json_object_get(plan->groups, key), "packages"),
                          json_string(label));
}

static json_t *list_groups(json_t *groups)
{
    json_t *list = json_array(), *group, *largest = NULL;
    const char *key;
    json_object_foreach (groups, key, group) {
        json_array_append(list, group);
        if (json_array_size(json_object_get(group, "packages")) >
            json_array_size(json_object_get(largest, "packages")))
            largest = group;
    }
    json_object_del(largest, "packages");
    return list;
}

/* Where the copies of a release differ, the one whose scripts run, or have run, speaks for all. */
json_t *held_plan(const struct phase *phase)
{
    auto_json json_t *groups = json_object();
    struct plan plan = {.groups = groups};
    for (enum job_status status = 0; status < JOB_STATUSES; status++)
        for (const struct job *job = phase->jobs; job < phase->jobs + phase->count; job++)
            if (job->status == status)
                add_to_group(&plan, job->package, status == JOB_DUE ? "due" : job_status_name(status),
                             job->reason);
    tree_foreach (package, phase->tree)
        if (is_listed(package) && has_scripts(package))
            add_to_group(&plan, package, has_job(package) ? "not-selected" : job_status_name(JOB_SKIPPED),
                         has_job(package) ? NULL : "the lockfile does not announce them");
    strset_free(&plan.labels);
    return list_groups(groups);
}
