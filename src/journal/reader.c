#include "journal/reader.h"

#include "base/str.h"
#include "journal/line_batch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void reader_free(struct reader *reader)
{
    line_batch_free(&reader->current);
    line_batch_free(&reader->next);
    buffer_free(&reader->rest);
}

/* Reads the next whole lines, if there are any, and starts to check their signatures. */
static bool read_ahead(struct reader *reader, struct error *err)
{
    struct buffer *rest = &reader->rest;
    while (!reader->drained) {
        char chunk[128 << 10];
        const ssize_t got = TEMP_FAILURE_RETRY(read(reader->fd, chunk, sizeof chunk));
        if (got < 0)
            return error_errno(err, "read");
        reader->drained = got == 0;
        buffer_add(rest, chunk, (size_t)got);
        const char *newline = memrchr(chunk, '\n', (size_t)got);
        if (newline) {
            const size_t whole = rest->length - (size_t)(chunk + got - newline - 1);
            reader->next = line_batch_start(rest->data, whole, reader->key);
            buffer_consume(rest, whole);
            break;
        }
        const size_t most = reader->most_line ?: JOURNAL_MOST_LINE;
        if (rest->length > most)
            return error_set(err, "this line or one soon after it is longer than %zu bytes", most);
    }
    return true;
}

/* Sets `line` to NULL at the end. */
static bool next_line(struct reader *reader, const struct batch_line **line, struct error *err)
{
    if ((*line = line_batch_next(reader->current)))
        return true;
    line_batch_free(&reader->current);
    if (!reader->next && !read_ahead(reader, err))
        return false;
    if (!reader->next) {
        reader->torn = reader->rest.length;
        return true;
    }
    reader->current = TAKE(reader->next);
    line_batch_wait(reader->current);
    *line = line_batch_next(reader->current);
    return read_ahead(reader, err);
}

static bool check_chain(const struct reader *reader, const json_t *record, struct error *err)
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

static bool pass(struct reader_glance *glance, const char *text)
{
    const size_t length = strlen(text);
    if (glance->length < length || memcmp(glance->fields, text, length) != 0)
        return false;
    glance->fields += length;
    glance->length -= length;
    return true;
}

/* Passes the rest of a short string, up to its closing quote, and copies it. */
static bool pass_string(struct reader_glance *glance, char *copy, size_t size)
{
    const char *quote = memchr(glance->fields, '"', glance->length < size ? glance->length : size);
    if (!quote)
        return false;
    const size_t length = (size_t)(quote - glance->fields);
    memcpy(copy, glance->fields, length);
    copy[length] = '\0';
    return strlen(copy) == length && !strchr(copy, '\\') && pass(glance, copy);
}

/*
 * A record can be passed over only if it starts exactly as journal_append would write it here, and a later
 * line has its hash.
 */
static bool is_unwanted(const struct reader *reader, const struct batch_line *line)
{
    const struct journal_position *position = &reader->position;
    struct reader_glance glance = {.fields = line->record, .length = line->record_length};
    char seq[32], time[32];
    snprintf(seq, sizeof seq, "%" PRIu64, position->records);
    return reader->wants && position->records && (reader->next || line_batch_has_more(reader->current)) &&
           pass(&glance, "{\"seq\":") && pass(&glance, seq) && pass(&glance, ",\"type\":\"") &&
           pass_string(&glance, glance.type, sizeof glance.type) && pass(&glance, "\",\"run\":\"") &&
           pass(&glance, reader->run) && pass(&glance, "\",\"time\":\"") &&
           pass_string(&glance, time, sizeof time) && pass(&glance, "\",\"previous\":\"") &&
           pass(&glance, position->head.hex) && pass(&glance, "\"") &&
           !reader->wants(reader->context, &glance);
}

static void advance(struct journal_position *position, const struct batch_line *line)
{
    *position = (struct journal_position){position->records + 1, position->bytes + line->length,
                                          hash_bytes(line->bytes, line->length)};
}

bool reader_next(struct reader *reader, json_t **record, struct error *err)
{
    *record = NULL;
    const struct batch_line *line;
    for (;; advance(&reader->position, line)) {
        if (!next_line(reader, &line, err))
            return false;
        if (!line)
            return true;
        if (line->fault)
            return error_set(err, "%s", line->fault);
        if (!is_unwanted(reader, line))
            break;
    }
    json_error_t cause;
    auto_json json_t *parsed = json_loadb(line->record, line->record_length, JSON_REJECT_DUPLICATES, &cause);
    if (!parsed)
        return error_set(err, "the record is not JSON: %s", cause.text);
    if (!check_chain(reader, parsed, err))
        return false;
    advance(&reader->position, line);
    *record = TAKE(parsed);
    return true;
}
