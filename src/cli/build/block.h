/* Refuses an install or a build that holds a blocked release. With no block in any policy, these do nothing.
 */
#pragma once

#include "managers/block/inputs.h"

struct build_session;

/* Start from {0}. */
struct build_block {
    struct block_inputs inputs; /* from before the fetch; a refusal puts them back */
    bool global;                /* the tree has global packages */
    bool disposable;            /* the manager has made the root for this one install */
    struct strv link_dirs;      /* as in struct block_eviction */
    json_t *refused;            /* for --json, or NULL */
};

/* Before any script: refuses if the lockfile holds one, and would still after the session's command. */
bool build_block_check_lockfile(struct build_session *session, struct error *err);
/* Just before the fetch. It calls interrupt_defer. */
bool build_block_keep_inputs(struct build_session *session, struct error *err);
/* build_session_guard, and then refuses if the lockfile or the disk holds one, whatever else is wrong. */
bool build_block_guard(struct build_session *session, struct error *err);
/* That refusal alone, for a tree that is not to be guarded or not yet. */
bool build_block_check_disk(struct build_session *session, struct error *err);
void build_block_free(struct build_block *block);
