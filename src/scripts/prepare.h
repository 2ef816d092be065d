/*
 * What a manager runs for a git dependency before it installs it. Those scripts need the whole repository and
 * its development dependencies, but the installed package has only what would be published.
 */
#pragma once

#include "call/call.h"
#include "managers/git/needs.h"
#include "managers/yarn/git_packs.h"
#include "os/tempdir.h"
#include "scripts/script_context.h"

/* Start from {0}. Keep it until the call has ended. */
struct prepare {
    struct tempdir dir;
    struct strv notices; /* sentences for the report */
    struct call work;    /* only its steps are set */
};

#define auto_prepare AUTO(prepare_free)

/*
 * For an installed package. Fetches the locked commit and its dependencies, and runs none of their code. Then
 * puts steps first in the package's call, which run the scripts there and replace the package's files with
 * what the manager would pack.
 */
bool prepare_add(struct prepare *prepare, const struct script_context *context,
                 const struct tree_package *package, struct call *call, struct error *err);

/* For a repository that Yarn 4 waits for: takes its files, and fetches its dependencies. */
bool prepare_open_pack(struct prepare *prepare, const struct script_context *context,
                       const struct yarn_pack *pack, const struct git_fetcher *fetcher, struct error *err);
/* Makes the call, which was for the package as if it were installed, pack it instead. */
void prepare_add_pack(const struct prepare *prepare, struct call *call);
/* After that call has succeeded. */
bool prepare_deliver_pack(const struct prepare *prepare, const struct yarn_pack *pack, struct error *err);

void prepare_free(struct prepare *prepare);
