#include "journal/line_batch.h"

#include "base/mem.h"
#include "base/str.h"
#include "journal/journal.h"

#include <pthread.h>
#include <sodium.h>
#include <stdatomic.h>
#include <string.h>

enum {
    SIGNATURE_AT = sizeof JOURNAL_OPENING - 1,
    SIGNATURE_LENGTH = 88,
    MIDDLE_AT = SIGNATURE_AT + SIGNATURE_LENGTH,
    RECORD_AT = MIDDLE_AT + sizeof JOURNAL_MIDDLE - 1,
    CLOSING_LENGTH = sizeof "}\n" - 1,
    MOST_THREADS = 4,
    LINES_PER_THREAD = 32,
};

struct line_batch {
    const struct public_key *key;
    struct buffer text;
    struct batch_line *lines;
    size_t count, given;
    atomic_size_t claimed;
    pthread_t threads[MOST_THREADS];
    size_t thread_count;
};

static void check_line(const struct public_key *key, struct batch_line *line)
{
    const char *bytes = line->bytes;
    struct signature signature;
    size_t size = 0;
    if (line->length < RECORD_AT + CLOSING_LENGTH || !str_starts(bytes, JOURNAL_OPENING) ||
        !str_starts(bytes + MIDDLE_AT, JOURNAL_MIDDLE) || bytes[line->length - CLOSING_LENGTH] != '}' ||
        sodium_base642bin(signature.bytes, sizeof signature.bytes, bytes + SIGNATURE_AT, SIGNATURE_LENGTH,
                          NULL, &size, NULL, sodium_base64_VARIANT_ORIGINAL) != 0 ||
        size != sizeof signature.bytes) {
        line->fault = "not a signed record";
        return;
    }
    line->record = bytes + RECORD_AT;
    line->record_length = line->length - RECORD_AT - CLOSING_LENGTH;
    if (!key || key_verify(key, &signature, line->record, line->record_length))
        line->fault = NULL;
}

static void *check_lines(void *argument)
{
    struct line_batch *batch = argument;
    for (size_t index; (index = batch->claimed++) < batch->count;)
        check_line(batch->key, &batch->lines[index]);
    return NULL;
}

struct line_batch *line_batch_start(const char *bytes, size_t length, const struct public_key *key)
{
    struct line_batch *batch = mem_alloc(1, sizeof *batch);
    batch->key = key;
    buffer_add(&batch->text, bytes, length);
    for (const char *at = batch->text.data, *end = at + length, *newline;
         (newline = memchr(at, '\n', (size_t)(end - at))); at = newline + 1)
        *MEM_APPEND(batch->lines, batch->count) = (struct batch_line){
            .bytes = at,
            .length = (size_t)(newline - at) + 1,
            .fault = "the signature does not match: the record was changed, or signed with another key"};

    const size_t useful = key ? batch->count / LINES_PER_THREAD : 0;
    const long others = useful ? sysconf(_SC_NPROCESSORS_ONLN) - 1 : 0;
    while (batch->thread_count < useful && batch->thread_count < MOST_THREADS &&
           (long)batch->thread_count < others &&
           pthread_create(&batch->threads[batch->thread_count], NULL, check_lines, batch) == 0)
        batch->thread_count++;
    return batch;
}

void line_batch_wait(struct line_batch *batch)
{
    check_lines(batch);
    while (batch->thread_count)
        pthread_join(batch->threads[--batch->thread_count], NULL);
}

bool line_batch_has_more(const struct line_batch *batch)
{
    return batch && batch->given < batch->count;
}

const struct batch_line *line_batch_next(struct line_batch *batch)
{
    return line_batch_has_more(batch) ? &batch->lines[batch->given++] : NULL;
}

void line_batch_free(struct line_batch **variable)
{
    auto_free struct line_batch *batch = TAKE(*variable);
    if (!batch)
        return;
    batch->claimed = batch->count;
    line_batch_wait(batch);
    buffer_free(&batch->text);
    free(batch->lines);
}
