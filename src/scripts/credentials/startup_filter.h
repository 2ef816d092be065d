/* A shell's start-up file, less the lines that spell out a credential. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

/*
 * Whether the text holds one. It may be for sh, zsh, fish or csh. `shown` gets the text with each such
 * command replaced by ":", so that a block around it stays valid, and with each such comment gone.
 */
bool startup_filter(const char *text, struct buffer *shown);
