#include "stage/built/version1.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "stage/delta.h"

#include <string.h>

#define TOKEN_FILE ".stockade-built"

enum {
    MOST_TOKEN_BYTES = 64
};

bool version1_is_record(const json_t *record)
{
    return json_integer_value(json_object_get(record, "version")) == 1;
}

bool version1_has_token(const char *package, const json_t *record, struct error *err)
{
    auto_free char *file = path_join(package, TOKEN_FILE);
    auto_buffer struct buffer token = {0};
    return file_read(AT_FDCWD, file, MOST_TOKEN_BYTES, &token, err) &&
           (str_equal(json_text(record, "token"), buffer_text(&token)) ||
            error_set(err, "%s is another build's", file));
}

bool version1_load_originals(struct originals *originals, const char *project, struct error *err)
{
    auto_free char *list = path_join(originals->dir, "list");
    auto_strv struct strv paths = {0};
    struct stat status;
    if (!delta_load(list, &paths, err))
        return false;
    if (stat(list, &status) == 0)
        originals->sealed = status.st_mtim;
    strv_sort_unique(&paths);
    strv_foreach (below, &paths) {
        auto_free char *path = path_join(originals->base, below);
        auto_free char *before = originals_path(originals, path), *after = path_join(project, path);
        if (!originals_add(originals, path, before, after, NULL, err))
            return false;
    }
    return true;
}

bool version1_remove_files(const char *package, const char *originals_dir, struct error *err)
{
    auto_free char *token = path_join(package, TOKEN_FILE);
    auto_free char *list = originals_dir ? path_join(originals_dir, "list") : NULL;
    return (!path_exists(token) || nofollow_remove(token, err)) &&
           (!list || !path_exists(list) || nofollow_remove(list, err));
}

bool version1_publish_token(const char *package, const json_t *record, struct error *err)
{
    auto_free char *file = path_join(package, TOKEN_FILE);
    const char *token = json_text(record, "token") ?: "";
    if (!nofollow_remove(file, err))
        return false;
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(file);
    auto_fd int fd = openat(parent.fd, TOKEN_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return (fd >= 0 && file_write_fd(fd, token, strlen(token))) || error_errno(err, "write %s", file);
}

/* A whole new directory appears in one step, so no other program sees half of a download. */
static bool move_in(const char *from, const char *to, const char *temp_name, struct error *err)
{
    struct stat source, target;
    if (!nofollow_stat_or_absent(from, &source, err) || !nofollow_stat_or_absent(to, &target, err))
        return false;
    if (source.st_mode && !target.st_mode) {
        const struct replace_options replace = {.temp_name = temp_name, .link = true};
        return nofollow_rename(from, to, FILE_NO_REPLACE) || errno == EEXIST ||
               dir_copy_over(from, to, &replace, err);
    }
    if (!S_ISDIR(source.st_mode) || !S_ISDIR(target.st_mode))
        return true;
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, from, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *child = path_join(from, name), *place = path_join(to, name);
        if (!move_in(child, place, temp_name, err))
            return false;
    }
    return true;
}

bool version1_publish_mirror(const struct txn *txn, const struct area *area, struct error *err)
{
    auto_free char *incoming = txn_file(txn, area, "new");
    const struct replace_options replace = txn_replace_options(txn, area);
    struct stat status;
    if (!nofollow_stat_or_absent(incoming, &status, err))
        return false;
    if (!status.st_mode)
        return true;
    return nofollow_make_parents(area->path, err) &&
           (area->file ? dir_copy_over(incoming, area->path, &replace, err)
                       : move_in(incoming, area->path, txn->temp_name, err));
}
