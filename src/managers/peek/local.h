/* What the project's own files say of a release: a directory that it depends on, or its patch. */
#pragma once

#include "managers/peek/peek.h"

void peek_directory(const struct peek_request *request, struct peek *peek);
/* Adds the patches that pnpm and Bun apply, and the NAME or NAME@RANGE of each to `keys`, which may be NULL.
 */
void peek_list_patches(const char *root, struct strv *paths, struct strv *keys);
/* Gives up on each release whose patch may change its scripts. */
void peek_patched(const struct peek_request *request, struct peek *peeks, size_t count);
/* The path of a SOURCE_FILE package from the root; NULL if it lies in another package. The caller frees. */
char *peek_local_path(const struct tree_package *package);
