/* What `stockade ignore` makes of the denials of a package's latest call. */
#pragma once

#include "policy/expected.h"
#include "scripts/script_context.h"

/* Where to look. With no `project`, the package is a release that was built outside any: see tree/releases.h.
 */
struct past_denials_scene {
    const struct user_dirs *user_dirs;
    const struct project *project;
    const struct tree *tree;
    const struct expected *held; /* what is ignored already */
};

/* {0} has none. */
struct past_denials {
    struct strv runs;        /* that they are from */
    struct expected items;   /* for those that may be ignored, and are not yet */
    size_t held;             /* how many are ignored already */
    json_t *refused;         /* NULL, or [{"access", "target", "reason"}] for those that never are */
    bool cut_short, partial; /* the record does not have them all: it was full; the jail could not see them */
    bool failed;             /* a script did not end well */
};

#define auto_past_denials AUTO(past_denials_free)

/* Adds those of the latest run in which this release's scripts ran. A NULL `package` stands for the project's
 * own. `found` tells whether there is one. */
bool past_denials_add(struct past_denials *past, const struct past_denials_scene *scene,
                      const struct tree_package *package, bool *found, struct error *err);
void past_denials_free(struct past_denials *past);
