#include "policy/decide.h"

#include "base/str.h"
#include "policy/commands.h"
#include "policy/project_entry.h"
#include "policy/remedy.h"
#include "policy/restriction.h"
#include "policy/sensitive.h"
#include "policy/shortfall.h"

void decision_free(struct decision *decision)
{
    permit_free(&decision->permit);
    expected_free(&decision->expected);
    strv_free(&decision->notices);
    free(decision->band);
    grant_free(&decision->from_catalog);
    permit_free(&decision->from_project);
    permit_free(&decision->from_user);
    free(decision->denied_by);
    free(decision->renewal);
    free(decision->unverified);
    json_decref(decision->unverified_hosts);
    free(decision->remark);
    *decision = (struct decision){0};
}

const char *decision_source(const struct decision *decision)
{
    static const char *const sources[2][2][2] = {
        {{"none", "user"}, {"project", "project+user"}},
        {{"catalog", "catalog+user"}, {"catalog+project", "catalog+project+user"}}};
    return decision->skip
               ? "denied"
               : sources[decision->catalog_use == CATALOG_APPLIED][!permit_is_empty(&decision->from_project)]
                        [!permit_is_empty(&decision->from_user)];
}

static void drop_project_paths(struct strv *paths)
{
    auto_strv struct strv all = *paths;
    *paths = (struct strv){0};
    strv_foreach (path, &all)
        if (anchor_scope(path) != SCOPE_PROJECT)
            strv_add(paths, path);
}

/* Outside a project, the tree's root is the global prefix or a cache of tools, and no grant meant that. */
static void resolve_for(const struct identity *identity, const json_t *value, enum grant_os os,
                        struct grant *grant)
{
    grant_resolve(value, os, grant);
    if (!identity->release[0])
        return;
    grant->read &= ~(unsigned)SCOPE_PROJECT;
    grant->write &= ~(unsigned)SCOPE_PROJECT;
    if (grant_has_paths(grant)) {
        drop_project_paths(&grant->read_paths);
        drop_project_paths(&grant->write_paths);
        grant_fit_scopes(grant);
    }
}

/* Rules 5 and 6 of docs/catalog.md. Returns why the grant is less for them, as a clause. */
static const char *narrow(const struct catalog *catalog, const json_t *entry, const struct identity *identity,
                          struct decision *decision, struct shortfall *shortfall)
{
    const json_t *measured = json_object_get(entry, "measured");
    /* An entry of the user's own catalog that names no release applies to every release. */
    const bool unmeasured = !json_object_get(measured, identity->version) && (measured || catalog->built_in);
    const bool guarded = catalog->built_in || json_object_get(entry, "inferred");
    const struct withholding rules = {.sensitive = guarded && !(identity->direct && decision->measured),
                                      .writes = unmeasured && !identity->direct,
                                      .whole_scopes = unmeasured};
    shortfall_withhold(shortfall, rules, &decision->from_catalog);
    if (unmeasured)
        return identity->direct
                   ? "this version was not measured"
                   : "this version was not measured, and the project does not depend on it directly";
    return identity->direct ? "its entry is not verified" : "the project does not depend on it directly";
}

/* Rules 1 to 4. Sets `catalog_use`, and returns why the entry is withheld, as a clause; or NULL. */
static char *judge_release(const json_t *entry, const struct identity *identity, struct decision *decision)
{
    json_t *measured = json_object_get(entry, "measured");
    const char *integrity = json_text(json_object_get(measured, identity->version), "integrity");
    if (identity->kind != SOURCE_REGISTRY) {
        decision->catalog_use = CATALOG_NOT_REGISTRY;
        return str_copy("it is not the registry's package of that name");
    }
    if (checksum_compare(integrity, identity->checksum) == CHECKSUM_DIFFERENT) {
        decision->catalog_use = CATALOG_OTHER_INTEGRITY;
        return str_copy("the lockfile's integrity is not that of the release that was measured");
    }
    if (identity->doubted_dependency && !grant_is_empty(&decision->from_catalog)) {
        decision->catalog_use = CATALOG_DOUBTED_DEPENDENCY;
        return str_format("it would load %s, which may not be what it asked for. Pin that name with an "
                          "override, then delete node_modules and install with a new lockfile",
                          identity->doubted_dependency);
    }
    char *change = commands_describe_change(identity, measured);
    decision->catalog_use = change ? CATALOG_OTHER_COMMANDS : CATALOG_APPLIED;
    return change;
}

