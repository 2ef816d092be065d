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
    [RUN_FILE_JOURNAL] = ".jsonl", [RUN_FILE_OUTPUTS] = ".outputs", [RUN_FILE_TOMBSTONE] = ".pruned"};

bool run_files_check_id(const char *id, struct error *err)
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

char *run_files_runs(const struct user_dirs *user_dirs)
{
    return path_join(user_dirs->state, "runs");
}

char *run_files_path(const struct user_dirs *user_dirs, const char *id, enum run_files_part part)
{
    return str_format("%s/runs/%s%s", user_dirs->state, id, suffixes[part]);
}

char *run_files_pending(const struct user_dirs *user_dirs, const char *project)
{
    return str_format("%s/pending/%.16s", user_dirs->state, hash_text(project).hex);
}

bool run_files_list(const struct user_dirs *user_dirs, struct strv *ids, struct error *err)
{
    auto_free char *runs = run_files_runs(user_dirs);
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, runs, &names, err))
        return err->code == ENOENT;
    strv_foreach (name, &names)
        if (str_ends(name, suffixes[RUN_FILE_JOURNAL]))
            strv_take(ids, str_copy_n(name, strlen(name) - strlen(suffixes[RUN_FILE_JOURNAL])));
    return true;
}

int run_files_open(const struct user_dirs *user_dirs, const char *id, int flags, struct error *err)
{
    if (!run_files_check_id(id, err))
        return -1;
    auto_free char *path = run_files_path(user_dirs, id, RUN_FILE_JOURNAL);
    const int fd = open(path, flags | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        error_input(err, "there is no run %s. See: stockade runs list", id);
    else if (fd < 0)
        error_errno(err, "%s", path);
    return fd;
}

bool run_files_is_running(int fd)
{
    /* Readers share the lock, and a writer takes it exclusively. Any failure counts as "running". */
    const bool writes = (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
    return flock(fd, (writes ? LOCK_EX : LOCK_SH) | LOCK_NB) < 0;
}

bool run_files_key(const struct user_dirs *user_dirs, const char *file, struct key *key, struct error *err)
{
    auto_free char *own = path_join(user_dirs->state, "key");
    return file ? key_read(file, key, err) : key_read_or_make(own, key, err);
}
