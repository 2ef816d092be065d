#include "agent/provider.h"

#include "base/str.h"
#include "call/secrets.h"
#include "egress/client.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "policy/host.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>

#define USUAL_BASE_URL "https://api.openai.com/v1"

enum {
    FIRST_PAUSE_MS = 500
};

/* One request, and what came of it. */
struct exchange {
    json_t *request;
    char *sent;
    struct buffer body;
    long status, retry_after;
    struct reservation reservation;
};

static void exchange_free(struct exchange *exchange)
{
    free(exchange->sent);
    buffer_free(&exchange->body);
}

/* Trims the white space that a pasted value or a CRLF file brings. NULL if nothing is left. */
static char *trimmed_variable(const char *name)
{
    const char *value = getenv(name), *space = " \t\r\n";
    if (!value)
        return NULL;
    value += strspn(value, space);
    size_t length = strlen(value);
    while (length && strchr(space, value[length - 1]))
        length--;
    return length ? str_copy_n(value, length) : NULL;
}

bool provider_find(struct provider *provider, struct error *err)
{
    auto_free char *given = trimmed_variable("OPENAI_BASE_URL");
    provider->key = trimmed_variable("OPENAI_API_KEY");
    if (!given && !provider->key)
        return error_input(err, "there is no provider: set OPENAI_BASE_URL, OPENAI_API_KEY or both");
    if (provider->key && strpbrk(provider->key, "\r\n"))
        return error_input(err, "OPENAI_API_KEY has a line break in it");
    const char *base = given ? given : USUAL_BASE_URL, *query = strchrnul(base, '?'), *end = query;
    provider->host = host_of_url(base);
    if (!provider->host)
        return error_input(err, "OPENAI_BASE_URL must be an http or https URL, such as " USUAL_BASE_URL);
    while (end[-1] == '/')
        end--;
    provider->url = str_format("%.*s/chat/completions%s", (int)(end - base), base, query);
    return true;
}

void provider_free(struct provider *provider)
{
    free(provider->url);
    free(provider->host);
    free(provider->key);
}

json_t *provider_mask(const struct provider *provider, const json_t *value)
{
    auto_strv struct strv secrets = {0};
    if (provider->key)
        strv_add(&secrets, provider->key);
    return secrets_mask(value, &secrets);
}

static struct hash compose_body(int64_t output, void *context)
{
    struct exchange *exchange = context;
    free(exchange->sent);
    exchange->sent = chat_body(exchange->request, output);
    return hash_text(exchange->sent);
}

/*
 * A token is at least a byte, so the body's length bounds the input. A lower output cap only shortens the
 * body.
 */
static bool reserve(const struct provider *provider, const struct provider_question *question,
                    struct exchange *exchange, struct error *err)
{
    auto_free char *longest = chat_body(question->request, (int64_t)provider->output);
    const struct ledger_request request = {question->scope, (int64_t)strlen(longest),
                                           (int64_t)provider->output, compose_body, exchange};
    return ledger_reserve(question->ledger, &request, &exchange->reservation, err);
}

/* On failure, err->code is ENOTCONN if nothing was sent. */
static bool post(const struct provider *provider, int64_t deadline, struct exchange *exchange,
                 struct error *err)
{
    const int64_t left = (deadline - clock_ms() + 999) / 1000;
    if (left <= 0 || interrupt_pending())
        return error_of(err, ERROR_FAILED, ENOTCONN, "the request was not sent");
    const struct client_request request = {.url = provider->url,
                                           .json = exchange->sent,
                                           .bearer = provider->key,
                                           .seconds = MIN(left, (int64_t)provider->seconds),
                                           .most_bytes = PROVIDER_MOST_BYTES,
                                           .retry_after = &exchange->retry_after};
    return client_send(&request, &exchange->status, &exchange->body, err) ||
           error_wrap(err, "no reply from %s", provider->host);
}

static bool read_reply(const struct provider *provider, const struct exchange *exchange,
                       struct chat_reply *reply, struct error *err)
{
    const char *body = buffer_text(&exchange->body);
    const long status = exchange->status;
    if (status / 100 == 2)
        return chat_parse(body, exchange->body.length, reply, err) ||
               error_wrap(err, "the reply from %s cannot be used", provider->host);
    auto_free char *message = chat_error_message(body, exchange->body.length);
    const char *remedy = status / 100 == 3 ? " (a redirect is never followed: correct OPENAI_BASE_URL)"
                         : status == 401   ? " (check OPENAI_API_KEY)"
                         : status == 404   ? " (check OPENAI_BASE_URL and --model)"
                                           : "";
    return error_set(err, "%s answered with HTTP status %ld%s%s%s", provider->host, status, remedy,
                     message ? ": " : "", message ? message : "");
}

static bool fail_as_cut_off(const struct provider *provider, int64_t cap, struct error *err)
{
    if (cap < (int64_t)provider->output)
        return error_refuse(err, "out of budget: the reply was cut off at the %" PRId64 " tokens left", cap);
    return error_set(err, "the reply was cut off at %" PRId64 " tokens. To allow more, use --max-output",
                     cap);
}

/* Sets `pause` to the milliseconds to wait before a retry, or to -1 if the request must not be retried. */
static bool try_once(const struct provider *provider, const struct provider_question *question,
                     struct chat_reply *reply, int64_t *pause, struct error *err)
{
    AUTO(exchange_free) struct exchange exchange = {.request = question->request};
    *pause = -1;
    if (!reserve(provider, question, &exchange, err))
        return false;
    struct error cause = {0};
    const bool answered = post(provider, question->deadline, &exchange, &cause);
    const bool usable = answered && read_reply(provider, &exchange, reply, &cause);
    if (!ledger_settle(question->ledger, &exchange.reservation, answered || cause.code != ENOTCONN,
                       reply->has_usage ? &reply->usage : NULL, err))
        return false;
    if (usable)
        return !reply->cut_off || fail_as_cut_off(provider, exchange.reservation.output, err);
    if (answered && (exchange.status == 429 || exchange.status / 100 == 5) &&
        exchange.retry_after <= PROVIDER_MOST_PAUSE_SECONDS)
        *pause = MAX(exchange.retry_after, 0) * 1000;
    *err = cause;
    return false;
}

/* False if the deadline would pass first, or an interrupt comes. */
static bool wait_before_retry(int64_t milliseconds, int64_t deadline)
{
    auto_fd int interrupt = interrupt_open();
    struct pollfd watched = {interrupt, POLLIN, 0};
    return clock_ms() + milliseconds < deadline &&
           TEMP_FAILURE_RETRY(poll(&watched, 1, (int)milliseconds)) == 0;
}

bool provider_ask(const struct provider *provider, const struct provider_question *question,
                  struct chat_reply *reply, struct error *err)
{
    *reply = (struct chat_reply){0};
    struct error before = {0};
    for (int tries = 1;; tries++) {
        int64_t pause;
        if (try_once(provider, question, reply, &pause, err))
            return true;
        if (tries > 1 && err->kind == ERROR_REFUSED)
            return error_wrap(err, "%s\nThe next try", before.text);
        if (pause < 0 || tries == PROVIDER_MOST_TRIES ||
            !wait_before_retry(MAX(pause, FIRST_PAUSE_MS << (tries - 1)), question->deadline))
            return false;
        before = *err;
    }
}