/* Takes the grant away, and warns if that costs anything. Other bytes under a measured version always do. */
static void refuse_entry(const struct identity *identity, const char *cause, struct decision *decision)
{
    auto_shortfall struct shortfall lost = {.granted = &decision->permit};
    shortfall_withhold(&lost, (struct withholding){.all = true}, &decision->from_catalog);
    auto_free char *label = identity_label(identity);
    if (decision->catalog_use != CATALOG_OTHER_COMMANDS) {
        if (lost.grave || decision->catalog_use == CATALOG_OTHER_INTEGRITY)
            strv_addf(&decision->notices, "%s gets no grant from the catalog: %s.", label, cause);
    } else if (lost.grave) {
        strv_take(&decision->notices, shortfall_describe(&lost, identity, cause));
    } else {
        decision->remark = shortfall_describe(&lost, identity, cause);
    }
}

/* A mark is the whole entry's, or that of some hosts, of which only those in the grant matter. */
static void read_marks(const json_t *entry, const struct identity *identity, struct decision *decision)
{
    const json_t *marks = json_object_get(entry, "unverified");
    decision->unverified = str_copy(json_text(entry, "unverified"));
    decision->listed = json_object_get(json_object_get(entry, "measured"), identity->version) != NULL;
    decision->measured = decision->listed && !decision->unverified;
    strv_foreach (host, &decision->from_catalog.hosts) {
        if (!json_text(marks, host))
            continue;
        decision->unverified_hosts = decision->unverified_hosts ?: json_object();
        json_object_set_new(decision->unverified_hosts, host, json_from_bytes(json_text(marks, host)));
    }
}

/* A tool that keeps its cache in ~/.cache on Linux keeps it there on a Mac too, or in ~/Library/Caches. */
static void add_macos_caches(struct grant *grant)
{
    auto_strv struct strv twins = {0};
    strv_foreach (cache, &grant->home_caches) {
        const char *tool = str_after(cache, ".cache/");
        auto_free char *twin = tool && *tool ? str_format("$home/Library/Caches/%s", tool) : NULL;
        if (twin && !sensitive_anywhere(twin, true))
            strv_add(&twins, str_after(twin, anchor_prefix(ANCHOR_HOME)));
    }
    strv_add_all(&grant->home_caches, &twins);
    strv_sort_unique(&grant->home_caches);
}

static void apply_catalog(const struct catalog *catalog, const struct identity *identity, enum grant_os os,
                          struct decision *decision)
{
    auto_json json_t *entry = catalog_entry(catalog, identity->name);
    if (!entry)
        return;
    const char *band;
    const json_t *value = catalog_grant(catalog, entry, identity->version, &band);
    resolve_for(identity, value, os, &decision->from_catalog);
    if (os == GRANT_MACOS && !json_object_get(json_object_get(value, grant_os_key(os)), "writePaths"))
        add_macos_caches(&decision->from_catalog);
    decision->band = str_copy(band);
    read_marks(entry, identity, decision);
    if (decision->denied_by) {
        decision->catalog_use = CATALOG_DENIED;
        grant_free(&decision->from_catalog);
        return;
    }
    auto_free char *cause = judge_release(entry, identity, decision);
    /* Expected denials grant nothing, so another version's changed commands do not cost them. */
    const bool changed = decision->catalog_use == CATALOG_OTHER_COMMANDS && !decision->listed;
    if ((!cause || changed) && !identity->doubted_dependency)
        expected_add_json(&decision->expected, json_object_get(entry, "ignore"));
    auto_shortfall struct shortfall narrowed = {.granted = &decision->permit};
    const char *why_narrowed = narrow(catalog, entry, identity, decision, &narrowed);
    if (cause) {
        refuse_entry(identity, cause, decision);
        return;
    }
    decision->remark = shortfall_describe(&narrowed, identity, why_narrowed);
    decision->relays = json_object_get(entry, "startsPostinstall") &&
                       permit_is_empty(&decision->from_project) && permit_is_empty(&decision->from_user);
    permit_add(&decision->permit, &decision->from_catalog, GRANT_BY_CATALOG);
}

