#include "evidence/reader.h"

#include "base/str.h"

#include <sodium.h>
#include <string.h>

enum {
    SIGNATURE_AT = sizeof JOURNAL_OPENING - 1,
    SIGNATURE_LENGTH = 88,
    MIDDLE_AT = SIGNATURE_AT + SIGNATURE_LENGTH,
    RECORD_AT = MIDDLE_AT + sizeof JOURNAL_MIDDLE - 1,
    CLOSING_LENGTH = sizeof "}\n" - 1,
};

void reader_free(struct reader *reader)
{
    buffer_free(&reader->ahead);
}

/* Sets `length` to that of the whole line at `used`, or to 0 at the end. */
static bool find_line(struct reader *reader, size_t *length, struct error *err)
{
    for (size_t searched = 0;;) {
        const char *line = buffer_text(&reader->ahead) + reader->used;
        const size_t held = reader->ahead.length - reader->used;
        const char *newline = memchr(line + searched, '\n', held - searched);
        *length = newline ? (size_t)(newline - line) + 1 : 0;
        if (newline)
            return true;
        if (held > JOURNAL_MOST_LINE)
            return error_set(err, "the line is longer than %d bytes", JOURNAL_MOST_LINE);
        searched = held;
        if (reader->used)
            buffer_consume(&reader->ahead, reader->used);
        reader->used = 0;
        char chunk[65536];
        const ssize_t got = TEMP_FAILURE_RETRY(read(reader->fd, chunk, sizeof chunk));
        if (got <= 0) {
            reader->torn = held;
            return got == 0 || error_errno(err, "read");
        }
        buffer_add(&reader->ahead, chunk, (size_t)got);
    }
}

static bool check_envelope(const struct public_key *key, const char *line, size_t length, struct error *err)
{
    struct signature signature;
    size_t size = 0;
    if (length < RECORD_AT + CLOSING_LENGTH || !str_starts(line, JOURNAL_OPENING) ||
        !str_starts(line + MIDDLE_AT, JOURNAL_MIDDLE) || line[length - CLOSING_LENGTH] != '}' ||
        sodium_base642bin(signature.bytes, sizeof signature.bytes, line + SIGNATURE_AT, SIGNATURE_LENGTH,
                          NULL, &size, NULL, sodium_base64_VARIANT_ORIGINAL) != 0 ||
        size != sizeof signature.bytes)
        return error_set(err, "not a signed record");
    return !key || key_verify(key, &signature, line + RECORD_AT, length - RECORD_AT - CLOSING_LENGTH) ||
           error_set(err, "the signature does not match: the record was changed, or signed with another key");
}

static bool check_place(const struct reader *reader, const json_t *record, struct error *err)
{
    const struct journal_position *position = &reader->position;
    const json_t *seq = json_object_get(record, "seq");
    const json_int_t version = json_integer_value(json_object_get(record, "version"));
    if (position->records == 0 && version > JOURNAL_VERSION)
        return error_input(err,
                           "journal format %lld is newer than this Stockade reads (%d). Upgrade Stockade",
                           version, JOURNAL_VERSION);
    if (!json_is_integer(seq) || !json_text(record, "type") || !json_text(record, "time"))
        return error_set(err, "the record has no number, type or time");
    if (!str_equal(json_text(record, "run"), reader->run))
        return error_set(err, "the record belongs to another run");
    if ((uint64_t)json_integer_value(seq) != position->records ||
        !str_equal(json_text(record, "previous"), position->records ? position->head.hex : NULL))
        return error_set(err, "the chain is broken: a record was removed, moved or replaced");
    return true;
}

bool reader_next(struct reader *reader, json_t **record, struct error *err)
{
    *record = NULL;
    size_t length;
    if (!find_line(reader, &length, err))
        return false;
    if (length == 0)
        return true;
    const char *line = reader->ahead.data + reader->used;
    if (!check_envelope(reader->key, line, length, err))
        return false;
    json_error_t cause;
    auto_json json_t *parsed =
        json_loadb(line + RECORD_AT, length - RECORD_AT - CLOSING_LENGTH, JSON_REJECT_DUPLICATES, &cause);
    if (!parsed)
        return error_set(err, "the record is not JSON: %s", cause.text);
    if (!check_place(reader, parsed, err))
        return false;
    struct journal_position *position = &reader->position;
    *position =
        (struct journal_position){position->records + 1, position->bytes + length, hash_bytes(line, length)};
    reader->used += length;
    *record = TAKE(parsed);
    return true;
}
