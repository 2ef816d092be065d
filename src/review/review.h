/*
 * What a project's working tree gains over a git revision. Nothing of either side runs, and the project is
 * left as it is. docs/review.md has the rules.
 */
#pragma once

#include "policy/catalog.h"
#include "review/changes.h"

struct review_request {
    const char *dir; /* in the project */
    const char *revision;
    const struct catalog *catalog;
    bool offline;
};

/* Start from {0}. */
struct review {
    char *revision; /* as it was asked for */
    char *commit;
    struct changes changes; /* sorted */
    struct strv warnings;   /* sentences, which may hold hostile bytes */
};

#define auto_review AUTO(review_free)

/* What cannot be read of the base is a change of the kind CHANGE_UNKNOWN, and no failure. */
bool review_run(const struct review_request *request, struct review *review, struct error *err);
void review_free(struct review *review);