void decision_add_remark(struct decision *decision)
{
    if (!decision->remark)
        return;
    decision->info_notice = decision->remark;
    strv_take(&decision->notices, TAKE(decision->remark));
}

/* Returns whether any allowance is for this release. */
static bool add_allowances(const struct policy *policy, const struct identity *identity, enum grant_os os,
                           struct permit *permit)
{
    const struct policy_entry *entry = policy_find(policy, identity->name);
    bool fitted = false;
    for (size_t i = 0; entry && i < entry->allowance_count; i++) {
        if (!policy_allowance_fits(&entry->allowances[i], identity))
            continue;
        auto_grant struct grant grant = {0};
        resolve_for(identity, entry->allowances[i].grant, os, &grant);
        permit_add(permit, &grant, GRANT_BY_USER);
        fitted = true;
    }
    return fitted;
}

void decide_project(const struct policy *policy, const struct identity *identity, enum grant_os os,
                    struct permit *permit)
{
    for (; policy; policy = policy->user)
        add_allowances(policy, identity, os, permit);
}

/* Why a granted path is worth a word, or NULL. A tool's cache is not, unless others build from it. */
static const char *why_private(const char *path, bool write)
{
    if (path[0] == '/')
        return "outside the project and the home";
    if (anchor_scope(path) != SCOPE_HOME)
        return NULL;
    if (sensitive_find(path, SENSITIVE_SECRET))
        return "which may hold your secrets";
    if (write && sensitive_find(path, SENSITIVE_CODE))
        return "where what it leaves can run later, unconfined";
    return anchor_is_in_caches(path) ? NULL : "in your home";
}

static void announce_paths(const struct strv *paths, const char *anchor, const char *label, const char *verb,
                           struct strv *notices)
{
    strv_foreach (rest, paths) {
        auto_free char *path = str_format("%s%s", anchor, rest), *typed = remedy_typed_path(path);
        const char *why = why_private(path, str_equal(verb, "write"));
        if (why)
            strv_addf(notices, POLICY_FILE " lets %s %s %s, %s.", label, verb, typed, why);
    }
}

/* Anybody's commit can change the project's file, so each build says what it gives of the user's own. */
static void announce(const struct permit *permit, const char *label, bool every_variable,
                     struct strv *notices)
{
    announce_paths(&permit->read_paths, "", label, "read", notices);
    announce_paths(&permit->write_paths, "", label, "write", notices);
    announce_paths(&permit->home_caches, anchor_prefix(ANCHOR_HOME), label, "write", notices);
    if ((permit->read | permit->write) & (SCOPE_HOME | SCOPE_DISK))
        strv_addf(notices, POLICY_FILE " opens %s to %s, but for the well-known secrets.",
                  (permit->read | permit->write) & SCOPE_DISK ? "the whole disk" : "your whole home", label);
    strv_foreach (name, &permit->env)
        if (every_variable || sensitive_env(name))
            strv_addf(notices, POLICY_FILE " lets %s see your $%s, which may be a credential.", label, name);
}

