/* What a script has left is hostile input. This checks it, and describes it for the record. */
#pragma once

#include "stage/live.h"

struct validation {
    const struct stage *stage;
    const struct area *area;
    uint64_t bytes;     /* of the files so far */
    json_t *changes;    /* added to, in stage_seal's form */
    struct strv hashes; /* for each of the area's `changed`: that of a file, else "" */
};

/*
 * Goes through the paths at which the area's trees differ, and adds those that are to be published to
 * `live->changed`. The work tree is changed where something is dropped, and where a link or a text names a
 * path that lasts only as long as the call.
 */
bool validate_output(struct validation *validation, struct live_area *live, const struct strv *paths,
                     struct error *err);
