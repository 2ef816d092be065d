/*
 * Checks that a journal's records are consistent with each other, and finds the state of its run. To add a
 * type of record, add a row to the table in audit.c and a row to docs/journal.md.
 */
#pragma once

#include "journal/budget.h"
#include "journal/reader.h"

enum run_state {
    RUN_COMPLETE,
    RUN_UNRESOLVED, /* it has no terminal record */
    RUN_RECONCILED, /* it had no terminal record, and its operator has signed a statement */
};

/* Is called with each record that has passed its checks. Returning false fails the audit. */
typedef bool audit_visitor(const json_t *record, void *context, struct error *err);

/* Set the first two, or leave them NULL; the rest starts as zero. */
struct audit {
    audit_visitor *visit;
    void *context;

    enum run_state state;
    json_t *start, *last;  /* the first and the terminal record, or NULL */
    struct budget *budget; /* replayed from its records, or NULL if it has none */
    struct strv children;  /* the runs that it delegated to */
    uint64_t calls;
    struct journal_position end;
    size_t torn; /* as in struct reader */

    /* Private to audit.c. Ordered by number, and `finished_count` of them are waiting to be dropped. */
    struct audit_call *tracked;
    size_t tracked_count, finished_count;
};

#define auto_audit AUTO(audit_free)

/* Takes time linear in the journal, and memory for one record and the open calls. See struct reader. */
bool audit_journal(struct audit *audit, int fd, const char *run, const struct public_key *key,
                   struct error *err);
void audit_free(struct audit *audit);

/* How many calls have no result. */
size_t audit_open_calls(const struct audit *audit);
/* Adds the labels of the calls that were dispatched and have no result. */
void audit_unresolved_calls(const struct audit *audit, struct strv *labels);
/* Whether a command may append this type with invocation_record. Stockade writes the other types itself. */
bool audit_is_callers_type(const char *type);
/* The SHA-256 of a value's compact JSON, with sorted keys. */
struct hash audit_fingerprint(const json_t *value);
/* "complete", "unresolved", "reconciled" */
const char *run_state_name(enum run_state state);
