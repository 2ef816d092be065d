#include "stage/metadata.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "os/nofollow.h"
#include "stage/marker.h"
#include "stage/path_lock.h"

#include <stdio.h>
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

json_t *metadata_read(const char *file, struct error *err)
{
    auto_json json_t *value = json_read(file, JSON_ALLOW_NUL, err);
    if (!value)
        return NULL;
    const json_int_t version = json_integer_value(json_object_get(value, "version"));
    if (version == METADATA_VERSION)
        return TAKE(value);
    error_input(err, "%s has version %lld, and this Stockade reads version %d. Use the one that wrote it",
                file, version, METADATA_VERSION);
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
    return path_below(path, modules) || (below && strstr(below, "/node_modules/"));
}

char *metadata_entry(const struct metadata *metadata, const char *directory, const char *package)
{
    return str_format("%s/%s/%.32s", metadata->path, directory,
                      hash_text(metadata_relative(metadata, package)).hex);
}

json_t *metadata_new_record(const struct metadata *metadata, const char *package, const char *fingerprint,
                            const json_t *note)
{
    auto_free char *token = hash_random_hex(16);
    return json_pack("{si so ss so so?}", "version", METADATA_VERSION, "package",
                     json_from_bytes(metadata_relative(metadata, package)), "token", token, "fingerprint",
                     json_from_bytes(fingerprint), "note", json_deep_copy(note));
}

json_t *metadata_valid_record(const struct metadata *metadata, const char *package)
{
    struct error ignored; /* a marker that cannot be read is not valid, so the package is built again */
    auto_free char *token_file = path_join(package, MARKER_FILE);
    auto_buffer struct buffer token = {0};
    if (!file_read(AT_FDCWD, token_file, 64, &token, &ignored))
        return NULL;
    auto_free char *file = metadata_entry(metadata, METADATA_RECORDS, package);
    auto_json json_t *record = metadata_read(file, &ignored);
    return str_equal(json_text(record, "token"), buffer_text(&token)) ? TAKE(record) : NULL;
}

/* Uses no temporary file, which a crash would leave in the package. Half a file is just an invalid marker. */
static bool write_afresh(const char *file, const char *text, struct error *err)
{
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(file);
    if (parent.fd < 0)
        return error_errno(err, "write %s", file);
    if (!dir_remove(parent.fd, path_name(file), err))
        return false;
    auto_fd int fd = openat(parent.fd, path_name(file), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return (fd >= 0 && file_write_fd(fd, text, strlen(text))) || error_errno(err, "write %s", file);
}

bool metadata_put_record(const struct metadata *metadata, const char *package, const json_t *record,
                         struct error *err)
{
    auto_free char *token_file = path_join(package, MARKER_FILE);
    auto_free char *file = metadata_entry(metadata, METADATA_RECORDS, package);
    auto_free char *text = json_dumps(record, JSON_COMPACT);
    const char *token = json_text(record, "token");
    if (!text || !token)
        return error_input(err, "the record of %s is damaged", package);
    return nofollow_make_parents(file, err) && write_afresh(token_file, token, err) &&
           write_afresh(file, text, err);
}
