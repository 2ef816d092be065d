#include "managers/bun/bun.h"

#include "base/str.h"
#include "managers/program.h"
#include "tree/tree.h"

#define LOCKED_BEFORE "locked before"
#define FLAGS_SINCE "1.5.0"

/* An entry is [locator, ..., details, ...]. */
static bool is_flagged(const json_t *entry)
{
    const json_t *item;
    size_t index;
    json_array_foreach (entry, index, item)
        if (json_is_true(json_object_get(item, "hasInstallScript")))
            return true;
    return false;
}

static const char *locator_of(const json_t *entry)
{
    return json_string_value(json_array_get(entry, 0)) ?: "";
}

void bun_note_locked(const struct project *project, const json_t *lock)
{
    /* Bun makes its first lockfile from one of these, if there is one. */
    static const char *const foreign[] = {"package-lock.json", "yarn.lock", "pnpm-lock.yaml"};
    for (size_t i = 0; !lock && i < COUNT_OF(foreign); i++)
        if (manager_has_file(project->root, foreign[i]))
            return;
    json_t *locators = json_object(), *entry;
    const char *key;
    json_object_foreach (json_object_get(lock, "packages"), key, entry)
        json_object_set_new(locators, locator_of(entry), json_true());
    json_object_set_new(project->looked_up, LOCKED_BEFORE, locators);
}

/*
 * An earlier Bun wrote no flag, and a later one adds none to an entry that is there. Nor is there any if the
 * registry leaves it out.
 */
void bun_take_promises(const struct project *project, const json_t *lock, struct tree *tree)
{
    bool has_flags = false;
    const char *key;
    const json_t *any;
    json_object_foreach (json_object_get(lock, "packages"), key, any)
        has_flags = has_flags || is_flagged(any);
    const json_t *before = has_flags ? json_object_get(project->looked_up, LOCKED_BEFORE) : NULL;
    tree_foreach (package, tree) {
        if (!package->lock_key || (package->identity.kind != SOURCE_REGISTRY && !package->doubt))
            continue;
        const json_t *entry = json_object_get(json_object_get(lock, "packages"), package->lock_key);
        if (is_flagged(entry))
            package->promise = TREE_PROMISES_SOME;
        else if (package->has_scripts && before && !json_object_get(before, locator_of(entry)) &&
                 manager_is_at_least(project, FLAGS_SINCE))
            package->promise = TREE_PROMISES_NONE;
    }
}
