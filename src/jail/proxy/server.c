#include "jail/proxy/server.h"

#include "base/mem.h"
#include "jail/proxy/session.h"
#include "os/clock.h"

#include <fcntl.h>
#include <netinet/tcp.h>

struct proxy_server {
    struct proxy_context context;
    struct proxy_session *sessions[EGRESS_MOST_SOCKETS]; /* the oldest first */
    size_t count;
    int64_t next_tick;
};

struct proxy_server *proxy_server_new(const struct jail_network *network, struct event_log *log)
{
    struct proxy_server *server = mem_alloc(1, sizeof *server);
    server->context = (struct proxy_context){jail_network_gate(network), log, network->proxy.token};
    return server;
}

static void forget_ended(struct proxy_server *server)
{
    size_t kept = 0;
    for (size_t i = 0; i < server->count; i++) {
        if (server->sessions[i]->phase == PROXY_ENDED)
            proxy_session_free(&server->sessions[i]);
        else
            server->sessions[kept++] = server->sessions[i];
    }
    server->count = kept;
}

static void step_all(struct proxy_server *server)
{
    const int64_t now = clock_ms();
    for (size_t i = 0; i < server->count; i++)
        proxy_session_step(server->sessions[i], now);
    server->next_tick = now + PROXY_SERVER_TICK_MS;
    forget_ended(server);
}

/* Any program of the machine's can connect, so those that have shown no token do not keep the others out. */
static void make_room(struct proxy_server *server)
{
    step_all(server);
    for (size_t i = 0; server->count == EGRESS_MOST_SOCKETS && i < server->count; i++) {
        struct proxy_session *session = server->sessions[i];
        if (session->phase == PROXY_READING || session->phase == PROXY_CLOSING) {
            session->phase = PROXY_ENDED;
            forget_ended(server);
        }
    }
}

void proxy_server_adopt(struct proxy_server *server, int client)
{
    const int on = 1;
    if (server->count == EGRESS_MOST_SOCKETS)
        make_room(server);
    if (server->count == EGRESS_MOST_SOCKETS || fcntl(client, F_SETFL, O_NONBLOCK) < 0) {
        close(client);
        return;
    }
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on); /* it need not be TCP */
    server->sessions[server->count++] = proxy_session_new(&server->context, client, clock_ms());
}

size_t proxy_server_watch(const struct proxy_server *server, struct pollfd watched[PROXY_SERVER_DESCRIPTORS])
{
    for (size_t i = 0; i < server->count; i++)
        proxy_session_wait(server->sessions[i], watched + 2 * i);
    return 2 * server->count;
}

void proxy_server_work(struct proxy_server *server, const struct pollfd *watched, size_t count)
{
    if (!count)
        return;
    const int64_t now = clock_ms();
    if (now >= server->next_tick) {
        step_all(server);
        return;
    }
    for (size_t i = 0; i < count; i += 2)
        if (watched[i].revents || watched[i + 1].revents)
            proxy_session_step(server->sessions[i / 2], now);
    forget_ended(server);
}

void proxy_server_free(struct proxy_server **server)
{
    if (!*server)
        return;
    step_all(*server); /* for what the command wrote just before it ended */
    for (size_t i = 0; i < (*server)->count; i++)
        proxy_session_free(&(*server)->sessions[i]);
    gate_free(&(*server)->context.gate);
    free(TAKE(*server));
}
