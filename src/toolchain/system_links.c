#include "toolchain/system_links.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/file.h"
#include "os/nofollow.h"
#include "os/system_dirs.h"

#include <string.h>
#include <time.h>

#define ALTERNATIVES "/etc/alternatives"

enum {
    MOST_LIST_BYTES = 1 << 20,
    SETTLED_SECONDS = 2, /* a change so soon after another may leave the directory's time as it is */
};

bool system_links_covers(const char *dir)
{
    return system_dirs_cover(dir) || path_below(dir, ALTERNATIVES);
}

static void list_afresh(const char *dir, struct strv *names)
{
    auto_strv struct strv links = {0};
    dir_list_types(dir, &(struct dir_types){.links = &links});
    strv_foreach (name, &links) {
        auto_free char *link = path_join(dir, name), *target = nofollow_read_link(AT_FDCWD, link);
        auto_free char *next = path_join(dir, target ?: "");
        path_clean(next);
        if (!system_links_covers(next))
            strv_add(names, name);
    }
}

void system_links_list(const char *dir, const struct user_dirs *user_dirs, struct strv *names)
{
    struct stat status;
    if (stat(dir, &status) < 0)
        return;
    auto_free char *cache = path_join(user_dirs->cache, "links"),
                   *entry = path_join(cache, hash_text(dir).hex);
    auto_free char *version = str_format("%ju %jd.%ld/", (uintmax_t)status.st_ino,
                                         (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    auto_buffer struct buffer cached = {0};
    struct error ignored; /* without the cache, the directory is only read more often */
    if (file_read(AT_FDCWD, entry, MOST_LIST_BYTES, &cached, &ignored) &&
        str_starts(buffer_text(&cached), version)) {
        strv_split(names, cached.data + strlen(version), '/');
        return;
    }
    const bool settled = time(NULL) - status.st_ctim.tv_sec > SETTLED_SECONDS;
    list_afresh(dir, names);
    auto_free char *list = strv_join(names, "/"), *text = str_format("%s%s", version, list);
    if (settled && dir_make_all(cache, 0700, &ignored))
        file_replace(entry, text, strlen(text), 0600, FILE_UNSYNCED, &ignored);
}
