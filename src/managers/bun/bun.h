/* Bun. */
#pragma once

#include "managers/manager.h"

extern const struct manager bun_manager;

/* Parses bun.lock: JSON with comments and trailing commas. It is a lockfile_parser. */
json_t *bun_parse_lockfile(const char *name, const char *bytes, size_t length, struct error *err);
/* The same, less each entry's dependencies. */
json_t *bun_parse_entries(const char *name, const char *bytes, size_t length, struct error *err);

/* Before a fetch: keeps what the lockfile has, for bun_take_promises. `lock` is NULL if there is none. */
void bun_note_locked(const struct project *project, const json_t *lock);
/* Sets each package's `promise`. */
void bun_take_promises(const struct project *project, const json_t *lock, struct tree *tree);

/* Members of struct manager, which other files of this folder define. */
extern const struct manager_lifecycle bun_lifecycle;
bool bun_check(const struct project *project, bool frozen, struct error *err);
bool bun_read(struct reading *reading, struct error *err);
bool bun_read_approvals(const struct project *project, struct approvals *approvals, struct error *err);
