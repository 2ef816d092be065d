/*
 * Reads what version 1 of node_modules/.stockade holds. There, a record is valid while its token is in a file
 * in the package, and a build's list has only the paths. A home cache was a mirror, whose new files waited in
 * the transaction.
 */
#pragma once

#include "stage/built/originals.h"
#include "stage/transaction.h"

bool version1_is_record(const json_t *record);
/* `err->code` is 0 or ENOENT if the package plainly lacks the token. */
bool version1_has_token(const char *package, const json_t *record, struct error *err);
/* As originals_load. What is in the package now counts as the build's result, but not for certain. */
bool version1_load_originals(struct originals *originals, const char *project, struct error *err);
/* Removes the token's file, and the list in `originals_dir`, which may be NULL. */
bool version1_remove_files(const char *package, const char *originals_dir, struct error *err);

/* For a transaction that was committed, and cut short. Both can be repeated. */
bool version1_publish_token(const char *package, const json_t *record, struct error *err);
bool version1_publish_mirror(const struct txn *txn, const struct area *area, struct error *err);
