/*
 * The two ends of a transaction. Each works from the disk alone and can be done again from any point, so a
 * live stage and a recovery run the same code.
 */
#pragma once

#include "stage/transaction.h"

bool publish_transaction(const struct txn *txn, struct error *err);
/*
 * After a crash, time has passed, and what is in an area may be the user's work. If `rescue` is not NULL, the
 * user's own files that this removes or replaces are first copied to below that directory.
 */
bool rollback_transaction(const struct txn *txn, const char *rescue, struct error *err);

/* Whether an area's directory may trade places with another as a whole. */
static inline bool area_may_exchange(const struct area *area)
{
    return area->package && !area->excluded.count;
}
