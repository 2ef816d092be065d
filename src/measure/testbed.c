#include "measure/testbed.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/system_view.h"
#include "stage/stage.h"

#include <limits.h>
#include <sys/stat.h>

#define PREFIX USER_DIRS_WORK_PREFIX "measure."

bool testbed_make(struct testbed *testbed, const struct user_dirs *user_dirs, struct error *err)
{
    static const char *const parts[] = {"live", "live/project", "live/home", "live/tmp",    "pristine",
                                        "disk", "disk/tmp",     "disk/var",  "disk/var/tmp"};
    *testbed = (struct testbed){0};
    if (!tempdir_make(&testbed->top, user_dirs->temporary, PREFIX, err))
        return false;
    auto_free char *any = path_join(user_dirs->temporary, PREFIX);
    stage_forget(user_dirs, any);
    testbed->live = path_join(testbed->top.path, "live");
    testbed->project = path_join(testbed->live, "project");
    testbed->user_dirs = (struct user_dirs){.home = path_join(testbed->live, "home"),
                                            .state = str_copy(user_dirs->state),
                                            .cache = str_copy(user_dirs->cache),
                                            .config = str_copy(user_dirs->config),
                                            .temporary = path_join(testbed->live, "tmp")};
    strv_add_all(&testbed->user_dirs.linked, &user_dirs->linked);
    strv_add_all(&testbed->user_dirs.data, &user_dirs->data);
    bool made = true;
    for (size_t i = 0; made && i < COUNT_OF(parts); i++)
        made = mkdirat(testbed->top.fd, parts[i], 0755) == 0;
    if (!made)
        return error_errno(err, "prepare %s", testbed->top.path);
    for (const char *const *usual = system_view.home; made && *usual; usual++) {
        auto_free char *dir = path_join(testbed->user_dirs.home, *usual);
        made = dir_make_all(dir, 0700, err);
    }
    return made;
}

static bool leads_out(const struct testbed *testbed, const char *dir, const char *link)
{
    char text[PATH_MAX] = "";
    struct error ignored; /* a link that cannot be resolved counts as leading out */
    if (readlink(link, text, sizeof text - 1) < 0)
        return true;
    auto_free char *written = path_join(dir, text), *real = path_resolve(link, &ignored);
    path_clean(written);
    return !real || !path_below(real, testbed->live) || !path_below(written, testbed->live);
}

static bool remove_escaping_links(const struct testbed *testbed, const char *path, struct error *err)
{
    struct stat status;
    auto_strv struct strv names = {0};
    auto_free char *parent = path_parent(path);
    if (lstat(path, &status) < 0)
        return error_errno(err, "look at %s", path);
    if (S_ISLNK(status.st_mode))
        return !leads_out(testbed, parent, path) || dir_remove(AT_FDCWD, path, err);
    if (S_ISDIR(status.st_mode) && !dir_list(AT_FDCWD, path, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *child = path_join(path, name);
        if (!remove_escaping_links(testbed, child, err))
            return false;
    }
    return true;
}

bool testbed_remove_escaping_links(const struct testbed *testbed, struct error *err)
{
    return remove_escaping_links(testbed, testbed->live, err);
}

void testbed_free(struct testbed *testbed)
{
    tempdir_free(&testbed->top);
    free(testbed->live);
    free(testbed->project);
    user_dirs_free(&testbed->user_dirs);
    jail_plan_free(&testbed->view);
    *testbed = (struct testbed){0};
}

const char *containment_name(enum containment containment, const struct jail_host *host)
{
    static const char *const names[] = {
        [CONTAINED_BY_NAMESPACES] = "namespaces", [CONTAINED_BY_NOTHING] = "bare"};
    return names[containment] ?: host->tier;
}
