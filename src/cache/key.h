/* The key under which a call's results are cached, and removing the project's root from text. */
#pragma once

#include "call/call.h"
#include "call/invocation.h"

/* Covers the whole call, and is the same for any project root. It reads no file. */
struct hash cache_key(const struct invocation *invocation, const struct user_dirs *user_dirs,
                      const struct call *call, const char *root);

/* Appends text that has no NUL, with a NUL in place of the root wherever a path starts with it. */
void cache_root_remove(struct buffer *portable, const char *text, size_t length, const char *root);
/* The reverse. */
void cache_root_restore(struct buffer *text, const char *portable, size_t length, const char *root);
/* Whether the root may be in these bytes, as it is or escaped. */
bool cache_root_is_in(const char *bytes, size_t length, const char *root);
