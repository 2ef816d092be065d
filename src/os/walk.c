#include "os/walk.h"

#include "base/path.h"
#include "os/interrupt.h"
#include "stage/stage.h"

#include <string.h>

void walk_free(struct walk *walk)
{
    buffer_free(&walk->path);
}

bool walk_enter(struct walk *walk, const char *name, struct error *err)
{
    if (walk->depth++)
        buffer_adds(&walk->path, "/");
    buffer_adds(&walk->path, name);
    if (walk->unbounded)
        return true;
    if (++walk->entries > STAGE_MOST_ENTRIES)
        return error_set(err, "%s holds more files than the limit of %d", walk->root, STAGE_MOST_ENTRIES);
    if (walk->depth > STAGE_MOST_DEPTH)
        return error_set(err, "%s has directories nested deeper than the limit of %d", walk->root,
                         STAGE_MOST_DEPTH);
    if (walk->path.length > STAGE_MOST_PATH)
        return error_set(err, "%s holds a path longer than the limit of %d bytes", walk->root,
                         STAGE_MOST_PATH);
    if (walk->entries % 1024 == 0 && interrupt_pending())
        return error_of(err, ERROR_FAILED, EINTR, "stage %s", walk->root);
    return true;
}

void walk_leave(struct walk *walk)
{
    const char *slash = memrchr(walk->path.data, '/', walk->path.length);
    walk->path.length = slash ? (size_t)(slash - walk->path.data) : 0;
    walk->path.data[walk->path.length] = '\0';
    walk->depth--;
}

bool walk_is_excluded(const struct strv *excluded, const char *path)
{
    for (size_t i = 0; excluded && i < excluded->count; i++)
        if (path_below(path, excluded->items[i]))
            return true;
    return false;
}

bool walk_fail(const struct walk *walk, const char *verb, struct error *err)
{
    return error_errno(err, "%s %s%s%s", verb, walk->root, walk->depth ? "/" : "", buffer_text(&walk->path));
}
