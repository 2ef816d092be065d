/* JSON as JavaScript writes it, whose strings may hold what a C string cannot. */
#pragma once

#include "base/json.h"

/* Like json_parse, but an escaped NUL or half a surrogate pair becomes U+FFFD. A repeated key is refused. */
json_t *lenient_json_parse(const char *name, const char *bytes, size_t length, size_t flags,
                           struct error *err);
