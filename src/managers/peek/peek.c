#include "managers/peek/peek.h"

#include "base/str.h"
#include "managers/peek/answer.h"
#include "managers/peek/installed.h"

bool peek_scripts(const struct peek_request *request, struct peek *peeks, size_t count, struct error *err)
{
    (void)err;
    if (count)
        peek_installed(request, peeks, count);
    for (struct peek *peek = peeks; peek < peeks + count; peek++) {
        if (peek_is_open(peek) && peek->package->promise == TREE_PROMISES_NONE)
            peek->source = PEEK_LOCKFILE;
        if (peek_is_open(peek))
            peek_give_up(peek, "it is not installed");
    }
    return true;
}

bool peek_has_scripts(const struct peek *peek)
{
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        if (peek->scripts[event])
            return true;
    return false;
}

const char *peek_source_name(enum peek_source source)
{
    static const char *const names[] = {"unknown",   "directory", "catalog", "cache",
                                        "installed", "lockfile",  "tarball", "repository"};
    return names[source];
}

void peek_free(struct peek *peek)
{
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        free(TAKE(peek->scripts[event]));
    free(TAKE(peek->why));
}
