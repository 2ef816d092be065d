/* The denials that a package did without: a record's "ignore". See policy/expected.h for the form. */
#pragma once

#include "measure/experiment.h"

enum {
    NEEDLESS_MOST = 40 /* a script that is denied more is searching, and none of that is expected */
};

/* For an attempt that passed. NULL if there are none. */
json_t *needless_denials(const struct experiment *experiment, const struct attempt *attempt);
