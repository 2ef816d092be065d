/* JSON values, over jansson. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strv.h"

#include <jansson.h>

#define auto_json AUTO(json_decrefp)

/*
 * Parses text that may start with a byte-order mark. `flags` are jansson's. Every failure is ERROR_INPUT, and
 * says "NAME:LINE:COLUMN: cause".
 */
json_t *json_parse(const char *name, const char *bytes, size_t length, size_t flags, struct error *err);

/* A member's string, or NULL if it is absent or of another type. */
const char *json_text(const json_t *object, const char *key);
/* A string from any bytes: what is not UTF-8 becomes \xNN. NULL gives null. */
json_t *json_from_bytes(const char *bytes);
json_t *json_from_strv(const struct strv *list);
/* Adds an array's strings to a list, and passes over its other values. */
void json_to_strv(const json_t *array, struct strv *list);
