/*
 * A git dependency's `prepare` script. The script needs the whole repository and its development
 * dependencies, but the installed package has only what would be published.
 */
#pragma once

#include "call/call.h"
#include "os/tempdir.h"
#include "scripts/script_context.h"

/* Start from {0}. */
struct prepare {
    struct tempdir dir;
};

#define auto_prepare AUTO(prepare_free)

/*
 * Fetches the locked commit and its dependencies, and runs none of their code. Then puts a step first in the
 * package's call, which runs `prepare` there, packs the result, and unpacks it over the package. Keep
 * `prepare` until the call has ended.
 */
bool prepare_add(struct prepare *prepare, const struct script_context *context,
                 const struct tree_package *package, struct call *call, struct error *err);
void prepare_free(struct prepare *prepare);
