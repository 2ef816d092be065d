#include "policy/catalog.h"

#include "base/mem.h"
#include "base/str.h"
#include "os/json_file.h"
#include "policy/semver.h"

#include <string.h>

/*
 * The build has checked the built-in catalog and cut it up: built_in_text is its top level, then each name
 * and its entry, with a NUL after each. built_in_names has the names' offsets, sorted by name, then a 0.
 */
#include "catalog.inc"

static json_t *parse_built_in(const char *text)
{
    return mem_check(json_loads(text, 0, NULL));
}

bool catalog_load(struct catalog *catalog, const char *path, struct error *err)
{
    auto_json json_t *root =
        path ? json_read(path, JSON_REJECT_DUPLICATES, err) : parse_built_in(built_in_text);
    if (!root || (path && !catalog_check(root, path, err)))
        return false;
    *catalog = (struct catalog){.root = TAKE(root), .path = str_copy(path), .built_in = !path};
    return true;
}

void catalog_free(struct catalog *catalog)
{
    json_decref(catalog->root);
    free(catalog->path);
    *catalog = (struct catalog){0};
}

static int compare_name(const void *name, const void *element)
{
    const unsigned *offset = element;
    return strcmp(name, built_in_text + *offset);
}

json_t *catalog_entry(const struct catalog *catalog, const char *name)
{
    json_t *entry = json_object_get(json_object_get(catalog->root, "packages"), name);
    if (entry || !catalog->built_in || !name)
        return json_incref(entry);
    const unsigned *offset =
        bsearch(name, built_in_names, COUNT_OF(built_in_names) - 1, sizeof *built_in_names, compare_name);
    return offset ? parse_built_in(built_in_text + *offset + strlen(name) + 1) : NULL;
}

const json_t *catalog_band(const json_t *entry, const char *version, const char **band)
{
    const json_t *chosen = NULL;
    struct semver wanted, bound, least;
    json_t *bands = semver_parse(version, &wanted) ? json_object_get(entry, "versions") : NULL, *grant;
    const char *key;
    *band = "default";
    json_object_foreach (bands, key, grant) {
        if (semver_parse(key + 1, &bound) && semver_below(&wanted, &bound) &&
            (!chosen || semver_compare(&bound, &least) < 0)) {
            least = bound;
            chosen = grant;
            *band = key;
        }
    }
    return chosen ?: json_object_get(entry, "default");
}

const json_t *catalog_grant(const struct catalog *catalog, const json_t *entry, const char *version,
                            const char **band)
{
    const json_t *grant = catalog_band(entry, version, band);
    if (!catalog->built_in || !version || json_object_size(grant) || !str_equal(*band, "default"))
        return grant;
    auto_free char *release = str_copy_n(version, strcspn(version, "-"));
    return catalog_band(entry, release, band);
}
