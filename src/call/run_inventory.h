/*
 * The notes in which a run says what it held. Names and hashes in them are not masked: they come from the
 * lockfile, and a search must find them even if some variable's value happens to be a part of one.
 */
#pragma once

#include "call/invocation.h"
#include "journal/inventory.h"

/* Stores the inventory and names it. The run's next synced record puts both on the disk. */
bool run_inventory_record(struct invocation *invocation, const char *project,
                          const struct inventory *inventory, struct error *err);
/* Says that the tree could not be read. */
bool run_inventory_record_unread(struct invocation *invocation, const char *reason, struct error *err);
/* `groups` is an array of {"status", "reason", "packages"}: see docs/journal.md. */
bool run_inventory_record_plan(struct invocation *invocation, const json_t *groups, struct error *err);
