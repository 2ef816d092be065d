#include "os/disk_path.h"

#include "base/auto.h"
#include "base/path.h"
#include "base/str.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_LINKS = 40
};

static char *resolve(const char *path, int links, struct error *err)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    if ((errno != ENOENT && errno != ENOTDIR && errno != EACCES && errno != EPERM) ||
        strcmp(path, ".") == 0 || links == 0) {
        error_errno(err, "%s", path);
        return NULL;
    }
    auto_free char *parent = path_parent(path);
    auto_free char *above = resolve(parent, links, err);
    if (!above)
        return NULL;
    auto_free char *whole = path_join(above, path_name(path));
    path_clean(whole);
    char target[PATH_MAX];
    const ssize_t length = readlink(whole, target, sizeof target - 1);
    if (length < 0)
        return TAKE(whole);
    target[length] = '\0';
    auto_free char *next = path_join(above, target);
    return resolve(next, links - 1, err);
}

char *path_resolve(const char *path, struct error *err)
{
    return resolve(path, MOST_LINKS, err);
}

/* Puts its target in the place of the first link. NULL if there is none. The caller frees. */
static char *follow_first_link(const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        auto_free char *link = str_copy_n(path, (size_t)(end - path));
        char target[PATH_MAX];
        const ssize_t length = readlink(link, target, sizeof target - 1);
        if (length < 0)
            continue;
        target[length] = '\0';
        auto_free char *parent = path_parent(link), *start = path_join(parent, target);
        return str_format("%s%s", start, end);
    }
    return NULL;
}

void path_list_spellings(const char *path, struct strv *spellings)
{
    auto_free char *spelling = str_copy(path);
    for (int links = 0; spelling && links <= MOST_LINKS; links++) {
        char *next = follow_first_link(spelling);
        path_clean(spelling);
        if (next || links)
            strv_add_once(spellings, spelling);
        free(spelling);
        spelling = next;
    }
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

char *path_highest_absent(const char *path)
{
    auto_free char *parent = path_parent(path);
    return path_exists(parent) ? str_copy(path) : path_highest_absent(parent);
}

bool path_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *path_find_upward(const char *dir, const char *name)
{
    auto_free char *path = path_join(dir, name), *parent = path_parent(dir);
    if (path_exists(path))
        return str_copy(dir);
    return str_equal(parent, dir) ? NULL : path_find_upward(parent, name);
}
