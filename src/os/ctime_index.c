#include "os/ctime_index.h"

#include "base/str.h"

/* The path is part of the key, since renaming a directory leaves its files' ctimes alone. */
static char *key_of(const char *path, const struct stat *status)
{
    return str_format("%jx %jx.%lx %s", (uintmax_t)status->st_ino, (uintmax_t)status->st_ctim.tv_sec,
                      (unsigned long)status->st_ctim.tv_nsec, path);
}

void ctime_index_add(struct ctime_index *index, const char *path, const struct stat *status)
{
    strv_take(&index->list, key_of(path, status));
}

void ctime_index_finish(struct ctime_index *index, struct timespec now)
{
    strv_sort_unique(&index->list);
    index->taken = now;
}

bool ctime_index_is_unchanged(const struct ctime_index *index, const char *path, const struct stat *status)
{
    const struct timespec changed = status->st_ctim, taken = index->taken;
    if (!index->list.count || changed.tv_sec > taken.tv_sec ||
        (changed.tv_sec == taken.tv_sec && changed.tv_nsec >= taken.tv_nsec))
        return false;
    auto_free char *key = key_of(path, status);
    return strv_has_sorted(&index->list, key);
}
