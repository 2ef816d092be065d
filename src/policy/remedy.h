/* The `stockade allow` line that mends a denial. */
#pragma once

#include "policy/anchor.h"
#include "policy/identity.h"

/*
 * `access` is "read" or "write" with an absolute path, "resolve" with a HOST, or "connect" with HOST:PORT.
 * Adds the flags that mend it, each with its value, unquoted: "--write", ".git/hooks". If no grant can,
 * points `why_not` at a clause that says why: "no grant reaches Stockade's own files".
 */
bool remedy_flag(const struct anchors *anchors, const char *access, const char *target, struct strv *words,
                 const char **why_not);
/* Adds a flag and its value, unless the words have that pair. */
void remedy_add_flag(struct strv *words, const char *flag, const char *value);
/* "stockade allow NAME" and the words, safe to paste into a shell. The caller frees. */
char *remedy_command(const struct identity *identity, const struct strv *words);
/* The same for a command that takes no words: "deny" or "ignore". */
char *remedy_bare_command(const char *command, const struct identity *identity);
/* An anchored path as a user would type it: ".git/hooks", "public/", "~/.cache/x/". The caller frees. */
char *remedy_typed_path(const char *path);
