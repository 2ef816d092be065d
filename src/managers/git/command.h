/* Runs git, or a program that works beside it, with no hook, monitor or prompt. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/*
 * `words` ends in NULL, and starts with the name of a program of the user's. Any status but 0 is a failure.
 * `input` and `output` may be NULL.
 */
bool git_command_run(const char *dir, const char *const *words, const struct buffer *input,
                     struct buffer *output, struct error *err);
/* The same, for at most a minute. err->code is ETIMEDOUT after that. */
bool git_command_ask(const char *dir, const char *const *words, struct buffer *output, struct error *err);
