/* Telling a tool's files from somebody's own, and hiding the secrets that lie among them. */
#pragma once

#include "toolchain/search.h"
#include "toolchain/table.h"

/* Whether a directory has an entry with one of the names of that kind. */
bool screen_has_any(const char *dir, enum row_kind kind);
/* Hides the secrets in the places where a prefix keeps them. */
void screen_prefix(struct search *search, const char *prefix);
/* Hides the secrets in the upper levels of a tree of no known layout. False if it is or holds a checkout. */
bool screen_tree(struct search *search, const char *path);
