#include "jail/linux/supervisor/net/held.h"

#include "base/auto.h"
#include "base/mem.h"
#include "jail/linux/supervisor/net/open_sockets.h"
#include "os/clock.h"
#include "os/descriptors.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/timerfd.h>

enum {
    MOST_HELD = 16384,
    MOST_READY = 32,
    TICK_NS = 50 * 1000 * 1000,
    REST_PER_SWEEP = 50, /* after a sweep, this many times as long passes before a tick starts another */
    SEARCHES = 2,
    NO_INODE = 0, /* the timer's mark */
};

void held_init(struct held *held, uint64_t tag)
{
    /* The other half of the supervisor's descriptors is for its other work. */
    *held = (struct held){.tag = tag,
                          .epoll = epoll_create1(EPOLL_CLOEXEC),
                          .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
                          .most = MIN(descriptors_limit() / 2, MOST_HELD)};
    if (epoll_ctl(held->epoll, EPOLL_CTL_ADD, held->timer,
                  &(struct epoll_event){EPOLLIN, {.u64 = NO_INODE}}) < 0)
        fd_close(&held->epoll);
}

void held_free(struct held *held)
{
    while (held->count)
        held_release(held, held->items);
    free(TAKE(held->items));
    fd_close(&held->epoll);
    fd_close(&held->timer);
}

static struct held_socket *find_inode(const struct held *held, ino_t inode)
{
    for (size_t i = held->count; i--;)
        if (held->items[i].inode == inode)
            return &held->items[i];
    return NULL;
}

struct held_socket *held_find(struct held *held, const struct notification *notification)
{
    const int fd = (int)notification->args[0];
    errno = 0;
    const ino_t inode = open_sockets_at(notification->thread, fd);
    if (!inode) {
        errno = fd < 0 || errno == ENOENT ? EBADF : ENOTSOCK;
        return NULL;
    }
    struct held_socket *socket = find_inode(held, inode);
    errno = EISCONN;
    if (!socket || !notification_is_live(notification))
        return NULL;
    socket->holder = notification->thread;
    socket->holder_fd = fd;
    return socket;
}

static void end_wait(struct held_socket *socket, int code)
{
    if (socket->is_awaited)
        notification_answer(&socket->awaiting, -code);
    socket->is_awaited = false;
}

/* Closing the copy would not do that, while the command has the socket. */
static void stop_watching(const struct held *held, struct held_socket *socket)
{
    if (socket->is_watched)
        epoll_ctl(held->epoll, EPOLL_CTL_DEL, socket->fd, NULL);
    socket->is_watched = false;
}

void held_release(struct held *held, struct held_socket *socket)
{
    end_wait(socket, ECONNABORTED);
    stop_watching(held, socket);
    close(socket->fd);
    *socket = held->items[--held->count];
}

static bool has_moved(const struct held_socket *socket)
{
    return open_sockets_at(socket->holder, socket->holder_fd) != socket->inode;
}

static void note_holder(void *held, ino_t inode, pid_t process, int fd)
{
    struct held_socket *socket = find_inode(held, inode);
    if (socket) {
        socket->holder = process;
        socket->holder_fd = fd;
        socket->is_missing = false;
    }
}

static void sweep(struct held *held)
{
    const int64_t began = clock_ms();
    bool any = false;
    for (size_t i = 0; i < held->count; i++)
        any |= held->items[i].is_missing = has_moved(&held->items[i]);
    for (int i = 0; any && i < SEARCHES; i++)
        open_sockets_each(held->tag, note_holder, held);
    for (size_t i = held->count; i--;)
        if (held->items[i].is_missing)
            held_release(held, &held->items[i]);
    held->next_sweep = began + (clock_ms() - began) * REST_PER_SWEEP;
}

static void set_ticking(struct held *held, bool ticks)
{
    const struct timespec each = {0, ticks ? TICK_NS : 0};
    if (held->is_ticking != ticks &&
        timerfd_settime(held->timer, 0, &(struct itimerspec){each, each}, NULL) == 0)
        held->is_ticking = ticks;
}

bool held_add(struct held *held, int fd, bool is_stream)
{
    if (held->count == held->most)
        sweep(held);
    errno = EMFILE;
    struct stat status;
    auto_fd int copy = held->count == held->most || held->epoll < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (copy < 0 || fstat(copy, &status) < 0)
        return false;
    *MEM_APPEND(held->items, held->count) =
        (struct held_socket){.fd = fd_take(&copy), .inode = status.st_ino, .is_stream = is_stream};
    set_ticking(held, true);
    return true;
}

