/* The list of paths that a call wants staged. */
#include "stage/stage.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/walk.h"

void stage_request_add(struct stage_request *request, enum stage_kind kind, const char *path)
{
    char *clean = str_copy(path);
    path_clean(clean);
    *MEM_APPEND(request->paths, request->path_count) = (struct stage_path){.path = clean, .kind = kind};
}

/* The packages in a package's node_modules are no part of it. */
static bool holds(const char *outer, const char *path)
{
    const char *below = path_below(path, outer);
    return below && !str_starts(below, "node_modules/");
}

void stage_request_add_undo(struct stage_request *request, const struct strv *paths)
{
    strv_foreach (path, paths) {
        bool wanted = path_exists(path);
        for (const struct stage_path *other = request->paths; other < request->paths + request->path_count;
             other++)
            wanted = wanted && !holds(path, other->path) && !holds(other->path, path) &&
                     !(other->kind == STAGE_PRIVATE && path_below(path, other->path));
        if (wanted)
            stage_request_add(request, STAGE_UNDO, path);
    }
}

bool stage_request_writes_home(const struct stage_request *request)
{
    for (size_t i = 0; i < request->path_count; i++)
        if (request->paths[i].kind == STAGE_HOME_WRITE)
            return true;
    return false;
}

char *stage_request_pristine(const struct stage_request *request, const char *path)
{
    return walk_is_excluded(&request->restarted, path)
               ? path_join(request->pristine, path_below(path, request->project))
               : NULL;
}

void stage_request_free(struct stage_request *request)
{
    for (size_t i = 0; i < request->path_count; i++)
        free(request->paths[i].path);
    free(request->paths);
    free(request->project);
    strv_free(&request->tools);
    free(request->marked);
    free(request->fingerprint);
    free(request->pristine);
    strv_free(&request->restarted);
    *request = (struct stage_request){0};
}
