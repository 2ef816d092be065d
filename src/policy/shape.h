/* Checking the shape of a JSON file. A place is a path as jq writes it, and starts each message. */
#pragma once

#include "base/json.h"

/* The place of an object's member: .a.b, or .a["<1.0.0"]. The top level is "". The caller frees. */
char *shape_place(const char *place, const char *key) __attribute__((returns_nonnull));
/* Fails unless the value is of that type. NULL is a value that is missing. */
bool shape_is(const json_t *value, json_type type, const char *place, struct error *err);
/* The same for a member that may be absent. */
bool shape_optional(const json_t *object, const char *key, json_type type, const char *place,
                    struct error *err);
bool shape_required(const json_t *object, const char *key, json_type type, const char *place,
                    struct error *err);
/* Fails unless the value is an object with no other keys than these, which are separated by ", ". */
bool shape_keys(const json_t *value, const char *keys, const char *place, struct error *err);
/* Adds an object's keys to a list. */
void shape_list_keys(const json_t *object, struct strv *keys);
