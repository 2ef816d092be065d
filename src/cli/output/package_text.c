#include "cli/output/package_text.h"

#include "base/str.h"
#include "policy/package_range.h"
#include "tree/manifest.h"

#define CATALOG_WORDS "the catalog"

char *package_text_label(const struct package_answer *answer)
{
    struct identity shown = answer->package->identity;
    shown.version = answer->stale.version ?: shown.version;
    return identity_label(&shown);
}

void package_text_commands(const struct tree_package *package, struct strv *lines)
{
    static const char *const uninstalled[] = {
        [SCRIPTS_UNKNOWN] = "unknown until installed",
        [SCRIPTS_NONE] = "no install script, by the lockfile",
        [SCRIPTS_SOME] = "install scripts, by the lockfile; their commands are unknown until installed"};
    const enum script_presence presence = script_presence_of(package);
    if (package->identity.commands_unknown)
        strv_add(lines, uninstalled[presence]);
    else if (presence == SCRIPTS_NONE)
        strv_add(lines, "no install script");
    if (package->needs_prepare)
        strv_add(lines, "what prepares it from git: an install of its own, and its `prepare`");
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        if (package->scripts[event])
            strv_addf(lines, "%s: %s", tree_event_name(event), package->scripts[event]);
}

static const char *name_of(const struct policy *policy)
{
    return policy->name ?: POLICY_FILE;
}

static const char *owner_of(const struct policy *project, const struct policy *policy)
{
    return policy == project ? "project" : policy == project->user ? "user" : "machine";
}

/* The one that the decision went by. */
static struct restriction restriction_of(const struct package_answer *answer)
{
    const struct identity *identity = &answer->package->identity;
    return answer->decision->blocked
               ? restriction_find_block(answer->policy, identity)
               : restriction_find_denial(answer->policy, identity,
                                         answer->decision->skip ? POLICY_DENY_SCRIPTS : POLICY_DENY_CATALOG);
}

static char *describe_restriction(struct restriction by, const char *ending)
{
    auto_free char *key = policy_entry_key(by.entry);
    const char *notes = by.entry->notes, *verb = by.entry->blocked ? "blocks"
                                                 : by.entry->denial == POLICY_DENY_SCRIPTS
                                                     ? "denies the scripts of"
                                                     : "denies the catalog's grant to";
    return str_format("%s %s %s%s%s%s%s", name_of(by.policy), verb, key, ending, notes ? " (" : "",
                      notes ?: "", notes ? ")" : "");
}

static json_t *restriction_to_json(const struct package_answer *answer, struct restriction by)
{
    const struct policy_entry *entry = by.entry;
    if (!entry)
        return json_null();
    const char *kind = entry->blocked                         ? "block"
                       : entry->denial == POLICY_DENY_SCRIPTS ? "deny-scripts"
                                                              : "deny-catalog";
    return json_pack("{ss ss so so so so}", "kind", kind, "policy", owner_of(answer->policy, by.policy),
                     "file", json_from_bytes(by.policy->file), "name", json_from_bytes(entry->name), "range",
                     json_from_bytes(entry->range), "notes", json_from_bytes(entry->notes));
}

char *package_text_restriction(const struct package_answer *answer)
{
    const struct restriction by = restriction_of(answer);
    return by.entry ? describe_restriction(by, "") : NULL;
}

void package_text_restrictions(const struct package_answer *answer, struct strv *lines, json_t *list)
{
    const struct identity *identity = &answer->package->identity;
    const struct policy_entry *decisive = restriction_of(answer).entry;
    const struct policy *policies[RESTRICTION_POLICIES];
    const size_t count = restriction_list_policies(answer->policy, policies);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < policies[i]->entry_count; j++) {
            const struct restriction by = {policies[i], &policies[i]->entries[j]};
            const bool named =
                (by.entry->blocked || by.entry->denial) && str_equal(by.entry->name, identity->name);
            if (!named && by.entry != decisive)
                continue;
            const bool covers = package_range_covers(by.entry->range, identity->version);
            json_t *item = restriction_to_json(answer, by);
            json_object_set_new(item, "covers",
                                by.entry->range && !identity->version ? json_null() : json_boolean(covers));
            json_array_append_new(list, item);
            strv_take(lines, describe_restriction(by, covers ? "" : ", which is not this version"));
        }
    }
}

/* What one source expects; nothing if the decision did not take it. A NULL policy stands for the catalog. */
static void expected_by(const struct package_answer *answer, const struct policy *policy,
                        struct expected *part)
{
    const struct identity *identity = &answer->package->identity;
    const struct policy_entry *entry = policy ? policy_find(policy, identity_trusted_name(identity)) : NULL;
    const enum catalog_use use = answer->decision->catalog_use;
    auto_json json_t *measured = !policy && (use == CATALOG_APPLIED || use == CATALOG_OTHER_COMMANDS)
                                     ? catalog_entry(answer->catalog, identity->name)
                                     : NULL;
    expected_add_json(part, entry ? entry->ignored : json_object_get(measured, "ignore"));
    if (!expected_includes(&answer->decision->expected, part))
        expected_free(part);
}

