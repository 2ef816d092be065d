/* A person's approval: of one fingerprint, for one use, for a limited time. */
#pragma once

#include "base/hash.h"
#include "base/json.h"

#include <stdint.h>

enum approval_decision {
    APPROVAL_DENIED,
    APPROVAL_APPROVED,
    APPROVAL_EXPIRED,
    APPROVAL_UNAVAILABLE, /* there is nobody to ask */
};

struct receipt {
    char id[9]; /* what the person types: random, so no earlier answer fits */
    struct hash fingerprint;
    int64_t deadline; /* on clock_ms */
    enum approval_decision decision;
    bool used;
};

struct approver {
    /* Shows all of `prepared`, and waits for the receipt's id until its deadline or an interrupt. */
    enum approval_decision (*ask)(const json_t *prepared, const struct receipt *receipt, void *context);
    void *context;
};

/* `approver` may be NULL. */
struct receipt approval_ask(const struct approver *approver, const json_t *prepared, uint64_t seconds);
/* Uses the receipt up. It is refused unless it is an approval, unused, in time, and for exactly this. */
bool approval_redeem(struct receipt *receipt, const json_t *prepared, struct error *err);
/* Whether it was approved; if not, ERROR_REFUSED says why. */
bool approval_was_given(const struct receipt *receipt, struct error *err);
/* The fields of its record. */
json_t *approval_to_json(const struct receipt *receipt);
