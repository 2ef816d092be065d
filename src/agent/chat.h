/*
 * The provider's protocol: OpenAI's chat completions with function tools, not streamed. This file does no
 * I/O.
 */
#pragma once

#include "journal/budget.h"

enum {
    CHAT_MOST_CALLS = 64 /* in one reply */
};

struct chat_reply {
    bool has_usage;
    struct budget_usage usage;
    /*
     * {"role", "content", "tool_calls"}, fit to send back. "content" is a string or null. There is a call or
     * more, or no "tool_calls"; each has a string for "id", and a "function" with "name" and "arguments".
     */
    json_t *message;
    bool cut_off; /* at the output cap */
};

#define auto_chat_reply AUTO(chat_reply_free)

/* A request that lacks only its output cap. `tools` are the manifest's; `instructions` may be NULL. */
json_t *chat_begin(const char *model, const json_t *tools, const char *instructions, const char *prompt);
void chat_add_reply(json_t *request, const struct chat_reply *reply);
void chat_add_result(json_t *request, const json_t *call, const json_t *result);
/* The bytes to send. The caller frees. */
char *chat_body(json_t *request, int64_t output) __attribute__((returns_nonnull));

/* Fills in the usage even if the rest cannot be used. Free the reply in every case. */
bool chat_parse(const char *bytes, size_t length, struct chat_reply *reply, struct error *err);
void chat_reply_free(struct chat_reply *reply);
/* The provider's message in the body of an HTTP error, or NULL. The caller frees. */
char *chat_error_message(const char *bytes, size_t length);
