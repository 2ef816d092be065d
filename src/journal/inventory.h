/*
 * An inventory: the packages that an install held, as sorted lines of text. An index of hashes comes first,
 * so that a search reads and checks only the block in which a name would be. docs/journal.md has the format.
 */
#pragma once

#include "base/hash.h"
#include "base/json.h"

#include <stdint.h>

/* A field that is not known is NULL. */
struct inventory_package {
    const char *name, *version, *alias, *origin, *checksum;
    bool has_scripts;
    const char *claimed_name, *claimed_version; /* as in its package.json. With no name, there is no claim */
};

/* What a journal says of an inventory. */
struct inventory_ref {
    struct hash whole, index;
    uint64_t bytes, index_bytes;
};

/* {0} is empty. */
struct inventory {
    struct strv lines; /* until inventory_finish */
    struct buffer text;
    struct inventory_ref ref;
};

#define auto_inventory AUTO(inventory_free)

/* Lists a package under its real name, its alias and its claimed name. Adding it twice changes nothing. */
void inventory_add(struct inventory *inventory, const struct inventory_package *package);
/* Lists it under one more name, by which some package depends on it. */
void inventory_add_alias(struct inventory *inventory, const char *alias,
                         const struct inventory_package *package);
/* Sets `text` and `ref`. */
void inventory_finish(struct inventory *inventory);
void inventory_free(struct inventory *inventory);
/* NAME@VERSION as an inventory spells them. The caller frees. */
char *inventory_label(const char *name, const char *version) __attribute__((returns_nonnull));

json_t *inventory_ref_to_json(const struct inventory_ref *ref);
bool inventory_ref_from_json(const json_t *value, struct inventory_ref *ref, struct error *err);

/*
 * A new array of the packages that have this name or alias, or claim it: {"name", "version", "alias",
 * "origin", "checksum", "hasScripts"}, and "claims" {"name", "version"} if there is a claim. It fails if the
 * file's size, its index or the name's block is not as `ref` says. The file and `ref` may both be hostile.
 */
json_t *inventory_find(int fd, const struct inventory_ref *ref, const char *name, struct error *err);
