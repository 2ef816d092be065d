#include "stage/metadata.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "os/nofollow.h"
#include "stage/path_lock.h"

#include <string.h>

bool metadata_find(struct metadata *metadata, const char *project, struct error *err)
{
    auto_free char *given = path_join(project, METADATA_DIR);
    auto_free char *parent = path_parent(given);
    auto_free char *modules = path_resolve(parent, err);
    if (!modules)
        return false;
    *metadata = (struct metadata){.project = project, .path = path_join(modules, path_name(given))};
    struct stat status;
    if (lstat(metadata->path, &status) == 0 && !S_ISDIR(status.st_mode))
        return error_input(err, "%s is not a directory. Remove it", given);
    auto_free char *manifest = path_join(metadata->path, "package.json");
    return !path_exists(manifest) ||
           error_refuse(err, "a package was unpacked over %s, which is Stockade's own. Remove node_modules",
                        given);
}

void metadata_free(struct metadata *metadata)
{
    free(TAKE(metadata->path));
}

int metadata_open_lock(const struct metadata *metadata, struct error *err)
{
    auto_free char *file = path_join(metadata->path, METADATA_LOCK);
    return nofollow_make_parents(file, err) ? path_lock_open(file, err) : -1;
}

bool metadata_untrack(const char *project, const struct stat *owner, struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    if (!metadata_find(&metadata, project, err))
        return false;
    auto_free char *file = path_join(metadata.path, ".gitignore"), *modules = path_parent(metadata.path);
    if (path_exists(file))
        return true;
    const char *made = path_exists(modules) ? metadata.path : modules;
    if (!nofollow_make_parents(file, err) || !file_replace(file, "*\n", 2, 0666, FILE_UNSYNCED, err))
        return false;
    if (geteuid() == 0)
        dir_give(AT_FDCWD, made, owner->st_uid, owner->st_gid);
    return true;
}

json_t *metadata_read(const char *file, struct error *err)
{
    auto_json json_t *value = json_read(file, JSON_ALLOW_NUL, err);
    if (!value)
        return NULL;
    const json_int_t version = json_integer_value(json_object_get(value, "version"));
    if (version >= 1 && version <= METADATA_VERSION)
        return TAKE(value);
    error_input(err, "%s has version %lld, and this Stockade reads up to %d. Use the one that wrote it", file,
                version, METADATA_VERSION);
    return NULL;
}

const char *metadata_relative(const struct metadata *metadata, const char *path)
{
    const char *below = path_below(path, metadata->project);
    return below ? below : path;
}

bool metadata_manages(const struct metadata *metadata, const char *path)
{
    auto_free char *modules = path_parent(metadata->path);
    const char *below = path_below(path, metadata->project);
    return path_below(path, modules) ||
           (below && (strstr(below, "/node_modules/") || str_starts(below, UNPLUGGED_DIR "/")));
}

char *metadata_entry(const struct metadata *metadata, const char *directory, const char *package)
{
    return str_format("%s/%s/%.32s", metadata->path, directory,
                      hash_text(metadata_relative(metadata, package)).hex);
}
