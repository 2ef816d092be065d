/* Answers that were worked out before, each for one digest: the catalog's, and those of earlier fetches. */
#pragma once

#include "managers/peek/peek.h"

void peek_catalog(const struct peek_request *request, struct peek *peek);
void peek_recall(const struct peek_request *request, struct peek *peeks, size_t count);
/* Keeps what a tarball has, if the manager has checked it against a strong digest. */
void peek_remember(const struct peek_request *request, const struct peek *peek, const json_t *manifest,
                   bool gyp);
/* $XDG_CACHE_HOME/stockade/peek; NULL if the working tree could have filled it. The caller frees. */
char *peek_cache_dir(const struct peek_request *request);
