#include "measure/world.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "stage/stage.h"

#include <limits.h>
#include <sys/stat.h>

#define PREFIX "stockade-measure."

bool world_make(struct world *world, const struct user_dirs *user_dirs, struct error *err)
{
    static const char *const parts[] = {"live", "live/project", "live/home", "live/tmp",    "pristine",
                                        "disk", "disk/tmp",     "disk/var",  "disk/var/tmp"};
    *world = (struct world){0};
    if (!tempdir_make(&world->top, user_dirs->temporary, PREFIX, err))
        return false;
    auto_free char *any = path_join(user_dirs->temporary, PREFIX);
    stage_forget(user_dirs, any);
    world->live = path_join(world->top.path, "live");
    world->project = path_join(world->live, "project");
    world->user_dirs = (struct user_dirs){.home = path_join(world->live, "home"),
                                          .state = str_copy(user_dirs->state),
                                          .cache = str_copy(user_dirs->cache),
                                          .config = str_copy(user_dirs->config),
                                          .temporary = path_join(world->live, "tmp")};
    bool made = true;
    for (size_t i = 0; made && i < COUNT_OF(parts); i++)
        made = mkdirat(world->top.fd, parts[i], 0755) == 0;
    return made || error_errno(err, "prepare %s", world->top.path);
}

static bool leads_out(const struct world *world, const char *dir, const char *link)
{
    char text[PATH_MAX] = "";
    struct error ignored;
    if (readlink(link, text, sizeof text - 1) < 0)
        return true;
    auto_free char *written = path_join(dir, text), *real = path_resolve(link, &ignored);
    path_clean(written);
    return !real || !path_below(real, world->live) || !path_below(written, world->live);
}

static bool cut_links(const struct world *world, const char *path, struct error *err)
{
    struct stat status;
    auto_strv struct strv names = {0};
    auto_free char *parent = path_parent(path);
    if (lstat(path, &status) < 0)
        return error_errno(err, "look at %s", path);
    if (S_ISLNK(status.st_mode))
        return !leads_out(world, parent, path) || dir_remove(AT_FDCWD, path, err);
    if (S_ISDIR(status.st_mode) && !dir_list(AT_FDCWD, path, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *child = path_join(path, name);
        if (!cut_links(world, child, err))
            return false;
    }
    return true;
}

bool world_cut_links(const struct world *world, struct error *err)
{
    return cut_links(world, world->live, err);
}

void world_free(struct world *world)
{
    tempdir_free(&world->top);
    free(world->live);
    free(world->project);
    user_dirs_free(&world->user_dirs);
    jail_plan_free(&world->view);
    *world = (struct world){0};
}

const char *containment_name(enum containment containment)
{
    static const char *const names[] = {[CONTAINED_BY_NAMESPACES] = "namespaces",
                                        [CONTAINED_BY_LANDLOCK] = "landlock",
                                        [CONTAINED_BY_NOTHING] = "bare"};
    return names[containment];
}
