/* The name under which a call's results are cached, and the project's root taken out of text. */
#pragma once

#include "call/call.h"
#include "call/invocation.h"

/* Covers all that the call says, whatever the project's root. It looks at no file. */
struct hash cache_key(const struct invocation *invocation, const struct call *call, const char *root);

/* Adds text that has no NUL, with a NUL wherever a path starts with the root. */
void cache_root_remove(struct buffer *portable, const char *text, size_t length, const char *root);
/* The reverse. */
void cache_root_restore(struct buffer *text, const char *portable, size_t length, const char *root);
/* Whether the root may be in these bytes, as it is or escaped. */
bool cache_root_is_in(const char *bytes, size_t length, const char *root);