static void add_expected_line(const struct package_answer *answer, const struct policy *policy,
                              struct strv *lines)
{
    static const char *const verbs[EXPECTED_KINDS] = {
        [EXPECTED_READ] = "read", [EXPECTED_WRITE] = "write", [EXPECTED_HOSTS] = "connect"};
    auto_expected struct expected part = {0};
    auto_strv struct strv kinds = {0};
    expected_by(answer, policy, &part);
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++) {
        auto_free char *items = strv_join(&part.of[kind], ", ");
        if (part.of[kind].count)
            strv_addf(&kinds, "%s %s", verbs[kind] ?: expected_kind_name(kind), items);
    }
    auto_free char *all = strv_join(&kinds, "; ");
    if (kinds.count)
        strv_addf(lines, "%s (still denied, and expected by %s)", all,
                  policy ? name_of(policy) : CATALOG_WORDS);
}

void package_text_expected(const struct package_answer *answer, struct strv *lines)
{
    add_expected_line(answer, NULL, lines);
    for (const struct policy *policy = answer->policy; policy; policy = policy->user)
        add_expected_line(answer, policy, lines);
}

static json_t *expected_of(const struct package_answer *answer, const struct policy *policy)
{
    auto_expected struct expected part = {0};
    expected_by(answer, policy, &part);
    return expected_to_json(&part) ?: json_object();
}

char *package_text_grantors(const struct package_answer *answer)
{
    const struct decision *decision = answer->decision;
    auto_strv struct strv names = {0};
    if (!grant_is_empty(&decision->from_catalog))
        strv_add(&names, answer->catalog->path ?: CATALOG_WORDS);
    if (!permit_is_empty(&decision->from_project))
        strv_add(&names, POLICY_FILE);
    if (!permit_is_empty(&decision->from_user))
        strv_add(&names, name_of(answer->policy->user));
    return names.count ? strv_join(&names, " and ") : NULL;
}

static json_t *grants_to_json(const struct decision *decision)
{
    auto_permit struct permit from_catalog = {0};
    permit_add(&from_catalog, &decision->from_catalog, GRANT_BY_CATALOG);
    return json_pack("{so so so}", "catalog", permit_to_json(&from_catalog), "project",
                     permit_to_json(&decision->from_project), "user", permit_to_json(&decision->from_user));
}

json_t *package_text_to_json(const struct package_answer *answer)
{
    const struct tree_package *package = answer->package;
    const struct identity *identity = &package->identity;
    const struct decision *decision = answer->decision;
    const enum script_presence presence = script_presence_of(package);
    const bool has_commands = !identity->commands_unknown || presence == SCRIPTS_NONE;
    auto_free char *origin = identity_origin(identity);
    json_t *value = json_pack(
        "{so so so so so sb sb ss so? sb}", "name", json_from_bytes(identity->name), "version",
        json_from_bytes(answer->stale.version ?: identity->version), "alias",
        json_from_bytes(identity->alias), "path", json_from_bytes(uninstalled_location(package)), "origin",
        json_from_bytes(origin), "installed", !identity->commands_unknown, "stale", answer->stale.is_stale,
        "scripts", script_presence_name(presence), "commands",
        has_commands ? manifest_scripts_to_json(package) : NULL, "prepared", package->needs_prepare);
    json_t *expected = json_pack(
        "{so so so}", "catalog", expected_of(answer, NULL), "project", expected_of(answer, answer->policy),
        "user", answer->policy->user ? expected_of(answer, answer->policy->user) : json_object());
    json_object_update_new(value,
                           json_pack("{ss so so so sb so so}", "source", decision_source(decision), "grant",
                                     permit_to_json(&decision->permit), "grants", grants_to_json(decision),
                                     "ignore", expected, "blocked", decision->blocked, "restriction",
                                     restriction_to_json(answer, restriction_of(answer)), "notices",
                                     json_from_strv(&decision->notices)));
    return value;
}

const char *package_text_strict(const struct policy *policy)
{
    const struct policy *strict = restriction_find_strict(policy);
    return strict ? name_of(strict) : NULL;
}

json_t *package_text_strict_to_json(const struct policy *policy)
{
    const struct policy *strict = restriction_find_strict(policy);
    return strict ? json_pack("{ss so}", "policy", owner_of(policy, strict), "file",
                              json_from_bytes(strict->file))
                  : json_null();
}
