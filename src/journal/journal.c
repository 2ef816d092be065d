#include "journal/journal.h"

#include "base/base64.h"
#include "base/mem.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

/* One copy, for all the processes. */
struct shared {
    pthread_mutex_t lock;
    struct journal_position end;
    bool stopped;
    struct error reason;
};

struct journal {
    int fd;
    const char *run;
    const struct key *key;
    struct shared *shared;
};

void journal_share_lock(pthread_mutex_t *lock)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

struct journal *journal_open(int fd, const struct journal_position *end, const char *run,
                             const struct key *key, struct error *err)
{
    struct shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        error_errno(err, "open the journal");
        return NULL;
    }
    journal_share_lock(&shared->lock);
    shared->end = *end;
    struct journal *journal = mem_alloc(1, sizeof *journal);
    *journal = (struct journal){fd, run, key, shared};
    return journal;
}

void journal_free(struct journal **journal)
{
    if (*journal)
        munmap((*journal)->shared, sizeof(struct shared));
    free(TAKE(*journal));
}

static void stop(struct shared *shared, const struct error *reason)
{
    if (!shared->stopped)
        shared->reason = *reason;
    shared->reason.kind = ERROR_UNRESOLVED;
    shared->stopped = true;
}

static struct shared *lock(const struct journal *journal)
{
    if (pthread_mutex_lock(&journal->shared->lock) == EOWNERDEAD) {
        stop(journal->shared, &(struct error){.text = "a process died while it wrote the journal"});
        pthread_mutex_consistent(&journal->shared->lock);
    }
    return journal->shared;
}

static void unlock(struct shared **shared)
{
    pthread_mutex_unlock(&(*shared)->lock);
}

void journal_stop(struct journal *journal, const struct error *reason)
{
    AUTO(unlock) struct shared *shared = lock(journal);
    stop(shared, reason);
}

bool journal_is_sound(struct journal *journal, struct error *err)
{
    AUTO(unlock) struct shared *shared = lock(journal);
    if (shared->stopped)
        *err = shared->reason;
    return !shared->stopped;
}

static char *signed_line(const struct journal *journal, const char *type, const json_t *fields)
{
    const struct journal_position *end = &journal->shared->end;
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

static bool write_line(const struct journal *journal, const char *line, enum file_sync sync,
                       struct error *err)
{
    struct journal_position *end = &journal->shared->end;
    const size_t length = strlen(line);
    if (length > JOURNAL_MOST_LINE)
        return error_set(err, "a record of %zu bytes is too long for the journal", length);
    if (!file_write_fd(journal->fd, line, length) || (sync == FILE_SYNCED && fdatasync(journal->fd) < 0)) {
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
    AUTO(unlock) struct shared *shared = lock(journal);
    if (!shared->stopped) {
        auto_free char *line = signed_line(journal, type, fields);
        if (write_line(journal, line, sync, err))
            return (int64_t)shared->end.records - 1;
        stop(shared, err);
    }
    *err = shared->reason;
    return -1;
}
