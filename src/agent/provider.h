/*
 * Sends requests to the model. Tokens are reserved in the ledger before each, and its usage is recorded
 * after.
 */
#pragma once

#include "agent/chat.h"
#include "agent/ledger.h"

enum {
    PROVIDER_MOST_BYTES = 4 << 20, /* of a reply */
    PROVIDER_MOST_TRIES = 3,
    PROVIDER_MOST_PAUSE_SECONDS = 60,
};

struct provider {
    char *url, *host;
    char *key;        /* or NULL */
    uint64_t seconds; /* for one request */
    uint64_t output;  /* the cap on a reply's tokens, where the budget has that much */
};

#define auto_provider AUTO(provider_free)

/* Fills in the first three from OPENAI_BASE_URL and OPENAI_API_KEY. */
bool provider_find(struct provider *provider, struct error *err);
void provider_free(struct provider *provider);
/* A copy in whose strings the key is masked. */
json_t *provider_mask(const struct provider *provider, const json_t *value);

struct provider_question {
    json_t *request; /* from chat_begin */
    struct ledger *ledger;
    size_t scope;
    int64_t deadline; /* on clock_ms */
};

/* True only for a whole reply that may be acted on. Free the reply in every case. */
bool provider_ask(const struct provider *provider, const struct provider_question *question,
                  struct chat_reply *reply, struct error *err);
