/*
 * Egress by proxy, as a supervisor serves it. A command that shows its token asks for a host by CONNECT or by
 * a plain HTTP request's URL, and gets what transparent egress would give it: the same gate, screen and
 * relay, and the same denials and records. The back end accepts the connections.
 */
#pragma once

#include "jail/event_log.h"

#include <poll.h>

enum {
    PROXY_SERVER_DESCRIPTORS = 2 * EGRESS_MOST_SOCKETS,
    PROXY_SERVER_TICK_MS = 1000,
};

struct proxy_server;

#define auto_proxy_server AUTO(proxy_server_free)

/* The network has the token: see jail/proxy/client.h. Both pointers must outlive the server. */
struct proxy_server *proxy_server_new(const struct jail_network *network, struct event_log *log);
/* Takes a client's connected socket, and makes it non-blocking. It closes one that it has no room for. */
void proxy_server_adopt(struct proxy_server *server, int client);
/* Fills in what to poll, and returns how many. Unless that is 0, poll for PROXY_SERVER_TICK_MS at most. */
size_t proxy_server_watch(const struct proxy_server *server, struct pollfd watched[PROXY_SERVER_DESCRIPTORS]);
/* Call it with those after each poll, before any client is adopted. It waits for no peer. */
void proxy_server_work(struct proxy_server *server, const struct pollfd *watched, size_t count);
/* After the jail is dead, and before event_log_finish: ends every connection, and reports how. */
void proxy_server_free(struct proxy_server **server);
