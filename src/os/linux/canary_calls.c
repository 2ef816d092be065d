#include "os/canary_calls.h"

#include "base/str.h"
#include "os/file.h"

enum {
    MOST_BYTES = 1 << 20
};

const bool canary_calls_has_services = false;

bool canary_calls_read_environment(pid_t pid, struct buffer *bytes)
{
    auto_free char *path = str_format("/proc/%d/environ", pid);
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && file_read_fd(fd, MOST_BYTES, bytes);
}

bool canary_calls_find_service(void)
{
    errno = ENOTSUP;
    return false;
}

bool canary_calls_clone(const char *from, const char *to)
{
    (void)from, (void)to;
    errno = ENOTSUP;
    return false;
}
