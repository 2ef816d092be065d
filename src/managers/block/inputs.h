/* The files that a manager's command rewrites, kept in memory so that the command can be taken back. */
#pragma once

#include "managers/manager.h"
#include "os/user_dirs.h"

#include <sys/stat.h>

struct block_input {
    char *path; /* links resolved */
    bool existed;
    bool by_hand; /* people edit it too */
    struct stat status;
    struct buffer content;
};

/* {0} is empty. */
struct block_inputs {
    char *root;
    struct block_input *files;
    size_t count;
};

#define auto_block_inputs AUTO(block_inputs_free)

/* Each package.json, the lockfile and the like. Of the project it needs `root`, `manager` and `workspaces`.
 */
bool block_inputs_keep(struct block_inputs *inputs, const struct project *project, struct error *err);
/* One more, by its name from the root. */
bool block_inputs_add(struct block_inputs *inputs, const char *name, struct error *err);
/*
 * Brings back each file's bytes and times, or its absence. One that somebody may have edited meanwhile is
 * saved first, as stage/rescue.h does.
 */
bool block_inputs_restore(const struct block_inputs *inputs, const struct user_dirs *user_dirs,
                          struct error *err);
void block_inputs_free(struct block_inputs *inputs);
