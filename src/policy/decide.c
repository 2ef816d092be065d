#include "policy/decide.h"

#include "base/str.h"
#include "policy/project_entry.h"
#include "policy/remedy.h"
#include "policy/restriction.h"
#include "policy/sensitive.h"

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

static bool has_commands(const struct identity *identity, const json_t *scripts)
{
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++)
        if (!str_equal(identity->commands[event], json_text(scripts, lifecycle_name(event))))
            return false;
    return true;
}

/*
 * A measured version must have the commands measured for it; any other version, those of some measured
 * version.
 */
static bool commands_match(const struct identity *identity, json_t *measured)
{
    const json_t *own = json_object_get(json_object_get(measured, identity->version), "scripts");
    if (identity->commands_unknown || own)
        return identity->commands_unknown || has_commands(identity, own);
    bool known = false;
    const char *version;
    const json_t *facts;
    json_object_foreach (measured, version, facts) {
        const json_t *scripts = json_object_get(facts, "scripts");
        if (scripts && has_commands(identity, scripts))
            return true;
        known |= scripts != NULL;
    }
    return !known;
}

static enum catalog_use catalog_use_of(const json_t *entry, const struct identity *identity)
{
    json_t *measured = json_object_get(entry, "measured");
    const char *integrity = json_text(json_object_get(measured, identity->version), "integrity");
    if (identity->kind != SOURCE_REGISTRY)
        return CATALOG_NOT_REGISTRY;
    if (checksum_compare(integrity, identity->checksum) == CHECKSUM_DIFFERENT)
        return CATALOG_OTHER_INTEGRITY;
    return commands_match(identity, measured) ? CATALOG_APPLIED : CATALOG_OTHER_COMMANDS;
}

/* The parts of the catalog's grant that a release does not get. */
struct withholding {
    const struct permit *project; /* what the policies grant */
    bool sensitive, writes;
    struct strv flags; /* of `allow`, for what the project does not grant either */
    bool has_no_flag;  /* something else is withheld, which no flag of `allow` can grant */
};

static bool project_covers(const struct strv *granted, const char *path)
{
    strv_foreach (outer, granted)
        if (anchor_whole_scope(outer) ? str_equal(outer, path) : anchor_covers(outer, path))
            return true;
    return false;
}

static void add_allow_flag(struct withholding *withholding, const char *path, bool write)
{
    const struct permit *project = withholding->project;
    const unsigned scopes = project->write | (write ? 0 : project->read);
    if ((anchor_whole_scope(path) & scopes) || project_covers(&project->write_paths, path) ||
        (!write && project_covers(&project->read_paths, path)))
        return;
    strv_add(&withholding->flags, write ? "--write" : "--read");
    strv_take(&withholding->flags, remedy_typed_path(path));
}

/* With `whole`, a path that stands for a whole scope is withheld too. */
static void withhold_paths(struct withholding *withholding, struct strv *paths, const char *prefix,
                           bool write, bool whole)
{
    struct strv kept = {0};
    strv_foreach (item, paths) {
        auto_free char *path = *prefix ? str_format("%s%s/", prefix, item) : str_copy(item);
        const bool sensitive =
            sensitive_find(path, SENSITIVE_SECRET) || (write && sensitive_find(path, SENSITIVE_CODE));
        if ((withholding->sensitive && sensitive) || (withholding->writes && write) ||
            (whole && anchor_whole_scope(path)))
            add_allow_flag(withholding, path, write);
        else
            strv_add(&kept, item);
    }
    strv_free(paths);
    *paths = kept;
}

static void withhold_scopes(struct withholding *withholding, unsigned *scopes, bool write)
{
    if (*scopes & SCOPE_PROJECT)
        add_allow_flag(withholding, anchor_prefix(ANCHOR_PROJECT), write);
    if (*scopes & SCOPE_HOME)
        add_allow_flag(withholding, anchor_prefix(ANCHOR_HOME), write);
    withholding->has_no_flag |= *scopes & (SCOPE_DEPS | SCOPE_DISK) & ~withholding->project->write;
    *scopes = 0;
}

static void withhold(struct withholding *withholding, struct grant *grant, bool whole)
{
    const size_t before = grant->read_paths.count + grant->write_paths.count;
    if (grant_has_whole_scope(grant) && whole)
        withhold_scopes(withholding, &grant->read, false);
    if (grant_has_whole_scope(grant) && (whole || (withholding->sensitive && grant->write == SCOPE_DISK)))
        withhold_scopes(withholding, &grant->write, true);
    withhold_paths(withholding, &grant->read_paths, "", false, whole);
    withhold_paths(withholding, &grant->write_paths, "", true, whole);
    withhold_paths(withholding, &grant->home_caches, anchor_prefix(ANCHOR_HOME), true, whole);
    if (grant->read_paths.count + grant->write_paths.count < before)
        grant_fit_scopes(grant);
}

