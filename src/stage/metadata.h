/* node_modules/.stockade: the names in it. docs/stage.md lists them. */
#pragma once

#include "base/json.h"

#include <sys/stat.h>

/* In the project. */
#define METADATA_DIR "node_modules/.stockade"
/* Under Plug'n'Play, the packages that have a directory. Yarn leaves METADATA_DIR alone there too. */
#define UNPLUGGED_DIR ".yarn/unplugged"

#define METADATA_LOCK "lock"
#define METADATA_STAGES "stages"
#define METADATA_RECORDS "built"
#define METADATA_ORIGINALS "originals"

/* Of intents and records. Version 1 is read too. */
enum {
    METADATA_VERSION = 2
};

struct metadata {
    const char *project;
    char *path; /* links resolved */
};

#define auto_metadata AUTO(metadata_free)

/* Creates nothing. Fails if the directory is a link. */
bool metadata_find(struct metadata *metadata, const char *project, struct error *err);
void metadata_free(struct metadata *metadata);
/* Creates the directory if need be, and opens its lock file. */
int metadata_open_lock(const struct metadata *metadata, struct error *err);
/*
 * For a project that may not have git ignore node_modules: creates the directory, as `owner`'s, with a
 * .gitignore for all of it.
 */
bool metadata_untrack(const char *project, const struct stat *owner, struct error *err);
/* Reads an intent or a record, and refuses a later version. err->code is ENOENT if there is none. */
json_t *metadata_read(const char *file, struct error *err);

/* A path as it is stored: relative if it is in the project, so that the project can be moved. */
const char *metadata_relative(const struct metadata *metadata, const char *path);
/* Whether a path is in one of the project's node_modules or in UNPLUGGED_DIR, which the manager can make
 * again. */
bool metadata_manages(const struct metadata *metadata, const char *path);

/* A package's entry in METADATA_RECORDS or METADATA_ORIGINALS. The caller frees. */
char *metadata_entry(const struct metadata *metadata, const char *directory, const char *package);
