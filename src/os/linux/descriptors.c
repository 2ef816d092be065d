#include "os/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

bool descriptors_open_pipe(int ends[2])
{
    return pipe2(ends, O_CLOEXEC) == 0;
}

int descriptors_open_tcp(int family)
{
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

void descriptors_close_all_but(const int *kept, size_t count)
{
    for (int first = STDERR_FILENO + 1;;) {
        int next = INT_MAX;
        for (size_t i = 0; i < count; i++)
            next = kept[i] >= first && kept[i] < next ? kept[i] : next;
        if (next > first)
            close_range((unsigned)first, (unsigned)next - 1, 0);
        if (next == INT_MAX)
            return;
        first = next + 1;
    }
}

int descriptors_open_nameless(void)
{
    return memfd_create("stockade", MFD_CLOEXEC);
}
