/* Decides from where a release may be fetched. All that a lockfile of the working tree's says is hostile. */
#pragma once

#include "base/strset.h"
#include "managers/peek/ways.h"

/* Where the base takes packages from. Start from {0}. */
struct peek_trust {
    struct strset origins; /* ORIGIN for each URL, and "SCOPE ORIGIN" too for a registry's */
    bool same_registries;
};

void peek_trust_find(const struct peek_request *request, struct peek_trust *trust);
void peek_trust_free(struct peek_trust *trust);

/* Fills an entry, or gives up on the release. `number` makes its alias. */
bool peek_entry_make(const struct peek_request *request, const struct peek_trust *trust, struct peek *peek,
                     size_t number, struct peek_entry *entry);
void peek_entry_free(struct peek_entry *entry);
