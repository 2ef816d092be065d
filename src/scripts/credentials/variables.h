/* Taking the credentials out of an environment, and leaving all else. */
#pragma once

#include "base/strv.h"

/* {0} is empty. */
struct withheld_variables {
    struct strv names;   /* of the variables that were removed */
    struct strv changed; /* of those that stay without their credential, as a registry's URL does */
    struct strv values;  /* the credentials, for masking */
    struct strv paths;   /* what the removed variables named, to be hidden: each exists, and has no link */
};

#define auto_withheld_variables AUTO(withheld_variables_free)

/*
 * `env` is NAME=VALUE. A variable that `granted` names stays as it is. `cwd` is where a relative path starts.
 * No directory that holds `cwd` or $HOME is among the paths.
 */
void variables_withhold(struct strv *env, const struct strv *granted, const char *cwd,
                        struct withheld_variables *withheld);
void withheld_variables_free(struct withheld_variables *withheld);
