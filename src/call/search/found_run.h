/*
 * What one journal, with its inventory, says of a package. Both may be another machine's: all text here is
 * hostile. Every link of the chain is checked, and only the records that can matter are parsed.
 */
#pragma once

#include "call/activity.h"
#include "journal/inventory.h"
#include "journal/journal.h"
#include "policy/package_range.h"

/* What became of a package's scripts in a run. Of two calls, the earlier value counts. */
enum found_scripts {
    FOUND_RAN,
    FOUND_STARTED, /* and have no recorded result */
    FOUND_REPLAYED,
    FOUND_UP_TO_DATE, /* they had run before */
    FOUND_SKIPPED,
    FOUND_NOT_RUN,
    FOUND_UNKNOWN, /* the journal is damaged before it tells */
    FOUND_NO_SCRIPTS,
    FOUND_SCRIPTS_COUNT,
};

/* How much of its tree a run can tell. */
enum found_coverage {
    FOUND_NO_TREE, /* it is no install, or it ended before its fetch */
    FOUND_WHOLE_TREE,
    FOUND_ONLY_SCRIPTS, /* it is from before inventories */
    FOUND_UNKNOWN_TREE,
};

struct found_package {
    json_t *identity; /* as from inventory_find */
    enum found_scripts scripts;
    char *reason; /* why they did not run, or NULL */
};

/* {0} is empty. */
struct found_run {
    char *id;
    struct hash start; /* of its first line: with the id, it tells a run from every other */
    struct journal_position end;
    /* "succeeded", "failed", "refused", "reconciled", "unresolved", "running" or "damaged" */
    const char *outcome;
    int64_t exit; /* or -1 */
    json_t *commit, *ci;
    enum found_coverage coverage;
    struct activity activity; /* with only those calls that may be the package's */
    struct found_package *packages;
    size_t package_count;
    struct strv problems; /* what could not be read, or is not as it was signed */
};

#define auto_found_run AUTO(found_run_free)

struct found_query {
    const struct package_range *named;
    /* As inventory_find, for the name. */
    json_t *(*look_up)(void *context, const struct inventory_ref *ref, struct error *err);
    void *context;
};

/* It reads as far as it can, and adds to `problems` where it cannot. */
void found_run_read(struct found_run *run, int fd, const char *id, bool running,
                    const struct found_query *query);
void found_run_free(struct found_run *run);

bool found_package_has_call(const struct found_package *package, const struct activity_call *call);
/* "ran", "up-to-date" and so on, as `runs find --json` has them. */
const char *found_scripts_name(enum found_scripts scripts);
