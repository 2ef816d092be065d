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
    OPTION_TIER,             \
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
/* These two give the exit code, or -1 with an error. */
/* Has the manager fetch, with its words on standard error. Then builds the tree, and reports. */
int build_session_install(struct build_session *session, struct fetch_request request, struct error *err);
/* Reads the installed tree, builds it and reports. `only` lists the packages to build, or is NULL for all. */
int build_session_run(struct build_session *session, const struct strv *only, struct error *err);
void build_session_free(struct build_session **session);
