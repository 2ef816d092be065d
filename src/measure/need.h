/*
 * A grant as a sorted list of needs, each of which can be taken away alone. A need is a part of a state
 * ("write.deps", "network"), "read PATH" or "write PATH" with an anchored path, "cache DIRECTORY" or
 * "host HOST".
 */
#pragma once

#include "policy/permit.h"
#include "policy/state.h"

/* Fills an empty grant. False if no single grant can say these needs. */
bool needs_to_grant(const struct strv *needs, struct grant *grant);
void needs_from_grant(const struct grant *grant, struct strv *needs);
/* Adds them to a permit, which can say any. */
void needs_to_permit(const struct strv *needs, struct permit *permit);
/* Their coarse state. */
struct state needs_state(const struct strv *needs);
/* Sorts them, and drops each that another covers. */
void needs_tidy(struct strv *needs);
/* Whether some of them permits all that `need` does. */
bool needs_cover(const struct strv *needs, const char *need);
