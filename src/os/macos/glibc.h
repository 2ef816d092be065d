/* What the sources take from glibc and macOS lacks. There, the Makefile includes this first in every file. */
#pragma once

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#define st_atim st_atimespec
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec

/* The clock that file times come from. */
#define CLOCK_REALTIME_COARSE CLOCK_REALTIME
/* One past the last of the standard signals. */
#define SIGRTMIN NSIG

#define TEMP_FAILURE_RETRY(call)                                                                             \
    ({                                                                                                       \
        long result_;                                                                                        \
        do                                                                                                   \
            result_ = (long)(call);                                                                          \
        while (result_ == -1 && errno == EINTR);                                                             \
        result_;                                                                                             \
    })

extern char **environ;

/* A later macOS may declare some of these, which a program for an earlier one must not call. */
#define clearenv glibc_clearenv
#define mempcpy glibc_mempcpy
#define memrchr glibc_memrchr
#define reallocarray glibc_reallocarray
#define strchrnul glibc_strchrnul

int clearenv(void);
void *mempcpy(void *to, const void *from, size_t length);
void *memrchr(const void *bytes, int sought, size_t length);
void *reallocarray(void *memory, size_t count, size_t size);
char *strchrnul(const char *text, int sought);

/* macOS's own does not keep equal items in their order. */
#define qsort glibc_qsort
void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* macOS's own gives a thread a stack of 512 KiB, which deep JSON can overrun. <pthread.h> declares it. */
#define pthread_create glibc_pthread_create

/* macOS's own leaves a directory two names, one of them by way of its volume. It always allocates. */
#define realpath(path, null) glibc_realpath(path)
char *glibc_realpath(const char *path);
