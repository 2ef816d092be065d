/* The functions of os/macos/glibc.h. */
#undef pthread_create
#undef qsort
#undef realpath

#include "base/auto.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    STACK_BYTES = 8 << 20
};

int glibc_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                         void *argument);

int clearenv(void)
{
    if (environ)
        environ[0] = NULL;
    return 0;
}

void *mempcpy(void *to, const void *from, size_t length)
{
    return (char *)memcpy(to, from, length) + length;
}

void *memrchr(const void *bytes, int sought, size_t length)
{
    const unsigned char *first = bytes;
    while (length--)
        if (first[length] == (unsigned char)sought)
            return (void *)(first + length);
    return NULL;
}

void *reallocarray(void *memory, size_t count, size_t size)
{
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(memory, bytes);
    errno = ENOMEM;
    return NULL;
}

char *strchrnul(const char *text, int sought)
{
    return strchr(text, sought) ?: strchr(text, '\0');
}

int glibc_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                         void *argument)
{
    pthread_attr_t usual;
    pthread_attr_init(&usual);
    pthread_attr_setstacksize(&usual, STACK_BYTES);
    const int cause = pthread_create(thread, attributes ?: &usual, run, argument);
    pthread_attr_destroy(&usual);
    return cause;
}

void glibc_qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (mergesort(items, count, size, compare) < 0)
        qsort(items, count, size, compare);
}

/* The kernel's name for the nearest directory that opens. A file's may be that of another of its hard links.
 */
static char *respell(const char *real)
{
    for (size_t length = strlen(real); length; length = (size_t)((char *)memrchr(real, '/', length) - real)) {
        char dir[PATH_MAX], *whole;
        snprintf(dir, sizeof dir, "%.*s", (int)length, real);
        auto_fd int fd = open(dir, O_SEARCH | O_CLOEXEC);
        if (fd >= 0 && fcntl(fd, F_GETPATH, dir) == 0)
            return asprintf(&whole, "%s%s", dir[1] || !real[length] ? dir : "", real + length) < 0 ? NULL
                                                                                                   : whole;
    }
    return strdup(real);
}

/* realpath() gives each name's case, but /System/Volumes/Data/Users and /.nofollow/Users are both /Users. */
char *glibc_realpath(const char *path)
{
    static const char volumes[] = "/System/Volumes/";
    auto_free char *real = realpath(path, NULL);
    return real && (real[1] == '.' || strncmp(real, volumes, strlen(volumes)) == 0) ? respell(real)
                                                                                    : TAKE(real);
}
