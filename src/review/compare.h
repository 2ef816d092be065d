/* The parts of a review. Each adds what it finds, once releases_match has run. */
#pragma once

#include "policy/catalog.h"
#include "review/changes.h"
#include "review/side.h"

struct comparison {
    struct side *base, *work;
    const struct catalog *catalog, *base_catalog; /* the same, unless the change edits its file */
    const struct policy *outer; /* empty, but for the user's and the machine's. Only their blocks count */
    const char *commit;         /* the base's */
    const char *base_top;       /* the directory that stands for the top of its repository */
    bool offline;
    struct changes *changes;
    struct strv *warnings;
};

/* Where the locked packages come from, and the registries that the project's settings name. */
void compare_origins(const struct comparison *comparison);
/* What the root and the workspaces ask for: what it now means, and whether the lockfile has it. */
void compare_requests(const struct comparison *comparison);
/* The locked packages' scripts and grants. It fails only if it is interrupted. */
bool compare_packages(const struct comparison *comparison, struct error *err);
/* The scripts of the root and the workspaces. */
void compare_own_scripts(const struct comparison *comparison);
/* What the manager itself would run, and whether `init`'s hook still holds. */
void compare_manager_code(const struct comparison *comparison);
/* What stockade.json says of no one locked release. */
void compare_policies(const struct comparison *comparison);

/* For those. */
/* Sets each release's `repatched`. */
void compare_patches(const struct comparison *comparison);
void compare_tell_origin(const struct comparison *comparison, struct release *release, const char *was,
                         const char *now);
/*
 * Adds the events that are new in `now` or have another command, and gives the change; or NULL. Both are
 * objects of commands by event, and `was` may be NULL.
 */
struct change *compare_commands(struct changes *changes, struct change_subject subject, const json_t *was,
                                json_t *now);
