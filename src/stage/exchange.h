/* Swapping a package's directory with its copy in one step, to publish or to roll back. */
#pragma once

#include "stage/transaction.h"

/* Whether the area's directory may be swapped as a whole. */
bool area_may_exchange(const struct area *area);
/* Whether the package manager has removed or replaced the package since the transaction began. */
bool area_is_superseded(const struct txn *txn, const struct area *area);
/*
 * Swaps `tree`, the area's "new" or "old", with the area's directory. Where that cannot be done it still
 * succeeds, and `tree` still exists: the caller then copies the entries that differ.
 */
bool area_exchange(const struct txn *txn, const struct area *area, const char *tree, struct error *err);
