#include "jail/linux/supervisor/watches.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "egress/relay.h"

#include <string.h>
#include <sys/epoll.h>
#include <sys/inotify.h>

enum {
    READ_BYTES = 4096,
    READS_A_STEP = 16,
};

static void close_instance(struct watch_instance **variable)
{
    auto_free struct watch_instance *instance = TAKE(*variable);
    if (!instance)
        return;
    fd_close(&instance->inotify);
    fd_close(&instance->fd);
    for (size_t i = 0; i < instance->watch_count; i++)
        free(instance->watches[i].path);
    free(instance->watches);
    buffer_free(&instance->unsent);
}

/* While the script does not read, events wait in the kernel's queue, which tells of its own overflow. */
static bool await(const struct watches *watches, const struct watch_instance *instance, int operation)
{
    const bool is_full = instance->unsent.length > 0;
    return epoll_ctl(watches->epoll, operation, instance->inotify,
                     &(struct epoll_event){.events = is_full ? 0 : EPOLLIN}) == 0 &&
           epoll_ctl(watches->epoll, operation, instance->fd,
                     &(struct epoll_event){.events = is_full ? EPOLLOUT : 0}) == 0;
}

int watches_open(struct watches *watches, const struct rules *rules)
{
    if (!watches->has_begun && (watches->epoll = epoll_create1(EPOLL_CLOEXEC)) < 0)
        return -1;
    watches->has_begun = true;
    watches_work(watches, rules); /* some may be closed already */
    size_t slot = 0;
    while (slot < WATCHES_MOST_INSTANCES && watches->instances[slot])
        slot++;
    int ends[2];
    errno = EMFILE;
    if (slot == WATCHES_MOST_INSTANCES || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    auto_fd int theirs = ends[1];
    AUTO(close_instance) struct watch_instance *instance = mem_alloc(1, sizeof *instance);
    *instance = (struct watch_instance){.inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC), .fd = ends[0]};
    struct stat status;
    if (instance->inotify < 0 || fstat(theirs, &status) < 0 || !await(watches, instance, EPOLL_CTL_ADD))
        return -1;
    instance->inode = status.st_ino;
    watches->instances[slot] = TAKE(instance);
    return fd_take(&theirs);
}

struct watch_instance *watches_find(const struct watches *watches, int fd)
{
    struct stat status;
    const bool is_socket = fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
    for (size_t slot = 0; is_socket && slot < WATCHES_MOST_INSTANCES; slot++)
        if (watches->instances[slot] && watches->instances[slot]->inode == status.st_ino)
            return watches->instances[slot];
    return NULL;
}

static int compare_watches(const void *a, const void *b)
{
    const struct watch *left = a, *right = b;
    return (left->number > right->number) - (left->number < right->number);
}

static struct watch *find_watch(const struct watch_instance *instance, int number)
{
    return instance->watch_count ? bsearch(&(struct watch){.number = number}, instance->watches,
                                           instance->watch_count, sizeof *instance->watches, compare_watches)
                                 : NULL;
}

bool watches_have_room(const struct watches *watches, const char *path)
{
    size_t count = 0, bytes = strlen(path);
    for (size_t slot = 0; slot < WATCHES_MOST_INSTANCES; slot++) {
        if (watches->instances[slot]) {
            count += watches->instances[slot]->watch_count;
            bytes += watches->instances[slot]->path_bytes;
        }
    }
    return count < WATCHES_MOST && bytes <= WATCHES_MOST_PATH_BYTES;
}

/* The kernel's numbers rise. One that is not found has its events dropped. */
void watches_add(struct watch_instance *instance, int number, const char *path)
{
    struct watch *watch =
        find_watch(instance, number) ?: MEM_APPEND(instance->watches, instance->watch_count);
    auto_free char *earlier = watch->number == number ? watch->path : NULL;
    instance->path_bytes += strlen(path) - strlen(earlier ?: "");
    *watch = (struct watch){number, str_copy(path)};
}

void watches_remove(struct watch_instance *instance, int number)
{
    struct watch *watch = find_watch(instance, number);
    if (!watch)
        return;
    instance->path_bytes -= strlen(watch->path);
    free(watch->path);
    instance->watch_count--;
    memmove(watch, watch + 1, (size_t)(instance->watches + instance->watch_count - watch) * sizeof *watch);
    instance->watches[instance->watch_count] = (struct watch){0};
}

static bool may_tell(const struct rules *rules, const struct watch *watch, const char *name)
{
    auto_free char *path = *name ? path_join(watch->path, name) : NULL;
    return !path || rules_rights(rules, path).read;
}

/* False if there was nothing to read. */
static bool take_events(struct watch_instance *instance, const struct rules *rules)
{
    char bytes[READ_BYTES];
    const ssize_t length = read(instance->inotify, bytes, sizeof bytes);
    struct inotify_event event;
    for (ssize_t at = 0; at < length; at += (ssize_t)(sizeof event + event.len)) {
        memcpy(&event, bytes + at, sizeof event);
        struct watch *watch = find_watch(instance, event.wd);
        if (watch ? may_tell(rules, watch, event.len ? bytes + at + sizeof event : "")
                  : event.mask & (IN_Q_OVERFLOW | IN_IGNORED))
            buffer_add(&instance->unsent, bytes + at, sizeof event + event.len);
        if (event.mask & IN_IGNORED)
            watches_remove(instance, event.wd);
    }
    return length > 0;
}

/* An event a message, so that no read gets a part of one. False if the pair is full. */
static bool send_events(struct watch_instance *instance)
{
    while (instance->unsent.length) {
        struct inotify_event event;
        memcpy(&event, instance->unsent.data, sizeof event);
        const size_t length = sizeof event + event.len;
        if (send(instance->fd, instance->unsent.data, length, MSG_NOSIGNAL | MSG_DONTWAIT) < 0 &&
            errno == EAGAIN)
            return false;
        buffer_consume(&instance->unsent, length);
    }
    return true;
}

int watches_descriptor(const struct watches *watches)
{
    return watches->has_begun ? watches->epoll : -1;
}

void watches_work(struct watches *watches, const struct rules *rules)
{
    for (size_t slot = 0; slot < WATCHES_MOST_INSTANCES; slot++) {
        if (watches->instances[slot] && relay_is_hung_up(watches->instances[slot]->fd))
            close_instance(&watches->instances[slot]);
        struct watch_instance *instance = watches->instances[slot];
        if (!instance)
            continue;
        for (int reads = 0; send_events(instance) && reads < READS_A_STEP && take_events(instance, rules);)
            reads++;
        await(watches, instance, EPOLL_CTL_MOD);
    }
}

void watches_free(struct watches *watches)
{
    for (size_t slot = 0; slot < WATCHES_MOST_INSTANCES; slot++)
        close_instance(&watches->instances[slot]);
    if (watches->has_begun)
        close(watches->epoll);
    *watches = (struct watches){0};
}
