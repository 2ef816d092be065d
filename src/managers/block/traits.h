/* What a block needs to know of each manager. */
#pragma once

#include "managers/manager.h"

struct block_traits {
    const struct manager *manager;
    /* The commands that can resolve without fetching, with commas between, and the flag for that. With no
     * flag, restraint.mjs or yarn/plugin.cjs ends the manager once it has resolved. */
    const char *resolving, *resolve_flag;
    const char *add, *remove, *remove_global, *update; /* as the user types them */
    bool
        updates_direct_only; /* `update` takes the dependency that brings a package in, and not the package */
    const char *overrides;   /* the field of package.json; NULL if it depends on the version */
    /* Keeps its next install from finding nothing to do. NULL removes `unpack_again.records`. */
    bool (*forget)(const struct project *project, struct error *err);
};

const struct block_traits *block_traits_of(const struct manager *manager) __attribute__((returns_nonnull));
/* Where and how the project would override a package, as a phrase. The caller frees. */
char *block_traits_override(const struct project *project, const char *name) __attribute__((returns_nonnull));
/* After files have gone behind the manager's back. */
bool block_traits_forget(const struct project *project, struct error *err);
