#include "scripts/project/enclosed_marker.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"

/* An empty file. Its name changes when the manager unpacks the package anew. */
static char *file_of(const struct tree *tree, const struct tree_package *package)
{
    auto_free char *dir = tree_path(tree, package), *label = identity_label(&package->identity);
    struct stat status = {0};
    struct timespec born = {0};
    if (stat(dir, &status) == 0)
        file_birth_time(AT_FDCWD, dir, &born);
    auto_free char *key = str_format("%s %s %ju %jd.%ld", package->location, label, (uintmax_t)status.st_ino,
                                     (intmax_t)born.tv_sec, born.tv_nsec);
    return str_format("%s/node_modules/.stockade-enclosed/%.32s", tree->root, hash_text(key).hex);
}

bool enclosed_marker_is_set(const struct tree *tree, const struct tree_package *package)
{
    auto_free char *file = file_of(tree, package);
    return path_exists(file);
}

bool enclosed_marker_set(const struct tree *tree, const struct tree_package *package, bool built,
                         struct error *err)
{
    auto_free char *file = file_of(tree, package), *dir = path_parent(file);
    if (!built)
        return !path_exists(file) || dir_remove(AT_FDCWD, file, err);
    /* Under Plug'n'Play, git need not ignore node_modules. */
    auto_free char *ignore = path_join(dir, ".gitignore");
    return dir_make_all(dir, 0777, err) &&
           (!tree->mapped || file_replace(ignore, "*\n", 2, 0666, FILE_UNSYNCED, err)) &&
           file_replace(file, "", 0, 0666, FILE_UNSYNCED, err);
}
