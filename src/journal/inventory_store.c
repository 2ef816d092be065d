#include "journal/inventory_store.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "journal/run_files.h"
#include "os/dir.h"
#include "os/file.h"
#include "os/nofollow.h"

#include <stdio.h>
#include <string.h>
#include <sys/file.h>

#define LATEST "latest"
/* How a note names an inventory, up to its hash. */
#define MENTION "\"inventory\":{\"sha256\":\""

enum {
    HASH_DIGITS = sizeof(struct hash) - 1
};

static char *store_dir(const struct user_dirs *user_dirs)
{
    return path_join(user_dirs->state, INVENTORY_STORE);
}

char *inventory_store_path(const struct user_dirs *user_dirs, const char *hash)
{
    return str_format("%s/" INVENTORY_STORE "/%s", user_dirs->state, hash);
}

/* Writers exclude each other too, or one might replace a copy that another has synced. */
static int lock_store(const struct user_dirs *user_dirs, struct error *err)
{
    auto_free char *dir = store_dir(user_dirs), *latest = path_join(dir, LATEST);
    if (!path_is_directory(latest) && !dir_make_all(latest, 0700, err))
        return -1;
    auto_fd int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0)
        return fd_take(&fd);
    error_errno(err, "lock %s", dir);
    return -1;
}

int inventory_store_put(const struct user_dirs *user_dirs, const struct inventory *inventory,
                        struct error *err)
{
    const struct buffer *text = &inventory->text;
    auto_free char *path = inventory_store_path(user_dirs, inventory->ref.whole.hex);
    auto_fd int lock = lock_store(user_dirs, err);
    return lock >= 0 && (file_holds(path, text) ||
                         file_replace(path, text->data, text->length, 0600, FILE_UNSYNCED, err))
               ? fd_take(&lock)
               : -1;
}

bool inventory_store_sync(const struct user_dirs *user_dirs, const char *hash, struct error *err)
{
    auto_free char *dir = store_dir(user_dirs), *path = path_join(dir, hash);
    auto_fd int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || !file_sync_data(fd))
        return error_errno(err, "sync %s", path);
    return dir_sync(AT_FDCWD, dir, err) && dir_sync(AT_FDCWD, user_dirs->state, err);
}

static char *latest_path(const struct user_dirs *user_dirs, const char *project)
{
    return str_format("%s/" INVENTORY_STORE "/" LATEST "/%.32s", user_dirs->state, hash_text(project).hex);
}

bool inventory_store_set_latest(const struct user_dirs *user_dirs, const char *project,
                                const struct inventory_ref *ref, const char *run)
{
    auto_free char *path = latest_path(user_dirs, project), *text = str_format("%s %s", ref->whole.hex, run);
    unlink(path);
    return symlink(text, path) == 0;
}

/* A power cut may have left the journal empty. */
static bool names_kept_run(const struct user_dirs *user_dirs, const char *link)
{
    const char *blank = link ? strchr(link, ' ') : NULL;
    auto_free char *journal = blank ? run_files_path(user_dirs, blank + 1, RUN_FILE_JOURNAL) : NULL;
    struct stat status;
    return journal && stat(journal, &status) == 0 && status.st_size > 0;
}

bool inventory_store_is_latest(const struct user_dirs *user_dirs, const char *project,
                               const struct inventory_ref *ref)
{
    auto_free char *path = latest_path(user_dirs, project), *link = nofollow_read_link(AT_FDCWD, path),
                   *stored = inventory_store_path(user_dirs, ref->whole.hex);
    struct stat status;
    return link && str_starts(link, ref->whole.hex) && names_kept_run(user_dirs, link) &&
           stat(stored, &status) == 0 && (uint64_t)status.st_size == ref->bytes;
}

/* It goes by the bytes alone, so that it reads past any damage. */
static bool add_mentions(const char *journal, struct strset *hashes, struct error *err)
{
    const size_t mention = strlen(MENTION), whole = mention + HASH_DIGITS;
    auto_fd int fd = open(journal, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || error_errno(err, "%s", journal);
    char chunk[64 << 10];
    for (off_t offset = 0;; offset += (off_t)(sizeof chunk - whole)) {
        const ssize_t got = TEMP_FAILURE_RETRY(pread(fd, chunk, sizeof chunk, offset));
        if (got < 0)
            return error_errno(err, "%s", journal);
        const char *end = chunk + got;
        for (const char *at = chunk;
             (at = memmem(at, (size_t)(end - at), MENTION, mention)) && (size_t)(end - at) >= whole; at++) {
            struct hash hash = {0};
            memcpy(hash.hex, at + mention, HASH_DIGITS);
            strset_add(hashes, hash.hex);
        }
        if ((size_t)got < sizeof chunk)
            return true;
    }
}

static bool prune_latest(const struct user_dirs *user_dirs, int store, struct error *err)
{
    auto_strv struct strv names = {0};
    if (!dir_list(store, LATEST, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *path = path_join(LATEST, name), *link = nofollow_read_link(store, path);
        if (!names_kept_run(user_dirs, link) && !dir_remove(store, path, err))
            return false;
    }
    return true;
}

bool inventory_store_prune(const struct user_dirs *user_dirs, struct error *err)
{
    auto_free char *dir = store_dir(user_dirs);
    if (!path_exists(dir))
        return true;
    auto_fd int store = lock_store(user_dirs, err);
    auto_strv struct strv ids = {0}, names = {0};
    auto_strset struct strset named = {0};
    if (store < 0 || !run_files_list(user_dirs, &ids, err) || !dir_list(store, ".", &names, err))
        return false;
    strv_foreach (id, &ids) {
        auto_free char *journal = run_files_path(user_dirs, id, RUN_FILE_JOURNAL);
        if (!add_mentions(journal, &named, err))
            return error_wrap(err, "no inventory was removed");
    }
    strv_foreach (name, &names)
        if (!str_equal(name, LATEST) && !strset_has(&named, name) && !dir_remove(store, name, err))
            return false;
    return prune_latest(user_dirs, store, err);
}
