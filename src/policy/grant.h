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

struct scope_name {
    const char *name;
    enum scope bit;
};

/* In the order of a state's label. Ends with {0}. */
extern const struct scope_name scope_names[];

/* Drops the reads that need no grant, and what SCOPE_DISK covers. */
void scope_tidy(unsigned *read, unsigned *write);
/* "disk", or an object; NULL for no scope. */
json_t *scope_to_json(unsigned scopes);
unsigned scope_from_json(const json_t *value);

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
    struct strv bins;        /* the programs that its bins may shadow. Only a project grants these */
};

/* Who wrote a grant. Only a user may name an absolute path, or a variable that looks like a credential or
 * loads code. */
enum grant_author {
    GRANT_BY_CATALOG,
    GRANT_BY_USER,
};

#define auto_grant AUTO(grant_free)

void grant_free(struct grant *grant);
bool grant_is_empty(const struct grant *grant);
bool grant_has_paths(const struct grant *grant);
/* Whether a grant has a scope that no paths narrow, or a network that no hosts narrow. */
bool grant_has_whole_scope(const struct grant *grant);
bool grant_has_any_host(const struct grant *grant);
/* The grant's scopes, and those that its paths lie in. */
void grant_coarse_scopes(const struct grant *grant, unsigned *read, unsigned *write);
/*
 * Keeps only the scopes that the grant's paths lie in. Call after removing a path, since a scope with no
 * paths is whole.
 */
void grant_fit_scopes(struct grant *grant);
/* Sorts paths, and drops each that is covered by another or by an item of `wider`, which may be NULL. */
void grant_tidy_paths(struct strv *paths, const struct strv *wider);
/* Sorts the lists, and drops each read that a write covers. */
void grant_tidy(struct grant *grant);
/* The least single grant that covers both. It can be wider than the two together: see policy/permit.h. */
void grant_unite(struct grant *grant, const struct grant *more);
/* Canonical: equal grants give equal text. */
json_t *grant_to_json(const struct grant *grant);

/*
 * Rewrites `value` to hold these grants: one for each system, then the outer grant. A system whose grant
 * differs from the outer one gets an overlay. Notes are kept.
 */
void grant_rewrite(json_t *value, const struct grant grants[GRANT_OS_COUNT + 1]);

/*
 * A copy of a checked grant that permits the same, and has no scope beside its paths and no "network" beside
 * its hosts. Those read as much more than is granted.
 */
json_t *grant_without_implied(const json_t *value);

/* Checks a grant and its overlays. `place` is its JSON path, with which every message starts. */
bool grant_check(const json_t *value, enum grant_author author, const char *place, struct error *err);
bool grant_check_env(const char *name, enum grant_author author, struct error *err);
/* Why no grant can pass the user's value of this variable, as a clause; or NULL. A stored one may name it. */
const char *grant_why_unpassable(const char *name);
bool grant_check_bin(const char *name, struct error *err);
/* Reads a checked grant for one OS. GRANT_OS_COUNT gives the outer grant. */
void grant_resolve(const json_t *value, enum grant_os os, struct grant *grant);

/* The system that this program runs on. */
enum grant_os grant_os_here(void);
/* "linux", "macos", "windows" */
const char *grant_os_name(enum grant_os os);
bool grant_os_parse(const char *name, enum grant_os *os);
/* The key of its overlay: "linux", "macos", "win" */
const char *grant_os_key(enum grant_os os);
