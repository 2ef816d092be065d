/* What a file or a link holds, in a form that can be compared between two runs. */
#pragma once

#include "base/hash.h"
#include "base/strv.h"
#include "measure/testbed.h"

#include <sys/stat.h>

struct file_summary {
    mode_t mode; /* only the type, and the owner's execute bit */
    off_t size;
    struct hash hash;  /* a text is hashed without the paths that differ between runs */
    struct strv words; /* of a small text: the words that have no digit, sorted. The caller frees */
};

struct file_summary file_summarize(const struct testbed *testbed, int dir, const char *name,
                                   const struct stat *status);
/* Whether the entries of that name in two directories hold the same bytes. */
bool file_same_content(int dir, int other_dir, const char *name);
