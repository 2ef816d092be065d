/* Yarn 1, and Yarn 4, which also stands for 2 and 3: they have the same files. */
#pragma once

#include "managers/manager.h"

extern const struct manager yarn1_manager, yarn4_manager;

#define YARN1_INTEGRITY_FILE "node_modules/.yarn-integrity"
#define YARN4_STATE_FILE "node_modules/.yarn-state.yml"

/* Which of the two a project uses. `version` is from "packageManager", or "". */
const struct manager *yarn_choose(const struct project *project, const char *version);

/*
 * Yarn 1's yarn.lock, as an object with a member for each pattern, "NAME@SPEC". The patterns of one entry
 * share one object, which has the entry's plain fields and "patterns", the list of them all.
 */
json_t *yarn1_parse_lockfile(const char *name, const char *bytes, size_t length, struct error *err);
/* The same, less each entry's dependencies. */
json_t *yarn1_parse_entries(const char *name, const char *bytes, size_t length, struct error *err);

/* Members of struct manager, which other files of this folder define. */
bool yarn1_check(const struct project *project, bool frozen, struct error *err);
bool yarn1_read(struct reading *reading, struct error *err);
bool yarn1_edit_record(const struct project *project, bool fetching, struct error *err);
bool yarn4_check(const struct project *project, bool frozen, struct error *err);
bool yarn4_read(struct reading *reading, struct error *err);
bool yarn4_read_approvals(const struct project *project, struct approvals *approvals, struct error *err);

/* Has Yarn 3 and 4 load plugin.cjs and git_plugin.cjs, which are written in a new directory, `dir`. */
bool yarn_add_plugins(struct strv *env, struct tempdir *dir, struct error *err);
