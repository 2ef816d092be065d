/* Reads a tree that Yarn has laid out for Plug'n'Play. */
#pragma once

#include "managers/read/match_lockfile.h"

/*
 * Completes manager->read. `lock` is the index of read_modern.c, and `rules` describe its entries. If a
 * package that the map names is not on the disk, err->code is ENOENT, and nothing has been added to the tree.
 */
bool read_pnp(struct reading *reading, const struct match_rules *rules, const json_t *lock,
              struct error *err);
