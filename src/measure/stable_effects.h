/* The stable effects: those that every control had, and that a cell must have too. */
#pragma once

#include "measure/effects.h"

/*
 * {0} is empty. The paths belong to the first control's effects, which must outlive the list. A file whose
 * bytes differ between controls has "" for its hash, and only the words that all its versions have.
 */
struct stable_effects {
    struct effect *items;
    size_t count;
};

/* Starts from the first control's effects, less those that match one of the fixtures' patterns. */
void stable_effects_begin(struct stable_effects *stable, const struct testbed *testbed,
                          const struct strv *ignored, const struct effects *effects);
/* Keeps only what another control did too. */
void stable_effects_refine(struct stable_effects *stable, const struct testbed *testbed,
                           const struct effects *effects);
void stable_effects_free(struct stable_effects *stable);

enum shortfall {
    SHORTFALL_NONE,
    SHORTFALL_CONTENT, /* every file is there, but not with the same bytes */
    SHORTFALL_MISSING,
};

/* Compares a cell's effects with the stable ones. After a shortfall, `path` names an effect that the cell
 * lacks. */
enum shortfall stable_effects_compare(const struct stable_effects *stable, const struct effects *effects,
                                      const char **path);
/* Whether a path is named like a log. */
bool is_log_path(const char *path);
