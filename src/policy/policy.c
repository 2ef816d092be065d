#include "policy/policy.h"

#include "base/mem.h"
#include "base/str.h"
#include "policy/expected.h"
#include "policy/package_range.h"
#include "policy/project_entry_read.h"
#include "policy/shape.h"

#include <string.h>

enum {
    FORMAT_VERSION = 1
};

static const char *const denial_names[] = {
    [POLICY_DENY_SCRIPTS] = "scripts", [POLICY_DENY_CATALOG] = "catalog"};

void policy_allowance_free(struct policy_allowance *allowance)
{
    free(allowance->origin);
    free(allowance->version);
    free(allowance->checksum);
    json_decref(allowance->grant);
    *allowance = (struct policy_allowance){0};
}

static void free_own(struct policy *policy)
{
    for (size_t i = 0; i < policy->entry_count; i++) {
        struct policy_entry *entry = &policy->entries[i];
        for (size_t j = 0; j < entry->allowance_count; j++)
            policy_allowance_free(&entry->allowances[j]);
        free(entry->allowances);
        free(entry->name);
        free(entry->range);
        json_decref(entry->ignored);
        free(entry->notes);
    }
    free(policy->entries);
    json_decref(policy->project);
    json_decref(policy->projects);
    free(policy->schema);
    free(policy->file);
    free(policy->name);
    free(policy->base);
}

void policy_free(struct policy *policy)
{
    if (policy->user)
        free_own(policy->user);
    if (policy->machine)
        free_own(policy->machine);
    free(policy->user);
    free(policy->machine);
    free_own(policy);
    *policy = (struct policy){0};
}

static int compare_entries(const void *first, const void *second)
{
    const struct policy_entry *a = first, *b = second;
    return strcmp(a->name, b->name) ?: strcmp(a->range ?: "", b->range ?: "");
}

