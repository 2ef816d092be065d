/* A catalog: what each package was measured to need. docs/catalog.md describes the format. */
#pragma once

#include "base/json.h"

/* {0} is an empty catalog. */
struct catalog {
    json_t *root; /* checked. Use catalog_entry for a package: the built-in catalog's are not in here. */
    char *path;   /* NULL for the built-in one */
    bool built_in;
};

#define auto_catalog AUTO(catalog_free)

/* Reads and checks a file; NULL gives the built-in catalog, at no cost. Every failure is ERROR_INPUT. */
bool catalog_load(struct catalog *catalog, const char *path, struct error *err);
void catalog_free(struct catalog *catalog);
/* Checks a whole catalog. `name` stands for its file in messages. */
bool catalog_check(const json_t *root, const char *name, struct error *err);

/* A package's entry, or NULL. The caller releases it. */
json_t *catalog_entry(const struct catalog *catalog, const char *name);
/* The grant of an entry for a version, which may be NULL. `band` is its key in "versions", or "default". */
const json_t *catalog_band(const json_t *entry, const char *version, const char **band);
/* The same, but in the built-in catalog a prerelease that would get an empty default goes as its release
 * does. */
const json_t *catalog_grant(const struct catalog *catalog, const json_t *entry, const char *version,
                            const char **band);
/*
 * A path of the baseline, anchored or absolute; NULL for a path that every script has anyway. The caller
 * frees.
 */
char *catalog_baseline_path(const char *written);
/* Takes out of a checked catalog all that nub does not know. What is left grants as much or more. */
void catalog_strip_for_nub(json_t *root);
