/* Starts a build from the package's original files, and sees that none of the user's work is lost by that. */
#pragma once

#include "stage/live.h"

/* In the area's work tree, takes back the earlier build's changes, or all that differs from the pristine
 * copy. */
bool undo_begin(struct stage *stage, const struct area *area, struct live_area *live, struct error *err);
/*
 * Once the script's changes are known: puts the user's own files back where there is room, and saves whatever
 * else was undone, unless it was the earlier build's work or has been made again.
 */
bool undo_finish(const struct txn *txn, const struct area *area, const struct live_area *live,
                 struct error *err);
