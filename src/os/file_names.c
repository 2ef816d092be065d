#include "os/file_names.h"

#include "base/fold.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/platform.h"

#include <fcntl.h>

char *file_names_key(const char *name)
{
    return this_platform.folds_case ? fold_name(name) : str_format("%s", name);
}

bool file_names_equal(const char *a, const char *b)
{
    if (!this_platform.folds_case)
        return str_equal(a, b);
    auto_free char *left = fold_name(a), *right = fold_name(b);
    return str_equal(left, right);
}

static char *join_entry(const char *dir, const char *name)
{
    auto_strv struct strv entries = {0};
    struct error unlisted; /* the name then stays as it is */
    if (dir_list(AT_FDCWD, dir, &entries, &unlisted) && !strv_has(&entries, name))
        strv_foreach (entry, &entries)
            if (file_names_equal(entry, name))
                return path_join(dir, entry);
    return path_join(dir, name);
}

char *file_names_join(const char *dir, const char *rest)
{
    if (!this_platform.folds_case)
        return str_format("%s/%s", dir, rest);
    auto_strv struct strv names = {0};
    strv_split(&names, rest, '/');
    char *path = str_format("%s", dir);
    strv_foreach (name, &names) {
        auto_free char *above = path;
        path = join_entry(above, name);
    }
    return path;
}
