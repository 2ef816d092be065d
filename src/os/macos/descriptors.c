/* macOS cannot make a pipe or a socket close-on-exec at once. spawn_close_ours covers the moment between. */
#include "os/descriptors.h"

#include "base/auto.h"
#include "base/hash.h"
#include "base/mem.h"
#include "base/str.h"
#include "os/macos/descriptors.h"

#include <fcntl.h>
#include <sys/socket.h>

bool descriptors_open_pipe(int ends[2])
{
    if (pipe(ends) < 0)
        return false;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return true;
}

int descriptors_open_tcp(int family)
{
    auto_fd int fd = socket(family, SOCK_STREAM, 0);
    return fd >= 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 && fcntl(fd, F_SETFL, O_NONBLOCK) == 0
               ? fd_take(&fd)
               : -1;
}

static int open_nameless_in(const char *dir, mode_t mode)
{
    auto_free char *token = hash_random_hex(12), *path = str_format("%s/stockade.%s", dir, token);
    auto_fd int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return fd >= 0 && unlink(path) == 0 ? fd_take(&fd) : -1;
}

/* No jail can reach the user's own temporary directory, so TMPDIR is for a Stockade that is itself in one. */
int descriptors_open_nameless_as(mode_t mode)
{
    char own[PATH_MAX];
    const int fd = confstr(_CS_DARWIN_USER_TEMP_DIR, own, sizeof own) ? open_nameless_in(own, mode) : -1;
    return fd >= 0 ? fd : open_nameless_in(getenv("TMPDIR") ?: "/tmp", mode);
}

int descriptors_open_nameless(void)
{
    return descriptors_open_nameless_as(0600);
}

struct proc_fdinfo *descriptors_of(pid_t pid, size_t *count)
{
    /* The first call gives the size of the kernel's table, with room to spare. */
    const int room = proc_pidinfo(pid, PROC_PIDLISTFDS, 0, NULL, 0);
    auto_free struct proc_fdinfo *listed = room > 0 ? mem_alloc((size_t)room, 1) : NULL;
    const int bytes = listed ? proc_pidinfo(pid, PROC_PIDLISTFDS, 0, listed, room) : 0;
    *count = bytes > 0 && bytes < room ? (size_t)bytes / sizeof *listed : 0;
    return *count ? TAKE(listed) : NULL;
}

int *descriptors_list(void)
{
    int *fds = NULL;
    size_t count = 0, listed_count;
    auto_free struct proc_fdinfo *listed = descriptors_of(getpid(), &listed_count);
    if (listed)
        for (size_t i = 0; i < listed_count; i++)
            *MEM_APPEND(fds, count) = listed[i].proc_fd;
    else
        for (int fd = 0, limit = getdtablesize(); fd < limit; fd++)
            if (fcntl(fd, F_GETFD) >= 0)
                *MEM_APPEND(fds, count) = fd;
    *MEM_APPEND(fds, count) = -1;
    return fds;
}

void descriptors_close_all_but(const int *kept, size_t count)
{
    auto_free int *fds = descriptors_list();
    for (const int *fd = fds; *fd >= 0; fd++) {
        bool is_kept = *fd <= STDERR_FILENO;
        for (size_t i = 0; i < count; i++)
            is_kept |= kept[i] == *fd;
        if (!is_kept)
            close(*fd);
    }
}
