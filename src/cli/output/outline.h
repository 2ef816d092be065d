/* A JSON object as indented lines for a person. Nothing is left out, and no value can forge a line. */
#pragma once

#include "base/json.h"

void outline_add(struct buffer *text, json_t *object, int indent);