/* The user's policy serves every project, so a mere namesake there is no grant that has lapsed. */
static void apply_policy(const struct policy *policy, bool of_user, const struct identity *identity,
                         enum grant_os os, struct decision *decision)
{
    const struct policy_entry *entry = policy_find(policy, identity->name);
    struct permit *own = of_user ? &decision->from_user : &decision->from_project;
    const bool fitted = add_allowances(policy, identity, os, own);
    add_allowances(policy, identity, os, &decision->permit);
    const struct policy_entry *named = policy_find(policy, identity_trusted_name(identity));
    expected_add_json(&decision->expected, named ? named->ignored : NULL);
    bool lapsed = false;
    for (size_t i = 0; entry && !fitted && i < entry->allowance_count; i++)
        lapsed |= !of_user || policy_allowance_is_akin(&entry->allowances[i], identity);
    auto_free char *label = identity_label(identity);
    if (lapsed && !decision->renewal)
        decision->renewal = remedy_command(identity, &(struct strv){0});
    if (lapsed)
        strv_addf(&decision->notices,
                  "%s gets no grant from %s: that was written for another version, "
                  "source or checksum. To renew it: %s",
                  label, policy->name ?: POLICY_FILE, decision->renewal);
    if (!of_user)
        announce(own, label, false, &decision->notices);
    strv_foreach (name, &own->env)
        if (grant_why_unpassable(name))
            strv_addf(&decision->notices, "%s does not see your $%s: %s.", label, name,
                      grant_why_unpassable(name));
}

static void apply_baseline(const struct catalog *catalog, struct permit *permit)
{
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(catalog->root, "baseline"), index, item) {
        char *path = catalog_baseline_path(json_text(item, "path"));
        const bool write = json_is_true(json_object_get(item, "write"));
        if (path)
            strv_take(write ? &permit->baseline_write : &permit->baseline_read, path);
    }
    json_array_foreach (json_object_get(catalog->root, "env"), index, item)
        strv_setenv(&permit->baseline_env, json_text(item, "name"), json_text(item, "value"));
    strv_sort_unique(&permit->baseline_read);
    strv_sort_unique(&permit->baseline_write);
    strv_sort_unique(&permit->baseline_env);
}

void decide(const struct catalog *catalog, const struct policy *policy, const struct identity *identity,
            enum grant_os os, struct decision *decision)
{
    const struct policy *blocking = restriction_find_block(policy, identity).policy;
    const struct policy *skipping =
        blocking ?: restriction_find_denial(policy, identity, POLICY_DENY_SCRIPTS).policy;
    const struct policy *denying =
        skipping ?: restriction_find_denial(policy, identity, POLICY_DENY_CATALOG).policy;
    *decision = (struct decision){.skip = skipping != NULL,
                                  .blocked = blocking != NULL,
                                  .denied_by = denying ? str_copy(denying->name ?: POLICY_FILE) : NULL};
    if (!decision->skip) {
        apply_policy(policy, false, identity, os, decision);
        if (policy->user)
            apply_policy(policy->user, true, identity, os, decision);
        apply_baseline(catalog, &decision->permit);
    }
    apply_catalog(catalog, identity, os, decision);
}

void decide_profile(const struct policy *policy, enum grant_os os, struct profile_decision *decision)
{
    *decision = (struct profile_decision){0};
    for (const struct policy *each = policy; each; each = each->user) {
        const json_t *entry = project_entry_find(each);
        auto_grant struct grant grant = {0};
        grant_resolve(json_object_get(entry, "grant"), os, &grant);
        permit_add(&decision->permit, &grant, GRANT_BY_USER);
        permit_add(each == policy ? &decision->from_project : &decision->from_user, &grant, GRANT_BY_USER);
        expected_add_json(&decision->expected, json_object_get(entry, "ignore"));
        if (json_object_get(entry, "unconfined") && !decision->unconfined_by)
            decision->unconfined_by = each->name ?: POLICY_FILE;
    }
    announce(&decision->from_project, DECIDE_PROFILE_LABEL, true, &decision->notices);
    strv_foreach (host, &decision->from_project.user_hosts)
        strv_addf(&decision->notices,
                  POLICY_FILE " lets " DECIDE_PROFILE_LABEL " connect to %s, which may hand out credentials.",
                  host);
}

void profile_decision_free(struct profile_decision *decision)
{
    permit_free(&decision->permit);
    permit_free(&decision->from_project);
    permit_free(&decision->from_user);
    expected_free(&decision->expected);
    strv_free(&decision->notices);
    *decision = (struct profile_decision){0};
}
