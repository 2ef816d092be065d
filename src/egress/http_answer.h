/* Finds where a host's answer to one plain HTTP request ends. It guards nothing, and changes no byte. */
#pragma once

#include "egress/http.h"

enum http_answer_state {
    HTTP_ANSWER_ENDED,
    HTTP_ANSWER_AT_STATUS,
    HTTP_ANSWER_IN_HEAD,
    HTTP_ANSWER_IN_BODY,
    HTTP_ANSWER_UNFRAMED, /* its end cannot be told, nor that of any later one. Final */
};

/* {0} awaits none. */
struct http_answer {
    enum http_answer_state state;
    bool is_to_head;
    int status;
    struct http_reader reader;
};

/* `request` is the head that is being sent. */
void http_answer_await(struct http_answer *answer, const char *request);
void http_answer_read(struct http_answer *answer, const char *bytes, size_t length);
bool http_answer_is_due(const struct http_answer *answer);
void http_answer_free(struct http_answer *answer);
