/* How one call used the cache, for the user. */
#pragma once

#include "base/json.h"

enum cache_use {
    CACHE_UNDECIDED, /* the cache is off, or the scripts failed */
    CACHE_NOT_STORED,
    CACHE_STORED,
    CACHE_REPLAYED,
};

/* {0} says nothing. */
struct cache_report {
    enum cache_use use;
    char *detail;  /* why the result was not stored, or the run that was replayed; else NULL */
    bool grew;     /* an entry was written, if only to compare a later run with */
    char *damaged; /* what was wrong with an entry that was removed, or NULL */
};

/* The "cache" of `build --json`, or NULL if the report says nothing. */
json_t *cache_report_to_json(const struct cache_report *report);
void cache_report_free(struct cache_report *report);
