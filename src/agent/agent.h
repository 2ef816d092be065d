/*
 * An agent: a model proposes tool calls, and each runs through call_run. docs/agent.md states every outcome.
 */
#pragma once

#include "agent/provider.h"

enum {
    AGENT_MOST_DEPTH = 4,              /* of delegation */
    AGENT_MOST_TOOL_OUTPUT = 16 << 10, /* of a tool's output: the model gets its last bytes */
};

struct agent_request {
    const json_t *manifest; /* from tool_manifest_read */
    const struct provider *provider;
    const char *model, *prompt;
    uint64_t budget, turns, seconds;
    bool no_wait; /* as in struct call */
    /* Its id, signing key, host and approver are used. */
    struct invocation_request invocation;
    /* Is called after each tool call, with what the model is told: {"status", "reason", ...}. May be NULL. */
    void (*report)(size_t depth, const char *tool, const json_t *result);
};

struct agent_result {
    char *id;       /* NULL if no run began */
    char *answer;   /* the model's final message, on success */
    json_t *budget; /* as budget_to_json, or NULL */
    bool repeated;  /* the id had ended before, and this is its recorded result */
};

#define auto_agent_result AUTO(agent_result_free)

/* Runs in the current directory. Free the result in every case. */
bool agent_run(const struct agent_request *request, const struct user_dirs *user_dirs,
               struct agent_result *result, struct error *err);
void agent_result_free(struct agent_result *result);
