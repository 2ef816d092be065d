/*
 * A tree of token budgets, as a journal's records give it. A running ledger and the verifier both change it
 * through budget_apply alone, so they cannot disagree. docs/agent.md specifies the records.
 */
#pragma once

#include "base/json.h"

#include <stdint.h>

enum {
    BUDGET_MOST_SCOPES = 256,
    BUDGET_MOST_HELD = 256, /* reservations that are open at once */
    BUDGET_ROOT = 0,
    BUDGET_NOT_A_COUNT = -1,
};

/* Amounts are never negative, and saturate at INT64_MAX. A scope's include its descendants'. */
struct budget_scope {
    size_t parent; /* the root's is itself */
    int64_t limit, used, reserved, uncertain;
    bool closed;
};

struct budget_hold {
    int64_t number, tokens;
    size_t scope;
};

/* {0} has no scope yet. */
struct budget {
    struct budget_scope scopes[BUDGET_MOST_SCOPES];
    struct budget_hold held[BUDGET_MOST_HELD];
    size_t scope_count, held_count;
    int64_t reservations; /* the count so far, which is also the number of the next */
};

/* What a provider reported. A field may be BUDGET_NOT_A_COUNT. */
struct budget_usage {
    int64_t input, output, total;
};

enum budget_effect {
    BUDGET_USED,
    BUDGET_REFUNDED,
    BUDGET_UNCERTAIN,
    BUDGET_VIOLATED, /* the usage is added, and the scope and its ancestors close */
};

/* `usage` is NULL if none was reported. */
enum budget_effect budget_effect_of(int64_t reserved, bool dispatched, const struct budget_usage *usage);
const char *budget_effect_name(enum budget_effect effect);

/* The least that the scope or an ancestor has left; 0 if one is closed. */
int64_t budget_available(const struct budget *budget, size_t scope);
/* [{"scope", "parent", "limit", "used", "reserved", "uncertain", "available", "closed"}] */
json_t *budget_to_json(const struct budget *budget);
/* Applies a "scope", "reserve", "settle" or "balance" record. A record that breaks a rule changes nothing. */
bool budget_apply(struct budget *budget, const char *type, const json_t *record, struct error *err);
