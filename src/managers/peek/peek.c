#include "managers/peek/peek.h"

#include "managers/peek/answer.h"
#include "managers/peek/installed.h"
#include "managers/peek/known.h"
#include "managers/peek/local.h"
#include "managers/peek/repository.h"
#include "managers/peek/tarballs.h"
#include "os/interrupt.h"

static bool any_is_open(const struct peek *peeks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (peek_is_open(&peeks[i]))
            return true;
    return false;
}

/* Only npm runs the scripts of a package that comes in another's tarball. */
static void take_lockfile(const struct peek_request *request, struct peek *peek)
{
    const struct tree_package *package = peek->package;
    const enum source_kind kind = package->identity.kind;
    const bool announces_none = package->promise == TREE_PROMISES_NONE && kind != SOURCE_GIT;
    if (kind == SOURCE_BUNDLED && package->in_bundle && !announces_none)
        peek_give_up(peek, "it has a script, and comes inside %s", package->identity.source);
    else if (kind == SOURCE_BUNDLED || (announces_none && !request->thorough))
        peek->source = PEEK_LOCKFILE;
}

/* Each of these leaves open what it cannot answer. */
typedef void peek_step(const struct peek_request *request, struct peek *peek);

static void try_each(peek_step *step, const struct peek_request *request, struct peek *peeks, size_t count)
{
    for (struct peek *peek = peeks; peek < peeks + count && !interrupt_pending(); peek++)
        if (peek_is_open(peek))
            step(request, peek);
}

bool peek_scripts(const struct peek_request *request, struct peek *peeks, size_t count, struct error *err)
{
    peek_patched(request, peeks, count);
    try_each(peek_directory, request, peeks, count);
    try_each(peek_catalog, request, peeks, count);
    peek_recall(request, peeks, count);
    if (any_is_open(peeks, count))
        peek_installed(request, peeks, count);
    try_each(take_lockfile, request, peeks, count);
    if (!request->offline) {
        try_each(peek_repository, request, peeks, count);
        peek_tarballs(request, peeks, count);
    }
    for (struct peek *peek = peeks; peek < peeks + count; peek++)
        if (peek_is_open(peek))
            peek_give_up(peek, "it is not installed");
    return !interrupt_pending() || error_of(err, ERROR_FAILED, EINTR, "read the packages' scripts");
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
