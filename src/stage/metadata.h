/* node_modules/.stockade: the names in it, and the records of built packages. docs/stage.md has the layout.
 */
#pragma once

#include "base/json.h"

#define STORE_LOCK "lock"
#define STORE_STAGES "stages"
#define STORE_RECORDS "built"
#define STORE_ORIGINALS "originals"

/* Of intents and records. */
enum {
    STORE_VERSION = 1
};

struct store {
    const char *project;
    char *path; /* links resolved */
};

#define auto_store AUTO(store_free)

/* Makes nothing. It fails if the store is a link. */
bool store_find(struct store *store, const char *project, struct error *err);
void store_free(struct store *store);
/* Makes the store if need be, and opens its lock. */
int store_open_lock(const struct store *store, struct error *err);
/* Reads an intent or a record, and refuses another version. err->code is ENOENT if there is none. */
json_t *store_read(const char *file, struct error *err);

/* A path as it is stored: relative if it is in the project, so that the project can be moved. */
const char *store_relative(const struct store *store, const char *path);
/* Whether it is in a node_modules of the project: the package manager's, and so replaceable. */
bool store_manages(const struct store *store, const char *path);

/* A package's entry in STORE_RECORDS or STORE_ORIGINALS. The caller frees. */
char *store_entry(const struct store *store, const char *directory, const char *package);
/* A record with a new token. */
json_t *store_new_record(const struct store *store, const char *package, const char *fingerprint,
                         const json_t *note);
/* The package's record, if its token is in the package. */
json_t *store_valid_record(const struct store *store, const char *package);
/* Writes the token, then the record. It can be done again. */
bool store_put_record(const struct store *store, const char *package, const json_t *record,
                      struct error *err);
