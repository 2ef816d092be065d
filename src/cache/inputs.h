/* A run's inputs, apart from its call. They are found after a run, and checked again before a replay. */
#pragma once

#include "cache/record.h"
#include "call/call.h"
#include "tree/tree.h"

/* What is being built. It owns nothing. */
struct cache_subject {
    const struct tree *tree;
    const struct tree_package *package;
    const char *node_abi; /* may be NULL */
};

/* A call whose stage has begun. It owns nothing. */
struct cache_context {
    struct cache_subject subject;
    const struct call *call;
    struct stage *stage;
    int64_t effort; /* what may still be spent on it, in estimated microseconds */
};

/* Subtracts the cost of reading one file from the effort. Fails if the effort is used up. */
bool cache_spend_on_file(struct cache_context *context, uint64_t bytes, struct error *err);

/*
 * Fills `inputs` after a run. `changes` are stage_seal's. Fails if something that the run used has changed
 * since `began`.
 */
bool cache_inputs_find(struct cache_context *context, const struct jail_trace *trace, const json_t *changes,
                       struct timespec began, struct cache_inputs *inputs, struct error *err);
/* Whether this call would find the same inputs. An input that cannot be read counts as different. */
bool cache_inputs_match(struct cache_context *context, const struct cache_inputs *inputs);
