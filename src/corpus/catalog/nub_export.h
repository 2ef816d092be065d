/* `collate --format nub`. */
#pragma once

#include "corpus/records/results.h"

/*
 * Cuts a collated catalog down to what nub reads. nub gives a package with no entry the network and more, so
 * each that was measured, overridden or refused as malware has one. Adds to `wider` a sentence for each way
 * in which nub will still give packages more than the catalog did.
 */
void nub_export(json_t *catalog, const struct results *results, const json_t *overrides, struct strv *wider);