static uint16_t port_of(const struct held_socket *socket)
{
    union socket_address name;
    socklen_t length = sizeof name;
    struct address address;
    uint16_t port;
    return getsockname(socket->fd, &name.any, &length) == 0 &&
                   address_from_socket(&name, length, &address, &port)
               ? port
               : 0;
}

void held_vacate(struct held *held, uint16_t port)
{
    for (size_t i = 0; port && i < held->count; i++) {
        if (port_of(&held->items[i]) == port && has_moved(&held->items[i])) {
            sweep(held);
            return;
        }
    }
}

/* Starts the connect, or asks how it went. Returns 0 or an errno. The copy shares O_NONBLOCK with the
 * original. */
static int try_connect(const struct held_socket *socket, int flags)
{
    const bool blocks = !(flags & O_NONBLOCK);
    if (blocks && fcntl(socket->fd, F_SETFL, flags | O_NONBLOCK) < 0)
        return errno;
    const int code = connect(socket->fd, &socket->peer.any, socket->peer_length) < 0 ? errno : 0;
    if (blocks)
        fcntl(socket->fd, F_SETFL, flags);
    return code;
}

/* It leaves any error in the socket, for the command to read. False while the connect is under way. */
static bool finish_connect(struct held *held, struct held_socket *socket)
{
    struct pollfd state = {socket->fd, POLLOUT, 0};
    if (poll(&state, 1, 0) <= 0)
        return false;
    stop_watching(held, socket);
    const struct held_socket ended = *socket;
    const int code = ended.is_awaited ? try_connect(socket, fcntl(socket->fd, F_GETFL)) : 0;
    socket->is_awaited = false;
    if (state.revents == POLLOUT && (ended.is_awaited || !ended.blocks))
        held_release(held, socket);
    if (ended.is_awaited)
        notification_answer(&ended.awaiting, -code);
    return true;
}

static int64_t deadline_of(const struct held_socket *socket)
{
    struct timeval time = {0};
    getsockopt(socket->fd, SOL_SOCKET, SO_SNDTIMEO, &time, &(socklen_t){sizeof time});
    return timerisset(&time) ? clock_ms() + MIN(time.tv_sec, INT32_MAX) * 1000 + time.tv_usec / 1000 : 0;
}

void held_connect(struct held *held, struct held_socket *socket, const struct notification *notification,
                  const union socket_address *peer, socklen_t length)
{
    if (socket->is_awaited && notification_is_live(&socket->awaiting)) {
        notification_answer(notification, -EALREADY);
        return;
    }
    const int flags = fcntl(socket->fd, F_GETFL);
    socket->peer = *peer;
    socket->peer_length = length;
    socket->blocks = !(flags & O_NONBLOCK);
    const int code = try_connect(socket, flags);
    const bool is_under_way = code == EINPROGRESS || code == EALREADY, waits = is_under_way && socket->blocks;
    socket->is_awaited = waits;
    if (waits) {
        socket->awaiting = *notification;
        socket->deadline = deadline_of(socket);
    }
    if (is_under_way && !finish_connect(held, socket))
        socket->is_watched |= epoll_ctl(held->epoll, EPOLL_CTL_ADD, socket->fd,
                                        &(struct epoll_event){EPOLLOUT, {.u64 = socket->inode}}) == 0;
    else if (!code && socket->is_stream && peer->any.sa_family != AF_UNSPEC)
        held_release(held, socket);
    if (!waits)
        notification_answer(notification, -code);
}

static void tick(struct held *held)
{
    const int64_t now = clock_ms();
    for (size_t i = 0; i < held->count; i++) {
        struct held_socket *socket = &held->items[i];
        const int code = !socket->is_awaited ? 0
                         : socket->deadline && now >= socket->deadline
                             ? EINPROGRESS
                             : notification_interruption(&socket->awaiting);
        if (code)
            end_wait(socket, code);
    }
    if (now >= held->next_sweep)
        sweep(held);
    set_ticking(held, held->count > 0);
}

void held_work(struct held *held)
{
    struct epoll_event ready[MOST_READY];
    const int count = epoll_wait(held->epoll, ready, MOST_READY, 0);
    for (int i = 0; i < count; i++) {
        struct held_socket *socket = find_inode(held, ready[i].data.u64);
        uint64_t ticks;
        if (socket)
            finish_connect(held, socket);
        else if (read(held->timer, &ticks, sizeof ticks) > 0)
            tick(held);
    }
}