/* A release that nobody has measured may be hijacked, and the user did not choose an indirect dependency. */
static void narrow_catalog_grant(const struct catalog *catalog, const struct identity *identity,
                                 bool unmeasured, struct decision *decision)
{
    struct withholding withholding = {.project = &decision->permit,
                                      .sensitive =
                                          catalog->built_in && !(identity->direct && decision->measured),
                                      .writes = unmeasured && !identity->direct};
    withhold(&withholding, &decision->from_catalog, unmeasured);
    auto_strv struct strv flags = withholding.flags;
    auto_free char *label = identity_label(identity), *line = remedy_command(identity, &flags);
    auto_free char *remedy = flags.count ? str_format(" To allow them: %s", line) : str_copy("");
    const bool reduced = flags.count || withholding.has_no_flag;
    if (unmeasured) {
        strv_addf(&decision->notices,
                  "%s is not measured, so it gets the catalog's grant for other releases%s.%s", label,
                  !reduced           ? ""
                  : identity->direct ? ", less whole scopes and sensitive paths"
                                     : ", less all writes outside its own directory",
                  remedy);
        decision->info_notice = decision->notices.items[decision->notices.count - 1];
    } else if (reduced) {
        strv_addf(&decision->notices, "%s does not get the catalog's %s: %s.%s", label,
                  flags.count ? "paths that lead to unconfined code or to secrets"
                              : "write to the whole disk",
                  identity->direct ? "the catalog has not measured this version"
                                   : "the project does not depend on it directly",
                  remedy);
    }
}

static void apply_catalog(const struct catalog *catalog, const struct identity *identity, enum grant_os os,
                          struct decision *decision)
{
    static const char *const causes[CATALOG_DENIED + 1] = {
        [CATALOG_NOT_REGISTRY] = "it is not the registry's package of that name",
        [CATALOG_OTHER_INTEGRITY] = "the lockfile's integrity is not that of the release that was measured",
        [CATALOG_OTHER_COMMANDS] = "its commands differ from the measured ones, as a hijacked release's do",
    };
    auto_json json_t *entry = catalog_entry(catalog, identity->name);
    if (!entry)
        return;
    const char *band;
    const json_t *grant = catalog_band(entry, identity->version, &band),
                 *measured = json_object_get(entry, "measured");
    const bool known = json_object_get(measured, identity->version) != NULL;
    auto_free char *label = identity_label(identity);
    decision->band = str_copy(band);
    decision->unverified = str_copy(json_text(entry, "unverified"));
    decision->measured = known && !decision->unverified;
    decision->catalog_use = decision->denied_by ? CATALOG_DENIED : catalog_use_of(entry, identity);
    resolve_for(identity, grant, os, &decision->from_catalog);
    /* With no grant to lose, only a release that is not the measured one of its version is worth a word. */
    if (causes[decision->catalog_use] &&
        (!grant_is_empty(&decision->from_catalog) || (known && identity->kind == SOURCE_REGISTRY)))
        strv_addf(&decision->notices, "%s gets no grant from the catalog: %s.", label,
                  causes[decision->catalog_use]);
    if (decision->catalog_use != CATALOG_APPLIED)
        grant_free(&decision->from_catalog);
    if (decision->catalog_use == CATALOG_APPLIED && !identity->doubted_dependency)
        expected_add_json(&decision->expected, json_object_get(entry, "ignore"));
    if (grant_is_empty(&decision->from_catalog))
        return;
    if (identity->doubted_dependency) {
        decision->catalog_use = CATALOG_DOUBTED_DEPENDENCY;
        grant_free(&decision->from_catalog);
        strv_addf(&decision->notices,
                  "%s gets no grant from the catalog: it would load %s, which may not be what it asked for. "
                  "Pin that name with an override, then delete node_modules and install with a new lockfile.",
                  label, identity->doubted_dependency);
        return;
    }
    /* An entry of the user's own catalog that names no release applies to every release. */
    narrow_catalog_grant(catalog, identity, !known && (measured || catalog->built_in), decision);
    permit_add(&decision->permit, &decision->from_catalog, GRANT_BY_CATALOG);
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
    return anchor_covers("$home/.cache", path) ? NULL : "in your home";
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
