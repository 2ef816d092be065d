/*
 * A grant as a sorted list of needs, each of which can be taken away alone. A need is a part of a state
 * ("write.deps", "network"), "read PATH" or "write PATH" with an anchored path, "cache DIRECTORY" or
 * "host HOST".
 */
#pragma once

#include "policy/permit.h"
#include "policy/state.h"

enum {
    NEEDS_MOST_NARROW = 24
};

/* Whether it names a path or a host, and is not a part of a state. */
bool needs_is_narrow(const char *need);
/* Fills an empty grant. False if no single grant can say these needs. */
bool needs_to_grant(const struct strv *needs, struct grant *grant);
void needs_from_grant(const struct grant *grant, struct strv *needs);
/* Adds them to a permit, which can say any. */
void needs_to_permit(const struct strv *needs, struct permit *permit);
/* Their coarse state. */
struct state needs_state(const struct strv *needs);
struct state needs_state_of(const char *need);
/* Where there are more than NEEDS_MOST_NARROW, each of which would take a run to prove, paths become scopes.
 */
void needs_coarsen(struct strv *needs);
/* Sorts them, and drops each that another covers. */
void needs_tidy(struct strv *needs);
/* Whether some of them permits all that `need` does. */
bool needs_cover(const struct strv *needs, const char *need);
