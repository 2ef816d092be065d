/*
 * A tool manifest, checked whole and then held in memory, so that a change to its file reaches no run that
 * has begun. It stays JSON, because a run's id is bound to its hash and its parts go into requests and the
 * journal as they are. docs/agent.md describes the format.
 */
#pragma once

#include "base/json.h"
#include "jail/plan.h"

enum {
    TOOL_MANIFEST_VERSION = 1,
    TOOL_MANIFEST_MOST_BYTES = 1 << 20,
    TOOL_MANIFEST_MOST_TOOLS = 128,
    AGENT_MOST_SECONDS = 7 * 24 * 3600,
    AGENT_MOST_TURNS = 10000,
};
/* Below 2^53, so that every reader of JSON gets the same number. */
#define AGENT_MOST_TOKENS INT64_C(1000000000000000)

/* Every failure is ERROR_INPUT, and names the place. */
json_t *tool_manifest_read(const char *path, struct error *err);
/* The same for a value. It also fills in what is implied: each tool's "args", and a host's "values". */
bool tool_manifest_check(json_t *manifest, struct error *err);

/* The tool of that name in an array of them, or NULL. */
json_t *tool_find(const json_t *tools, const char *name);
/* For a word that is "{name}", the name; else NULL. The caller frees. */
char *tool_placeholder(const char *word);
struct jail_limits tool_limits(const json_t *tool);
/* The subset of an agent's `tools` that a child gets when it is started through the delegating `tool`. */
json_t *tools_for_child(const json_t *tools, const json_t *tool);
