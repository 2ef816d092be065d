/* The types of a tool's arguments. A parameter is its object in the manifest: {"type", ...}. */
#pragma once

#include "base/json.h"

enum {
    PARAMETER_MOST_BYTES = 64 << 10
};

/* Checks a parameter, and rewrites its hosts in canonical form. `place` is as in policy/shape.h. */
bool parameter_check(json_t *parameter, const char *place, struct error *err);
bool parameter_is(const json_t *parameter, const char *type);
/* The parameter's JSON Schema, for the model. */
json_t *parameter_schema(const json_t *parameter);
/* A model's value as one word of a command; NULL if it is outside the type. The caller frees. */
char *parameter_read(const json_t *parameter, const json_t *value, struct error *err);
