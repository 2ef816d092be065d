#include "os/mapping.h"

#include <sys/mman.h>
#include <sys/stat.h>

bool mapping_open(struct mapping *mapping, int fd)
{
    auto_fd int owned = fd;
    struct stat status;
    *mapping = (struct mapping){.bytes = ""};
    if (owned < 0 || fstat(owned, &status) < 0)
        return false;
    if (!S_ISREG(status.st_mode)) {
        errno = EINVAL;
        return false;
    }
    const size_t length = (size_t)status.st_size;
    void *address = length ? mmap(NULL, length, PROT_READ, MAP_PRIVATE, owned, 0) : NULL;
    if (address && address != MAP_FAILED)
        *mapping = (struct mapping){address, length, address};
    return address != MAP_FAILED;
}

void mapping_free(struct mapping *mapping)
{
    if (mapping->address)
        munmap(mapping->address, mapping->length);
    *mapping = (struct mapping){0};
}
