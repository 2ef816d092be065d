#include "journal/journal.h"

#include "base/base64.h"
#include "base/mem.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"

#include <pthread.h>
#include <string.h>

struct journal {
    int fd;
    const char *run;
    const struct key *key;
    pthread_mutex_t lock; /* for what follows */
    struct journal_position end;
    bool stopped;
    struct error reason;
};

struct journal *journal_open(int fd, const struct journal_position *end, const char *run,
                             const struct key *key)
{
    struct journal *journal = mem_alloc(1, sizeof *journal);
    *journal = (struct journal){.fd = fd, .run = run, .key = key, .end = *end};
    pthread_mutex_init(&journal->lock, NULL);
    return journal;
}

void journal_free(struct journal **journal)
{
    if (*journal)
        pthread_mutex_destroy(&(*journal)->lock);
    free(TAKE(*journal));
}

static void stop(struct journal *locked, const struct error *reason)
{
    if (!locked->stopped)
        locked->reason = *reason;
    locked->reason.kind = ERROR_UNRESOLVED;
    locked->stopped = true;
}

static struct journal *lock(struct journal *journal)
{
    pthread_mutex_lock(&journal->lock);
    return journal;
}

static void unlock(struct journal **journal)
{
    pthread_mutex_unlock(&(*journal)->lock);
}

void journal_stop(struct journal *journal, const struct error *reason)
{
    AUTO(unlock) struct journal *locked = lock(journal);
    stop(locked, reason);
}

bool journal_is_sound(struct journal *journal, struct error *err)
{
    AUTO(unlock) struct journal *locked = lock(journal);
    if (locked->stopped)
        *err = locked->reason;
    return !locked->stopped;
}

static char *signed_line(const struct journal *journal, const char *type, const json_t *fields)
{
    const struct journal_position *end = &journal->end;
    auto_json json_t *record =
        json_pack("{sI ss ss ss ss?}", "seq", (json_int_t)end->records, "type", type, "run", journal->run,
                  "time", clock_timestamp().text, "previous", end->records ? end->head.hex : NULL);
    /* jansson only reads the second object, but takes no const. */
    json_object_update_missing(record, (json_t *)fields);
    auto_free char *text = mem_check(json_dumps(record, JSON_COMPACT));
    const struct signature signature = key_sign(journal->key, text, strlen(text));
    auto_free char *encoded = base64_encode(signature.bytes, sizeof signature.bytes);
    return str_format(JOURNAL_OPENING "%s" JOURNAL_MIDDLE "%s}\n", encoded, text);
}

static bool write_line(struct journal *journal, const char *line, enum file_sync sync, struct error *err)
{
    struct journal_position *end = &journal->end;
    const size_t length = strlen(line);
    if (length > JOURNAL_MOST_LINE)
        return error_set(err, "a record of %zu bytes is too long for the journal", length);
    if (!file_write_fd(journal->fd, line, length) || (sync == FILE_SYNCED && !file_sync_data(journal->fd))) {
        error_errno(err, "write the journal");
        /* If this fails too, readers pass over a torn line. */
        if (ftruncate(journal->fd, (off_t)end->bytes) < 0)
            error_prefix(err, "a part of a record may remain");
        return false;
    }
    *end = (struct journal_position){end->records + 1, end->bytes + length, hash_bytes(line, length)};
    return true;
}

int64_t journal_append(struct journal *journal, const char *type, const json_t *fields, enum file_sync sync,
                       struct error *err)
{
    AUTO(unlock) struct journal *locked = lock(journal);
    if (!locked->stopped) {
        auto_free char *line = signed_line(journal, type, fields);
        if (write_line(journal, line, sync, err))
            return (int64_t)locked->end.records - 1;
        stop(locked, err);
    }
    *err = locked->reason;
    return -1;
}
