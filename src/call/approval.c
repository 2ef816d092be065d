#include "call/approval.h"

#include "base/str.h"
#include "journal/audit.h"
#include "os/clock.h"

#include <string.h>

static const struct {
    const char *name, *refusal;
} decisions[] = {
    [APPROVAL_DENIED] = {"denied", "not approved"},
    [APPROVAL_APPROVED] = {"approved", NULL},
    [APPROVAL_EXPIRED] = {"expired", "not approved: the approval expired"},
    [APPROVAL_UNAVAILABLE] = {"unavailable", "not approved: there is no terminal to ask on"},
};

struct receipt approval_ask(const struct approver *approver, const json_t *prepared, uint64_t seconds)
{
    struct receipt receipt = {.fingerprint = audit_fingerprint(prepared),
                              .deadline = clock_ms() + (int64_t)seconds * 1000};
    auto_free char *id = hash_random_hex(sizeof receipt.id / 2);
    memcpy(receipt.id, id, sizeof receipt.id);
    receipt.decision = approver ? approver->ask(prepared, &receipt, approver->context) : APPROVAL_UNAVAILABLE;
    return receipt;
}

bool approval_was_given(const struct receipt *receipt, struct error *err)
{
    return receipt->decision == APPROVAL_APPROVED ||
           error_refuse(err, "%s", decisions[receipt->decision].refusal);
}

bool approval_redeem(struct receipt *receipt, const json_t *prepared, struct error *err)
{
    if (receipt->used)
        return error_refuse(err, "not approved: the approval was already used");
    receipt->used = true;
    if (!approval_was_given(receipt, err))
        return false;
    if (clock_ms() >= receipt->deadline)
        return error_refuse(err, "%s", decisions[APPROVAL_EXPIRED].refusal);
    return str_equal(receipt->fingerprint.hex, audit_fingerprint(prepared).hex) ||
           error_refuse(err, "not approved: the call has changed since it was shown");
}

json_t *approval_to_json(const struct receipt *receipt)
{
    return json_pack("{ss ss ss}", "id", receipt->id, "fingerprint", receipt->fingerprint.hex, "decision",
                     decisions[receipt->decision].name);
}
