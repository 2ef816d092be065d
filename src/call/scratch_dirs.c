#include "call/scratch_dirs.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/nofollow.h"

#include <fnmatch.h>

/* What lies deeper counts as a stray. */
enum {
    MOST_DEPTH = 16
};

/* With one of these, Node would take a real directory for a package. */
static const char *const entry_points[] = {"package.json", "index.js", "index.json", "index.node"};

static char *source_of(const char *private, size_t index)
{
    return str_format("%s/%zu", private, index);
}

void scratch_dirs_redirect(struct jail_plan *plan, const struct call *call, const char *private)
{
    for (size_t i = 0; i < call->scratch_dirs.count; i++) {
        auto_free char *source = source_of(private, i);
        jail_plan_redirect(plan, call->scratch_dirs.items[i], source, false);
    }
}

static bool is_expected(const struct call *call, const char *name)
{
    strv_foreach (pattern, &call->scratch_names)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

static char *find_stray(const struct call *call, const char *root, const char *below, int depth)
{
    auto_free char *path = path_join(root, below);
    struct stat status;
    if (!nofollow_stat(path, &status))
        return errno == ENOENT ? NULL : str_copy(below);
    if (S_ISREG(status.st_mode) && depth && is_expected(call, path_name(path)))
        return NULL;
    struct error unlisted;
    auto_strv struct strv names = {0};
    if (!S_ISDIR(status.st_mode) || depth == MOST_DEPTH || !dir_list(AT_FDCWD, path, &names, &unlisted))
        return str_copy(below);
    strv_foreach (name, &names) {
        auto_free char *inner = depth ? path_join(below, name) : str_copy(name);
        char *stray = find_stray(call, root, inner, depth + 1);
        if (stray)
            return stray;
    }
    return NULL;
}

char *scratch_dirs_find_stray(const struct call *call, const char *path)
{
    return find_stray(call, path, "", 0);
}

void scratch_dirs_find_vacant(struct jail_plan *plan, const struct call *call, struct strv *vacant)
{
    strv_foreach (dir, &call->scratch_dirs) {
        auto_free char *stray = scratch_dirs_find_stray(call, dir);
        if (stray)
            continue;
        strv_add(vacant, dir);
        for (size_t i = 0; i < COUNT_OF(entry_points); i++) {
            auto_free char *path = path_join(dir, entry_points[i]);
            jail_plan_add(plan, JAIL_KEEP, path);
        }
    }
}

void scratch_dirs_list_strays(const struct call *call, const struct strv *dirs, const char *private,
                              struct strv *paths)
{
    for (size_t i = 0; i < dirs->count; i++) {
        auto_free char *source = private ? source_of(private, i) : str_copy(dirs->items[i]);
        auto_free char *stray = scratch_dirs_find_stray(call, source);
        if (stray)
            strv_take(paths, path_join(dirs->items[i], stray));
    }
}
