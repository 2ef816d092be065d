/* The list of paths that a call wants staged. */
#include "stage/stage.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"

void stage_request_add(struct stage_request *request, enum stage_kind kind, const char *path)
{
    char *clean = str_copy(path);
    path_clean(clean);
    *MEM_APPEND(request->paths, request->path_count) = (struct stage_path){.path = clean, .kind = kind};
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
    *request = (struct stage_request){0};
}
