#include "jail/connector.h"

#include "base/mem.h"
#include "base/str.h"
#include "base/wire.h"
#include "egress/relay.h"
#include "os/channel.h"

#include <string.h>

void connector_init(struct connector *connector, const struct jail_network *network,
                    struct jail_result *result)
{
    connector->gate = jail_network_gate(network);
    connector->result = result;
    connector->attempt_count = 0;
    connector->stopwatch = (struct stopwatch){0};
}

/* It does not wait, so a supervisor that has filled the channel only loses the answer. */
static void answer(int channel, int code, size_t number, int socket, const struct forward *forward)
{
    auto_buffer struct buffer bytes = {0};
    wire_add_number(&bytes, (uint64_t)code, 4);
    wire_add_number(&bytes, number, 4);
    wire_add_number(&bytes, forward ? (uint64_t)forward->refusal : 0, 4);
    wire_add_text(&bytes, forward ? forward->variable : "");
    wire_add_text(&bytes, forward && forward->credentials ? forward->credentials : "");
    channel_send(channel, &bytes, &socket, socket >= 0, CHANNEL_NO_WAIT);
}

bool connector_receive_answer(int channel, const struct endpoint *target, struct connector_answer *answer)
{
    auto_message struct message message = {0};
    if (channel_receive(channel, &message, CHANNEL_NO_WAIT) == CHANNEL_EMPTY)
        return false;
    struct wire wire = wire_of(&message.bytes);
    *answer = (struct connector_answer){.code = (int)wire_number(&wire, 4), .socket = -1};
    answer->number = wire_number(&wire, 4);
    const int refusal = (int)wire_number(&wire, 4);
    auto_free char *variable = wire_text(&wire);
    auto_free char *credentials = wire_text(&wire);
    if (!answer->code && (wire.broken || (answer->socket = message_take_fd(&message, 0)) < 0))
        answer->code = ECONNABORTED;
    const struct proxy proxy = {.variable = variable, .credentials = *credentials ? credentials : NULL};
    answer->forward = !answer->code && refusal ? forward_new(&proxy, refusal, target) : NULL;
    return true;
}

/* `error` counts only if no socket was sent. */
static void remove_attempt(struct connector *connector, struct connector_attempt *attempt, const char *error)
{
    if (attempt->socket < 0)
        connector->result->connections.items[attempt->number].error = str_copy(error);
    fd_close(&attempt->socket);
    dial_free(&attempt->dial);
    fd_close(&attempt->channel);
    *attempt = connector->attempts[--connector->attempt_count];
}

static void give_up(struct connector *connector, struct connector_attempt *attempt)
{
    remove_attempt(connector, attempt, "the command gave up before it was connected");
}

void connector_free(struct connector *connector)
{
    while (connector->attempt_count)
        give_up(connector, connector->attempts);
    for (size_t i = 0; i < connector->result->connections.count; i++)
        connector->result->connections.items[i].is_open = false;
    gate_free(&connector->gate);
}

static void step(struct connector *connector, struct connector_attempt *attempt)
{
    struct jail_result *result = connector->result;
    struct jail_connection *connection = &result->connections.items[attempt->number];
    struct error err;
    if (attempt->socket >= 0) {
        if (relay_is_hung_up(attempt->channel))
            remove_attempt(connector, attempt, NULL);
        return;
    }
    const enum dial_progress progress = dial_step(attempt->dial, stopwatch_read(&connector->stopwatch), &err);
    if (progress == DIAL_CONNECTED) {
        attempt->socket = dial_take(attempt->dial);
        AUTO(forward_free) struct forward *forward = dial_forward(attempt->dial);
        answer(attempt->channel, 0, attempt->number, attempt->socket, forward);
        connection->is_open = true;
    } else if (progress == DIAL_FAILED) {
        if (err.kind == ERROR_REFUSED)
            jail_events_add(&result->denials, JAIL_ACTION_CONNECT, endpoint_format(&connection->target).text);
        answer(attempt->channel, err.code, attempt->number, -1, NULL);
        remove_attempt(connector, attempt, err.text);
    } else if (relay_is_hung_up(attempt->channel)) {
        give_up(connector, attempt);
    }
}

void connector_work(struct connector *connector)
{
    for (size_t i = connector->attempt_count; i-- > 0;)
        step(connector, &connector->attempts[i]);
}

bool connector_open(struct connector *connector, const char *target, int *channel)
{
    struct jail_connections *connections = &connector->result->connections;
    struct endpoint endpoint;
    if (*channel < 0 || !endpoint_parse(target, strlen(target), &endpoint) || !endpoint.port ||
        gate_reach(&connector->gate, &endpoint) == GATE_CLOSED)
        return false;
    if (connector->attempt_count == EGRESS_MOST_SOCKETS)
        connector_work(connector); /* some may have been given up */
    /* A connection that cannot be recorded is not made. The last entry says so. */
    const size_t number = connections->count;
    if (number == EGRESS_MOST_CONNECTIONS)
        *MEM_APPEND(connections->items, connections->count) = (struct jail_connection){
            .target = endpoint,
            .error = str_format("the command has reached its limit of %d connections", (int)number)};
    if (number >= EGRESS_MOST_CONNECTIONS || connector->attempt_count == EGRESS_MOST_SOCKETS) {
        answer(*channel, ENOBUFS, number, -1, NULL);
        return true;
    }
    MEM_APPEND(connections->items, connections->count)->target = endpoint;
    connector->attempts[connector->attempt_count++] = (struct connector_attempt){
        dial_new(&connector->gate, &endpoint, stopwatch_read(&connector->stopwatch)), fd_take(channel), -1,
        number};
    return true;
}

bool connector_close(struct connector *connector, uint64_t number, uint64_t sent, uint64_t received,
                     const char *error)
{
    struct jail_connections *connections = &connector->result->connections;
    if (number >= connections->count || !connections->items[number].is_open)
        return false;
    struct jail_connection *connection = &connections->items[number];
    *connection = (struct jail_connection){connection->target, sent, received, str_copy(error), false};
    return true;
}

size_t connector_watch(const struct connector *connector, struct pollfd watched[CONNECTOR_DESCRIPTORS])
{
    for (size_t i = 0; i < connector->attempt_count; i++) {
        const struct connector_attempt *attempt = &connector->attempts[i];
        watched[2 * i] = attempt->socket < 0 ? dial_wait(attempt->dial) : (struct pollfd){-1, 0, 0};
        watched[2 * i + 1] = (struct pollfd){attempt->channel, POLLHUP, 0}; /* macOS has to be asked */
    }
    return 2 * connector->attempt_count;
}
