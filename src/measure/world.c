#include "measure/world.h"

#include "base/path.h"
#include "base/str.h"

#include <sys/stat.h>

bool world_make(struct world *world, const struct places *places, struct error *err)
{
    static const char *const parts[] = {"live", "live/project", "live/home", "live/tmp",    "pristine",
                                        "disk", "disk/tmp",     "disk/var",  "disk/var/tmp"};
    *world = (struct world){0};
    if (!tempdir_make(&world->top, places->temporary, "stockade-measure.", err))
        return false;
    world->live = path_join(world->top.path, "live");
    world->project = path_join(world->live, "project");
    world->places = (struct places){.home = path_join(world->live, "home"),
                                    .state = str_copy(places->state),
                                    .cache = str_copy(places->cache),
                                    .config = str_copy(places->config),
                                    .temporary = path_join(world->live, "tmp")};
    bool made = true;
    for (size_t i = 0; made && i < COUNT_OF(parts); i++)
        made = mkdirat(world->top.fd, parts[i], 0755) == 0;
    return made || error_errno(err, "prepare %s", world->top.path);
}

void world_free(struct world *world)
{
    tempdir_free(&world->top);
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
