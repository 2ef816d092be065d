#include "call/links.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"

#include <string.h>

bool links_make(const char *dir, const struct strv *links, struct error *err)
{
    strv_foreach (entry, links) {
        const size_t length = strcspn(entry, "=/");
        if (entry[length] != '=')
            return error_set(err, "\"%s\" does not name a program", entry);
        const char *value = entry + length + 1;
        auto_free char *link = str_format("%s/%.*s", dir, (int)length, entry);
        struct stat status;
        if (!str_starts(value, "#!")) {
            if (symlink(value, link) < 0 && errno != EEXIST)
                return error_errno(err, "make %s", link);
        } else if (lstat(link, &status) < 0 &&
                   !file_replace(link, value, strlen(value), 0700, FILE_UNSYNCED, err)) {
            return false;
        }
    }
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
