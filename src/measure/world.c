#include "measure/world.h"

#include "base/dir.h"
#include "base/path.h"
#include "base/str.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#define PREFIX "stockade-measure."

enum {
    UNLOCKED_SECONDS = 60 /* a younger one may be about to be locked */
};

static void sweep(const char *temporary)
{
    struct error ignored;
    auto_strv struct strv names = {0};
    dir_list(AT_FDCWD, temporary, &names, &ignored);
    strv_foreach (name, &names) {
        auto_free char *path = path_join(temporary, name);
        auto_fd int fd = str_starts(name, PREFIX) ? dir_open(AT_FDCWD, path) : -1;
        struct stat status;
        if (fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
            status.st_mtime + UNLOCKED_SECONDS < time(NULL) && flock(fd, LOCK_EX | LOCK_NB) == 0)
            dir_remove(AT_FDCWD, path, &ignored);
    }
}

bool world_make(struct world *world, const struct places *places, struct error *err)
{
    static const char *const parts[] = {"live", "live/project", "live/home", "live/tmp",    "pristine",
                                        "disk", "disk/tmp",     "disk/var",  "disk/var/tmp"};
    sweep(places->temporary);
    *world = (struct world){.fd = -1, .top = dir_make_temporary(places->temporary, PREFIX, err)};
    if (!world->top)
        return false;
    world->live = path_join(world->top, "live");
    world->project = path_join(world->live, "project");
    world->places = (struct places){.home = path_join(world->live, "home"),
                                    .state = str_copy(places->state),
                                    .cache = str_copy(places->cache),
                                    .config = str_copy(places->config),
                                    .temporary = path_join(world->live, "tmp")};
    world->fd = dir_open(AT_FDCWD, world->top);
    bool made = world->fd >= 0 && flock(world->fd, LOCK_EX) == 0;
    for (size_t i = 0; made && i < COUNT_OF(parts); i++)
        made = mkdirat(world->fd, parts[i], 0755) == 0;
    return made || error_errno(err, "prepare %s", world->top);
}

void world_free(struct world *world)
{
    struct error ignored; /* the next measurement tries again */
    if (!world->top)
        return;
    dir_remove(AT_FDCWD, world->top, &ignored);
    fd_close(&world->fd);
    free(world->top);
    free(world->live);
    free(world->project);
    places_free(&world->places);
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
