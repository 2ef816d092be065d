/* The effects that every control had, and whether a cell had them too. */
#pragma once

#include "measure/effects.h"

/* The first control's effects, less those that fit one of the fixtures' patterns. */
json_t *stable_effects_begin(const struct testbed *testbed, const struct strv *ignored,
                             const json_t *effects);
/* Keeps what another control did too. A file whose bytes differ keeps only its common words, and no "hash".
 */
void stable_effects_refine(json_t *stable, const struct testbed *testbed, const json_t *effects);

enum shortfall {
    SHORTFALL_NONE,
    SHORTFALL_CONTENT, /* every file is there, but not with the same bytes */
    SHORTFALL_MISSING,
};

/* With any but the first, `path` is an effect that the cell lacks. */
enum shortfall stable_effects_compare(json_t *stable, json_t *effects, const char **path);
/* Whether a path is named like a log. */
bool is_log_path(const char *path);
