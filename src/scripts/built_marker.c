#include "scripts/built_marker.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "stage/marker.h"
#include "tree/manifest.h"

enum {
    FILE_VERSION = 1
};

static char *file_of(const struct tree *tree, const struct tree_package *package)
{
    return str_format("%s/" METADATA_DIR "/ran/%s.json", tree->root, hash_text(package->location).hex);
}

static json_t *read_record(const struct tree *tree, const struct tree_package *package)
{
    if (package->role == TREE_INSTALLED) {
        auto_free char *dir = tree_path(tree, package);
        return marker_read(tree->root, dir);
    }
    auto_free char *path = file_of(tree, package);
    struct error ignored; /* without the marker, the scripts only run again */
    auto_json json_t *marker = json_read(path, 0, &ignored);
    return json_integer_value(json_object_get(marker, "version")) == FILE_VERSION ? TAKE(marker) : NULL;
}

struct built_marker built_marker_read(const struct tree *tree, const struct tree_package *package)
{
    auto_json json_t *record = read_record(tree, package);
    const json_t *note = json_object_get(record, "note"), *scripts = json_object_get(note, "scripts");
    struct built_marker marker = {
        .exists = record != NULL,
        .fingerprint = str_copy(json_text(record, "fingerprint")),
        .note = {.denials = (size_t)json_integer_value(json_object_get(note, "denials")),
                 .adopted = json_is_true(json_object_get(note, "adopted")),
                 .links_checked = json_is_true(json_object_get(note, "linksChecked")),
                 .binds_abi = json_object_get(note, "abi") != NULL,
                 .abi = str_copy(json_text(note, "abi"))},
        .has_scripts = scripts != NULL,
    };
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        marker.scripts[event] = str_copy(json_text(scripts, tree_event_name(event)));
    return marker;
}

void built_marker_free(struct built_marker *marker)
{
    free(marker->fingerprint);
    free(marker->note.abi);
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        free(marker->scripts[event]);
}

json_t *built_marker_note(const struct tree_package *package, const struct built_note *note)
{
    return json_pack("{so sI sb so* so*}", "scripts", manifest_scripts_to_json(package), "denials",
                     (json_int_t)note->denials, "adopted", note->adopted, "linksChecked",
                     note->links_checked ? json_true() : NULL, "abi",
                     note->binds_abi ? json_from_bytes(note->abi) : NULL);
}

bool built_marker_set(const struct tree *tree, const struct tree_package *package, const char *fingerprint,
                      const struct built_note *note, struct error *err)
{
    auto_json json_t *fields = note ? built_marker_note(package, note) : NULL;
    if (package->role == TREE_INSTALLED) {
        auto_free char *dir = tree_path(tree, package);
        return marker_set(tree->root, dir, fingerprint, fields, err);
    }
    auto_free char *path = file_of(tree, package);
    auto_free char *parent = path_parent(path);
    auto_json json_t *marker =
        json_pack("{si ss sO*}", "version", FILE_VERSION, "fingerprint", fingerprint, "note", fields);
    return dir_make_all(parent, 0777, err) && json_write(path, marker, JSON_COMPACT, FILE_UNSYNCED, err);
}

bool built_marker_clear(const struct tree *tree, const struct tree_package *package, struct error *err)
{
    auto_free char *path = file_of(tree, package);
    return unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR || error_errno(err, "remove %s", path);
}
