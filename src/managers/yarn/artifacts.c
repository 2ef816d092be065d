#include "managers/yarn/lifecycle.h"

#include "base/path.h"
#include "base/str.h"
#include "os/json_file.h"
#include "stage/built/marker.h"
#include "tree/manifest.h"

#include <string.h>

/* The location of the innermost package that a path lies in, or NULL. The caller frees. */
static char *package_around(const char *path)
{
    auto_free char *location = str_copy(path);
    for (char *slash; (slash = strrchr(location, '/'));) {
        *slash = '\0';
        if (tree_location_alias(location))
            return TAKE(location);
    }
    return NULL;
}

/* Yarn's "NAME@VERSION". NULL if the package claims another's name, whose files it could then keep stale. */
static char *key_of(const char *root, const char *location)
{
    auto_free char *path = str_format("%s/%s/package.json", root, location);
    struct error unreadable; /* Yarn unpacks that package again */
    auto_json json_t *manifest = manifest_read_leniently(path, &unreadable);
    const char *name = json_text(manifest, "name"), *version = json_text(manifest, "version");
    return version && str_equal(name, tree_location_alias(location)) ? str_format("%s@%s", name, version)
                                                                     : NULL;
}

/* Yarn would put back what a build has removed, and goes by package.json: such a build is lost, and is made
 * again. */
static bool can_be_kept(const struct originals *build)
{
    for (size_t i = 0; i < build->count; i++)
        if (build->items[i].was.mode &&
            (!build->items[i].is.mode || str_ends(build->items[i].path, "/package.json")))
            return false;
    return true;
}

static void add_build(const char *root, const struct originals *build, json_t *artifacts)
{
    auto_free char *last = NULL, *key = NULL;
    for (size_t i = 0; i < build->count; i++) {
        const char *path = build->items[i].path;
        auto_free char *location = package_around(path);
        if (location && !str_equal(location, last)) {
            free(key);
            key = key_of(root, location);
            free(last);
            last = str_copy(location);
        }
        if (!location || !key)
            continue;
        if (!json_object_get(artifacts, key))
            json_object_set_new(artifacts, key, json_array());
        json_array_append_new(json_object_get(artifacts, key), json_from_bytes(path_below(path, location)));
    }
}

bool yarn1_note_artifacts(const struct project *project, struct error *err)
{
    auto_free char *path = path_join(project->root, YARN1_INTEGRITY_FILE);
    struct error broken; /* Yarn writes it anew */
    auto_json json_t *integrity = json_read(path, 0, &broken), *artifacts = json_object();
    auto_marker_builds struct marker_builds builds = {0};
    if (!json_is_object(json_object_get(integrity, "artifacts")))
        return true;
    if (!marker_list_builds(project->root, &builds, err))
        return false;
    for (size_t i = 0; i < builds.count; i++)
        if (can_be_kept(&builds.items[i].originals))
            add_build(project->root, &builds.items[i].originals, artifacts);
    json_object_update(json_object_get(integrity, "artifacts"), artifacts);
    return !json_object_size(artifacts) || json_write(path, integrity, JSON_INDENT(2), FILE_UNSYNCED, err);
}
