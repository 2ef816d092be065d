#include "review/grants.h"

#include "base/str.h"
#include "policy/decide.h"
#include "policy/remedy.h"
#include "review/place.h"
#include "review/releases.h"

#include <string.h>

void grant_difference_free(struct grant_difference *difference)
{
    terms_free(&difference->gained);
    terms_free(&difference->renewed);
    terms_free(&difference->named_hosts);
    terms_free(&difference->lapsed);
    terms_free(&difference->withheld);
}

void grants_add_any_version(struct terms *terms, const struct policy *policy, const char *name)
{
    const struct policy_entry *entry = policy_find(policy, name);
    for (size_t i = 0; entry && i < entry->allowance_count; i++)
        if (entry->allowances[i].any_version)
            terms_add_grant(terms, entry->allowances[i].grant, GRANT_BY_USER);
}

bool grants_is_in_use(const struct side *side, const char *name, const struct policy_allowance *allowance)
{
    /* Only a package that is not the registry's can be sorted under another name. */
    size_t count = side->release_count;
    const struct release *releases = source_kind_of(allowance->origin ?: "registry") == SOURCE_REGISTRY
                                         ? releases_named(side, name, &count)
                                         : side->releases;
    for (size_t i = 0; i < count; i++)
        if (str_equal(releases[i].identity.name, name) &&
            policy_allowance_fits(allowance, &releases[i].identity))
            return true;
    return false;
}

static void add_from_policy(struct terms *terms, const struct policy *policy, const struct identity *identity)
{
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        auto_permit struct permit permit = {0};
        decide_project(policy, identity, os, &permit);
        terms_add_permit(terms, &permit, os);
    }
}

/* Gives whether the policy denies the catalog's entry. */
static bool add_from_catalog(struct terms *terms, const struct catalog *catalog, const struct policy *policy,
                             const struct identity *identity)
{
    bool denied = false;
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        auto_decision struct decision decision = {0};
        auto_permit struct permit permit = {0};
        decide(catalog, policy, identity, os, &decision);
        permit_add(&permit, &decision.from_catalog, GRANT_BY_CATALOG);
        terms_add_permit(terms, &permit, os);
        denied = decision.catalog_use == CATALOG_DENIED;
    }
    return denied;
}

static bool is_for_place(const struct policy_allowance *allowance, const struct release *release)
{
    if (!policy_allowance_is_akin(allowance, &release->identity))
        return false;
    const char *colon = strchr(allowance->origin, ':');
    auto_free char *source = str_copy(colon ? colon + 1 : NULL);
    auto_free char *place =
        place_of(&(struct tree_package){.identity = {.kind = release->identity.kind, .source = source}});
    return str_equal(place, release->place);
}

/* The upgrade may be in the base already, and the change be only the renewal. */
static void add_lapsed_in_base(struct terms *terms, const struct side *base, const struct release *release)
{
    const struct policy_entry *entry = policy_find(&base->policy, release->identity.name);
    for (size_t i = 0; entry && i < entry->allowance_count; i++)
        if (is_for_place(&entry->allowances[i], release) &&
            !grants_is_in_use(base, entry->name, &entry->allowances[i]))
            terms_add_grant(terms, entry->allowances[i].grant, GRANT_BY_USER);
}

/* What the working tree's policy still holds for the former release, and not for this one. */
static void find_lapsed(const struct side *work, const struct release *release, const struct terms *has,
                        struct grant_difference *difference)
{
    const struct policy_entry *entry = policy_find(&work->policy, release->identity.name);
    difference->plainly_renewable = true;
    for (size_t i = 0; entry && i < entry->allowance_count; i++) {
        const struct policy_allowance *allowance = &entry->allowances[i];
        if (policy_allowance_fits(allowance, &release->identity))
            difference->plainly_renewable = false;
        else if (policy_allowance_fits(allowance, &release->former->identity))
            terms_add_grant(&difference->lapsed, allowance->grant, GRANT_BY_USER);
    }
    terms_subtract(&difference->lapsed, has);
}

