#include "cache/result.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "cache/compiled.h"
#include "cache/key.h"
#include "cache/proof.h"
#include "os/file.h"
#include "os/mapping.h"
#include "os/nofollow.h"

#include <string.h>

enum {
    MOST_BYPRODUCT_BYTES = 4 << 20,
    KEPT_MODE_BITS = ACCESSPERMS | S_ISGID | S_ISVTX,
};

/* The root is rewritten in these, and in no other file. */
static bool is_byproduct(const char *path, const struct mapping *content)
{
    return content->length <= MOST_BYPRODUCT_BYTES && !memchr(content->bytes, '\0', content->length) &&
           compiled_is_byproduct(path);
}

/* gyp names Node's headers by a way up from the package, which holds only at this depth. They become
 * absolute. */
static void make_portable(struct buffer *portable, const struct mapping *content, const char *root,
                          const char *path)
{
    static const char climb[] = "$(srcdir)/../";
    auto_free char *text = str_copy_n(content->bytes, content->length);
    auto_buffer struct buffer direct = {0};
    const char *done = text;
    for (const char *at = text; str_ends(path, "/build/Makefile") && (at = strstr(at, climb));) {
        const int length = (int)strcspn(at, " \n"), skipped = (int)strlen("$(srcdir)");
        auto_free char *target = str_format("%s/%s/../..%.*s", root, path, length - skipped, at + skipped);
        path_clean(target);
        if (!path_below(target, root)) {
            buffer_add(&direct, done, (size_t)(at - done));
            buffer_adds(&direct, target);
            done = at + length;
        }
        at += length;
    }
    buffer_adds(&direct, done);
    cache_root_remove(portable, buffer_text(&direct), direct.length, root);
}

static char *locate(const struct cache_context *context, const struct cache_change *change, struct error *err)
{
    auto_free char *path =
        path_stays_inside(change->path) ? path_join(context->subject.tree->root, change->path) : NULL;
    char *file = path ? stage_locate(context->stage, path, STAGE_AFTER) : NULL;
    if (!file)
        error_set(err, "%s is not staged", change->path);
    return file;
}

static bool map_file(const struct cache_context *context, const struct cache_change *change,
                     struct mapping *content, struct error *err)
{
    auto_free char *file = locate(context, change, err);
    return file && (mapping_open(content, path_open_nofollow(file, O_RDONLY | O_NONBLOCK, 0)) ||
                    error_errno(err, "read %s", change->path));
}

