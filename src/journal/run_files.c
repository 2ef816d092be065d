#include "journal/run_files.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"

#include <ctype.h>
#include <string.h>
#include <sys/file.h>

enum {
    MOST_ID_LENGTH = 128
};

static const char *const suffixes[] = {
    [STORE_JOURNAL] = ".jsonl", [STORE_OUTPUTS] = ".outputs", [STORE_TOMBSTONE] = ".pruned"};

bool store_check_id(const char *id, struct error *err)
{
    size_t length = 0;
    while (isalnum((unsigned char)id[length]) || (length && id[length] && strchr("._:@+-", id[length])))
        length++;
    return (length && length <= MOST_ID_LENGTH && !id[length]) ||
           error_input(
               err,
               "\"%.200s\" is not a run's id: use up to %d letters, digits and ._:@+-, starting with a "
               "letter or digit",
               id, MOST_ID_LENGTH);
}

char *store_runs(const struct places *places)
{
    return path_join(places->state, "runs");
}

char *store_path(const struct places *places, const char *id, enum store_part part)
{
    return str_format("%s/runs/%s%s", places->state, id, suffixes[part]);
}

char *store_pending(const struct places *places, const char *project)
{
    return str_format("%s/pending/%.16s", places->state, hash_text(project).hex);
}

bool store_list(const struct places *places, struct strv *ids, struct error *err)
{
    auto_free char *runs = store_runs(places);
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, runs, &names, err))
        return err->code == ENOENT;
    strv_foreach (name, &names)
        if (str_ends(name, suffixes[STORE_JOURNAL]))
            strv_take(ids, str_copy_n(name, strlen(name) - strlen(suffixes[STORE_JOURNAL])));
    return true;
}

int store_open(const struct places *places, const char *id, int flags, struct error *err)
{
    if (!store_check_id(id, err))
        return -1;
    auto_free char *path = store_path(places, id, STORE_JOURNAL);
    const int fd = open(path, flags | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        error_input(err, "there is no run %s. See: stockade runs list", id);
    else if (fd < 0)
        error_errno(err, "%s", path);
    return fd;
}

bool store_is_running(int fd)
{
    /* A reader shares the lock; whoever means to write takes it alone. */
    const bool writes = (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
    return flock(fd, (writes ? LOCK_EX : LOCK_SH) | LOCK_NB) < 0;
}

bool store_key(const struct places *places, const char *file, struct key *key, struct error *err)
{
    auto_free char *own = path_join(places->state, "key");
    return file ? key_read(file, key, err) : key_read_or_make(own, key, err);
}
