/*
 * The user's inventories, each kept once, under its hash:
 *     inventories/SHA256
 *     inventories/latest/PROJECT    a link that holds the hash of a project's last one, and the run's id
 */
#pragma once

#include "journal/inventory.h"
#include "os/user_dirs.h"

/* In the state directory. */
#define INVENTORY_STORE "inventories"

/* The caller frees. */
char *inventory_store_path(const struct user_dirs *user_dirs, const char *hash)
    __attribute__((returns_nonnull));

/*
 * Stores the inventory, unless a sound copy is there; nothing is synced. Gives a descriptor that keeps
 * inventory_store_prune out: name the inventory in a journal before closing it.
 */
int inventory_store_put(const struct user_dirs *user_dirs, const struct inventory *inventory,
                        struct error *err);
/* Puts a stored inventory, and its name, on the disk. */
bool inventory_store_sync(const struct user_dirs *user_dirs, const char *hash, struct error *err);

/* Notes a project's last record. Sets errno; after a failure, the tree is only recorded once more. */
bool inventory_store_set_latest(const struct user_dirs *user_dirs, const char *project,
                                const struct inventory_ref *ref, const char *run);
/* Whether the project's last record is of this inventory, and both are still kept. */
bool inventory_store_is_latest(const struct user_dirs *user_dirs, const char *project,
                               const struct inventory_ref *ref);

/* Removes the inventories that no journal names. A damaged journal keeps those that it still spells out. */
bool inventory_store_prune(const struct user_dirs *user_dirs, struct error *err);
