/* What the user's flags for a package manager say. */
#pragma once

#include "base/json.h"

/* Another spelling of an option: "-w" for "--workspace". */
struct shorthand {
    const char *word, *option;
};

/*
 * Gives an object with a member for each option, by its name with no leading dashes. A value is true, false,
 * a string, or a list of strings if the option is repeated. Adds the other words to `operands`, which may be
 * NULL. `shorthands` ends in {0}, and may be NULL. A short option that it lacks is passed over.
 */
json_t *command_line_parse(const struct strv *flags, const struct shorthand *shorthands,
                           struct strv *operands);
