/* A release's commands, beside those that a catalog's entry has measured. */
#pragma once

#include "base/json.h"
#include "policy/identity.h"

/*
 * NULL if the entry's `measured` covers the release's commands. Otherwise a clause that says what differs
 * from the nearest measured version, and may hold hostile bytes. The caller frees.
 *
 * A measured version must have exactly its own commands. Each command of any other must be the same event's
 * command in one measured version, however it is spelled.
 */
char *commands_describe_change(const struct identity *identity, json_t *measured);
/*
 * The command without what ordinary releases respell: blanks, a last "|| exit 0", the release's own version,
 * and the directory, extension and wrapper of the package's file that Node runs. The caller frees.
 */
char *commands_normalize(const char *command, const char *version) __attribute__((returns_nonnull));
