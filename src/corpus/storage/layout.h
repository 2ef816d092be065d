/* Where a corpus keeps its queues and records, and what else in it looks like them. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* A queue and a directory of records. A corpus has either tree, or both. */
enum layout_tree {
    LAYOUT_FIRST, /* nub's older tree, and the one in which Stockade puts its records */
    LAYOUT_V2,    /* nub's current one */
    LAYOUT_TREES,
};

struct layout {
    const char *queue, *records;
};

extern const struct layout layouts[LAYOUT_TREES];

/* Whether a file is one that macOS or Windows adds to a folder that it copies or shows. */
bool layout_is_litter(const char *path);
bool layout_has_queue(const char *corpus);
/* Whether a directory, relative to the corpus, is as deep in a tree as PLATFORM/NAME/VERSION. */
bool layout_is_at_depth(const char *dir);

/*
 * Adds to `dirs` each directory of either tree that holds a record, and to `unread` a sentence for each thing
 * there that looks like one and is not listed. Paths are relative to the corpus.
 */
bool layout_list_records(const char *corpus, struct strv *dirs, struct strv *unread, struct error *err);
/* Adds a sentence for each thing beside the trees' queues and runs that looks like results. */
void layout_list_strays(const char *corpus, struct strv *unread);
