/* A command: src/cli/commands/NAME.c defines `const struct command command_NAME`, and the build lists it. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#include <stdint.h>

struct option_spec {
    const char *name;  /* without the dashes; a name of one letter takes one dash */
    const char *value; /* what its value is called in help, or NULL for a switch */
    const char *help;
};

#define OPTION_TIER                                                                                          \
    {                                                                                                        \
        "tier", "full|landlock|seatbelt", "use this tier, or refuse (default: the best that works)"          \
    }

/* A parsed command line. */
struct arguments {
    struct strv names, values; /* the options, in order; a switch's value is "" */
    struct strv operands;
    struct strv rest; /* what followed "--" */
};

struct command {
    const char *name;
    const char *usage;   /* what follows the name; a line for each form */
    const char *summary; /* one line */
    const char *examples;
    const struct option_spec *options; /* ends with {0} */
    bool takes_rest;                   /* otherwise, what follows "--" is operands */
    bool operand_starts_rest;          /* the first operand is a command line, as if "--" stood before it */
    bool works_in_jail;                /* otherwise it is refused in one of Stockade's jails */
    int own_failure;                   /* if not 0, the exit code for every error, whatever its kind */
    /*
     * Gives the exit code; or -1 with an error, which main prints and turns into the exit code. NULL if the
     * command's work is in a helper program: see mk/helpers.mk.
     */
    int (*run)(const struct arguments *args, struct error *err);
};

#define COMMAND(name) extern const struct command command_##name;
#include "commands.inc"
#undef COMMAND

/* All of them, by name, and then NULL. */
extern const struct command *const command_table[];

bool arguments_parse(const struct command *command, char *const *argv, struct arguments *args,
                     struct error *err);
void arguments_free(struct arguments *args);

bool arguments_has(const struct arguments *args, const char *name);
/* The option's last value, or NULL. */
const char *arguments_value(const struct arguments *args, const char *name);
/* Adds every value of a repeated option. */
void arguments_values(const struct arguments *args, const char *name, struct strv *values);
/* Leaves `number` alone if the option is absent. */
bool arguments_number(const struct arguments *args, const char *name, uint64_t least, uint64_t most,
                      uint64_t *number, struct error *err);
/* Fails unless there are that many operands. `what` names the first one that may be missing. */
bool arguments_expect(const struct arguments *args, size_t least, size_t most, const char *what,
                      struct error *err);
