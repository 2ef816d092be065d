/* A grant, as a catalog or stockade.json writes it. docs/catalog.md describes the format. */
#pragma once

#include "base/json.h"

/* Bits. SCOPE_DISK stands alone. */
enum scope {
    SCOPE_DEPS = 1,
    SCOPE_PROJECT = 2,
    SCOPE_HOME = 4,
    SCOPE_DISK = 8,
};

enum grant_os {
    GRANT_LINUX,
    GRANT_MACOS,
    GRANT_WINDOWS,
    GRANT_OS_COUNT,
};

/* {0} grants nothing. Its lists are sorted. Overlays are already applied, and notes are not kept. */
struct grant {
    unsigned read, write; /* of enum scope */
    bool network;
    struct strv hosts; /* if any: only these */
    /* If either has any: only these, in every scope. See policy/anchor.h. */
    struct strv read_paths, write_paths;
    struct strv home_caches; /* "writePaths": relative to the home */
    struct strv env;         /* names of variables that pass into the jail */
};

/* Who wrote a grant. A user may name IP addresses, and variables that look like credentials. */
enum grant_author {
    GRANT_BY_CATALOG,
    GRANT_BY_USER,
};

#define auto_grant AUTO(grant_free)

void grant_free(struct grant *grant);
bool grant_is_empty(const struct grant *grant);
bool grant_has_paths(const struct grant *grant);
/* Sorts the lists, and drops each read that a write covers. */
void grant_tidy(struct grant *grant);
/* The least single grant that covers both. It can be wider than the two together: see policy/permit.h. */
void grant_unite(struct grant *grant, const struct grant *more);
/* Canonical: equal grants give equal text. */
json_t *grant_to_json(const struct grant *grant);

/* Checks a grant and its overlays. `place` is its JSON path, with which every message starts. */
bool grant_check(const json_t *value, enum grant_author author, const char *place, struct error *err);
/* Reads a checked grant for one OS. GRANT_OS_COUNT gives the outer grant. */
void grant_resolve(const json_t *value, enum grant_os os, struct grant *grant);

/* "linux", "macos", "windows" */
const char *grant_os_name(enum grant_os os);
bool grant_os_parse(const char *name, enum grant_os *os);
/* The key of its overlay: "linux", "macos", "win" */
const char *grant_os_key(enum grant_os os);
