/* JSON written with ' for ", so that a test can be read. */
#pragma once

#include "support/unit.h"

#include "base/json.h"
#include "base/str.h"

#include <string.h>

static inline json_t *quoted(const char *text)
{
    auto_free char *copy = str_copy(text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    json_t *value = json_loads(copy, JSON_DECODE_ANY, NULL);
    if (!value)
        fail_msg("not JSON: %s", text);
    return value;
}

/* Releases the value. */
static inline void assert_json(json_t *value, const char *expected)
{
    auto_json json_t *wanted = quoted(expected), *actual = value;
    auto_free char *text = json_dumps(actual, JSON_ENCODE_ANY);
    if (!json_equal(actual, wanted))
        fail_msg("expected %s, got %s", expected, text);
}
