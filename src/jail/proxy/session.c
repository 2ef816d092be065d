#include "jail/proxy/session.h"

#include "base/mem.h"
#include "base/str.h"
#include "jail/connector.h"
#include "jail/destination.h"

#include <string.h>

enum {
    CLOSING_MS = 2000,
    READ_BYTES = 4096,
};

struct proxy_session *proxy_session_new(struct proxy_context *context, int client, int64_t now)
{
    struct proxy_session *session = mem_alloc(1, sizeof *session);
    *session = (struct proxy_session){
        .context = context, .client = client, .deadline = now + EGRESS_IDLE_SECONDS * 1000, .channel = -1};
    return session;
}

/* `error` may be NULL. */
static void end_relay(struct proxy_session *session, const char *error)
{
    if (session->relay)
        event_log_connection_end(session->context->log, session->number, session->relay->up.count,
                                 session->relay->down.count, error);
    relay_free(&session->relay);
    http_answer_free(&session->answer);
}

static void close_with(struct proxy_session *session, const char *status, const char *headers)
{
    buffer_addf(&session->reply, "HTTP/1.1 %s\r\n%sConnection: close\r\n\r\n", status, headers);
    session->phase = PROXY_CLOSING;
    session->deadline = session->now + CLOSING_MS;
}

/*
 * `code` is what a connect would have given, for the preload. To a plain request, the answer lacks the byte
 * that it promises, so that a client which ignores the status does not take it for the host's.
 */
static void fail(struct proxy_session *session, const char *status, int code)
{
    auto_free char *headers = str_format("Stockade-Errno: %d\r\nContent-Length: %d\r\n", code,
                                         session->waiting != PROXY_REQUEST_TUNNEL);
    close_with(session, status, headers);
}

/* Sets the target. Returns 0, or the errno of a refusal, which it has reported. */
static int admit(struct proxy_session *session)
{
    struct gate *gate = &session->context->gate;
    struct event_log *log = session->context->log;
    const struct endpoint *named = &session->named;
    /* Clients know this one name without asking. */
    const char *host = str_equal(named->host, "localhost") ? "127.0.0.1" : named->host;
    struct address address;
    if (!address_parse(host, &address) && !destination_resolve(gate, log, host, &address))
        return EHOSTUNREACH;
    session->target = gate_identify(gate, &address, named->port);
    if (gate_reach(gate, &session->target) != GATE_CLOSED)
        return 0;
    if (destination_is_denied_name(gate, log, &address, named->port))
        return EHOSTUNREACH;
    destination_deny(log, "", &session->target);
    return address_is_loopback(&address) || address_is_wildcard(&address) ? ECONNREFUSED : EACCES;
}

static void start_request(struct proxy_session *session)
{
    if (session->waiting == PROXY_REQUEST_UNAUTHORIZED) {
        close_with(session, "407 Proxy Authentication Required",
                   "Proxy-Authenticate: Basic realm=\"stockade\"\r\nContent-Length: 0\r\n");
        return;
    }
    if (session->waiting == PROXY_REQUEST_UNSUPPORTED) {
        fail(session, "400 Only CONNECT And http:// URLs", EINVAL);
        return;
    }
    session->named = session->request.target;
    const int code = admit(session);
    if (code) {
        fail(session, "403 Not Granted", code);
    } else if ((session->channel = event_log_connect(session->context->log, &session->target)) < 0) {
        fail(session, "503 Service Unavailable", errno);
    } else {
        session->phase = PROXY_DIALING;
    }
}

/*
 * As recv, but it gives only a body's bytes, and sets `waiting` at the end of a head. What follows either
 * stays in the socket, where poll sees it.
 */
static ssize_t read_client(struct proxy_session *session, char *bytes, size_t room)
{
    const ssize_t seen = recv(session->client, bytes, room, MSG_PEEK);
    if (seen <= 0)
        return seen;
    enum proxy_request_event event = PROXY_REQUEST_MORE;
    size_t taken = 0;
    for (size_t used; event == PROXY_REQUEST_MORE && taken < (size_t)seen; taken += used)
        event = proxy_request_read(&session->request, session->context->token, bytes + taken,
                                   (size_t)seen - taken, &used);
    if (recv(session->client, bytes, taken, 0) < 0)
        return -1;
    if (event == PROXY_REQUEST_BODY)
        return (ssize_t)taken;
    session->waiting = event;
    errno = EAGAIN;
    return -1;
}

static bool has_gone(ssize_t received)
{
    return received == 0 || (received < 0 && errno != EAGAIN);
}

static void read_first_head(struct proxy_session *session)
{
    char bytes[READ_BYTES];
    if (has_gone(read_client(session, bytes, sizeof bytes)) || session->now >= session->deadline)
        session->phase = PROXY_ENDED;
    else if (session->waiting != PROXY_REQUEST_MORE)
        start_request(session);
}

static bool is_for_same_host(const struct proxy_session *session)
{
    const struct endpoint *next = &session->request.target;
    return session->waiting == PROXY_REQUEST_PLAIN && str_equal(next->host, session->named.host) &&
           next->port == session->named.port;
}

