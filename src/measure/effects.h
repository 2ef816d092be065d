/* What a run added, changed or removed in the testbed. */
#pragma once

#include "base/strset.h"
#include "jail/result.h"
#include "measure/file_summary.h"

#include <time.h>

enum effect_kind {
    EFFECT_ADDED,
    EFFECT_CHANGED,
    EFFECT_REMOVED,
};

struct effect {
    /* Absolute, as a script sees it. A directory's ends in "/". An added directory is listed only if empty.
     */
    const char *path;
    enum effect_kind kind;
    struct file_summary file; /* {0} for a directory, and for what was removed */
};

/* {0} is empty. */
struct effects {
    struct effect *items;
    size_t count;
    struct strset paths; /* owns the items' paths, and maps each to its index */
    /* What it wrote to and left as it was, and each directory in which it made or removed a name. */
    struct strv touched;
};

/* Saves the testbed's present contents as the state that every run starts from. */
bool effects_begin(const struct testbed *testbed, struct error *err);
/* Call this before a run. Any later change gets this time, or a later one, as its ctime. */
struct timespec effects_now(void);
/*
 * Lists the effects of the run that started at `began`, and undoes them. `uses` matter only for a bare run.
 */
bool effects_collect(const struct testbed *testbed, struct timespec began, const struct jail_events *uses,
                     struct effects *effects, struct error *err);
/* NULL if the run did nothing to that path. */
const struct effect *effects_find(const struct effects *effects, const char *path);
void effects_free(struct effects *effects);
