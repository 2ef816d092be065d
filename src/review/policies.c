#include "review/compare.h"

#include "base/str.h"
#include "base/strset.h"
#include "policy/decide.h"
#include "policy/expected.h"
#include "policy/package_range.h"
#include "review/grants.h"
#include "tree/spec.h"

#include <ctype.h>
#include <string.h>

/* Each holds back all that the one before it does. */
enum strength {
    DENIES_NOTHING,
    DENIES_CATALOG,
    DENIES_SCRIPTS,
    BLOCKS,
};

static enum strength strength_of(const struct policy_entry *entry)
{
    return entry->blocked                         ? BLOCKS
           : entry->denial == POLICY_DENY_SCRIPTS ? DENIES_SCRIPTS
           : entry->denial == POLICY_DENY_CATALOG ? DENIES_CATALOG
                                                  : DENIES_NOTHING;
}

static bool holds_at(const struct policy *policy, const char *name, const char *version, enum strength least)
{
    size_t count;
    const struct policy_entry *entries = policy_find_all(policy, name, &count);
    for (size_t i = 0; i < count; i++)
        if (strength_of(&entries[i]) >= least &&
            (version ? package_range_covers(entries[i].range, version) : !entries[i].range))
            return true;
    return false;
}

/* A range starts or stops holding only at one of these, for each version that is written in it. */
static void add_bounds(const char *range, struct strv *versions)
{
    for (const char *at = range ?: ""; *(at += strcspn(at, "0123456789")); at += strcspn(at, " |")) {
        unsigned long long part[3] = {0};
        for (size_t i = 0; i < COUNT_OF(part) && isdigit((unsigned char)*at); i++) {
            char *end;
            part[i] = strtoull(at, &end, 10);
            at = end + (*end == '.');
        }
        const unsigned long long steps[][3] = {{part[0], part[1], part[2]},
                                               {part[0], part[1], part[2] + 1},
                                               {part[0], part[1] + 1, 0},
                                               {part[0] + 1, 0, 0}};
        const int tag = *at == '-' ? (int)strcspn(at, " |+") : 0;
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            strv_addf(versions, "%llu.%llu.%llu", steps[i][0], steps[i][1], steps[i][2]);
            strv_addf(versions, "%llu.%llu.%llu-0", steps[i][0], steps[i][1], steps[i][2]);
        }
        if (tag) {
            strv_addf(versions, "%llu.%llu.%llu%.*s", part[0], part[1], part[2], tag, at);
            strv_addf(versions, "%llu.%llu.%llu%.*s.0", part[0], part[1], part[2], tag, at);
        }
    }
}

static bool still_holds(const struct policy_entry *old, const struct policy *policy)
{
    auto_strv struct strv versions = {0};
    size_t count;
    const struct policy_entry *entries = policy_find_all(policy, old->name, &count);
    for (size_t i = 0; i < count; i++)
        if (str_equal(entries[i].range, old->range) && strength_of(&entries[i]) >= strength_of(old))
            return true;
    add_bounds("0", &versions);
    add_bounds(old->range, &versions);
    for (size_t i = 0; i < count; i++)
        add_bounds(entries[i].range, &versions);
    strv_foreach (version, &versions)
        if (package_range_covers(old->range, version) &&
            !holds_at(policy, old->name, version, strength_of(old)))
            return false;
    return true;
}

