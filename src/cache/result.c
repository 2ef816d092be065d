#include "cache/result.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "cache/key.h"
#include "os/file.h"
#include "os/nofollow.h"

#include <fnmatch.h>
#include <string.h>

enum {
    MOST_BYPRODUCT_BYTES = 4 << 20
};

/* What node-gyp and make leave for their own next run. The root is rewritten in these, and in no other file.
 */
static const char *const byproducts[] = {"*/Makefile", "*.Makefile", "*.mk", "*/config.gypi", "*/.deps/*.d"};

static bool is_byproduct(const char *path, const struct mapping *content)
{
    if (content->length > MOST_BYPRODUCT_BYTES || memchr(content->bytes, '\0', content->length))
        return false;
    for (size_t i = 0; i < COUNT_OF(byproducts); i++)
        if (fnmatch(byproducts[i], path, 0) == 0)
            return true;
    return false;
}

static char *locate(const struct cache_context *context, const json_t *item, struct error *err)
{
    const char *name = json_text(item, "path");
    auto_free char *path =
        name && path_stays_inside(name) ? path_join(context->subject.tree->root, name) : NULL;
    char *file = path ? stage_locate(context->stage, path, STAGE_AFTER) : NULL;
    if (!file)
        error_set(err, "%s is not staged", name ? name : "a path");
    return file;
}

static bool map_file(const struct cache_context *context, const json_t *item, struct mapping *content,
                     struct error *err)
{
    auto_free char *file = locate(context, item, err);
    return file && (mapping_open(content, path_open_nofollow(file, O_RDONLY | O_NONBLOCK, 0)) ||
                    error_errno(err, "read %s", json_text(item, "path")));
}

static bool describe_file(struct cache_context *context, json_t *item, struct error *err)
{
    const char *root = context->subject.tree->root, *path = json_text(item, "path");
    auto_mapping struct mapping content = {0};
    if (!map_file(context, item, &content, err) || !cache_spend_on_file(context, content.length, err))
        return false;
    json_object_set_new(item, "size", json_integer((json_int_t)content.length));
    if (!cache_root_is_in(content.bytes, content.length, root))
        return true;
    if (!is_byproduct(path, &content))
        return error_set(err, "%s holds the project's path", path);
    auto_buffer struct buffer portable = {0};
    cache_root_remove(&portable, content.bytes, content.length, root);
    json_object_update_new(item, json_pack("{sI ss sb}", "size", (json_int_t)portable.length, "sha256",
                                           hash_bytes(buffer_text(&portable), portable.length).hex, "rooted",
                                           true));
    return true;
}

/* The list of changes escapes what is not UTF-8, and that cannot be undone. */
static bool check_name(const struct cache_context *context, const char *name, struct error *err)
{
    if (name && strstr(name, "\\x"))
        return error_set(err, "the name %s may not be UTF-8", name);
    return !name || !cache_root_is_in(name, strlen(name), context->subject.tree->root) ||
           error_set(err, "the name %s holds the project's path", name);
}

json_t *cache_result_describe(struct cache_context *context, const json_t *changes, struct error *err)
{
    auto_json json_t *list = json_array();
    size_t index;
    json_t *change;
    json_array_foreach (changes, index, change) {
        const char *what = json_text(change, "change");
        const bool stays = str_equal(what, "added") || str_equal(what, "changed");
        json_t *item = stays ? json_copy(change) : json_pack("{sO}", "path", json_object_get(change, "path"));
        json_array_append_new(list, item);
        json_object_del(item, "change");
        if (!check_name(context, json_text(item, "path"), err) ||
            !check_name(context, json_text(item, "target"), err) ||
            (json_text(item, "sha256") && !describe_file(context, item, err)))
            return NULL;
    }
    return TAKE(list);
}

static bool is_rooted(const json_t *item)
{
    return json_is_true(json_object_get(item, "rooted"));
}

static size_t size_of(const json_t *item)
{
    return (size_t)json_integer_value(json_object_get(item, "size"));
}

