/* What a script has left is hostile input. This checks it, and describes it for the record. */
#pragma once

#include "stage/live.h"

struct validation {
    const struct stage *stage;
    const struct area *area;
    const char *base, *work; /* the area's tree before the run, and after it */
    uint64_t bytes;          /* of the files so far */
    json_t *changes;         /* added to, in stage_seal's form */
};

/*
 * Goes through the paths at which the trees differ, and adds those that are to be published to `kept`. The
 * work tree is changed where a link is dropped or given another target.
 */
bool validate_output(struct validation *validation, const struct strv *paths, struct strv *kept,
                     struct error *err);