static void compare_restriction(const struct comparison *comparison, const struct policy_entry *old)
{
    static const char *const words[] = {
        [DENIES_CATALOG] = "no catalog grant for", [DENIES_SCRIPTS] = "deny", [BLOCKS] = "block"};
    const struct policy *policy = &comparison->work->policy;
    if (!strength_of(old) || still_holds(old, policy))
        return;
    struct change *change =
        changes_add(comparison->changes, CHANGE_RESTRICTION, (struct change_subject){.name = old->name},
                    old->blocked ? "has a block lifted or narrowed" : "has a denial lifted or narrowed");
    auto_free char *key = policy_entry_key(old), *was = str_format("%s %s", words[strength_of(old)], key);
    change_add_detail(change, "was", was);
    size_t count;
    const struct policy_entry *entries = policy_find_all(policy, old->name, &count);
    for (const struct policy_entry *entry = entries; count && entry < entries + count; entry++) {
        auto_free char *new_key = policy_entry_key(entry);
        auto_free char *now =
            strength_of(entry) ? str_format("%s %s", words[strength_of(entry)], new_key) : NULL;
        if (now)
            change_add_detail(change, "now", now);
    }
}

static void tell_grant(const struct comparison *comparison, struct change_subject subject,
                       struct terms *terms, const struct terms *had, const char *summary)
{
    terms_subtract(terms, had);
    if (holds_at(&comparison->work->policy, subject.name, subject.version, DENIES_SCRIPTS))
        terms_keep_kind(terms, TERM_BIN);
    if (terms->count)
        terms_describe(terms, changes_add(comparison->changes, CHANGE_GRANT, subject, summary));
}

static bool is_bound_within(const struct policy_allowance *now, const struct policy_allowance *old)
{
    if (old->any_version)
        return source_kind_of(now->origin) == SOURCE_REGISTRY;
    return str_equal(old->origin, now->origin) && str_equal(old->version, now->version) &&
           (!old->checksum || checksum_compare(old->checksum, now->checksum) == CHECKSUM_SAME);
}

/* A grant that waits for its release takes effect in a later change, which may look calm. */
static void compare_waiting(const struct comparison *comparison, const struct policy_entry *entry,
                            const struct policy_allowance *allowance)
{
    const struct policy_entry *old = policy_find(&comparison->base->policy, entry->name);
    auto_terms struct terms terms = {0}, had = {0};
    for (size_t i = 0; old && i < old->allowance_count; i++)
        if (is_bound_within(allowance, &old->allowances[i]))
            terms_add_grant(&had, old->allowances[i].grant, GRANT_BY_USER);
    terms_add_grant(&terms, allowance->grant, GRANT_BY_USER);
    tell_grant(comparison, (struct change_subject){.name = entry->name, .version = allowance->version},
               &terms, &had, "is granted more, for a release that is not locked");
}

static void compare_allowances(const struct comparison *comparison, const struct policy_entry *entry)
{
    auto_terms struct terms terms = {0}, had = {0};
    grants_add_any_version(&terms, &comparison->work->policy, entry->name);
    grants_add_any_version(&had, &comparison->base->policy, entry->name);
    tell_grant(comparison, (struct change_subject){.name = entry->name}, &terms, &had,
               "is granted more, for every version");
    for (size_t i = 0; i < entry->allowance_count; i++) {
        const struct policy_allowance *allowance = &entry->allowances[i];
        if (!allowance->any_version && !grants_is_in_use(comparison->work, entry->name, allowance))
            compare_waiting(comparison, entry, allowance);
    }
}

static void compare_ignored(const struct comparison *comparison, const char *name, const json_t *old,
                            const json_t *ignored)
{
    auto_expected struct expected was = {0};
    auto_expected struct expected now = {0};
    expected_add_json(&was, old);
    expected_add_json(&now, ignored);
    struct change *change = NULL;
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++) {
        strv_foreach (item, &now.of[kind]) {
            auto_strv struct strv forms = {0};
            strv_add(&forms, item);
            if (strv_has(&was.of[kind], item) || expected_find(&was, kind, &forms))
                continue;
            change =
                change
                    ?: changes_add(comparison->changes, CHANGE_IGNORE, (struct change_subject){.name = name},
                                   "has more of its denials ignored");
            change_add_detail(change, expected_kind_name(kind), item);
        }
    }
}

