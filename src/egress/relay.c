#include "egress/relay.h"

#include "base/mem.h"
#include "egress/limits.h"

#include <string.h>

enum {
    UP_BYTES = 2 * EGRESS_MOST_HEADER,
    DOWN_BYTES = 128 << 10,
    ROUNDS = 8, /* then other connections, and the supervisor's other work, get their turn */
};

static struct relay_flow flow_new(int from, int to, size_t size)
{
    return (struct relay_flow){.from = from, .to = to, .bytes = mem_resize(NULL, size, 1), .size = size};
}

struct relay *relay_new(int inner, int outer, const struct gate *gate, const struct endpoint *target,
                        int64_t now)
{
    struct relay *relay = mem_alloc(1, sizeof *relay);
    relay->up = flow_new(inner, outer, UP_BYTES);
    relay->down = flow_new(outer, inner, DOWN_BYTES);
    relay->deadline = now + EGRESS_IDLE_SECONDS * 1000;
    screen_init(&relay->screen, gate, target);
    return relay;
}

static bool has_output(const struct relay_flow *flow)
{
    return flow->start < flow->cleared;
}

static bool wants_input(const struct relay_flow *flow)
{
    return !flow->ended && !has_output(flow);
}

/* Returns the count of new bytes, or -1 with errno. `tap` may be NULL. */
static ssize_t fill(struct relay_flow *flow, const struct relay_tap *tap)
{
    if (!wants_input(flow))
        return 0;
    char *bytes = flow->bytes + flow->end;
    const size_t room = flow->size - flow->end;
    const ssize_t length = tap ? tap->receive(tap->context, bytes, room) : recv(flow->from, bytes, room, 0);
    if (length < 0)
        return errno == EAGAIN ? 0 : -1;
    if (length == 0) {
        flow->ended = true;
        shutdown(flow->to, SHUT_WR);
    }
    flow->end += (size_t)length;
    return length;
}

/* Whether it sent anything. A receiver that has gone ends this direction only: it may have left an answer. */
static bool drain(struct relay_flow *flow)
{
    if (!has_output(flow))
        return false;
    const ssize_t length =
        send(flow->to, flow->bytes + flow->start, flow->cleared - flow->start, MSG_NOSIGNAL);
    if (length < 0 && errno == EAGAIN)
        return false;
    if (length < 0) {
        flow->ended = true;
        flow->start = flow->end;
    } else {
        flow->count += (size_t)length;
        flow->start += (size_t)length;
    }
    if (flow->start == flow->end)
        flow->start = flow->cleared = flow->end = 0;
    return length > 0;
}

/* Puts other bytes in the place of all that a flow holds, none of which has been sent. */
static void replace(struct relay_flow *flow, const struct buffer *bytes)
{
    if (bytes->length > flow->size)
        flow->bytes = mem_resize(flow->bytes, bytes->length, 1);
    memcpy(flow->bytes, buffer_text(bytes), bytes->length);
    flow->end = bytes->length;
}

static enum relay_progress move_up(struct relay *relay, bool *moved, struct error *err)
{
    struct relay_flow *up = &relay->up;
    const ssize_t length = fill(up, relay->tap.receive ? &relay->tap : NULL);
    if (length < 0)
        return RELAY_ENDED;
    if (length > 0) {
        const enum screen_verdict verdict = screen_check(&relay->screen, up->bytes, up->end, err);
        if (verdict == SCREEN_REFUSE)
            return RELAY_REFUSED;
        if (verdict == SCREEN_PASS && relay->forward) {
            auto_buffer struct buffer request = {0};
            if (!forward_request(relay->forward, up->bytes, up->end, &request, err))
                return RELAY_BROKEN;
            replace(up, &request);
        }
        if (verdict == SCREEN_PASS)
            up->cleared = up->end;
    }
    *moved |= drain(up);
    return RELAY_WAITING;
}

static enum relay_progress move_down(struct relay *relay, bool *moved, struct error *err)
{
    struct relay_flow *down = &relay->down;
    const ssize_t length = fill(down, NULL);
    if (length < 0) {
        error_errno(err, "the connection broke");
        return relay->up.ended && relay_is_hung_up(down->to) ? RELAY_ENDED : RELAY_BROKEN;
    }
    if (length > 0 && relay->forward) {
        auto_buffer struct buffer answer = {0};
        if (!forward_answer(relay->forward, down->bytes, down->end, &answer, err))
            return RELAY_BROKEN;
        replace(down, &answer);
    }
    if (length > 0 && relay->tap.observe)
        relay->tap.observe(relay->tap.context, down->bytes, down->end);
    down->cleared = down->end;
    *moved |= drain(down);
    return RELAY_WAITING;
}

enum relay_progress relay_step(struct relay *relay, int64_t now, struct error *err)
{
    bool moved = true;
    for (int round = 0; moved && round < ROUNDS; round++) {
        moved = false;
        enum relay_progress progress = move_up(relay, &moved, err);
        if (progress == RELAY_WAITING)
            progress = move_down(relay, &moved, err);
        if (progress != RELAY_WAITING)
            return progress;
        if (moved)
            relay->deadline = now + EGRESS_IDLE_SECONDS * 1000;
    }
    if (relay->up.ended && (relay->down.ended || relay_is_hung_up(relay->up.from)))
        return RELAY_ENDED;
    if (now < relay->deadline)
        return RELAY_WAITING;
    error_set(err, "closed after %d idle seconds", EGRESS_IDLE_SECONDS);
    return RELAY_BROKEN;
}

static struct pollfd side(const struct relay_flow *from, const struct relay_flow *to)
{
    return (struct pollfd){from->from,
                           (short)((wants_input(from) ? POLLIN : 0) | (has_output(to) ? POLLOUT : 0)), 0};
}

void relay_wait(const struct relay *relay, struct pollfd sides[2])
{
    sides[0] = side(&relay->up, &relay->down);
    sides[1] = side(&relay->down, &relay->up);
    if (relay->up.ended)
        sides[0].events |= POLLHUP;
}

bool relay_is_drained(const struct relay *relay)
{
    return !has_output(&relay->up) && !has_output(&relay->down);
}

void relay_free(struct relay **relay)
{
    if (!*relay)
        return;
    close((*relay)->up.to);
    free((*relay)->up.bytes);
    free((*relay)->down.bytes);
    screen_free(&(*relay)->screen);
    forward_free(&(*relay)->forward);
    free(TAKE(*relay));
}

/* macOS reports a hang-up only with an event that was asked for. With POLLIN, a half-close is one too. */
bool relay_is_hung_up(int fd)
{
    struct pollfd state = {fd, POLLOUT, 0};
    return poll(&state, 1, 0) > 0 && (state.revents & ~POLLOUT);
}
