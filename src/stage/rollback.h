/* The end of a transaction that was not committed. */
#pragma once

#include "stage/transaction.h"

enum rollback_occasion {
    ROLLBACK_AT_ONCE,     /* a full disk does not stop it for the sake of files that the script made */
    ROLLBACK_AFTER_CRASH, /* the user may have worked on them since */
};

/*
 * Works from the disk alone and can be repeated from any point, so a live stage and a recovery share it.
 *
 * Outside node_modules, only the entries in the write log are taken back. The user may have written them too,
 * so they are saved first (stage/rescue.h). A package goes back whole, and what the log lacks is saved. If
 * there is no room for that, the area is left for a later attempt.
 */
bool rollback_transaction(const struct txn *txn, enum rollback_occasion occasion, struct error *err);
/* Puts back one area that is worked on in place, and is no package. It saves nothing, and ends nothing. */
bool rollback_area_whole(const struct txn *txn, const struct area *area, struct error *err);