/* A catalog's file that the change edits. */
static void compare_catalogs(const struct comparison *comparison)
{
    const char *name;
    const json_t *entry;
    if (comparison->catalog == comparison->base_catalog)
        return;
    json_object_foreach (json_object_get(comparison->catalog->root, "packages"), name, entry) {
        auto_json json_t *old = catalog_entry(comparison->base_catalog, name);
        compare_ignored(comparison, name, json_object_get(old, "ignore"), json_object_get(entry, "ignore"));
    }
}

/* Gives whether the project's own scripts run with no jail. */
static bool add_profile(struct terms *terms, const struct policy *policy)
{
    bool unconfined = false;
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        auto_profile_decision struct profile_decision decision = {0};
        decide_profile(policy, os, &decision);
        terms_add_permit(terms, &decision.permit, os);
        unconfined = decision.unconfined_by != NULL;
    }
    return unconfined;
}

static void compare_project(const struct comparison *comparison)
{
    const struct change_subject project = {.name = "."};
    auto_terms struct terms terms = {0}, had = {0};
    const bool was_unconfined = add_profile(&had, &comparison->base->policy);
    if (add_profile(&terms, &comparison->work->policy) && !was_unconfined)
        changes_add(comparison->changes, CHANGE_GRANT, project, "runs its own scripts unconfined");
    tell_grant(comparison, project, &terms, &had, "is granted more");
    compare_ignored(comparison, project.name, json_object_get(comparison->base->policy.project, "ignore"),
                    json_object_get(comparison->work->policy.project, "ignore"));
    if (comparison->base->policy.strict && !comparison->work->policy.strict)
        changes_add(comparison->changes, CHANGE_RESTRICTION, project, "no longer requires --strict");
}

/* Each part of the file that differs, and of which nothing has been said. */
static void count_calm(const struct comparison *comparison)
{
    auto_json json_t *was = policy_to_json(&comparison->base->policy);
    auto_json json_t *now = policy_to_json(&comparison->work->policy);
    auto_json json_t *keys = json_object();
    json_t *sides[] = {json_object_get(was, "packages"), json_object_get(now, "packages")}, *value;
    json_object_set_new(
        sides[0], ".", json_pack("[O? O?]", json_object_get(was, "strict"), json_object_get(was, "project")));
    json_object_set_new(
        sides[1], ".", json_pack("[O? O?]", json_object_get(now, "strict"), json_object_get(now, "project")));
    json_object_update(keys, sides[0]);
    json_object_update(keys, sides[1]);
    auto_strset struct strset told = {0};
    for (size_t i = 0; i < comparison->changes->count; i++)
        if (comparison->changes->items[i].kind < CHANGE_UPDATED)
            strset_add(&told, comparison->changes->items[i].name);
    const char *key, *range;
    json_object_foreach (keys, key, value) {
        auto_free char *name = spec_split(key, &range);
        if (!strset_has(&told, name) &&
            !json_equal(json_object_get(sides[0], key), json_object_get(sides[1], key)))
            changes_add(comparison->changes, CHANGE_POLICY, (struct change_subject){.name = key},
                        "has another entry in " POLICY_FILE ", which gives no more");
    }
}

void compare_policies(const struct comparison *comparison)
{
    const struct policy *was = &comparison->base->policy, *now = &comparison->work->policy;
    for (size_t i = 0; i < was->entry_count; i++)
        compare_restriction(comparison, &was->entries[i]);
    for (size_t i = 0; i < now->entry_count; i++) {
        const struct policy_entry *entry = &now->entries[i], *old = policy_find(was, entry->name);
        if (entry->range)
            continue;
        compare_allowances(comparison, entry);
        if (!holds_at(now, entry->name, NULL, DENIES_SCRIPTS))
            compare_ignored(comparison, entry->name, old ? old->ignored : NULL, entry->ignored);
    }
    compare_catalogs(comparison);
    compare_project(comparison);
    count_calm(comparison);
}
