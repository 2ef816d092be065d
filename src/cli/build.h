/* The script phase, as `build` and `install` share it: flags, progress and the report. */
#pragma once

#include "cli/command.h"
#include "managers/fetch.h"

/* clang-format off */
#define BUILD_OPTIONS                                                                                        \
    {"catalog", "FILE", "use this catalog in place of the built-in one"},                                    \
    {"strict", NULL, "a denial fails the package, and the exit code is 4"},                                  \
    {"force", NULL, "build again what is already built"},                                                    \
    {"no-cache", NULL, "neither read nor fill the build cache"},                                             \
    {"jobs", "N", "build at most N packages at once (default: the processors, plus one)"},                   \
    {"tier", "full|landlock", "confine in this tier, or refuse (default: the best that works)"},             \
    {"timeout", "SECONDS", "stop a script after this long (default: 1800)"},                                 \
    {"json", NULL, "print the result as JSON"}
/* clang-format on */

struct build_session;

#define auto_build_session AUTO(build_session_free)

/*
 * Checks all that can be checked without an installed tree: the flags, the catalog, the project's
 * stockade.json, and that this machine can confine. Only then does it lock the project, which must outlive
 * the session, and recover from any crashed run there.
 */
struct build_session *build_session_prepare(const struct arguments *args, struct project *project,
                                            struct error *err);
/* Has the manager fetch, with its words on standard error. What it unpacks is then known not to be built. */
bool build_session_fetch(struct build_session *session, struct fetch_request request, struct error *err);

enum build_own {
    BUILD_OWN_IF_DUE,    /* `build`: the project's own scripts run unless they have run for this tree */
    BUILD_OWN_ALWAYS,    /* `install` */
    BUILD_OWN_WORKSPACES /* `install SPEC`: as in npm, the root's do not run */
};

/*
 * Reads the installed tree, builds it and reports. `only` lists the packages to build, or is NULL for all.
 * Gives the exit code, or -1 with an error.
 */
int build_session_run(struct build_session *session, const struct strv *only, enum build_own own,
                      struct error *err);
void build_session_free(struct build_session **session);
