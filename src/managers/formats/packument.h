/* A registry's document of all of a package's releases, in the forms in which the managers cache it. */
#pragma once

#include "base/json.h"

/*
 * The manifest of one release, or NULL. A document can have tens of megabytes, so only that part is parsed.
 */
json_t *packument_release(const struct buffer *document, const char *version);
