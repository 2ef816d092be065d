/* A tool call that a model proposes: checked against its tool, and turned into a struct call. */
#pragma once

#include "call/call.h"
#include "os/user_dirs.h"

/* The arguments as {NAME: the word that stands for it}; NULL unless they are exactly the tool's. */
json_t *tool_call_read_arguments(const json_t *tool, const char *arguments, struct error *err);
/* Fills in all that the tool and its `words` decide. The call has its cwd and PATH already. */
bool tool_call_fill(const json_t *tool, const json_t *words, const struct user_dirs *user_dirs,
                    struct call *call, struct error *err);