static bool describe_file(struct cache_context *context, struct cache_change *change, struct error *err)
{
    const char *root = context->subject.tree->root, *path = change->path;
    auto_mapping struct mapping content = {0};
    if (!map_file(context, change, &content, err) || !cache_spend_on_file(context, content.length, err))
        return false;
    change->size = content.length;
    if (!cache_root_is_in(content.bytes, content.length, root))
        return true;
    if (!is_byproduct(path, &content))
        return error_set(err, "%s holds the project's path", path);
    auto_buffer struct buffer portable = {0};
    make_portable(&portable, &content, root, path);
    change->size = portable.length;
    change->hash = hash_bytes(buffer_text(&portable), portable.length);
    change->rooted = true;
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

bool cache_result_describe(struct cache_context *context, const json_t *changes, struct cache_result *result,
                           struct error *err)
{
    size_t index;
    const json_t *listed;
    json_array_foreach (changes, index, listed) {
        struct cache_change *change = cache_result_add(result, listed);
        if (!check_name(context, change->path, err) || !check_name(context, change->target, err) ||
            (change->type == CACHE_FILE && !describe_file(context, change, err)))
            return false;
    }
    return true;
}

static bool examine_bytes(const char *bytes, size_t length, const char *root, time_t began, bool *placed)
{
    *placed = *placed || proof_mentions_place(bytes, length, root);
    return !proof_mentions_time(bytes, length, began) && !proof_mentions_time(bytes, length, time(NULL));
}

bool cache_result_examine(const struct cache_context *context, const struct cache_result *result,
                          time_t began, bool *placed, struct error *err)
{
    const char *root = context->subject.tree->root;
    for (const struct cache_change *change = result->changes; change < result->changes + result->count;
         change++) {
        auto_mapping struct mapping content = {0};
        if (change->by_toolchain || change->type == CACHE_REMOVED)
            continue;
        if (change->type == CACHE_FILE && !map_file(context, change, &content, err))
            return false;
        auto_free char *names = str_format("%s %s", path_name(change->path), change->target ?: "");
        if (!examine_bytes(names, strlen(names), root, began, placed) ||
            (content.bytes && !examine_bytes(content.bytes, content.length, root, began, placed)))
            return error_set(err, "%s holds the time of its run", change->path);
    }
    return true;
}

static bool write_file(const struct cache_context *context, const struct cache_change *change, int fd,
                       struct error *err)
{
    auto_mapping struct mapping content = {0};
    auto_buffer struct buffer portable = {0};
    if (!map_file(context, change, &content, err))
        return false;
    if (change->rooted)
        make_portable(&portable, &content, context->subject.tree->root, change->path);
    return (change->rooted ? file_write_fd(fd, portable.data, portable.length)
                           : file_write_fd(fd, content.bytes, content.length)) ||
           error_errno(err, "write to the cache");
}

bool cache_result_write(const struct cache_context *context, const struct cache_result *result, int fd,
                        struct error *err)
{
    for (size_t i = 0; i < result->count; i++)
        if (result->changes[i].type == CACHE_FILE && !write_file(context, &result->changes[i], fd, err))
            return false;
    return true;
}

bool cache_result_is_whole(const struct cache_result *result, const char *bytes, size_t length)
{
    for (size_t i = 0; i < result->count; i++) {
        const struct cache_change *change = &result->changes[i];
        if (change->size > length ||
            (change->type == CACHE_FILE && !str_equal(hash_bytes(bytes, change->size).hex, change->hash.hex)))
            return false;
        bytes += change->size;
        length -= change->size;
    }
    return length == 0;
}

static bool make_file(const struct cache_context *context, const struct cache_change *change,
                      const char *bytes, int dir, const char *name)
{
    auto_buffer struct buffer text = {0};
    if (change->rooted)
        cache_root_restore(&text, bytes, change->size, context->subject.tree->root);
    auto_fd int fd = openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 &&
           (change->rooted ? file_write_fd(fd, text.data, text.length)
                           : file_write_fd(fd, bytes, change->size)) &&
           fchmod(fd, change->mode & KEPT_MODE_BITS) == 0;
}

static bool apply_change(const struct cache_context *context, const struct cache_change *change,
                         const char *bytes, struct error *err)
{
    auto_free char *file = locate(context, change, err);
    auto_free char *real = path_join(context->subject.tree->root, change->path);
    struct stat was;
    if (!file || !stage_log_write(context->stage, real, err) || !nofollow_stat_or_absent(file, &was, err))
        return false;
    if (change->type == CACHE_DIRECTORY && S_ISDIR(was.st_mode))
        return true;
    if (was.st_mode && !nofollow_remove(file, err))
        return false;
    if (change->type == CACHE_REMOVED)
        return true;
    if (!nofollow_make_parents(file, err))
        return false;
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(file);
    const char *name = path_name(file), *target = change->target;
    const bool made = change->type == CACHE_DIRECTORY ? mkdirat(parent.fd, name, S_IRWXU) == 0
                      : target                        ? symlinkat(target, parent.fd, name) == 0
                                                      : make_file(context, change, bytes, parent.fd, name);
    return made || error_errno(err, "write %s", change->path);
}

static bool set_directory_mode(const struct cache_context *context, const struct cache_change *change,
                               struct error *err)
{
    auto_free char *dir = locate(context, change, err);
    auto_fd int fd = dir ? path_open_nofollow(dir, O_RDONLY | O_DIRECTORY, 0) : -1;
    return (fd >= 0 && fchmod(fd, change->mode & KEPT_MODE_BITS) == 0) ||
           error_errno(err, "write %s", change->path);
}

/* A directory gets its mode last, once its entries are made. */
bool cache_result_apply(const struct cache_context *context, const struct cache_result *result,
                        const char *bytes, struct error *err)
{
    for (size_t i = 0; i < result->count; bytes += result->changes[i++].size)
        if (!apply_change(context, &result->changes[i], bytes, err))
            return false;
    for (size_t i = result->count; i-- > 0;)
        if (result->changes[i].type == CACHE_DIRECTORY &&
            !set_directory_mode(context, &result->changes[i], err))
            return false;
    return true;
}
