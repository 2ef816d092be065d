#include "stage/path_lock.h"

#include "base/fold.h"
#include "base/hash.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/byte_lock.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "os/platform.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>

enum {
    SILENT_WAIT_MS = 500
};

enum region {
    REGION_PATH,
    REGION_ALIVE,
    REGION_OWNED,
};

struct byte {
    int64_t offset;
    enum byte_lock lock;
    const char *path; /* that it is taken for */
};

static int64_t offset_of(enum region region, uint64_t number)
{
    const uint64_t region_size = UINT64_C(1) << 60;
    return (int64_t)(region * region_size + number % region_size);
}

static int64_t path_offset(const char *path)
{
    auto_free char *folded = this_platform.folds_case ? fold_coarsely(path) : NULL;
    struct hash hash = hash_text(folded ?: path);
    hash.hex[16] = '\0';
    return offset_of(REGION_PATH, strtoull(hash.hex, NULL, 16));
}

int path_lock_open(const char *file, struct error *err)
{
    const int fd = open(file, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0)
        error_errno(err, "open the lock %s", file);
    return fd;
}

/* Call after a failed attempt. Signals are blocked, so a wait in the kernel would not see an interrupt. */
static bool pause_for_lock(int *delay, struct error *err)
{
    if (errno != EAGAIN)
        return error_errno(err, "lock the staged paths");
    poll(NULL, 0, *delay);
    *delay += *delay < 25;
    return !interrupt_pending() || error_of(err, ERROR_FAILED, EINTR, "wait for another install");
}

static bool take_byte(int fd, struct byte byte, const struct path_lock_waiter *waiter, struct error *err)
{
    struct stopwatch waited = {0};
    for (int delay = 1; !byte_lock_try(fd, byte.offset, byte.lock);) {
        if (!pause_for_lock(&delay, err))
            return false;
        if (waiter && waiter->waiting && stopwatch_read(&waited) >= SILENT_WAIT_MS) {
            waiter->waiting(waiter->context, byte.path);
            waiter = NULL;
        }
    }
    return true;
}

/* By offset, and the exclusive lock first. */
static int compare_bytes(const void *a, const void *b)
{
    const struct byte *left = a, *right = b;
    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    return (right->lock == BYTE_EXCLUSIVE) - (left->lock == BYTE_EXCLUSIVE);
}

bool path_lock_take(int fd, const struct strv *paths, const struct path_lock_waiter *waiter,
                    struct error *err)
{
    auto_free struct byte *bytes = NULL;
    size_t count = 0;
    strv_foreach (path, paths) {
        auto_free char *above = *path ? path_join("/", path) : str_copy(path);
        *MEM_APPEND(bytes, count) = (struct byte){path_offset(above), BYTE_EXCLUSIVE, path};
        for (char *slash; (slash = strrchr(above, '/'));) {
            *slash = '\0';
            *MEM_APPEND(bytes, count) = (struct byte){path_offset(above), BYTE_SHARED, path};
        }
    }
    if (!bytes)
        return true;
    /* Every call takes its bytes in the same order, so there is no deadlock. */
    qsort(bytes, count, sizeof *bytes, compare_bytes);
    for (size_t i = 0; i < count; i++)
        if ((!i || bytes[i].offset != bytes[i - 1].offset) && !take_byte(fd, bytes[i], waiter, err))
            return false;
    return true;
}

bool path_lock_try_all(int fd)
{
    return byte_lock_try(fd, path_offset(""), BYTE_EXCLUSIVE);
}

bool path_lock_own(int fd, int owner_fd, uint64_t id, struct error *err)
{
    return take_byte(owner_fd, (struct byte){offset_of(REGION_OWNED, id), BYTE_EXCLUSIVE, NULL}, NULL, err) &&
           take_byte(fd, (struct byte){offset_of(REGION_ALIVE, id), BYTE_EXCLUSIVE, NULL}, NULL, err);
}

bool path_lock_is_held_by_script(int fd, uint64_t id)
{
    return byte_lock_query(fd, offset_of(REGION_ALIVE, id)) == BYTE_SHARED;
}

bool path_lock_try_adopt(int fd, uint64_t id)
{
    return byte_lock_try(fd, offset_of(REGION_ALIVE, id), BYTE_EXCLUSIVE);
}

bool path_lock_adopt(int fd, uint64_t id, bool wait, bool *adopted, struct error *err)
{
    for (int delay = 1; !(*adopted = path_lock_try_adopt(fd, id));) {
        const int cause = errno;
        if (!wait || byte_lock_query(fd, offset_of(REGION_OWNED, id)) == BYTE_EXCLUSIVE)
            return true;
        errno = cause;
        if (!pause_for_lock(&delay, err))
            return false;
    }
    return true;
}
