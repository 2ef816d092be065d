/* The answer of `stockade list`, for people and as JSON. */
#pragma once

#include "scripts/roster.h"

void roster_text_say(const struct roster_request *request, const struct roster *roster);
json_t *roster_text_to_json(const struct roster_request *request, const struct roster *roster);
