/*
 * Where a manager has put one release, by its own record of the tree. Reading the whole tree takes several
 * times as long, and most readers give a stale directory the identity of the entry that is now in its place.
 */
#pragma once

#include "managers/project.h"
#include "tree/tree.h"

/* Start from {0}. */
struct peek_places {
    const struct manager *manager;
    json_t *record;    /* what the manager has noted, by a key of its own; or NULL */
    json_t *locations; /* lists of them, by a key of the manager's */
    struct strv store; /* the entries of its store, sorted */
};

#define auto_peek_places AUTO(peek_places_free)

void peek_places_read(const struct project *project, struct peek_places *places);
/*
 * Adds the locations at which a package of a locked tree may be. It is true if the manager has noted that it
 * unpacked this very checksum or commit.
 */
bool peek_places_find(const struct peek_places *places, const struct tree_package *package,
                      struct strv *locations);
void peek_places_free(struct peek_places *places);
