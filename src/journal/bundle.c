#include "journal/bundle.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "journal/sshsig.h"
#include "os/clock.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <string.h>

enum {
    MOST_MANIFEST_BYTES = 64 << 20,
    MOST_UNSIGNED_BYTES = 16 << 20,
    MOST_DEPTH = 8,
};

int bundle_open_file(int dir, const char *path, struct error *err)
{
    struct stat status;
    if (fstatat(dir, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISREG(status.st_mode)) {
        error_set(err, "%s: not a regular file", path);
        return -1;
    }
    const int fd = path_open_beneath(dir, path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    if (fd < 0)
        error_errno(err, "%s", path);
    return fd;
}

static bool hash_file(int dir, const char *path, json_t *files, struct error *err)
{
    auto_fd int fd = bundle_open_file(dir, path, err);
    struct hash hash;
    if (fd < 0)
        return false;
    if (!hash_fd(fd, &hash))
        return error_errno(err, "%s", path);
    return json_object_set_new(files, path, json_string(hash.hex)) == 0 ||
           error_set(err, "%s: the name is not UTF-8", path);
}

/* Adds the hash of each file below `path`, less the manifest and its signature. */
static bool hash_tree(int dir, const char *path, int depth, json_t *files, struct error *err)
{
    auto_strv struct strv names = {0};
    if (depth > MOST_DEPTH)
        return error_set(err, "%s: nested too deeply", path);
    if (!dir_list(dir, depth ? path : ".", &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *child = depth ? path_join(path, name) : str_copy(name);
        struct stat status;
        if (str_equal(child, BUNDLE_MANIFEST) || str_equal(child, BUNDLE_SIGNATURE))
            continue;
        const bool nested = fstatat(dir, child, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
        if (nested ? !hash_tree(dir, child, depth + 1, files, err) : !hash_file(dir, child, files, err))
            return false;
    }
    return true;
}

static bool write_file(const char *dir, const char *name, const char *text, struct error *err)
{
    auto_free char *path = path_join(dir, name);
    return file_replace(path, text, strlen(text), 0666, FILE_UNSYNCED, err);
}

bool bundle_sign(const char *dir, const json_t *contents, const struct key *key, struct hash *manifest_hash,
                 struct error *err)
{
    auto_fd int fd = dir_open(AT_FDCWD, dir);
    auto_json json_t *files = json_object();
    if (fd < 0)
        return error_errno(err, "%s", dir);
    if (!hash_tree(fd, "", 0, files, err))
        return false;
    auto_free char *public = key_public_text(&key->public);
    auto_json json_t *manifest =
        json_pack("{si ss ss}", "version", BUNDLE_VERSION, "time", clock_timestamp().text, "key", public);
    json_object_update_new(manifest, json_deep_copy(contents));
    json_object_set(manifest, "files", files);

    auto_free char *dumped = mem_check(json_dumps(manifest, JSON_INDENT(2)));
    auto_buffer struct buffer text = {0};
    buffer_addf(&text, "%s\n", dumped);
    if (text.length > MOST_MANIFEST_BYTES)
        return error_input(err, "the manifest would pass %d bytes. Export fewer runs", MOST_MANIFEST_BYTES);
    auto_free char *signature = sshsig_sign(key, &text);
    *manifest_hash = hash_bytes(text.data, text.length);
    return write_file(dir, BUNDLE_MANIFEST, text.data, err) &&
           write_file(dir, BUNDLE_SIGNATURE, signature, err);
}

static bool read_file(int dir, const char *name, size_t most, struct buffer *content, struct error *err)
{
    auto_fd int fd = bundle_open_file(dir, name, err);
    return fd >= 0 && (file_read_fd(fd, most, content) || error_errno(err, "%s", name));
}

static bool compare_files(int dir, json_t *listed, struct error *err)
{
    auto_json json_t *found = json_object();
    if (!hash_tree(dir, "", 0, found, err))
        return false;
    const char *path;
    json_t *hash;
    json_object_foreach (listed, path, hash) {
        if (!json_object_get(found, path))
            return error_set(err, "%s: missing", path);
        if (!json_equal(hash, json_object_get(found, path)))
            return error_set(err, "%s: its bytes differ from the manifest's", path);
    }
    json_object_foreach (found, path, hash)
        if (!json_object_get(listed, path))
            return error_set(err, "%s: not in the manifest", path);
    return true;
}

static bool check_manifest(const json_t *manifest, struct error *err)
{
    const json_int_t version = json_integer_value(json_object_get(manifest, "version"));
    if (version > BUNDLE_VERSION)
        return error_input(err, "bundle format %lld is newer than this Stockade reads (%d). Upgrade Stockade",
                           version, BUNDLE_VERSION);
    return (version >= 1 && json_is_object(json_object_get(manifest, "files"))) ||
           error_set(err, BUNDLE_MANIFEST ": not a bundle's manifest");
}

static bool read_signed(int dir, const struct public_key *key, struct buffer *text, struct error *err)
{
    auto_buffer struct buffer signature = {0};
    if (!read_file(dir, BUNDLE_MANIFEST, MOST_MANIFEST_BYTES, text, err) ||
        !read_file(dir, BUNDLE_SIGNATURE, MOST_MANIFEST_BYTES, &signature, err))
        return false;
    if (strlen(buffer_text(&signature)) != signature.length)
        return error_set(err, BUNDLE_SIGNATURE ": not text");
    return sshsig_verify(key, text, buffer_text(&signature), err) || error_wrap(err, BUNDLE_MANIFEST);
}

json_t *bundle_open(int dir, const struct public_key *key, struct hash *manifest_hash, struct error *err)
{
    auto_buffer struct buffer text = {0};
    if (!read_signed(dir, key, &text, err))
        return NULL;
    *manifest_hash = hash_bytes(buffer_text(&text), text.length);
    auto_json json_t *manifest = json_loadb(buffer_text(&text), text.length, JSON_REJECT_DUPLICATES, NULL);
    return check_manifest(manifest, err) && compare_files(dir, json_object_get(manifest, "files"), err)
               ? TAKE(manifest)
               : NULL;
}

json_t *bundle_read_unverified(int dir, struct error *err)
{
    auto_buffer struct buffer text = {0};
    if (!read_file(dir, BUNDLE_MANIFEST, MOST_UNSIGNED_BYTES, &text, err))
        return NULL;
    auto_json json_t *manifest = json_loadb(buffer_text(&text), text.length, JSON_REJECT_DUPLICATES, NULL);
    return check_manifest(manifest, err) ? TAKE(manifest) : NULL;
}
