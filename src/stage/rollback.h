/* The end of a transaction that was not committed. */
#pragma once

#include "stage/transaction.h"

/*
 * Works from the disk alone and can be repeated from any point, so a live stage and a recovery share it.
 *
 * After a crash, an area may hold work that the user has done since. If `rescue` is not NULL, the files
 * outside node_modules that the rollback removes or replaces are first copied below that directory. If there
 * is no room for them, the area is left for a later attempt.
 */
bool rollback_transaction(const struct txn *txn, const char *rescue, struct error *err);
