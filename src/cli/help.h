/* --help, made from the command table. */
#pragma once

#include "cli/command.h"

#include <stdio.h>

/* `commands` ends with NULL. */
void help_overview(FILE *out, const struct command *const *commands);
void help_command(FILE *out, const struct command *command);
