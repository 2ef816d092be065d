/* Paths below the real HOME, as a script sees them in its private one. */
#pragma once

#include "stage/transaction.h"

/* Makes `mirror` a copy of the area's directories, with a symbolic link for each file. */
bool private_home_add_writable(const struct area *area, const char *mirror, struct error *err);
/*
 * Makes what is at `real` visible at `mirror`, but keeps what is there already, and stays out of the
 * `writable` mirrors.
 */
bool private_home_add_readable(const char *real, const char *mirror, const struct strv *writable,
                               struct error *err);
/*
 * Moves the area's new files from the transaction into the real HOME, and replaces none that has appeared
 * there since.
 */
bool private_home_publish(const struct txn *txn, const struct area *area, struct error *err);
