#include "os/terminal.h"

#include "base/str.h"
#include "os/dir.h"
#include "os/file.h"

#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>

enum {
    MOST_POLLED = 64, /* of one call's descriptors, the first that are looked at */
    MOST_FDINFO_BYTES = 1 << 20,
};

bool terminal_open_pair(int ends[2])
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    auto_fd int master = posix_openpt(flags);
    ends[1] = master >= 0 && unlockpt(master) == 0 ? ioctl(master, TIOCGPTPEER, flags) : -1;
    ends[0] = ends[1] >= 0 ? fd_take(&master) : -1;
    return ends[1] >= 0;
}

int terminal_open_ours(int flags)
{
    return open("/dev/tty", flags | O_RDWR | O_NOCTTY | O_CLOEXEC);
}

int terminal_reopen(int fd)
{
    auto_free char *link = str_format("/proc/self/fd/%d", fd);
    unsigned number;
    /* To open a master again would make a new terminal. */
    const bool is_master = ioctl(fd, TIOCGPTN, &number) == 0;
    const int own = is_master ? -1 : open(link, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    return own >= 0 ? own : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

/* A change of modes wakes a terminal's writers, and an edge-triggered watch hears each waking. */
int terminal_watch_modes(int slave)
{
    auto_fd int watch = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event event = {.events = EPOLLOUT | EPOLLET};
    return watch >= 0 && epoll_ctl(watch, EPOLL_CTL_ADD, slave, &event) == 0 ? fd_take(&watch) : -1;
}

void terminal_watch_clear(int watch)
{
    struct epoll_event event;
    epoll_wait(watch, &event, 1, 0);
}

/* A reader holds the terminal's lock while it waits, and a read of nothing fails only for that. */
bool terminal_is_being_read(int slave)
{
    char nothing;
    return read(slave, &nothing, 0) < 0 && errno == EAGAIN;
}

/* /dev/tty counts too. */
static bool is_terminal(const struct stat *slave, pid_t pid, long fd)
{
    auto_free char *link = str_format("/proc/%d/fd/%ld", pid, fd);
    struct stat status;
    return stat(link, &status) == 0 && S_ISCHR(status.st_mode) &&
           (status.st_rdev == slave->st_rdev || status.st_rdev == makedev(5, 0));
}

static void read_proc(pid_t pid, const char *name, struct buffer *text)
{
    auto_free char *path = str_format("/proc/%d/%s", pid, name);
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
    file_read_fd(fd, MOST_FDINFO_BYTES, text);
}

/* An epoll instance lists "tfd: NUMBER events: MASK" for each descriptor that it watches. */
static bool is_in_epoll(const struct stat *slave, pid_t pid)
{
    auto_free char *dir = str_format("/proc/%d/fdinfo", pid);
    auto_strv struct strv fds = {0};
    struct error ignored; /* it has ended */
    dir_list(AT_FDCWD, dir, &fds, &ignored);
    strv_foreach (fd, &fds) {
        auto_free char *name = str_format("fdinfo/%s", fd);
        auto_buffer struct buffer text = {0};
        read_proc(pid, name, &text);
        for (char *at = text.data; at && (at = strstr(at, "\ntfd:"));) {
            const long watched = strtol(at + strlen("\ntfd:"), &at, 10);
            const char *mask = str_after(at, " events:");
            if (mask && (strtoul(mask, NULL, 16) & EPOLLIN) && is_terminal(slave, pid, watched))
                return true;
        }
    }
    return false;
}

static bool read_memory(pid_t pid, uintptr_t address, void *bytes, size_t length)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process, never followed here */
    const struct iovec local = {bytes, length}, remote = {(void *)address, length};
    return process_vm_readv(pid, &local, 1, &remote, 1, 0) == (ssize_t)length;
}

static bool is_in_poll(const struct stat *slave, pid_t pid, const uintptr_t args[2])
{
    struct pollfd polled[MOST_POLLED];
    const size_t count = args[1] < MOST_POLLED ? args[1] : MOST_POLLED;
    if (!read_memory(pid, args[0], polled, count * sizeof *polled))
        return false;
    for (size_t i = 0; i < count; i++)
        if ((polled[i].events & POLLIN) && is_terminal(slave, pid, polled[i].fd))
            return true;
    return false;
}

static bool is_in_select(const struct stat *slave, pid_t pid, const uintptr_t args[2])
{
    uint64_t readable;
    if (!read_memory(pid, args[1], &readable, sizeof readable))
        return false;
    for (unsigned fd = 0; fd < args[0] && fd < MOST_POLLED; fd++)
        if ((readable >> fd & 1) && is_terminal(slave, pid, fd))
            return true;
    return false;
}

static const struct {
    long call;
    bool (*waits)(const struct stat *slave, pid_t pid, const uintptr_t args[2]);
} waiting_calls[] = {
    {SYS_ppoll, is_in_poll},
    {SYS_pselect6, is_in_select},
#ifdef SYS_poll
    {SYS_poll, is_in_poll},
    {SYS_select, is_in_select},
#endif
};

/* A thread's `syscall` file has the number of the call that it waits in, and the arguments. */
static bool is_in_call(const struct stat *slave, pid_t pid, const char *thread)
{
    auto_free char *name = str_format("task/%s/syscall", thread);
    auto_buffer struct buffer text = {0};
    read_proc(pid, name, &text);
    char *at;
    const long call = strtol(buffer_text(&text), &at, 10);
    uintptr_t args[2];
    for (size_t i = 0; i < COUNT_OF(args); i++)
        args[i] = strtoul(at, &at, 16);
    for (size_t i = 0; i < COUNT_OF(waiting_calls); i++)
        if (waiting_calls[i].call == call)
            return waiting_calls[i].waits(slave, pid, args);
    return false;
}

bool terminal_is_polled_by(int slave, pid_t pid)
{
    auto_free char *dir = str_format("/proc/%d/task", pid);
    auto_strv struct strv threads = {0};
    struct error ignored; /* it has ended */
    struct stat status;
    if (fstat(slave, &status) < 0 || !dir_list(AT_FDCWD, dir, &threads, &ignored))
        return false;
    strv_foreach (thread, &threads)
        if (is_in_call(&status, pid, thread))
            return true;
    return is_in_epoll(&status, pid);
}
