/*
 * Where Stockade's programs are. In a build they share a directory; installed, they are PREFIX/bin/stockade
 * and PREFIX/libexec/stockade/stockade-NAME. Each is found from the running one, never by PATH, so a prefix
 * can be moved. The caller frees the path.
 */
#pragma once

#include "base/error.h"

/* From `stockade`: the helper program behind a command. */
char *program_helper(const char *command, struct error *err);
/* From a helper program: `stockade`. */
char *program_stockade(struct error *err);
