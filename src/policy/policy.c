#include "policy/policy.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "policy/expected.h"
#include "policy/package_range.h"
#include "policy/project_entry_read.h"
#include "policy/shape.h"

#include <string.h>
#include <sys/file.h>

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

static struct policy_entry *find_range(const struct policy *policy, const char *name, const char *range)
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
    return find_range(policy, name, NULL);
}

struct policy_entry *policy_find_or_add_range(struct policy *policy, const char *name, const char *range)
{
    struct policy_entry *entry = find_range(policy, name, range);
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

static bool load(struct policy *policy, struct error *err)
{
    auto_json json_t *value = json_read(policy->file, JSON_REJECT_DUPLICATES, err);
    if (!value) /* a link to a file that is gone must not pass for "nothing is denied" */
        return err->code == ENOENT && !path_exists(policy->file);
    return policy_from_json(policy, value, err) || error_wrap(err, "%s", policy->file);
}

bool policy_load(struct policy *policy, const char *root, struct error *err)
{
    *policy = (struct policy){.file = path_join(root, POLICY_FILE), .name = str_copy(POLICY_FILE)};
    return load(policy, err) &&
           (!policy->projects ||
            error_input(err,
                        "%s: .projects: belongs in your own " POLICY_USER_FILE ". Write \"project\" here",
                        policy->file));
}

char *policy_rebase_origin(const char *origin, const char *root, bool absolute)
{
    const enum source_kind kind = source_kind_of(origin);
    const char *colon = kind == SOURCE_LINK || kind == SOURCE_FILE ? strchr(origin, ':') : NULL;
    if (!colon)
        return str_copy(origin);
    auto_free char *whole = path_join(root, colon + 1);
    path_clean(whole);
    auto_free char *path = absolute ? TAKE(whole) : path_relative(root, whole);
    return str_format("%s:%s", source_kind_name(kind), path);
}

static void rebase(struct policy *policy, const char *root, bool absolute)
{
    for (size_t i = 0; root && i < policy->entry_count; i++) {
        for (size_t j = 0; j < policy->entries[i].allowance_count; j++) {
            char **origin = &policy->entries[i].allowances[j].origin;
            auto_free char *was = *origin;
            *origin = was ? policy_rebase_origin(was, root, absolute) : NULL;
        }
    }
}

bool policy_load_user(struct policy *policy, const char *root, const struct user_dirs *user_dirs,
                      struct error *err)
{
    *policy = (struct policy){.file = path_join(user_dirs->config, POLICY_USER_FILE), .base = str_copy(root)};
    const char *in_home = path_below(policy->file, user_dirs->home);
    policy->name = in_home ? str_format("~/%s", in_home) : str_copy(policy->file);
    if (!load(policy, err))
        return false;
    if (policy->project)
        return error_input(err, "%s: .project: would hold for every project. Write \"projects\": {ROOT: ...}",
                           policy->file);
    rebase(policy, root, false);
    return true;
}

static bool load_machine(struct policy *policy, struct error *err)
{
    *policy = (struct policy){.file = str_copy(POLICY_MACHINE_FILE), .name = str_copy(POLICY_MACHINE_FILE)};
    if (!load(policy, err))
        return false;
    bool grants = policy->project || policy->projects;
    for (size_t i = 0; i < policy->entry_count; i++)
        grants |= policy->entries[i].allowance_count || policy->entries[i].ignored;
    return !grants || error_input(err,
                                  "%s: the machine's policy only blocks, denies and sets \"strict\". Move "
                                  "\"allow\", \"ignore\" and \"project\" to a project's or a user's",
                                  policy->file);
}

bool policy_load_outer(struct policy *policy, const char *root, const struct user_dirs *user_dirs,
                       struct error *err)
{
    policy->user = mem_alloc(1, sizeof *policy->user);
    policy->machine = mem_alloc(1, sizeof *policy->machine);
    return policy_load_user(policy->user, root, user_dirs, err) && load_machine(policy->machine, err);
}

bool policy_load_all(struct policy *policy, const char *root, const struct user_dirs *user_dirs,
                     struct error *err)
{
    *policy = (struct policy){0};
    return (!root || policy_load(policy, root, err)) && policy_load_outer(policy, root, user_dirs, err);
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
            json_pack("{s:o*, s:o*, s:o*, s:o*, s:O}", "anyVersion", one->any_version ? json_true() : NULL,
                      "source", optional_text(one->origin), "version", optional_text(one->version),
                      "checksum", optional_text(one->checksum), "grant", one->grant);
        strv_take(&texts, mem_check(json_dumps(value, JSON_COMPACT)));
    }
    strv_sort_unique(&texts);
    json_t *list = texts.count ? json_array() : NULL;
    strv_foreach (text, &texts)
        json_array_append_new(list, json_loads(text, 0, NULL));
    return list;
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
                     json_deep_copy(policy->project), "projects", json_deep_copy(policy->projects),
                     "packages", packages);
}

bool policy_save(const struct policy *policy, struct error *err)
{
    auto_free char *real = path_resolve(policy->file, err); /* a link stays a link */
    auto_json json_t *held = policy_to_json(policy);
    auto_policy struct policy again = {0};
    if (!policy_from_json(&again, held, err))
        return error_wrap(err, "%s is left as it was", policy->file);
    rebase(&again, policy->base, true);
    auto_json json_t *value = policy_to_json(&again);
    return real && json_write(real, value, JSON_INDENT(2), FILE_SYNCED, err);
}

/* A policy is replaced by a rename, so it cannot hold its own lock. */
static int lock(const char *path, struct error *err)
{
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
    /* NFS locks only what is open for writing. There, the rename still keeps the file whole. */
    if (fd < 0 || (flock(fd, LOCK_EX) != 0 && errno != EBADF && errno != ENOLCK)) {
        error_errno(err, "lock %s", path);
        return -1;
    }
    return fd_take(&fd);
}

int policy_lock(const char *root, struct error *err)
{
    auto_free char *path = path_join(root, "package.json"); /* a build locks the directory */
    return lock(path_exists(path) ? path : root, err);
}

int policy_lock_user(const struct user_dirs *user_dirs, struct error *err)
{
    return dir_make_all(user_dirs->config, 0700, err) ? lock(user_dirs->config, err) : -1;
}