static bool write_file(const struct cache_context *context, const json_t *item, int fd, struct error *err)
{
    auto_mapping struct mapping content = {0};
    auto_buffer struct buffer portable = {0};
    if (!map_file(context, item, &content, err))
        return false;
    if (is_rooted(item))
        cache_root_remove(&portable, content.bytes, content.length, context->subject.tree->root);
    return (is_rooted(item) ? file_write_fd(fd, portable.data, portable.length)
                            : file_write_fd(fd, content.bytes, content.length)) ||
           error_errno(err, "write to the cache");
}

bool cache_result_write(const struct cache_context *context, const json_t *list, int fd, struct error *err)
{
    size_t index;
    const json_t *item;
    json_array_foreach (list, index, item)
        if (json_text(item, "sha256") && !write_file(context, item, fd, err))
            return false;
    return true;
}

bool cache_result_is_whole(const json_t *list, const char *bytes, size_t length)
{
    size_t index;
    const json_t *item;
    json_array_foreach (list, index, item) {
        const char *expected = json_text(item, "sha256");
        const size_t size = size_of(item);
        if (size > length || (expected && !str_equal(hash_bytes(bytes, size).hex, expected)))
            return false;
        bytes += size;
        length -= size;
    }
    return length == 0;
}

static mode_t mode_of(const json_t *item)
{
    const char *mode = json_text(item, "mode");
    return (mode_t)strtoul(mode ? mode : "", NULL, 8) & (ACCESSPERMS | S_ISGID | S_ISVTX);
}

static bool make_file(const struct cache_context *context, const json_t *item, const char *bytes, int dir,
                      const char *name)
{
    auto_buffer struct buffer text = {0};
    if (is_rooted(item))
        cache_root_restore(&text, bytes, size_of(item), context->subject.tree->root);
    auto_fd int fd = openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 &&
           (is_rooted(item) ? file_write_fd(fd, text.data, text.length)
                            : file_write_fd(fd, bytes, size_of(item))) &&
           fchmod(fd, mode_of(item)) == 0;
}

static bool is_directory(const json_t *item)
{
    return str_equal(json_text(item, "type"), "directory");
}

static bool apply_item(const struct cache_context *context, const json_t *item, const char *bytes,
                       struct error *err)
{
    auto_free char *file = locate(context, item, err);
    struct stat was;
    if (!file || !nofollow_stat_or_absent(file, &was, err))
        return false;
    if (is_directory(item) && S_ISDIR(was.st_mode))
        return true;
    if (was.st_mode && !nofollow_remove(file, err))
        return false;
    if (!json_text(item, "type"))
        return true;
    if (!nofollow_make_parents(file, err))
        return false;
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(file);
    const char *name = path_name(file), *target = json_text(item, "target");
    const bool made = is_directory(item) ? mkdirat(parent.fd, name, S_IRWXU) == 0
                      : target           ? symlinkat(target, parent.fd, name) == 0
                                         : make_file(context, item, bytes, parent.fd, name);
    return made || error_errno(err, "write %s", json_text(item, "path"));
}

static bool set_directory_mode(const struct cache_context *context, const json_t *item, struct error *err)
{
    auto_free char *dir = locate(context, item, err);
    auto_fd int fd = dir ? path_open_nofollow(dir, O_RDONLY | O_DIRECTORY, 0) : -1;
    return (fd >= 0 && fchmod(fd, mode_of(item)) == 0) ||
           error_errno(err, "write %s", json_text(item, "path"));
}

/* Parents come first in the list, and a directory gets its mode once it is full. */
bool cache_result_apply(const struct cache_context *context, const json_t *list, const char *bytes,
                        struct error *err)
{
    size_t index;
    const json_t *item;
    json_array_foreach (list, index, item) {
        if (!apply_item(context, item, bytes, err))
            return false;
        bytes += size_of(item);
    }
    while (index--)
        if (is_directory(json_array_get(list, index)) &&
            !set_directory_mode(context, json_array_get(list, index), err))
            return false;
    return true;
}
