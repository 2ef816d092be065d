#include "scripts/built_marker.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/yarn/pnp_map.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "tree/manifest.h"

#include <stdio.h>

enum {
    FILE_VERSION = 1
};

static char *file_of(const struct tree *tree, const struct tree_package *package)
{
    return str_format("%s/" METADATA_DIR "/ran/%s.json", tree->root, hash_text(package->location).hex);
}

static struct marker read_marker(const struct tree *tree, const struct tree_package *package)
{
    if (package->role == TREE_INSTALLED) {
        auto_free char *dir = tree_path(tree, package);
        return marker_read(tree->root, dir);
    }
    auto_free char *path = file_of(tree, package);
    struct error ignored; /* without the marker, the scripts only run again */
    auto_json json_t *file = json_read(path, 0, &ignored);
    if (json_integer_value(json_object_get(file, "version")) != FILE_VERSION)
        return (struct marker){0};
    return (struct marker){.state = MARKER_BUILT,
                           .fingerprint = str_copy(json_text(file, "fingerprint")),
                           .note = json_incref(json_object_get(file, "note"))};
}

static struct hash hash_in(const json_t *note, const char *key)
{
    struct hash hash;
    snprintf(hash.hex, sizeof hash.hex, "%s", json_text(note, key) ?: "");
    return hash;
}

struct built_marker built_marker_read(const struct tree *tree, const struct tree_package *package)
{
    auto_marker struct marker found = read_marker(tree, package);
    const json_t *note = found.note, *scripts = json_object_get(note, "scripts");
    struct built_marker marker = {
        .state = found.state,
        .checksum = str_copy(json_text(note, "checksum")),
        .failed = {hash_in(note, "failedUnder"), hash_in(note, "failedAs")},
        .fingerprint = TAKE(found.fingerprint),
        .note = {.denials = (size_t)json_integer_value(json_object_get(note, "denials")),
                 .adopted = json_is_true(json_object_get(note, "adopted")),
                 .links_checked = json_is_true(json_object_get(note, "linksChecked")),
                 .binds_abi = json_object_get(note, "abi") != NULL,
                 .abi = str_copy(json_text(note, "abi"))},
        .has_scripts = scripts != NULL,
    };
    expected_add_json(&marker.note.expected, json_object_get(note, "expected"));
    strv_add_all(&marker.areas, &found.areas);
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        marker.scripts[event] = str_copy(json_text(scripts, tree_event_name(event)));
    return marker;
}

void built_marker_free(struct built_marker *marker)
{
    free(marker->checksum);
    strv_free(&marker->areas);
    free(marker->fingerprint);
    free(marker->note.abi);
    expected_free(&marker->note.expected);
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        free(marker->scripts[event]);
}

bool built_marker_passes_strict(const struct built_marker *marker, const struct expected *expected)
{
    const struct built_note *note = &marker->note;
    return !note->denials ||
           (expected_count(&note->expected) && expected_includes(expected, &note->expected));
}

json_t *built_marker_note(const struct tree_package *package, const struct built_note *note)
{
    return json_pack("{so sI so* so so* so*}", "scripts", manifest_scripts_to_json(package), "denials",
                     (json_int_t)note->denials, "expected", expected_to_json(&note->expected), "checksum",
                     json_from_bytes(package->identity.checksum), "linksChecked",
                     note->links_checked ? json_true() : NULL, "abi",
                     note->binds_abi ? json_from_bytes(note->abi) : NULL);
}

bool built_marker_set_unpacked(const struct tree *tree, const struct tree_package *package,
                               const struct built_attempt *failed, struct error *err)
{
    auto_free char *dir = tree_path(tree, package);
    auto_json json_t *note =
        failed ? json_pack("{ss ss}", "failedUnder", failed->grant.hex, "failedAs", failed->fingerprint.hex)
               : NULL;
    return marker_set_unpacked(tree->root, dir, note, err);
}

bool built_marker_set(const struct tree *tree, const struct tree_package *package, const char *fingerprint,
                      const struct built_note *note, struct error *err)
{
    auto_json json_t *fields = note ? built_marker_note(package, note) : NULL;
    auto_free char *path = file_of(tree, package);
    auto_free char *parent = path_parent(path);
    auto_json json_t *marker =
        json_pack("{si ss sO*}", "version", FILE_VERSION, "fingerprint", fingerprint, "note", fields);
    return dir_make_all(parent, 0777, err) && json_write(path, marker, JSON_COMPACT, FILE_UNSYNCED, err);
}

void built_marker_untrack(const struct tree *tree)
{
    auto_free char *map = path_join(tree->root, PNP_RUNTIME);
    bool needed = false;
    tree_foreach (package, tree)
        needed |= package->has_scripts;
    struct stat owner;
    struct error ignored; /* whatever writes a record there reports it */
    if (tree->mapped && needed && stat(map, &owner) == 0)
        metadata_untrack(tree->root, &owner, &ignored);
}
