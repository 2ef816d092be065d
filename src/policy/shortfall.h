/* The parts of a catalog's grant that a release does not get, and the words for them. */
#pragma once

#include "policy/identity.h"
#include "policy/permit.h"

/* What to take from a grant. */
struct withholding {
    bool sensitive;    /* sensitive paths, and writing the whole disk */
    bool writes;       /* every path to write */
    bool whole_scopes; /* every scope that no path narrows */
    bool all;
};

/* What was taken, less what the release has anyway. Set `granted`, and leave the rest zero. */
struct shortfall {
    const struct permit *granted;                /* by the policies */
    struct strv reads, writes, hosts, variables; /* as a sentence names them */
    struct strv flags;                           /* of `allow`, for those that a flag can grant */
    bool grave;                                  /* it holds more than variables, which few users have set */
};

#define auto_shortfall AUTO(shortfall_free)

void shortfall_free(struct shortfall *shortfall);
void shortfall_withhold(struct shortfall *shortfall, struct withholding what, struct grant *grant);
/*
 * Sentences that name the package, the cause (a clause), what it goes without, and the line that grants that.
 * NULL if it lacks nothing. The caller frees.
 */
char *shortfall_describe(const struct shortfall *shortfall, const struct identity *identity,
                         const char *cause);
