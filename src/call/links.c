#include "call/links.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "os/spawn.h"

#include <string.h>

/* Where NAME=VALUE goes, or NULL. The caller frees. */
static char *place_of(const char *dir, const char *entry, struct error *err)
{
    const int length = (int)strcspn(entry, "=/");
    if (entry[length] == '=')
        return str_format("%s/%.*s", dir, length, entry);
    error_set(err, "\"%.*s\" does not name a program", (int)strcspn(entry, "="), entry);
    return NULL;
}

bool links_make(const char *dir, const struct strv *links, struct error *err)
{
    strv_foreach (entry, links) {
        auto_free char *link = place_of(dir, entry, err);
        if (!link)
            return false;
        if (symlink(strchr(entry, '=') + 1, link) < 0 && errno != EEXIST && errno != ENAMETOOLONG)
            return error_errno(err, "make %s", link);
    }
    return true;
}

bool links_write_wrappers(const char *dir, const struct strv *wrappers, struct error *err)
{
    strv_foreach (entry, wrappers) {
        auto_free char *path = place_of(dir, entry, err);
        if (!path)
            return false;
        const char *text = strchr(entry, '=') + 1;
        auto_fd int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
        if (fd < 0 ? errno != EEXIST && errno != ENAMETOOLONG : !file_write_fd(fd, text, strlen(text)))
            return error_errno(err, "write %s", path);
    }
    /* A child that another thread is starting may still hold one open, and it could then not be run. */
    if (wrappers->count)
        spawn_wait_for_others();
    return true;
}

void links_set_variables(const char *dir, const struct strv *variables, struct strv *env)
{
    strv_foreach (entry, variables) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        auto_free char *path = path_join(dir, strv_getenv(variables, name));
        strv_setenv(env, name, path);
    }
}
