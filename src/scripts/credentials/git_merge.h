/* Carrying a script's edits of a filtered git config over to the real file. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/*
 * Applies the entries in which `edited` differs from `shown` to the file as it is now, under git's lock. All
 * other bytes stay, and with no difference nothing is touched. An entry with a credential that the script
 * removed or replaced stays as a comment.
 *
 * On failure the file is as it was. A copy that cannot be parsed is ERROR_INPUT. A change that could send a
 * withheld credential elsewhere, or uncover a file that holds one, is ERROR_REFUSED.
 */
bool git_merge_file(const char *path, const char *shown, const struct buffer *edited, struct error *err);
/* The same for the file's text. `path` is for messages. */
bool git_merge_text(const char *path, const struct buffer *real, const char *shown,
                    const struct buffer *edited, struct buffer *merged, struct error *err);
