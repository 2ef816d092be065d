/* The `stockade allow` line that mends a denial. */
#pragma once

#include "policy/anchor.h"
#include "policy/identity.h"

/*
 * `access` is "read" or "write" with an absolute path, "resolve" with a HOST, or "connect" with HOST:PORT.
 * Gives a line that is safe to paste into a shell; the caller frees. If no grant can mend the denial, gives
 * NULL and points `why_not` at a clause that says why: "no grant reaches Stockade's own files".
 */
char *remedy_line(const struct anchors *anchors, const struct identity *identity, const char *access,
                  const char *target, const char **why_not);
/* Adds just the flags, each with its value, unquoted ("--write", ".git/hooks"), for one line that mends
 * several. */
bool remedy_flag(const struct anchors *anchors, const char *access, const char *target, struct strv *words,
                 const char **why_not);
/* "stockade allow NAME" and the words, quoted. The caller frees. */
char *remedy_command(const struct identity *identity, const struct strv *words);
/* An anchored path as a user would type it: ".git/hooks", "public/", "~/.cache/x/". The caller frees. */
char *remedy_typed_path(const char *path);
