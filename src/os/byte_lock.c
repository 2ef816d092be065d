#include "os/byte_lock.h"

#include <errno.h>
#include <fcntl.h>

bool byte_lock_try(int fd, int64_t offset, enum byte_lock lock)
{
    static const short types[] = {
        [BYTE_UNLOCKED] = F_UNLCK, [BYTE_SHARED] = F_RDLCK, [BYTE_EXCLUSIVE] = F_WRLCK};
    const struct flock byte = {.l_type = types[lock], .l_start = offset, .l_len = 1};
    if (fcntl(fd, F_OFD_SETLK, &byte) == 0)
        return true;
    if (errno == EACCES)
        errno = EAGAIN;
    return false;
}

enum byte_lock byte_lock_query(int fd, int64_t offset)
{
    struct flock byte = {.l_type = F_WRLCK, .l_start = offset, .l_len = 1};
    if (fcntl(fd, F_OFD_GETLK, &byte) < 0 || byte.l_type == F_UNLCK)
        return BYTE_UNLOCKED;
    return byte.l_type == F_RDLCK ? BYTE_SHARED : BYTE_EXCLUSIVE;
}
