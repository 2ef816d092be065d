#include "policy/project_entry_read.h"

#include "base/path.h"
#include "base/str.h"
#include "policy/expected.h"
#include "policy/shape.h"

static bool check_entry(const json_t *entry, const char *place, struct error *err)
{
    auto_free char *inner = shape_place(place, "grant"), *ignore_place = shape_place(place, "ignore");
    const json_t *grant = json_object_get(entry, "grant"), *ignore = json_object_get(entry, "ignore");
    return shape_keys(entry, "unconfined, grant, ignore, notes", place, err) &&
           shape_optional(entry, "unconfined", JSON_TRUE, place, err) &&
           shape_optional(entry, "notes", JSON_STRING, place, err) &&
           (!ignore || expected_check(ignore, ignore_place, err)) &&
           (!grant || grant_check(grant, GRANT_BY_USER, inner, err));
}

bool project_entry_read(struct policy *policy, const json_t *file, struct error *err)
{
    policy->project = json_deep_copy(json_object_get(file, "project"));
    policy->projects = json_deep_copy(json_object_get(file, "projects"));
    if ((policy->project && !check_entry(policy->project, ".project", err)) ||
        !shape_optional(file, "projects", JSON_OBJECT, "", err))
        return false;
    const char *root;
    const json_t *entry;
    json_object_foreach (policy->projects, root, entry) {
        auto_free char *place = shape_place(".projects", root), *clean = str_copy(root);
        path_clean(clean);
        if (root[0] != '/' || !str_equal(clean, root))
            return error_input(err, "%s: the key must be a project's root, as `pwd -P` prints it", place);
        if (!check_entry(entry, place, err))
            return false;
    }
    return true;
}
