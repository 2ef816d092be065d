/* `corpus verify`: checks that what was measured is present, is authentic, and is granted by the catalog. */
#pragma once

#include "corpus/queue/queue.h"
#include "corpus/records/keyring.h"
#include "policy/catalog.h"

struct verify_request {
    const char *corpus;
    const char *catalog; /* a file to check in place of what the records collate to, or NULL */
    uint64_t expect;     /* the fewest findings that there must be */
    bool skip_journals;
    bool signed_only;        /* nub's unsigned records are problems too */
    notify_function *notify; /* warns of what is not read, or NULL */
};

/*
 * {"records", "findings", "signed", "unsigned", "recovered", "packages", "problems": [{"check", "message"}]}.
 * NULL if the queue, the overrides, a key or the catalog cannot be read.
 */
json_t *verify_corpus(const struct verify_request *request, struct error *err);
/* The "need" problems alone, as an array. */
json_t *verify_needs(const struct results *results, const json_t *overrides, const struct catalog *catalog);
/* Fails with the first problem, as a reason not to commit. A record that was copied in is never one. */
bool verify_before_commit(const struct verify_request *request, struct error *err);
/* The same checks of one record, which lies in `directory`, as if it were the whole corpus. */
bool verify_record(const struct result *result, const char *directory, const struct keyring *keyring,
                   struct error *err);
