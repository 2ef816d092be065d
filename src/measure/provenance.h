/* What a record was made with. */
#pragma once

#include "base/json.h"
#include "toolchain/toolchain.h"

/* The time, the machine and Stockade itself. */
json_t *provenance_new(void);
/* Adds "node" and "toolchain". `user_agent` is npm's. */
void provenance_add_tools(json_t *provenance, const struct toolchain *toolchain, const char *user_agent);
