/*
 * Reads a tree whose lockfile does not say where the packages are. The directories and the lockfile are
 * walked side by side, edge by edge from the root, which matches each directory with its entry.
 */
#pragma once

#include "managers/read/reading.h"

/* One step from a package whose entry is known. */
struct match_step {
    const struct reading *reading;
    json_t *lock;
    const struct tree_package *from;
    const char *from_key; /* NULL for the root and the workspaces */
    const struct tree_edge *edge;
    /*
     * The installed package whose directory holds the edge's target, or NULL. The holder's tarball may have
     * put the target there.
     */
    const struct tree_package *holder;
    const char *holder_key;
    bool holder_bundles; /* the holder declares bundled dependencies */
};

struct match_rules {
    bool keyless; /* `lookup` ignores from_key, so the walk can go on from a package with no entry */
    /* The key of the entry that the step leads to, or NULL. With no tree on disk, the edge has no target. */
    char *(*lookup)(const struct match_step *step);
    /* Why the step's target may not be its entry's package after all, or NULL. The member may be NULL. */
    const char *(*doubt)(const struct match_step *step);
    /* Fills in the name, version, kind, source and checksum. False if there is no such entry. */
    bool (*describe)(const json_t *lock, const char *key, struct identity *identity);
    /* The entry's "dependencies", "optionalDependencies" or "peerDependencies" object, or NULL. */
    json_t *(*group)(const json_t *lock, const char *key, const char *field);
    /* If the values in a group are not specs: the spec that one stands for. May be NULL. The caller frees. */
    char *(*spec_of)(const json_t *lock, const char *name, const char *value);
    bool omits_peers; /* no entry has peerDependencies */
};

/* Completes manager->read. `entries` has a member for each key, and is used if there is no tree on disk. */
bool match_lockfile(struct reading *reading, const struct match_rules *rules, json_t *lock, json_t *entries,
                    struct error *err);
/* Sets `optional`, `dev`, `peer` and `dev_optional` from the edges. */
void match_derive_flags(struct tree *tree);
/* For `describe`: the fields that follow from a locator, "NAME@VERSION" or "NAME@SOURCE". */
void match_describe_locator(const char *locator, struct identity *identity);