struct policy_entry *policy_find_all(const struct policy *policy, const char *name, size_t *count)
{
    size_t low = 0, high = name ? policy->entry_count : 0;
    while (low < high) {
        const size_t middle = low + ((high - low) / 2);
        if (strcmp(policy->entries[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *count = 0;
    while (low + *count < policy->entry_count && str_equal(policy->entries[low + *count].name, name))
        ++*count;
    return *count ? &policy->entries[low] : NULL;
}

struct policy_entry *policy_find_range(const struct policy *policy, const char *name, const char *range)
{
    size_t count;
    struct policy_entry *entries = policy_find_all(policy, name, &count);
    for (size_t i = 0; i < count; i++)
        if (str_equal(entries[i].range, range))
            return &entries[i];
    return NULL;
}

struct policy_entry *policy_find(const struct policy *policy, const char *name)
{
    return policy_find_range(policy, name, NULL);
}

struct policy_entry *policy_find_or_add_range(struct policy *policy, const char *name, const char *range)
{
    struct policy_entry *entry = policy_find_range(policy, name, range);
    if (entry)
        return entry;
    const struct policy_entry added = {.name = str_copy(name), .range = str_copy(range)};
    entry = MEM_APPEND(policy->entries, policy->entry_count);
    for (; entry > policy->entries && compare_entries(entry - 1, &added) > 0; entry--)
        *entry = entry[-1];
    *entry = added;
    return entry;
}

struct policy_entry *policy_find_or_add(struct policy *policy, const char *name)
{
    return policy_find_or_add_range(policy, name, NULL);
}

char *policy_entry_key(const struct policy_entry *entry)
{
    return entry->range ? str_format("%s@%s", entry->name, entry->range) : str_format("%s", entry->name);
}

bool policy_allowance_fits(const struct policy_allowance *allowance, const struct identity *identity)
{
    if (allowance->any_version)
        return identity->kind == SOURCE_REGISTRY;
    auto_free char *origin = identity_origin(identity);
    /* A linked directory has no checksum, and its version proves nothing. */
    return str_equal(allowance->origin, origin) &&
           (identity->kind == SOURCE_LINK || str_equal(allowance->version, identity->version)) &&
           (!allowance->checksum ||
            checksum_compare(allowance->checksum, identity->checksum) == CHECKSUM_SAME);
}

bool policy_allowance_is_akin(const struct policy_allowance *allowance, const struct identity *identity)
{
    return allowance->origin && source_kind_of(allowance->origin) == identity->kind;
}

static bool read_allowance(struct policy_allowance *allowance, const json_t *value, const char *place,
                           struct error *err)
{
    auto_free char *inner = shape_place(place, "grant");
    allowance->any_version = json_object_get(value, "anyVersion") != NULL;
    const char *keys =
        allowance->any_version ? "anyVersion, grant" : "source, version, checksum, anyVersion, grant";
    if (!shape_keys(value, keys, place, err) || !shape_optional(value, "anyVersion", JSON_TRUE, place, err) ||
        (!allowance->any_version && !shape_required(value, "source", JSON_STRING, place, err)) ||
        !shape_optional(value, "version", JSON_STRING, place, err) ||
        !shape_optional(value, "checksum", JSON_STRING, place, err) ||
        !grant_check(json_object_get(value, "grant"), GRANT_BY_USER, inner, err))
        return false;
    allowance->origin = str_copy(json_text(value, "source"));
    allowance->version = str_copy(json_text(value, "version"));
    allowance->checksum = str_copy(json_text(value, "checksum"));
    allowance->grant = json_incref(json_object_get(value, "grant"));
    return true;
}

static bool read_key(struct policy_entry *entry, const char *key, const char *place, struct error *err)
{
    auto_package_range struct package_range named = {0};
    if (!package_range_parse(&named, key, err))
        return error_wrap(err, "%s", place);
    entry->name = TAKE(named.name);
    entry->range = TAKE(named.range);
    return true;
}

static bool read_entry(struct policy_entry *entry, const json_t *value, const char *place, struct error *err)
{
    /* A file of the release may deny such a name, and has to open. */
    if ((entry->range || json_object_get(value, "block")) && strpbrk(entry->name, "*,"))
        return error_input(err, "%s: a pattern or a list would match nothing. Give each package a key",
                           place);
    if (entry->range && (json_object_get(value, "allow") || json_object_get(value, "ignore")))
        return error_input(err, "%s: a key with a version only denies or blocks. Put the rest under \"%s\"",
                           place, entry->name);
    if (!shape_keys(value, "allow, deny, block, ignore, notes", place, err) ||
        !shape_optional(value, "allow", JSON_ARRAY, place, err) ||
        !shape_optional(value, "block", JSON_TRUE, place, err) ||
        !shape_optional(value, "ignore", JSON_OBJECT, place, err) ||
        !shape_optional(value, "notes", JSON_STRING, place, err))
        return false;
    entry->blocked = json_object_get(value, "block") != NULL;
    entry->ignored = json_incref(json_object_get(value, "ignore"));
    auto_free char *ignore_place = shape_place(place, "ignore");
    if (entry->ignored && !expected_check(entry->ignored, ignore_place, err))
        return false;
    entry->notes = str_copy(json_text(value, "notes"));
    for (enum policy_denial denial = POLICY_DENY_SCRIPTS; denial <= POLICY_DENY_CATALOG; denial++)
        if (str_equal(json_text(value, "deny"), denial_names[denial]))
            entry->denial = denial;
    if (json_object_get(value, "deny") && entry->denial == POLICY_NOT_DENIED)
        return error_input(err, "%s.deny: must be \"scripts\" or \"catalog\"", place);
    const json_t *list = json_object_get(value, "allow");
    for (size_t i = 0; i < json_array_size(list); i++) {
        auto_free char *inner = str_format("%s.allow[%zu]", place, i);
        if (!read_allowance(MEM_APPEND(entry->allowances, entry->allowance_count), json_array_get(list, i),
                            inner, err))
            return false;
    }
    return true;
}

bool policy_from_json(struct policy *policy, const json_t *root, struct error *err)
{
    if (!shape_is(root, JSON_OBJECT, "", err))
        return false;
    const json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > FORMAT_VERSION)
        return error_input(err,
                           ".version: the file is of version %lld, and this Stockade reads version %d. "
                           "Upgrade Stockade",
                           version, FORMAT_VERSION);
    if (!shape_keys(root, "$schema, version, strict, project, projects, packages", "", err) ||
        !shape_optional(root, "strict", JSON_TRUE, "", err) ||
        !shape_optional(root, "$schema", JSON_STRING, "", err) ||
        !shape_optional(root, "packages", JSON_OBJECT, "", err))
        return false;
    if (version != FORMAT_VERSION && json_object_size(root))
        return error_input(err, ".version: must be the whole number %d", FORMAT_VERSION);
    policy->schema = str_copy(json_text(root, "$schema"));
    policy->strict = json_object_get(root, "strict") != NULL;
    if (!project_entry_read(policy, root, err))
        return false;
    json_t *packages = json_object_get(root, "packages"), *value;
    const char *name;
    json_object_foreach (packages, name, value) {
        auto_free char *place = shape_place(".packages", name);
        struct policy_entry *entry = MEM_APPEND(policy->entries, policy->entry_count);
        if (!read_key(entry, name, place, err) || !read_entry(entry, value, place, err))
            return false;
    }
    if (policy->entries)
        qsort(policy->entries, policy->entry_count, sizeof *policy->entries, compare_entries);
    return true;
}

void policy_keep_denials(struct policy *policy)
{
    for (size_t i = 0; i < policy->entry_count; i++) {
        struct policy_entry *entry = &policy->entries[i];
        while (entry->allowance_count)
            policy_allowance_free(&entry->allowances[--entry->allowance_count]);
        json_decref(TAKE(entry->ignored));
    }
    json_decref(TAKE(policy->project));
}

static json_t *optional_text(const char *text)
{
    return text ? json_from_bytes(text) : NULL;
}

/* Sorted by their text, which starts with what they are bound to. NULL if there are none. */
static json_t *allowances_to_json(const struct policy_entry *entry)
{
    auto_strv struct strv texts = {0};
    for (size_t i = 0; i < entry->allowance_count; i++) {
        const struct policy_allowance *one = &entry->allowances[i];
        auto_json json_t *value =
            json_pack("{s:o*, s:o*, s:o*, s:o*, s:o}", "anyVersion", one->any_version ? json_true() : NULL,
                      "source", optional_text(one->origin), "version", optional_text(one->version),
                      "checksum", optional_text(one->checksum), "grant", grant_without_implied(one->grant));
        strv_take(&texts, mem_check(json_dumps(value, JSON_COMPACT)));
    }
    strv_sort_unique(&texts);
    json_t *list = texts.count ? json_array() : NULL;
    strv_foreach (text, &texts)
        json_array_append_new(list, json_loads(text, 0, NULL));
    return list;
}

static json_t *project_to_json(json_t *entry)
{
    json_t *copy = json_copy(entry);
    if (json_object_get(entry, "grant"))
        json_object_set_new(copy, "grant", grant_without_implied(json_object_get(entry, "grant")));
    return copy;
}

static json_t *projects_to_json(json_t *entries)
{
    json_t *copy = entries ? json_object() : NULL, *entry;
    const char *root;
    json_object_foreach (entries, root, entry)
        json_object_set_new(copy, root, project_to_json(entry));
    return copy;
}

json_t *policy_to_json(const struct policy *policy)
{
    json_t *packages = json_object();
    for (size_t i = 0; i < policy->entry_count; i++) {
        const struct policy_entry *entry = &policy->entries[i];
        auto_free char *key = policy_entry_key(entry);
        auto_json json_t *value =
            json_pack("{s:s*, s:o*, s:s*, s:o*, s:o*}", "notes", entry->notes, "block",
                      entry->blocked ? json_true() : NULL, "deny", denial_names[entry->denial], "ignore",
                      json_deep_copy(entry->ignored), "allow", allowances_to_json(entry));
        if (json_object_size(value))
            json_object_set(packages, key, value);
    }
    return json_pack("{s:s*, s:i, s:o*, s:o*, s:o*, s:o}", "$schema", policy->schema, "version",
                     FORMAT_VERSION, "strict", policy->strict ? json_true() : NULL, "project",
                     project_to_json(policy->project), "projects", projects_to_json(policy->projects),
                     "packages", packages);
}
