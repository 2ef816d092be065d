/* The end of a committed transaction. */
#pragma once

#include "stage/transaction.h"

/* Works from the disk alone and can be repeated from any point, so a live stage and a recovery share it. */
bool publish_transaction(const struct txn *txn, struct error *err);
