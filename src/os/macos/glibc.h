/* What the sources take from glibc and macOS lacks. There, the Makefile includes this first in every file. */
#pragma once

#include <errno.h>
#include <stddef.h>

#define st_atim st_atimespec
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec

#define TEMP_FAILURE_RETRY(call)                                                                             \
    ({                                                                                                       \
        long result_;                                                                                        \
        do                                                                                                   \
            result_ = (long)(call);                                                                          \
        while (result_ == -1 && errno == EINTR);                                                             \
        result_;                                                                                             \
    })

extern char **environ;

/* A newer macOS declares one of these, which a program for an older one may not call. */
#include <string.h>
#define memrchr glibc_memrchr
#define strchrnul glibc_strchrnul

static inline void *glibc_memrchr(const void *bytes, int sought, size_t length)
{
    const unsigned char *first = bytes;
    while (length--)
        if (first[length] == (unsigned char)sought)
            return (void *)(first + length);
    return NULL;
}

static inline char *glibc_strchrnul(const char *text, int sought)
{
    while (*text && *text != (char)sought)
        text++;
    return (char *)text;
}
