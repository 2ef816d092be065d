#include "jail/linux/supervisor/seccomp_notify.h"

#include "base/auto.h"
#include "base/str.h"
#include "jail/linux/filter.h"
#include "jail/linux/supervisor/proc_text.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* No page is smaller, so a read that stops at a multiple of this never fails for the next page's sake. */
enum {
    LEAST_PAGE = 4096,
    FIRST_STRING_READ = 256,
    RESTART_AFTER_SIGNAL = 512, /* the kernel's ERESTARTSYS */
};

bool notification_receive(int listener, struct notification *notification)
{
    struct seccomp_notif received = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &received) < 0)
        return false;
    *notification = (struct notification){listener, received.id, (pid_t)received.pid, received.data.nr, {0}};
    memcpy(notification->args, received.data.args, sizeof notification->args);
    return true;
}

void notification_wake_on_same_cpu(int listener)
{
    ioctl(listener, FILTER_NOTIF_SET_FLAGS, 1); /* SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP */
}

bool notification_is_live(const struct notification *notification)
{
    if (ioctl(notification->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &notification->id) == 0)
        return true;
    errno = ESRCH;
    return false;
}

static struct iovec remote_span(uint64_t address, size_t length)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process, never followed here */
    return (struct iovec){(void *)(uintptr_t)address, length};
}

static bool moved_whole(ssize_t moved, size_t length)
{
    if (moved >= 0 && (size_t)moved == length)
        return true;
    errno = moved >= 0 || errno == EFAULT ? EFAULT : EACCES;
    return false;
}

bool notification_read(const struct notification *notification, uint64_t address, void *bytes, size_t length)
{
    const struct iovec local = {bytes, length}, remote = remote_span(address, length);
    return moved_whole(process_vm_readv(notification->thread, &local, 1, &remote, 1, 0), length) &&
           notification_is_live(notification);
}

bool notification_read_string(const struct notification *notification, uint64_t address, char *text,
                              size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t step = LEAST_PAGE - (address + done) % LEAST_PAGE;
        if (step > size - done)
            step = size - done;
        if (done == 0 && step > FIRST_STRING_READ)
            step = FIRST_STRING_READ;
        if (!notification_read(notification, address + done, text + done, step))
            return false;
        if (memchr(text + done, '\0', step))
            return true;
        done += step;
    }
    errno = ENAMETOOLONG;
    return false;
}

bool notification_write(const struct notification *notification, uint64_t address, const void *bytes,
                        size_t length)
{
    const struct iovec local = {(void *)bytes, length}, remote = remote_span(address, length);
    if (!notification_is_live(notification))
        return false;
    return moved_whole(process_vm_writev(notification->thread, &local, 1, &remote, 1, 0), length);
}

int notification_write_sized(const struct notification *notification, int argument, const void *value,
                             socklen_t length)
{
    socklen_t room;
    return notification_read(notification, notification->args[argument + 1], &room, sizeof room) &&
                   notification_write(notification, notification->args[argument], value,
                                      room < length ? room : length) &&
                   notification_write(notification, notification->args[argument + 1], &length, sizeof length)
               ? 0
               : errno;
}

int notification_pin(const struct notification *notification, int fd)
{
    char path[64];
    if (fd == AT_FDCWD)
        snprintf(path, sizeof path, "/proc/%d/cwd", notification->thread);
    else
        snprintf(path, sizeof path, "/proc/%d/fd/%d", notification->thread, fd);
    auto_fd int pinned = open(path, O_PATH | O_CLOEXEC);
    if (pinned < 0 && errno == ENOENT)
        errno = EBADF;
    return pinned >= 0 && notification_is_live(notification) ? fd_take(&pinned) : -1;
}

/* Reads the start of a file in the thread's directory of /proc, as a string. */
static bool read_proc(const struct notification *notification, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", notification->thread, name);
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
    if (length < 0)
        return false;
    text[length] = '\0';
    return notification_is_live(notification);
}

int notification_fd_flags(const struct notification *notification, int fd)
{
    char name[32], text[128];
    snprintf(name, sizeof name, "fdinfo/%d", fd);
    const char *flags = read_proc(notification, name, text, sizeof text) ? strstr(text, "flags:") : NULL;
    return flags ? (int)strtol(flags + strlen("flags:"), NULL, 8) : 0;
}

long notification_status(const struct notification *notification, const char *field, int base)
{
    char text[4096];
    return read_proc(notification, "status", text, sizeof text) ? proc_status_field(text, field, base) : -1;
}

/* Only a thread that is sure to take the signal may be told to restart: another would see the number. */
int notification_interruption(const struct notification *notification)
{
    char text[4096];
    if (!read_proc(notification, "status", text, sizeof text))
        return 0;
    const long open = ~proc_status_field(text, "SigBlk", 16);
    if (proc_status_field(text, "SigPnd", 16) & open)
        return RESTART_AFTER_SIGNAL;
    if (!(proc_status_field(text, "ShdPnd", 16) & open))
        return 0;
    return proc_status_field(text, "Threads", 10) == 1 ? RESTART_AFTER_SIGNAL : EINTR;
}

mode_t notification_new_mode(const struct notification *notification, uint64_t mode)
{
    const long mask = notification_status(notification, "Umask", 8);
    return (mode_t)mode & (ACCESSPERMS | S_ISVTX) & ~(mode_t)(mask < 0 ? 077 : mask);
}

bool notification_is_from(const struct notification *notification, const char *name)
{
    char line[32];
    const char *rest = read_proc(notification, "comm", line, sizeof line) ? str_after(line, name) : NULL;
    return rest && (*rest == '\n' || *rest == '-');
}

/* A failure means that the thread has died, or was interrupted and will ask again. */
static void respond(const struct notification *notification, struct seccomp_notif_resp response)
{
    response.id = notification->id;
    ioctl(notification->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void notification_answer(const struct notification *notification, int64_t result)
{
    respond(notification, result < 0 ? (struct seccomp_notif_resp){.error = (int32_t)result}
                                     : (struct seccomp_notif_resp){.val = result});
}

void notification_continue(const struct notification *notification)
{
    respond(notification, (struct seccomp_notif_resp){.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

static int add_fd(const struct notification *notification, int fd, int at, bool close_on_exec, uint32_t flags)
{
    const struct seccomp_notif_addfd request = {
        .id = notification->id,
        .flags = flags | (at >= 0 ? SECCOMP_ADDFD_FLAG_SETFD : 0),
        .srcfd = (uint32_t)fd,
        .newfd = at >= 0 ? (uint32_t)at : 0,
        .newfd_flags = close_on_exec ? O_CLOEXEC : 0,
    };
    return ioctl(notification->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request);
}

int notification_add_fd(const struct notification *notification, int fd, int at, bool close_on_exec)
{
    return add_fd(notification, fd, at, close_on_exec, 0);
}

void notification_answer_fd(const struct notification *notification, int fd, bool close_on_exec)
{
    if (add_fd(notification, fd, -1, close_on_exec, SECCOMP_ADDFD_FLAG_SEND) < 0)
        notification_answer(notification, -errno);
}
