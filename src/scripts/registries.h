/* Telling the packages of one registry from those of another, which may be private. */
#pragma once

#include "scripts/script_context.h"

/* Start from {0}. */
struct registries {
    char *usual;        /* the configured registry, less its scheme and login; or NULL */
    struct strv scopes; /* "@scope" for each that has another one */
};

/* From the settings of npm, pnpm and Yarn. Where a lockfile has a package's address, that counts too. */
void registries_find(struct registries *registries, const struct script_context *context);
void registries_free(struct registries *registries);
/* Whether `other` is from the registry that `own` is from, the usual one or the public one. */
bool registries_agree(const struct registries *registries, const struct identity *own,
                      const struct identity *other);
