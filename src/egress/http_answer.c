#include "egress/http_answer.h"

#include "base/str.h"
#include "egress/limits.h"

#include <string.h>

enum {
    SWITCHING_PROTOCOLS = 101,
    FIRST_FINAL = 200,
    NO_CONTENT = 204,
    NOT_MODIFIED = 304,
};

void http_answer_await(struct http_answer *answer, const char *request)
{
    if (answer->state == HTTP_ANSWER_ENDED)
        answer->state = HTTP_ANSWER_AT_STATUS;
    answer->is_to_head = str_starts(request, "HEAD ");
}

static enum http_answer_state read_status(struct http_answer *answer, const char *bytes, size_t length)
{
    struct buffer *line = &answer->reader.line;
    buffer_add(line, bytes, length);
    if (bytes[length - 1] != '\n')
        return line->length < EGRESS_MOST_HEADER ? HTTP_ANSWER_AT_STATUS : HTTP_ANSWER_UNFRAMED;
    const char *version = str_after(line->data, "HTTP/1.");
    answer->status = version ? (int)strtol(version + 1, NULL, 10) : 0;
    http_reader_free(&answer->reader);
    /* From here on, an answer is framed as a request is. */
    answer->reader = (struct http_reader){.state = HTTP_AT_HEADER, .is_1_1 = true};
    return answer->status > 0 && answer->status != SWITCHING_PROTOCOLS ? HTTP_ANSWER_IN_HEAD
                                                                       : HTTP_ANSWER_UNFRAMED;
}

static enum http_answer_state read_rest(struct http_answer *answer, const char *bytes, size_t length)
{
    struct http_reader *reader = &answer->reader;
    struct endpoint unused;
    if (http_read(reader, bytes, length, &length, &unused) == HTTP_MALFORMED)
        return HTTP_ANSWER_UNFRAMED;
    if (reader->state == HTTP_AT_HEADER)
        return HTTP_ANSWER_IN_HEAD;
    if (answer->status < FIRST_FINAL) {
        reader->skip = 0;
        return HTTP_ANSWER_AT_STATUS;
    }
    if (answer->is_to_head || answer->status == NO_CONTENT || answer->status == NOT_MODIFIED) {
        reader->skip = 0;
        return HTTP_ANSWER_ENDED;
    }
    if (!reader->has_length && !reader->is_chunked)
        return HTTP_ANSWER_UNFRAMED;
    return http_is_between_messages(reader) ? HTTP_ANSWER_ENDED : HTTP_ANSWER_IN_BODY;
}

void http_answer_read(struct http_answer *answer, const char *bytes, size_t length)
{
    for (size_t step; length && http_answer_is_due(answer); bytes += step, length -= step) {
        step = http_measure_step(&answer->reader, bytes, length);
        answer->state =
            (answer->state == HTTP_ANSWER_AT_STATUS ? read_status : read_rest)(answer, bytes, step);
    }
    if (length)
        answer->state = HTTP_ANSWER_UNFRAMED;
}

bool http_answer_is_due(const struct http_answer *answer)
{
    return answer->state != HTTP_ANSWER_ENDED && answer->state != HTTP_ANSWER_UNFRAMED;
}

void http_answer_free(struct http_answer *answer)
{
    http_reader_free(&answer->reader);
    *answer = (struct http_answer){0};
}
