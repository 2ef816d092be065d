#include "jail/linux/supervisor/net/unix_outside.h"

#include "base/str.h"
#include "os/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/un.h>

/* It never waits. Sets errno. */
static int connect_to(int file, int type)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path, sizeof name.sun_path, "/proc/self/fd/%d", file);
    auto_fd int fd = socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return fd >= 0 && connect(fd, &name, sizeof name) == 0 ? fd_take(&fd) : -1;
}

int unix_outside_connect(int file, const struct notification *notification)
{
    const int number = (int)notification->args[0], flags = notification_fd_flags(notification, number);
    auto_fd int fd = connect_to(file, SOCK_STREAM);
    return fd >= 0 && fcntl(fd, F_SETFL, flags & O_NONBLOCK) == 0 &&
                   notification_add_fd(notification, fd, number, flags & O_CLOEXEC) >= 0
               ? 0
               : errno;
}

/* A connect for datagrams sends nothing, and a live socket of another type gives EPROTOTYPE. */
bool unix_outside_is_stale(int file)
{
    auto_fd int fd = connect_to(file, SOCK_DGRAM);
    return fd < 0 && errno == ECONNREFUSED;
}

bool unix_outside_has_abstract(const char *name)
{
    auto_buffer struct buffer table = {0};
    struct error ignored;
    auto_free char *entry = str_format(" @%.*s", (int)sizeof((struct sockaddr_un *)0)->sun_path - 1, name);
    return !file_read(AT_FDCWD, "/proc/self/net/unix", 64 << 20, &table, &ignored) ||
           memmem(table.data, table.length, entry, strlen(entry));
}
