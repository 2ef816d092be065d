/* The entry of a package that gets the git hooks because nub's `write.project` includes them. */
#pragma once

#include "corpus/records/results.h"

/*
 * If a copied-in record needs to write a sensitive path, marks the entry as "inferred", and lists under
 * "measured" the versions that nub measured. Only those get the path, and only as direct dependencies.
 */
void inferred_hooks_mark(json_t *entry, const struct results *package);
