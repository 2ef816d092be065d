/*
 * Writing a journal: JSON lines, each signed over its stored bytes and chained to the one before it.
 * docs/journal.md is the format's specification.
 */
#pragma once

#include "base/json.h"
#include "journal/key.h"
#include "os/file.h"

#include <stdint.h>

/*
 * A line is JOURNAL_OPENING, the signature in base64, JOURNAL_MIDDLE, the signed record, "}" and a newline.
 */
#define JOURNAL_OPENING "{\"signature\":\""
#define JOURNAL_MIDDLE "\",\"record\":"

enum {
    JOURNAL_VERSION = 1,
    JOURNAL_MOST_LINE = 128 << 20,
};

/* Where a journal's whole lines end. {0} is its start. */
struct journal_position {
    uint64_t records, bytes;
    struct hash head; /* of the last line; "" if there is none */
};

/* Threads may all append. */
struct journal;

#define auto_journal AUTO(journal_free)

/* `fd` is open for writing, and ends at `end`. It, `run` and `key` must outlive the journal. */
struct journal *journal_open(int fd, const struct journal_position *end, const char *run,
                             const struct key *key) __attribute__((returns_nonnull));
void journal_free(struct journal **journal);

/*
 * Gives the record's sequence number. On failure, -1 with ERROR_UNRESOLVED; every later append then fails
 * too. A synced append syncs all the records before it.
 */
int64_t journal_append(struct journal *journal, const char *type, const json_t *fields, enum file_sync sync,
                       struct error *err);
/* Whether appends can go on. */
bool journal_is_sound(struct journal *journal, struct error *err);
/* Makes every later append fail, for that reason. */
void journal_stop(struct journal *journal, const struct error *reason);