/* A request waits for the answer to the one before it, so that the next host's cannot overtake that. */
static ssize_t give_requests(void *context, char *bytes, size_t room)
{
    struct proxy_session *session = context;
    const ssize_t length = session->waiting == PROXY_REQUEST_MORE ? read_client(session, bytes, room) : -1;
    if (session->waiting == PROXY_REQUEST_MORE)
        return length;
    const struct buffer *head = &session->request.rewritten;
    if (!is_for_same_host(session) || http_answer_is_due(&session->answer) || head->length > room) {
        errno = EAGAIN;
        return -1;
    }
    session->waiting = PROXY_REQUEST_MORE;
    http_answer_await(&session->answer, head->data);
    memcpy(bytes, head->data, head->length);
    return (ssize_t)head->length;
}

static void note_answers(void *context, const char *bytes, size_t length)
{
    struct proxy_session *session = context;
    http_answer_read(&session->answer, bytes, length);
}

static void await_connection(struct proxy_session *session)
{
    struct connector_answer answer;
    if (!connector_receive_answer(session->channel, &session->target, &answer)) {
        if (relay_is_hung_up(session->client))
            session->phase = PROXY_ENDED;
        return;
    }
    fd_close(&session->channel);
    if (answer.code) {
        fail(session, answer.code == EACCES ? "403 Not Granted" : "502 Bad Gateway", answer.code);
        return;
    }
    session->phase = PROXY_RELAYING;
    session->number = answer.number;
    session->relay =
        relay_new(session->client, answer.socket, &session->context->gate, &session->target, session->now);
    session->relay->forward = answer.forward;
    if (session->waiting != PROXY_REQUEST_TUNNEL) {
        session->relay->tap = (struct relay_tap){give_requests, note_answers, session};
    } else {
        session->waiting = PROXY_REQUEST_MORE;
        buffer_adds(&session->reply, "HTTP/1.1 200 Connection Established\r\n\r\n");
    }
}

/* Whether a request is waiting that need wait no longer. */
static bool has_next_request(const struct proxy_session *session)
{
    return session->waiting != PROXY_REQUEST_MORE && !http_answer_is_due(&session->answer) &&
           relay_is_drained(session->relay);
}

static void relay(struct proxy_session *session)
{
    struct error err;
    enum relay_progress progress = relay_step(session->relay, session->now, &err);
    if (progress == RELAY_WAITING && session->waiting == PROXY_REQUEST_MALFORMED) {
        screen_say_malformed(&err);
        progress = RELAY_REFUSED;
    }
    if (progress == RELAY_REFUSED)
        destination_deny_site(session->context->log, &session->relay->screen, &err);
    const bool is_stuck = session->waiting != PROXY_REQUEST_MORE && session->relay->down.ended;
    if (progress != RELAY_WAITING || is_stuck) {
        end_relay(session, progress == RELAY_REFUSED || progress == RELAY_BROKEN ? err.text : NULL);
        session->phase = PROXY_ENDED;
    } else if (has_next_request(session) && !is_for_same_host(session)) {
        /* Else more of the last answer may be on its way. The client asks again, on a new connection. */
        const bool may_go_on = session->answer.state == HTTP_ANSWER_ENDED;
        end_relay(session, NULL);
        session->phase = PROXY_ENDED;
        if (may_go_on)
            start_request(session);
    }
}

static void discard(struct proxy_session *session)
{
    char bytes[READ_BYTES];
    shutdown(session->client, SHUT_WR);
    if (has_gone(recv(session->client, bytes, sizeof bytes, 0)) || session->now >= session->deadline)
        session->phase = PROXY_ENDED;
}

/* False while some of it is left. */
static bool send_reply(struct proxy_session *session)
{
    struct buffer *reply = &session->reply;
    const ssize_t sent = reply->length ? send(session->client, reply->data, reply->length, MSG_NOSIGNAL) : 0;
    if (sent > 0)
        buffer_consume(reply, (size_t)sent);
    if (sent < 0 && errno != EAGAIN)
        session->phase = PROXY_ENDED;
    return !reply->length;
}

void proxy_session_step(struct proxy_session *session, int64_t now)
{
    static void (*const phases[])(struct proxy_session *) = {
        [PROXY_READING] = read_first_head,
        [PROXY_DIALING] = await_connection,
        [PROXY_RELAYING] = relay,
        [PROXY_CLOSING] = discard,
    };
    session->now = now;
    for (enum proxy_phase before = PROXY_ENDED;
         session->phase != before && session->phase != PROXY_ENDED && send_reply(session);) {
        before = session->phase;
        phases[before](session);
    }
}

void proxy_session_wait(const struct proxy_session *session, struct pollfd sides[2])
{
    sides[0] = (struct pollfd){session->client, session->reply.length ? POLLOUT : POLLIN, 0};
    sides[1] = (struct pollfd){-1, 0, 0};
    if (session->phase == PROXY_DIALING) {
        sides[0].fd = session->channel;
    } else if (session->phase == PROXY_RELAYING && !session->reply.length) {
        relay_wait(session->relay, sides);
        /* On some systems, a client that has only stopped sending polls as hung up. A tick finds one that is.
         */
        sides[0].events &= session->waiting == PROXY_REQUEST_MORE ? POLLIN | POLLOUT : POLLOUT;
        if (has_next_request(session))
            sides[1].events |= POLLOUT;
        for (size_t i = 0; i < 2; i++)
            sides[i].fd = sides[i].events ? sides[i].fd : -1;
    }
}

void proxy_session_free(struct proxy_session **session)
{
    if (!*session)
        return;
    end_relay(*session, NULL);
    close((*session)->client);
    fd_close(&(*session)->channel);
    buffer_free(&(*session)->reply);
    proxy_request_free(&(*session)->request);
    free(TAKE(*session));
}
