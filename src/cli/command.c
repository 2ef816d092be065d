#include "cli/command.h"

const struct command *const command_table[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc"
#undef COMMAND
    NULL,
};
