#include "agent/ledger.h"

#include "base/mem.h"
#include "call/invocation_state.h"
#include "os/file.h"

#include <inttypes.h>
#include <pthread.h>
#include <sys/param.h>

struct ledger {
    pthread_mutex_t lock;
    struct invocation *root;
    struct budget budget;
};

static struct ledger *lock(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    return ledger;
}

static void unlock(struct ledger **ledger)
{
    pthread_mutex_unlock(&(*ledger)->lock);
}

/* Takes the reference. No field is text from outside, so none is masked. */
static bool enter(struct ledger *locked, const char *type, json_t *fields, enum file_sync sync,
                  struct error *err)
{
    auto_json json_t *record = fields;
    return invocation_is_sound(locked->root, err) && budget_apply(&locked->budget, type, record, err) &&
           invocation_append(locked->root, type, TAKE(record), sync, err) >= 0;
}

struct ledger *ledger_open(struct invocation *root, int64_t limit, struct error *err)
{
    auto_ledger struct ledger *ledger = mem_alloc(1, sizeof *ledger);
    ledger->root = root;
    pthread_mutex_init(&ledger->lock, NULL);
    json_t *fields = json_pack("{si sn sI ss}", "scope", BUDGET_ROOT, "parent", "limit", (json_int_t)limit,
                               "agent", invocation_id(root));
    return enter(ledger, "scope", fields, FILE_UNSYNCED, err) ? TAKE(ledger) : NULL;
}

bool ledger_close(struct ledger *ledger, struct error *err)
{
    AUTO(unlock) struct ledger *locked = lock(ledger);
    if (locked->budget.held_count)
        journal_stop(locked->root->journal, &(struct error){.text = "a reservation is not settled"});
    return enter(locked, "balance", json_pack("{so}", "scopes", budget_to_json(&locked->budget)),
                 FILE_UNSYNCED, err);
}

void ledger_free(struct ledger **ledger)
{
    if (*ledger)
        pthread_mutex_destroy(&(*ledger)->lock);
    free(TAKE(*ledger));
}

bool ledger_add_scope(struct ledger *ledger, size_t parent, int64_t limit, const char *agent, size_t *scope,
                      struct error *err)
{
    AUTO(unlock) struct ledger *locked = lock(ledger);
    *scope = locked->budget.scope_count;
    return enter(locked, "scope",
                 json_pack("{sI sI sI ss}", "scope", (json_int_t)*scope, "parent", (json_int_t)parent,
                           "limit", (json_int_t)limit, "agent", agent),
                 FILE_UNSYNCED, err);
}

/* Whatever closes a scope closes the root, which is above every other. */
static bool is_open(const struct ledger *locked, struct error *err)
{
    return !locked->budget.scopes[BUDGET_ROOT].closed ||
           error_refuse(err, "the budget is closed: the provider's usage did not keep to a reservation");
}

bool ledger_is_open(struct ledger *ledger, struct error *err)
{
    AUTO(unlock) struct ledger *locked = lock(ledger);
    return is_open(locked, err);
}

bool ledger_reserve(struct ledger *ledger, const struct ledger_request *request,
                    struct reservation *reservation, struct error *err)
{
    AUTO(unlock) struct ledger *locked = lock(ledger);
    const int64_t left = budget_available(&locked->budget, request->scope);
    if (!is_open(locked, err))
        return false;
    if (left <= request->input)
        return error_refuse(err,
                            "out of budget: the next request may take %" PRId64
                            " tokens before any output, and %" PRId64 " are left",
                            request->input, left);
    *reservation = (struct reservation){locked->budget.reservations, request->input,
                                        MIN(request->output, left - request->input)};
    const struct hash hash = request->compose(reservation->output, request->context);
    return enter(locked, "reserve",
                 json_pack("{sI sI sI sI ss}", "reservation", (json_int_t)reservation->number, "scope",
                           (json_int_t)request->scope, "input", (json_int_t)reservation->input, "output",
                           (json_int_t)reservation->output, "request", hash.hex),
                 FILE_SYNCED, err);
}

bool ledger_settle(struct ledger *ledger, const struct reservation *reservation, bool dispatched,
                   const struct budget_usage *usage, struct error *err)
{
    AUTO(unlock) struct ledger *locked = lock(ledger);
    const int64_t reserved = reservation->input + reservation->output;
    const enum budget_effect effect = budget_effect_of(reserved, dispatched, usage);
    json_t *fields = json_pack("{sI sb ss}", "reservation", (json_int_t)reservation->number, "dispatched",
                               dispatched, "effect", budget_effect_name(effect));
    if (usage)
        json_object_set_new(fields, "usage",
                            json_pack("{sI sI sI}", "input", (json_int_t)usage->input, "output",
                                      (json_int_t)usage->output, "total", (json_int_t)usage->total));
    if (!enter(locked, "settle", fields, FILE_UNSYNCED, err))
        return false;
    return !usage || effect != BUDGET_VIOLATED ||
           error_refuse(err,
                        "the provider's usage (%" PRId64 " in, %" PRId64 " out, %" PRId64
                        " in all) does not add up, or is above the %" PRId64
                        " tokens reserved. The budget is closed, and the reply was not acted on",
                        usage->input, usage->output, usage->total, reserved);
}

json_t *ledger_balances(struct ledger *ledger)
{
    AUTO(unlock) struct ledger *locked = lock(ledger);
    return budget_to_json(&locked->budget);
}
