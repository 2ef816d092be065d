#include "os/walk.h"

#include "base/path.h"
#include "os/interrupt.h"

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
    const struct walk_limits *limits = walk->limits;
    if (!limits)
        return true;
    if (++walk->entries > limits->entries)
        return error_set(err, "%s holds more files than the limit of %zu", walk->root, limits->entries);
    if (walk->depth > limits->depth)
        return error_set(err, "%s has directories nested deeper than the limit of %zu", walk->root,
                         limits->depth);
    if (walk->path.length > limits->path_bytes)
        return error_set(err, "%s holds a path longer than the limit of %zu bytes", walk->root,
                         limits->path_bytes);
    if (limits->verb && walk->entries % 1024 == 0 && interrupt_pending())
        return error_of(err, ERROR_FAILED, EINTR, "%s %s", limits->verb, walk->root);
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
