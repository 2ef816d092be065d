/* The end of a transaction that was committed. It works from the disk alone, and can be repeated from any
 * point. */
#pragma once

#include "stage/transaction.h"

enum publish_occasion {
    PUBLISH_AT_ONCE,
    PUBLISH_AFTER_CRASH, /* the user may have worked in the packages too since the seal */
};

bool publish_transaction(const struct txn *txn, const struct user_dirs *user_dirs,
                         enum publish_occasion occasion, struct error *err);
