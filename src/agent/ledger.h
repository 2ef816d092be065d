/*
 * A budget whose every change is signed in one run's journal, in the order in which it happened. Threads
 * may all use it. After ERROR_UNRESOLVED, every change fails.
 */
#pragma once

#include "base/hash.h"
#include "call/invocation.h"
#include "journal/budget.h"

struct ledger;

#define auto_ledger AUTO(ledger_free)

struct ledger_request {
    size_t scope;
    int64_t input;  /* an upper estimate */
    int64_t output; /* the most that is wanted */
    /* Makes the request for the output cap that was granted, and gives its hash. */
    struct hash (*compose)(int64_t output, void *context);
    void *context;
};

struct reservation {
    int64_t number, input, output;
};

/* Opens the scope BUDGET_ROOT. The invocation must outlive the ledger. */
struct ledger *ledger_open(struct invocation *root, int64_t limit, struct error *err);
/* Signs the balances. Fails with ERROR_UNRESOLVED if a reservation is open. */
bool ledger_close(struct ledger *ledger, struct error *err);
void ledger_free(struct ledger **ledger);

/* A scope below `parent`, for the run whose id is `agent`. */
bool ledger_add_scope(struct ledger *ledger, size_t parent, int64_t limit, const char *agent, size_t *scope,
                      struct error *err);
/* The record is on the disk when this returns. ERROR_REFUSED if no output fits. */
bool ledger_reserve(struct ledger *ledger, const struct ledger_request *request,
                    struct reservation *reservation, struct error *err);
/* `usage` may be NULL. Usage that violates the reservation is recorded, and then fails as ERROR_REFUSED. */
bool ledger_settle(struct ledger *ledger, const struct reservation *reservation, bool dispatched,
                   const struct budget_usage *usage, struct error *err);
/* False, as ERROR_REFUSED, once any usage has violated its reservation. */
bool ledger_is_open(struct ledger *ledger, struct error *err);
/* As budget_to_json. */
json_t *ledger_balances(struct ledger *ledger);
