/* The answer of `stockade list`, for people and as JSON. */
#pragma once

#include "scripts/inventory.h"

void inventory_text_say(const struct inventory_request *request, const struct inventory *inventory);
json_t *inventory_text_to_json(const struct inventory_request *request, const struct inventory *inventory);