/* A grant that is smaller because this version needs less has not lapsed. */
static void find_withheld(const struct catalog *catalog, const struct release *release,
                          const struct terms *had, const struct terms *has, struct terms *withheld)
{
    auto_json json_t *entry = catalog_entry(catalog, release->former->identity.name);
    auto_terms struct terms offered = {0};
    const char *band;
    if (entry)
        terms_add_grant(&offered, catalog_grant(catalog, entry, release->identity.version, &band),
                        GRANT_BY_CATALOG);
    terms_add_all(withheld, had);
    terms_intersect(withheld, &offered);
    terms_subtract(withheld, has);
}

static void find_renewed(const struct comparison *comparison, const struct release *release,
                         const struct terms *own, const struct terms *had,
                         struct grant_difference *difference)
{
    auto_terms struct terms bound = {0}, unchanged = {0};
    add_from_policy(&unchanged, &comparison->base->policy, &release->identity);
    terms_add_all(&difference->renewed, own);
    terms_intersect(&difference->renewed, had);
    terms_subtract(&difference->renewed, &unchanged);
    terms_add_all(&difference->named_hosts, own);
    terms_intersect(&difference->named_hosts, had);
    terms_keep_kind(&difference->named_hosts, TERM_HOST);
    terms_add_all(&bound, had);
    terms_keep_kind(&bound, TERM_HOST);
    terms_subtract(&difference->named_hosts, &bound);
    terms_subtract(&difference->renewed, &difference->named_hosts);
}

void grants_compare(const struct comparison *comparison, const struct release *release, bool has_scripts,
                    bool ran, struct grant_difference *difference)
{
    const struct side *base = comparison->base, *work = comparison->work;
    const struct release *former = ran ? release->former : NULL;
    auto_terms struct terms own = {0}, has = {0}, had = {0}, had_from_catalog = {0}, told = {0};
    add_from_policy(&own, &work->policy, &release->identity);
    terms_add_all(&has, &own);
    const bool denied =
        has_scripts && add_from_catalog(&has, comparison->catalog, &work->policy, &release->identity);
    terms_add_all(&difference->gained, &has);
    /* compare_policies tells of a grant to every release. */
    if (ran && release->identity.kind == SOURCE_REGISTRY)
        grants_add_any_version(&told, &work->policy, release->identity.name);
    terms_subtract(&difference->gained, &told);
    if (!former)
        return;
    if (has_scripts)
        add_from_catalog(&had_from_catalog, comparison->base_catalog, &base->policy, &former->identity);
    if (str_equal(former->place, release->place))
        add_from_policy(&had, &base->policy, &former->identity);
    add_lapsed_in_base(&had, base, release);
    terms_add_all(&had, &had_from_catalog);
    add_from_policy(&had, &base->policy, &release->identity);
    terms_subtract(&difference->gained, &had);
    terms_subtract(&own, &told);
    find_renewed(comparison, release, &own, &had, difference);
    find_lapsed(work, release, &has, difference);
    if (!has_scripts)
        terms_keep_kind(&difference->lapsed, TERM_BIN);
    if (!denied && !release->same)
        find_withheld(comparison->catalog, release, &had_from_catalog, &has, &difference->withheld);
}

static struct change *tell(struct changes *changes, enum change_kind kind, const struct release *release,
                           const struct terms *terms, const char *summary)
{
    if (!terms->count)
        return NULL;
    struct change *change = changes_add(changes, kind, release_subject(release), summary);
    terms_describe(terms, change);
    return change;
}

static void tell_lapse(struct changes *changes, const struct release *release, const struct terms *terms,
                       bool plainly, const char *summary)
{
    struct change *change = tell(changes, CHANGE_LAPSE, release, terms, summary);
    auto_strv struct strv words = {0};
    if (change && !plainly)
        terms_to_options(terms, &words);
    if (change && (plainly || words.count))
        change->remedy = remedy_command(&release->identity, &words);
}

void grants_tell(struct changes *changes, const struct release *release,
                 const struct grant_difference *difference)
{
    tell(changes, CHANGE_GRANT, release, &difference->gained, "is granted more");
    tell_lapse(changes, release, &difference->lapsed, difference->plainly_renewable,
               "loses its grant in " POLICY_FILE ", which is for another release");
    tell_lapse(changes, release, &difference->withheld, false,
               "loses a grant that the catalog withholds from this release");
    tell(changes, CHANGE_RENEWED, release, &difference->renewed, "has its grant renewed");
    tell(changes, CHANGE_NAMED_HOST, release, &difference->named_hosts,
         "keeps a host by name, and may now reach it at a private address too");
}
