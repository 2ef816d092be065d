/* Searching the bundles below a directory. All that is there is hostile, and no link in it is followed. */
#pragma once

#include "call/search/run_search.h"

struct search_keys {
    struct public_key *each;
    size_t count; /* with none, no signature is checked */
};

/* Fails, with ERROR_INPUT, only if `dir` is no directory. One that holds no bundle is a problem. */
bool run_search_bundles(struct run_search *search, const char *dir, const struct search_keys *keys,
                        struct error *err);
