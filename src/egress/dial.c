#include "egress/dial.h"

#include "base/mem.h"
#include "egress/limits.h"
#include "egress/proxy.h"
#include "os/descriptors.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>

enum phase {
    STARTING,
    CHECKING, /* that the target's addresses are public */
    RESOLVING,
    CONNECTING,
    ASKING, /* the proxy */
    AWAITING_ANSWER,
    CONNECTED,
};

enum {
    FORBIDDEN = 403,
    METHOD_NOT_ALLOWED = 405,
    NOT_IMPLEMENTED = 501,
};

struct dial {
    struct gate *gate;
    struct endpoint target;
    struct proxy proxy;
    struct endpoint diverted; /* with a diversion: the server in the target's place */
    enum phase phase;
    int fd; /* the socket, or a duplicate of the lookup's descriptor */
    struct lookup *lookup;
    size_t tried; /* of the lookup's addresses */
    struct buffer answer;
    int refusal; /* the status with which the proxy refused a tunnel, or 0 */
    int64_t now, deadline, address_deadline;
};

/* Each phase's function moves on to another phase, or stays to wait. False is a failure. */
typedef bool phase_function(struct dial *dial, struct error *err);

struct dial *dial_new(struct gate *gate, const struct endpoint *target, int64_t now)
{
    struct dial *dial = mem_alloc(1, sizeof *dial);
    *dial = (struct dial){
        .gate = gate, .target = *target, .fd = -1, .deadline = now + EGRESS_CONNECT_SECONDS * 1000};
    return dial;
}

static const struct endpoint *next_hop(const struct dial *dial)
{
    return dial->diverted.port    ? &dial->diverted
           : dial->proxy.variable ? &dial->proxy.endpoint
                                  : &dial->target;
}

/* Gives an error that is already set the errno for the command, which its text does not repeat. */
static bool with_code(struct error *err, int code)
{
    err->code = code;
    return false;
}

static bool fail(struct error *err, int code)
{
    error_set(err, "%s", strerror(code));
    return with_code(err, code);
}

static bool look_up(struct dial *dial, const char *host, enum phase next, struct error *err)
{
    dial->phase = next;
    dial->lookup = gate_lookup(dial->gate, host);
    if (!dial->lookup) {
        error_set(err, "the command has reached its limit of %d hosts", EGRESS_MOST_NAMES);
        return with_code(err, ENOBUFS);
    }
    lookup_start(dial->lookup);
    return true;
}

static bool has_looked_up(struct dial *dial)
{
    fd_close(&dial->fd);
    if (lookup_is_done(dial->lookup))
        return true;
    dial->fd = fcntl(dial->lookup->pending, F_DUPFD_CLOEXEC, 0);
    return false;
}

static bool divert(struct dial *dial, const struct gate_diversion *diversion, struct error *err)
{
    const uint16_t port = dial->target.port == ENDPOINT_HTTPS_PORT  ? diversion->https_port
                          : dial->target.port == ENDPOINT_HTTP_PORT ? diversion->http_port
                                                                    : 0;
    if (!port || !strv_has(&diversion->hosts, dial->target.host))
        return fail(err, ENETUNREACH);
    dial->diverted = (struct endpoint){"127.0.0.1", port};
    return look_up(dial, dial->diverted.host, RESOLVING, err);
}

static bool start(struct dial *dial, struct error *err)
{
    const enum gate_reach reach = gate_reach(dial->gate, &dial->target);
    if (reach == GATE_CLOSED) {
        error_refuse(err, "it is not granted");
        return with_code(err, EACCES);
    }
    if (dial->gate->diversion)
        return divert(dial, dial->gate->diversion, err);
    if (!proxy_choose(dial->gate->proxy_settings, &dial->target, &dial->proxy, err))
        return with_code(err, ENETUNREACH);
    return reach == GATE_PUBLIC ? look_up(dial, dial->target.host, CHECKING, err)
                                : look_up(dial, next_hop(dial)->host, RESOLVING, err);
}

/*
 * A lookup that has succeeded is never repeated, so the addresses checked here are those connected to. Behind
 * a proxy, outside names often do not resolve at all, and are left to it.
 */
static bool check(struct dial *dial, struct error *err)
{
    if (!has_looked_up(dial))
        return true;
    const struct lookup_answer *answer = &dial->lookup->answer;
    for (size_t i = 0; i < answer->count; i++)
        if (!address_is_public(&answer->addresses[i])) {
            error_refuse(err,
                         "it resolves to %s, which is not public. Only a host that you allow yourself may",
                         address_format(&answer->addresses[i]).text);
            return with_code(err, EACCES);
        }
    dial->phase = RESOLVING;
    return !dial->proxy.variable || look_up(dial, dial->proxy.endpoint.host, RESOLVING, err);
}

