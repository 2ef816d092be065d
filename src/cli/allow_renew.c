#include "cli/allow_renew.h"

#include "base/str.h"
#include "policy/edit.h"

static bool fits_installed(const struct tree *tree, const char *name,
                           const struct policy_allowance *allowance)
{
    for (size_t i = 0; i < tree->count; i++)
        if (str_equal(tree->packages[i].identity.name, name) &&
            policy_allowance_fits(allowance, &tree->packages[i].identity))
            return true;
    return false;
}

static bool has_fitting_allowance(const struct policy_entry *entry, size_t count,
                                  const struct identity *identity)
{
    for (size_t i = 0; i < count; i++)
        if (policy_allowance_fits(&entry->allowances[i], identity))
            return true;
    return false;
}

void allow_renew(const struct subject *subject, struct policy_entry *entry)
{
    const size_t before = entry->allowance_count;
    bool outdated = false;
    for (size_t i = 0; i < before; i++)
        outdated |= !fits_installed(&subject->tree, entry->name, &entry->allowances[i]);
    for (size_t p = 0; p < subject->count; p++) {
        const struct identity *identity = &subject->packages[p]->identity;
        if (!str_equal(identity->name, entry->name) || has_fitting_allowance(entry, before, identity))
            continue;
        for (size_t i = 0; i < before; i++)
            if (!outdated || !fits_installed(&subject->tree, entry->name, &entry->allowances[i]))
                edit_rebind(entry, i, identity);
    }
    for (size_t i = 0; entry->allowance_count > before && i < before; i++)
        if (!entry->allowances[i].any_version &&
            !fits_installed(&subject->tree, entry->name, &entry->allowances[i]))
            policy_allowance_free(&entry->allowances[i]);
    edit_drop_empty(entry);
}

void allow_renew_shared(const struct subject *subject, struct policy_entry *entry)
{
    const size_t before = entry->allowance_count;
    for (size_t p = 0; p < subject->count; p++) {
        const struct identity *identity = &subject->packages[p]->identity;
        if (!str_equal(identity->name, entry->name) || has_fitting_allowance(entry, before, identity))
            continue;
        for (size_t i = 0; i < before; i++)
            if (policy_allowance_is_akin(&entry->allowances[i], identity))
                edit_rebind(entry, i, identity);
    }
}

void allow_loosen(struct policy_entry *entry)
{
    for (size_t i = 0, before = entry->allowance_count; i < before; i++) {
        if (str_equal(entry->allowances[i].origin, source_kind_name(SOURCE_REGISTRY))) {
            edit_rebind(entry, i, NULL);
            policy_allowance_free(&entry->allowances[i]);
        }
    }
    edit_drop_empty(entry);
}
