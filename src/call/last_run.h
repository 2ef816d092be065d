/* Finds the latest run that has a call of some kind, and reads as few journals as that takes. */
#pragma once

#include "call/activity.h"
#include "os/user_dirs.h"

struct last_run_query {
    /* A run is read beyond its first record only if this accepts its project. */
    bool (*is_place)(const void *context, const char *project);
    bool (*is_call)(const void *context, const struct activity *activity, const struct activity_call *call);
    const void *context;
};

/* {0} is none. */
struct last_run {
    char *id;
    struct activity activity;
};

#define auto_last_run AUTO(last_run_free)

/* That there is none is no failure. A damaged journal counts as far as it is sound. No signature is checked.
 */
bool last_run_find(const struct user_dirs *user_dirs, const struct last_run_query *query,
                   struct last_run *found, struct error *err);
void last_run_free(struct last_run *run);
