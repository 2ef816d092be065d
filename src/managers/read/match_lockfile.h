/*
 * Reading a tree whose lockfile has no map of it. The layout on disk and the lockfile are followed side by
 * side, edge by edge from the root, and so each directory meets its entry.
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
    /* The installed package in whose directory the edge's end lies, or NULL. Its tarball may have put it
     * there. */
    const struct tree_package *holder;
    const char *holder_key;
    bool holder_bundles; /* it says that it bundles some package */
};

struct match_rules {
    bool keyless; /* lookup has no use for from_key, so it can go on from a package with no entry */
    /* The key of the entry that the step leads to, or NULL. With no tree on disk, the edge has no end. */
    char *(*lookup)(const struct match_step *step);
    /* Why what the step leads to may not be its entry's package all the same, or NULL. May be NULL. */
    const char *(*doubt)(const struct match_step *step);
    /* Fills in the name, version, kind, source and checksum. False if there is no such entry. */
    bool (*describe)(const json_t *lock, const char *key, struct identity *identity);
    /* The entry's "dependencies", "optionalDependencies" or "peerDependencies": an object by name, or NULL.
     */
    json_t *(*group)(const json_t *lock, const char *key, const char *field);
    /* Where a value of those is no spec, the spec that it stands for. May be NULL. The caller frees. */
    char *(*spec_of)(const json_t *lock, const char *name, const char *value);
    bool omits_peers; /* no entry has peerDependencies */
};

/* The rest of manager->read. `entries` has a member for each key, for when there is no tree on disk. */
bool match_lockfile(struct reading *reading, const struct match_rules *rules, json_t *lock, json_t *entries,
                    struct error *err);
/* For `describe`: the fields that follow from a locator, "NAME@VERSION" or "NAME@SOURCE". */
void match_describe_locator(const char *locator, struct identity *identity);
