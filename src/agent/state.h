/* One agent of a run's tree, root or child. Only the files of this folder include this. */
#pragma once

#include "agent/agent.h"
#include "call/approval.h"
#include "toolchain/toolchain.h"

/* What all the agents of a tree share. */
struct agent_tree {
    const struct agent_request *request;
    const struct user_dirs *user_dirs;
    char *cwd;
    struct toolchain toolchain;
    struct ledger *ledger;
};

struct agent {
    struct agent_tree *tree;
    size_t depth, scope;
    json_t *tools; /* the tools that its model is offered */
    const char *instructions, *prompt;
    uint64_t turns;
    int64_t deadline; /* on clock_ms; never after its parent's */

    struct approver approver;
    struct invocation *invocation;
    uint64_t turn;
    char *answer;
};

#define auto_agent AUTO(agent_free)

/* Begins the agent's journal. `id` may be NULL; `asked` is recorded. The struct must not move afterwards. */
bool agent_open(struct agent *agent, const char *id, json_t *asked, struct error *err);
/* Whether the agent may start more work: no interrupt, time left, and a budget that is not closed. */
bool agent_may_continue(const struct agent *agent, struct error *err);
/*
 * Signs how the agent ended: `done`, or the failure in `err`. Gives `done`, unless the run is left
 * unresolved.
 */
bool agent_close(struct agent *agent, bool done, struct error *err);
void agent_free(struct agent *agent);
