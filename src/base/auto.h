/* Scope-exit cleanup: a variable marked with one of these owns its value until the scope ends. */
#pragma once

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define AUTO(function) __attribute__((cleanup(function), unused))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define auto_free AUTO(auto_release)
#define auto_fd AUTO(fd_close)

static inline void auto_release(void *variable)
{
    void *const *pointer = variable;
    free(*pointer);
}

/* Closes an open descriptor and sets it to -1. errno is kept. */
static inline void fd_close(int *fd)
{
    const int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

/* Move a value out of its variable, so that it outlives the scope. */
static inline int fd_take(int *fd)
{
    const int taken = *fd;
    *fd = -1;
    return taken;
}

#define TAKE(variable)                                                                                       \
    ({                                                                                                       \
        __typeof__(variable) taken_ = (variable);                                                            \
        (variable) = NULL;                                                                                   \
        taken_;                                                                                              \
    })
