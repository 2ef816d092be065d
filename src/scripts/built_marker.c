#include "scripts/built_marker.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "stage/marker.h"

enum {
    FILE_VERSION = 1
};

static char *file_of(const struct tree *tree, const struct tree_package *package)
{
    return str_format("%s/" METADATA_DIR "/ran/%s.json", tree->root, hash_text(package->location).hex);
}

json_t *built_marker_read(const struct tree *tree, const struct tree_package *package)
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

bool built_marker_set(const struct tree *tree, const struct tree_package *package, const char *fingerprint,
                      json_t *note, struct error *err)
{
    if (package->role == TREE_INSTALLED) {
        auto_free char *dir = tree_path(tree, package);
        return marker_set(tree->root, dir, fingerprint, note, err);
    }
    auto_free char *path = file_of(tree, package);
    auto_free char *parent = path_parent(path);
    auto_json json_t *marker =
        json_pack("{si ss sO*}", "version", FILE_VERSION, "fingerprint", fingerprint, "note", note);
    return dir_make_all(parent, 0777, err) && json_write(path, marker, JSON_COMPACT, FILE_UNSYNCED, err);
}

void built_marker_clear(const struct tree *tree, const struct tree_package *package)
{
    auto_free char *path = file_of(tree, package);
    unlink(path);
}
