#include "corpus/catalog/overrides.h"

#include "base/path.h"
#include "corpus/queue/queue.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "policy/catalog.h"
#include "policy/shape.h"

#include <string.h>

enum {
    FORMAT_VERSION = 1
};

static bool check_not_blank(const json_t *override, const char *key, const char *place, struct error *err)
{
    const char *text = json_text(override, key) ?: "";
    return text[strspn(text, " \t\r\n")] ||
           error_input(err, "%s.%s: an override must give its reason and its evidence, as text", place, key);
}

static bool check_override(const char *name, json_t *override, struct error *err)
{
    auto_free char *place = shape_place(".packages", name);
    if (!queue_is_package_name(name))
        return error_input(err, "%s: the key must be a package's name", place);
    if (!shape_keys(override, "entry, reason, evidence, verified, narrows", place, err) ||
        !shape_required(override, "entry", JSON_OBJECT, place, err) ||
        !check_not_blank(override, "reason", place, err) ||
        !check_not_blank(override, "evidence", place, err) ||
        !shape_optional(override, "narrows", JSON_TRUE, place, err) ||
        (!json_is_false(json_object_get(override, "verified")) &&
         !shape_optional(override, "verified", JSON_TRUE, place, err)))
        return false;
    /* An override may grant nothing, but a catalog accepts such an entry only with "measured". */
    auto_json json_t *entry = json_deep_copy(json_object_get(override, "entry"));
    if (!json_object_get(entry, "measured"))
        json_object_set_new(entry, "measured", json_pack("{s{}}", "0.0.0"));
    auto_json json_t *catalog = json_pack("{s{sO}}", "packages", name, entry);
    return catalog_check(catalog, "as a catalog entry", err);
}

static bool check_file(const json_t *root, struct error *err)
{
    const json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > FORMAT_VERSION)
        return error_input(err, "this is version %lld, and this Stockade reads version %d. Upgrade Stockade",
                           version, FORMAT_VERSION);
    if (!shape_keys(root, "version, packages", "", err) ||
        !shape_optional(root, "version", JSON_INTEGER, "", err) ||
        !shape_required(root, "packages", JSON_OBJECT, "", err))
        return false;
    const char *name;
    json_t *override;
    json_object_foreach (json_object_get(root, "packages"), name, override)
        if (!check_override(name, override, err))
            return false;
    return true;
}

json_t *overrides_read(const char *corpus, struct error *err)
{
    auto_free char *path = path_join(corpus, OVERRIDES_FILE);
    auto_json json_t *root = json_read(path, JSON_REJECT_DUPLICATES, err);
    if (!root)
        return path_exists(path) ? NULL : json_object();
    if (check_file(root, err))
        return json_incref(json_object_get(root, "packages"));
    error_prefix(err, "%s", path);
    return NULL;
}

json_t *override_entry(const json_t *override)
{
    json_t *entry = json_deep_copy(json_object_get(override, "entry"));
    json_t *grant = json_object_get(entry, "default");
    if (!json_object_get(grant, "notes"))
        json_object_set_new(grant, "notes", json_sprintf("override: %s", json_text(override, "reason")));
    if (!json_is_true(json_object_get(override, "verified")))
        json_object_set(entry, "unverified", json_object_get(override, "evidence"));
    return entry;
}
