/* Parses a large JSON file one member at a time. Parsed whole, it would take several times its size. */
#pragma once

#include "base/json.h"

typedef bool json_members_visitor(void *context, const char *key, json_t *value, struct error *err);

/*
 * The text is an object. Calls `visit` (which may be NULL) for each member of its member `field`, and returns
 * the object, with that field empty. Bad syntax is ERROR_INPUT, as from json_parse.
 */
json_t *json_members_parse(const char *name, const char *bytes, size_t length, const char *field,
                           json_members_visitor *visit, void *context, struct error *err);
