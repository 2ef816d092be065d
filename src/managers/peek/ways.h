/*
 * How each manager is made to fetch single releases: by a lockfile whose entries have no dependencies and no
 * platforms. The manager then checks each tarball against its entry's digest.
 */
#pragma once

#include "managers/peek/peek.h"

/* One release, as a dependency of a scratch project. It owns its strings. */
struct peek_entry {
    struct peek *peek;
    char *alias, *name, *version;
    char *digest;  /* or NULL */
    char *address; /* a URL or "file:NAME"; NULL for the usual one at the registry */
    bool from_registry;
    char *spec;    /* for package.json */
    char *locator; /* NAME@VERSION, or NAME@ADDRESS */
};

/* The dependencies of a scratch project, which are all of one kind. */
struct peek_batch {
    struct peek_entry **entries;
    size_t count;
    bool optional;
};

/* Every list of strings ends in NULL. */
struct peek_way {
    const struct manager *manager;
    const char *lockfile;
    /* Its text. The caller frees. */
    char *(*write_lockfile)(const struct peek_batch *batch);
    const char *flags[12];
    const char *environment[12];
    const char *cache_variable; /* its cache is not checked against a digest, so this names an empty one */
    bool frozen;
    bool needs_address;   /* it has no usual one. It sends a login only to the login's own host */
    bool rewrites_digest; /* it replaces one that it cannot check */
    bool resolves_files;  /* it would fetch the dependencies of a local tarball */
};

const struct peek_way *peek_way_of(const struct manager *manager) __attribute__((returns_nonnull));
/* The member of package.json that lists the batch. */
static inline const char *peek_batch_group(const struct peek_batch *batch)
{
    return batch->optional ? "optionalDependencies" : "dependencies";
}
/* An object with that member. */
json_t *peek_batch_manifest(const struct peek_batch *batch);
