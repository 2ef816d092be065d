#include "stage/path_lock.h"

#include "base/hash.h"
#include "base/mem.h"
#include "base/str.h"
#include "os/interrupt.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>

enum region {
    REGION_PATH,
    REGION_ALIVE,
    REGION_OWNED,
};

static struct flock byte_of(enum region region, uint64_t number, short type)
{
    const uint64_t size = UINT64_C(1) << 60;
    return (struct flock){.l_type = type, .l_start = (off_t)(region * size + number % size), .l_len = 1};
}

static struct flock path_byte(const char *path, short type)
{
    struct hash hash = hash_text(path);
    hash.hex[16] = '\0';
    return byte_of(REGION_PATH, strtoull(hash.hex, NULL, 16), type);
}

int path_lock_open(const char *file, struct error *err)
{
    const int fd = open(file, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0)
        error_errno(err, "open the lock %s", file);
    return fd;
}

/* After a failed attempt. Signals are blocked, so F_OFD_SETLKW would not see an interrupt. */
static bool pause_for_lock(int *delay, struct error *err)
{
    if (errno != EAGAIN && errno != EACCES)
        return error_errno(err, "lock the staged paths");
    poll(NULL, 0, *delay);
    *delay += *delay < 25;
    return !interrupt_pending() || error_of(err, ERROR_FAILED, EINTR, "wait for another install");
}

static bool take_byte(int fd, int command, const struct flock *byte, struct error *err)
{
    for (int delay = 1; fcntl(fd, command, byte) < 0;)
        if (!pause_for_lock(&delay, err))
            return false;
    return true;
}

static int compare_bytes(const void *a, const void *b)
{
    const struct flock *left = a, *right = b;
    if (left->l_start != right->l_start)
        return left->l_start < right->l_start ? -1 : 1;
    return (right->l_type == F_WRLCK) - (left->l_type == F_WRLCK);
}

bool path_lock_take(int fd, const struct strv *paths, struct error *err)
{
    auto_free struct flock *bytes = NULL;
    size_t count = 0;
    strv_foreach (path, paths) {
        auto_free char *above = str_copy(path);
        *MEM_APPEND(bytes, count) = path_byte(path, F_WRLCK);
        for (char *slash; (slash = strrchr(above, '/'));) {
            *slash = '\0';
            *MEM_APPEND(bytes, count) = path_byte(above, F_RDLCK);
        }
    }
    if (!bytes)
        return true;
    /* Everybody takes them in one order, so nobody waits in a circle. */
    qsort(bytes, count, sizeof *bytes, compare_bytes);
    for (size_t i = 0; i < count; i++)
        if ((!i || bytes[i].l_start != bytes[i - 1].l_start) && !take_byte(fd, F_OFD_SETLK, &bytes[i], err))
            return false;
    return true;
}

bool path_lock_try_all(int fd)
{
    const struct flock root = path_byte("", F_WRLCK);
    return fcntl(fd, F_OFD_SETLK, &root) == 0;
}

bool path_lock_own(int fd, uint64_t id, struct error *err)
{
    /* A child inherits the first kind of lock, and not the second. */
    const struct flock alive = byte_of(REGION_ALIVE, id, F_WRLCK);
    const struct flock owned = byte_of(REGION_OWNED, id, F_WRLCK);
    return take_byte(fd, F_SETLK, &owned, err) && take_byte(fd, F_OFD_SETLK, &alive, err);
}

bool path_lock_is_squatted(int fd, uint64_t id)
{
    struct flock alive = byte_of(REGION_ALIVE, id, F_WRLCK);
    return fcntl(fd, F_OFD_GETLK, &alive) == 0 && alive.l_type == F_RDLCK;
}

bool path_lock_adopt(int fd, uint64_t id, bool wait, bool *adopted, struct error *err)
{
    const struct flock alive = byte_of(REGION_ALIVE, id, F_WRLCK);
    for (int delay = 1; !(*adopted = fcntl(fd, F_OFD_SETLK, &alive) == 0);) {
        struct flock owned = byte_of(REGION_OWNED, id, F_WRLCK);
        const int cause = errno;
        if (!wait || (fcntl(fd, F_OFD_GETLK, &owned) == 0 && owned.l_type == F_WRLCK))
            return true;
        errno = cause;
        if (!pause_for_lock(&delay, err))
            return false;
    }
    return true;
}
