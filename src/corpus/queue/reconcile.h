/* Closes the rows, of every system, for which the corpus has a record already. */
#pragma once

#include "corpus/records/keyring.h"
#include "corpus/storage/changeset.h"

/*
 * Gives the number of rows in `closed`. A record counts if it passes verify_record and is not HARNESS-*. A
 * claimed row is left to its runner, unless it is of Windows, which has none.
 */
bool reconcile_rows(struct changeset *changeset, const char *corpus, const struct keyring *keyring,
                    size_t *closed, struct error *err);
