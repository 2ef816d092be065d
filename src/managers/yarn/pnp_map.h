/*
 * Plug'n'Play's map: where each package is, and what each of its dependencies resolves to. Yarn writes it
 * into .pnp.cjs, or beside that. It is read as data, and never run.
 */
#pragma once

#include "base/json.h"
#include "base/strset.h"

#define PNP_RUNTIME ".pnp.cjs"
#define PNP_DATA ".pnp.data.json"
#define PNP_ESM_LOADER ".pnp.loader.mjs"

/* Start from {0}. */
struct pnp_map {
    const char *file; /* PNP_RUNTIME or PNP_DATA */
    struct buffer text;
    size_t start, end; /* of the map in the text */
    json_t *state;
    /* By locator, "NAME@REFERENCE": {"packageLocation", "packageDependencies", "packagePeers", "linkType"} */
    json_t *packages;
};

#define auto_pnp_map AUTO(pnp_map_free)

/* Every failure is ERROR_INPUT. */
bool pnp_map_read(struct pnp_map *map, const char *root, struct error *err);
/* The same for a `file` and a `text` that are set already. */
bool pnp_map_parse(struct pnp_map *map, struct error *err);
void pnp_map_free(struct pnp_map *map);

/* The locator that a member of "packageDependencies" leads to, or NULL. The caller frees. */
char *pnp_map_target(const json_t *dependency);
/* A locator as the lockfile has it, less the "virtual:HASH#" of a package with peers. The caller frees. */
char *pnp_map_locked_locator(const char *locator) __attribute__((returns_nonnull));
/* A package's location, as in struct tree_package. The caller frees. */
char *pnp_map_location(const json_t *package) __attribute__((returns_nonnull));
/*
 * A package with peers has a made-up location for each set of them. This is the location that it stands for.
 * The caller frees.
 */
char *pnp_map_real_location(const char *location) __attribute__((returns_nonnull));

/* The text of the map's file, with no word of any package but those at these locations. The caller frees. */
char *pnp_map_narrow(struct pnp_map *map, const struct strset *locations);
