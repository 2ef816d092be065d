/* What a script's code says: its commands, the files that it read in the project, and its output. */
#pragma once

#include "jail/result.h"
#include "tree/tree.h"

/* Appends all of that, up to a limit, with a blank for each NUL. */
void mentions_gather(struct buffer *code, const struct tree *tree, const struct tree_package *package,
                     const struct jail_result *result);
/* Whether a text has the name as a variable's: a whole word, and a plain one only after `$` or `env`. */
bool mentions_variable(const char *text, const char *name);
