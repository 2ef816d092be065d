#include "corpus/catalog/inferred_hooks.h"

#include "policy/semver.h"
#include "policy/sensitive.h"

static bool is_inferred(const struct result *result)
{
    strv_foreach (path, &result->need.write_paths)
        if (!result->own && sensitive_is_granted_by(path, true))
            return true;
    return false;
}

void inferred_hooks_mark(json_t *entry, const struct results *package)
{
    bool inferred = false;
    results_foreach (result, package)
        inferred |= is_inferred(result);
    if (!inferred)
        return;
    auto_json json_t *measured = json_incref(json_object_get(entry, "measured")) ?: json_object();
    auto_strv struct strv versions = {0};
    struct semver parsed;
    results_foreach (result, package)
        if (result->verdict == VERDICT_MINIMUM && semver_parse(result->version, &parsed))
            strv_add(&versions, result->version);
    strv_sort_unique(&versions);
    strv_foreach (version, &versions)
        if (!json_object_get(measured, version))
            json_object_set_new(measured, version, json_object());
    if (json_object_size(measured))
        json_object_set(entry, "measured", measured);
    json_object_set_new(entry, "inferred", json_true());
}
