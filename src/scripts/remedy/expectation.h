/* Which of a package's denials are expected, and how one that is not would be written in an `ignore` object.
 */
#pragma once

#include "jail/result.h"
#include "policy/expected.h"
#include "scripts/script_context.h"

/* Nobody reads more new items in a pull request. */
enum {
    EXPECTATION_MOST_PROPOSED = 40
};

/* For one thread. Do not copy the struct. What it was opened with must outlive it. */
struct expectation {
    const struct script_context *context;
    const struct tree_package *package;   /* NULL for the project's own scripts */
    const struct expected *expected;      /* may be NULL */
    struct expected used;                 /* the items that have covered a denial */
    struct jail_events accepted, refused; /* the denials that were judged */
    struct script_anchors found;          /* looked up for the first path */
};

#define auto_expectation AUTO(expectation_free)

void expectation_open(struct expectation *expectation, const struct script_context *context,
                      const struct tree_package *package, const struct expected *expected);
/* Never for a secret, a path to unconfined code, or whatever else expectation_propose refuses. */
bool expectation_covers(struct expectation *expectation, const struct jail_event *denial);
/* Never for a list that was cut short, or is partial. */
bool expectation_covers_all(struct expectation *expectation, const struct jail_events *denials);
/* Adds the denials that are not expected. A list that was cut short, or is partial, stays so. */
void expectation_sift(struct expectation *expectation, const struct jail_events *denials,
                      struct jail_events *unexpected);
/* Adds the portable item for a denial to `items`; or returns a clause that says why none may cover it. */
const char *expectation_propose(struct expectation *expectation, const struct jail_event *denial,
                                struct expected *items);
/* Whether the list is whole, has nothing that is never ignored, and makes some items and not too many. */
bool expectation_is_worth_offering(struct expectation *expectation, const struct jail_events *denials);
/* Whether it is a read of the project's .npmrc, and that has no credential in it and so is no secret. */
bool expectation_reads_plain_npmrc(const struct script_context *context, const struct jail_event *denial);
void expectation_free(struct expectation *expectation);
