/*
 * The 54 coarse states: every grant that scopes and a network switch can express. docs/catalog.md has the
 * costs.
 */
#pragma once

#include "policy/grant.h"

enum {
    STATE_COUNT = 54
};

struct state {
    unsigned read, write; /* of enum scope; no read that the write covers */
    bool network;
    unsigned cost;
    char label[80]; /* "write.deps + network", or "(nothing)" */
};

/* By cost, then by label. */
void state_list(struct state states[STATE_COUNT]);
/*
 * The cheapest state that covers a grant, its paths and hosts included. Home caches and variables are free.
 */
struct state state_of_grant(const struct grant *grant);
bool state_parse(const char *label, struct state *state);
/* The result needs no grant_free. */
struct grant state_grant(const struct state *state);
/* Whether `wide` permits all that `narrow` does. */
bool state_covers(const struct state *wide, const struct state *narrow);