/* `code` is why the address before failed. */
static bool try_next_address(struct dial *dial, int code, struct error *err)
{
    const int on = 1;
    while (dial->tried < dial->lookup->answer.count) {
        const struct address *address = &dial->lookup->answer.addresses[dial->tried++];
        const int family = address_is_v4(address) ? AF_INET : AF_INET6;
        union socket_address peer;
        const socklen_t length = address_to_socket(address, next_hop(dial)->port, family, &peer);
        fd_close(&dial->fd);
        dial->fd = descriptors_open_tcp(family);
        dial->address_deadline = dial->now + EGRESS_ADDRESS_SECONDS * 1000;
        if (dial->fd >= 0 && setsockopt(dial->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
            (connect(dial->fd, &peer.any, length) == 0 || errno == EINPROGRESS))
            return true;
        code = code ? code : errno;
    }
    return fail(err, code);
}

static bool resolve(struct dial *dial, struct error *err)
{
    if (!has_looked_up(dial))
        return true;
    if (dial->lookup->answer.count == 0) {
        error_set(err, "its name does not resolve: %s", gai_strerror(dial->lookup->answer.failure));
        return with_code(err, EHOSTUNREACH);
    }
    dial->phase = CONNECTING;
    return try_next_address(dial, 0, err);
}

static bool finish_connecting(struct dial *dial, struct error *err)
{
    struct pollfd ready = dial_wait(dial);
    if (poll(&ready, 1, 0) <= 0) {
        const bool move_on = dial->now >= dial->address_deadline && dial->tried < dial->lookup->answer.count;
        return !move_on || try_next_address(dial, ETIMEDOUT, err);
    }
    int code = 0;
    socklen_t length = sizeof code;
    if (getsockopt(dial->fd, SOL_SOCKET, SO_ERROR, &code, &length) < 0 || code)
        return try_next_address(dial, code ? code : errno, err);
    dial->phase = dial->proxy.variable && !dial->refusal ? ASKING : CONNECTED;
    return true;
}

static bool ask(struct dial *dial, struct error *err)
{
    struct buffer *request = &dial->proxy.request;
    const ssize_t sent = send(dial->fd, request->data, request->length, MSG_NOSIGNAL);
    if (sent < 0)
        return errno == EAGAIN || fail(err, errno);
    buffer_consume(request, (size_t)sent);
    if (request->length == 0)
        dial->phase = AWAITING_ANSWER;
    return true;
}

/* A proxy that makes no tunnel to this port may still take plain HTTP for it, on a new connection. */
static bool take_refusal(struct dial *dial, int status, struct error *err)
{
    if (dial->target.port == ENDPOINT_HTTPS_PORT ||
        (status != FORBIDDEN && status != METHOD_NOT_ALLOWED && status != NOT_IMPLEMENTED)) {
        proxy_explain(status, err);
        return with_code(err, ECONNREFUSED);
    }
    dial->refusal = status;
    dial->phase = CONNECTING;
    dial->tried--;
    return try_next_address(dial, 0, err);
}

/* Takes the answer's head and no more: what follows is the host's. None of the head reaches the command. */
static bool read_answer(struct dial *dial, struct error *err)
{
    char bytes[4096];
    const size_t before = dial->answer.length;
    const ssize_t seen = recv(dial->fd, bytes, sizeof bytes, MSG_PEEK);
    if (seen <= 0)
        return (seen < 0 && errno == EAGAIN) || fail(err, seen < 0 ? errno : ECONNRESET);
    buffer_add(&dial->answer, bytes, (size_t)seen);
    size_t head = dial->answer.length;
    const int status = proxy_read_answer(dial->answer.data, dial->answer.length, &head);
    if (recv(dial->fd, bytes, head - before, 0) < 0)
        return fail(err, errno);
    if (status / 100 == 2)
        dial->phase = CONNECTED;
    return status == 0 || status / 100 == 2 || take_refusal(dial, status, err);
}

enum dial_progress dial_step(struct dial *dial, int64_t now, struct error *err)
{
    static phase_function *const phases[] = {
        [STARTING] = start,    [CHECKING] = check,
        [RESOLVING] = resolve, [CONNECTING] = finish_connecting,
        [ASKING] = ask,        [AWAITING_ANSWER] = read_answer,
    };
    dial->now = now;
    while (dial->phase != CONNECTED) {
        const enum phase phase = dial->phase;
        if (!phases[phase](dial, err))
            break;
        if (dial->phase != phase)
            continue;
        if (now < dial->deadline)
            return DIAL_WAITING;
        error_set(err, "no answer in %d seconds", EGRESS_CONNECT_SECONDS);
        with_code(err, ETIMEDOUT);
        break;
    }
    if (dial->phase == CONNECTED)
        return DIAL_CONNECTED;
    if (dial->proxy.variable && dial->phase >= RESOLVING)
        error_wrap(err, "the proxy in %s", dial->proxy.variable);
    return DIAL_FAILED;
}

struct pollfd dial_wait(const struct dial *dial)
{
    return (struct pollfd){dial->fd, dial->phase == CONNECTING || dial->phase == ASKING ? POLLOUT : POLLIN,
                           0};
}

int dial_take(struct dial *dial)
{
    return fd_take(&dial->fd);
}

struct forward *dial_forward(const struct dial *dial)
{
    return dial->refusal ? forward_new(&dial->proxy, dial->refusal, &dial->target) : NULL;
}

void dial_free(struct dial **dial)
{
    if (!*dial)
        return;
    fd_close(&(*dial)->fd);
    proxy_free(&(*dial)->proxy);
    buffer_free(&(*dial)->answer);
    free(TAKE(*dial));
}
