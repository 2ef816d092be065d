/* Bun. */
#pragma once

#include "managers/manager.h"

extern const struct manager bun_manager;

/* Parses bun.lock: JSON with comments and trailing commas. It is a lockfile_parser. */
json_t *bun_parse_lockfile(const char *name, const char *bytes, size_t length, struct error *err);

/* Members of struct manager, which other files of this folder define. */
extern const struct manager_lifecycle bun_lifecycle;
bool bun_check(const struct project *project, bool frozen, struct error *err);
bool bun_read(struct reading *reading, struct error *err);
