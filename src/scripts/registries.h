/* Telling the packages of one registry from those of another, which may be private. */
#pragma once

#include "scripts/script_context.h"

/* Start from {0}. */
struct registries {
    char *usual;        /* the configured registry, without its scheme and login; or NULL */
    struct strv scopes; /* "@scope" for each scope that has another registry */
    bool incomplete;    /* a settings file could not be read, so any scope may have another registry */
};

/* Reads the settings of npm, pnpm and Yarn. */
void registries_find(struct registries *registries, const struct script_context *context);
void registries_free(struct registries *registries);
/*
 * Whether `other` is from `own`'s registry, the usual one or the public one. Both its scope and its address
 * in the lockfile count.
 */
bool registries_agree(const struct registries *registries, const struct identity *own,
                      const struct identity *other);
