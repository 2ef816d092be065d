/* What the project's own files say of a release: a directory that it depends on, or its patch. */
#pragma once

#include "managers/peek/peek.h"

void peek_directory(const struct peek_request *request, struct peek *peek);
/* Gives up on each release whose patch may change its scripts. */
void peek_patched(const struct peek_request *request, struct peek *peeks, size_t count);
/* The path of a SOURCE_FILE package from the root; NULL if it lies in another package. The caller frees. */
char *peek_local_path(const struct tree_package *package);
